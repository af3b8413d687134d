"""The commands. Each imports what it needs when it runs, so that --help is quick."""

from structured_rl.cli.shell import application, run
from structured_rl_check.cli import claims, conform, verify

app = application("Check the paper's claims, a saved certificate, or another implementation.")
for module in claims, verify, conform:
    module.register(app)


def main() -> None:
    run(app)
