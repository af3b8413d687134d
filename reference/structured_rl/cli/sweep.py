"""`structured-rl sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from structured_rl.cli.analyze import AnySize, StructuredWidth
from structured_rl.cli.shell import JsonFlag, print_json, progress, require_writable, show


def sweep(
    family: Annotated[str, typer.Argument(metavar="NAME", help="A built-in model that takes a size.")],
    sizes: Annotated[list[int], typer.Argument(metavar="SIZE...", help="Numbers of states, or of arms.")],
    as_json: JsonFlag = False,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the constants against the size.")] = None,
    structured_width: StructuredWidth = "1e-6",
    any_size: AnySize = False,
) -> None:
    """The four constants of a built-in model as it grows."""
    from structured_rl.api.lower_bounds import bounds
    from structured_rl.api.plots import draw_sweep
    from structured_rl.cli.plots import figure, require_plot_path
    from structured_rl.display.report import Table
    from structured_rl.errors import InputError
    from structured_rl.formats.examples.catalogue import CATALOGUE, built_in
    from structured_rl.formats.results import ends_document
    from structured_rl.witness.problem import MAIN_CONSTANTS

    sized = [name for name, example in CATALOGUE.items() if example.has_size]
    if family not in sized:
        raise InputError(f"{family!r} is not a built-in model with a size; choose from {', '.join(sized)}")
    require_writable(plot)
    if plot:
        require_plot_path(plot)
    sizes, rows = sorted(set(sizes)), []
    models = [built_in(f"{family}:{size}") for size in sizes]
    with progress() as report:
        for mdp, structure in models:
            found = bounds(mdp, structure, structured_width=structured_width, progress=report, any_size=any_size)
            rows.append({name: found[name] for name in MAIN_CONSTANTS})
    if plot:
        with figure(plot) as canvas:
            axes = canvas.subplots()
            draw_sweep(axes, sizes, rows)
            axes.set(title=f"Regret per unit of log T on {family}", xlabel=CATALOGUE[family].parameters[0].lower())
    if as_json:
        documents = [{name: b and ends_document(b.lower, b.upper) for name, b in row.items()} for row in rows]
        print_json({"models": [{"size": size, **document} for size, document in zip(sizes, documents)]})
    else:
        cells = [[str(size), *(str(bound or "none") for bound in row.values())] for size, row in zip(sizes, rows)]
        show([Table(["size", *MAIN_CONSTANTS], cells)])
