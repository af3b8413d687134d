"""`structured-rl models`."""

import typer


def register(app: typer.Typer) -> None:
    app.command()(models)


def models() -> None:
    """List the built-in models."""
    from structured_rl.formats.examples.catalogue import CATALOGUE, usage

    width = max(len(usage(name)) for name in CATALOGUE)
    for name, example in CATALOGUE.items():
        print(f"{usage(name):{width}}  {example.summary}")
