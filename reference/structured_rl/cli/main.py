"""The commands. Each imports what it needs when it runs, so that --help is quick."""

from structured_rl.cli.analyze import analyze
from structured_rl.cli.convert import convert
from structured_rl.cli.shell import application, run
from structured_rl.cli.simulate import simulate
from structured_rl.cli.sweep import sweep

app = application(
    "Exact gains, gaps and regret lower bounds of structured MDPs, and a simulator for DEL.",
    "MODEL is a file or a built-in name such as two-cluster:16. `structured-rl models` lists the names.",
)


def models() -> None:
    """List the built-in models."""
    from structured_rl.formats.examples.catalogue import CATALOGUE, usage

    width = max(len(usage(name)) for name in CATALOGUE)
    for name, example in CATALOGUE.items():
        print(f"{usage(name):{width}}  {example.summary}")


for command in analyze, sweep, simulate, convert, models:
    app.command()(command)


def main() -> None:
    run(app)
