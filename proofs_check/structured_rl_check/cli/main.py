"""The commands. Each imports what it needs when it runs, so that --help is quick."""

from structured_rl.cli.shell import application, run
from structured_rl_check.cli import audit, claims, conform, proofs, verify

app = application("Check the paper's claims and proofs, a saved certificate, or another implementation.")
commands = claims.claims, proofs.proofs, verify.verify, conform.conform, conform.starter, conform.vectors, audit.audit
for command in commands:
    app.command()(command)


def main() -> None:
    run(app)
