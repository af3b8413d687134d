"""`structured-rl analyze`."""

from pathlib import Path
from typing import Annotated

import typer

from structured_rl.cli.reading import Loader, ModelArgument, reads_models
from structured_rl.cli.shell import JsonFlag, print_json, progress, require_writable, warn

StructuredWidth = Annotated[str, typer.Option(metavar="W", help="The relative width to aim for in K_structured.")]


def register(app: typer.Typer) -> None:
    app.command()(analyze)


@reads_models
def analyze(
    model: ModelArgument,
    as_json: JsonFlag = False,
    certificate: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a proof of the results.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw gaps and rates (.png, .svg, .pdf).")] = None,
    width: Annotated[str, typer.Option(metavar="W", help="The relative width of the other constants.")] = "1e-20",
    structured_width: StructuredWidth = "1e-6",
    relaxations: Annotated[bool, typer.Option("--relaxations", help="Also compute K_sharp and K_kl.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Show every row of long tables.")] = False,
    *,
    load: Loader,
) -> None:
    """The gain, bias, gaps and regret constants of a model."""
    from structured_rl.api import bounds
    from structured_rl.cli.plots import require_plot_path
    from structured_rl.witness.constants import CONSTANTS

    require_writable(certificate, plot, inputs=[model])
    if plot:
        require_plot_path(plot)
    mdp, structure = load(model)
    with progress() as report:
        report("solving the model")
        found = bounds(mdp, structure, width=width, structured_width=structured_width, progress=report)
        constants = {name: found[name] for name in (CONSTANTS if relaxations else CONSTANTS[:4])}
    problem = found.problem
    if (structured := constants["K_structured"]) and structured.width > found.structured_width:
        warn(f"the search did not reach the width {structured_width}; K_structured is proved to be {structured.ends()}")

    if certificate:
        from structured_rl.formats.certificates import write_certificate

        write_certificate(certificate, problem, constants)
    if plot:
        from structured_rl.cli.analysis_plots import draw_pairs

        draw_pairs(plot, model, problem, constants)
    if as_json:
        from structured_rl.formats.results import results_document

        print_json(results_document(problem, constants))
    else:
        from structured_rl.cli.analysis_tables import show_analysis

        show_analysis(model, problem, constants, everything)
