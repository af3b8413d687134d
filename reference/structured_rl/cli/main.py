"""The commands. Each imports what it needs when it runs, so that --help is quick."""

from structured_rl.cli import analyze, convert, list_examples, simulate, sweep
from structured_rl.cli.shell import application, run

app = application(
    "Exact gains, gaps and regret lower bounds of structured MDPs, and a simulator for DEL.",
    "MODEL is a file or a built-in name such as two-cluster:16. `structured-rl models` lists the names.",
)
for module in analyze, sweep, simulate, convert, list_examples:
    module.register(app)


def main() -> None:
    run(app)
