"""`structured-rl analyze`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from structured_rl.cli.model_options import Loader, ModelArgument, reads_models
from structured_rl.cli.shell import JsonFlag, print_json, progress, require_writable, show, warn

if TYPE_CHECKING:
    from structured_rl.api.bounds import Bounds
    from structured_rl.witness.bound import Bound
    from structured_rl.witness.problem import Constant, Problem

_ROWS = 16

StructuredWidth = Annotated[str, typer.Option(metavar="W", help="The relative width to aim for in K_structured.")]
AnySize = Annotated[
    bool, typer.Option("--any-size", help="Compute the constants of a large model that is not ergodic, too.")
]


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
    any_size: AnySize = False,
    *,
    load: Loader,
) -> None:
    """The gain, bias, gaps and regret constants of a model."""
    from structured_rl.api.lower_bounds import bounds
    from structured_rl.cli.plots import require_plot_path
    from structured_rl.witness.problem import CONSTANTS, MAIN_CONSTANTS

    require_writable(certificate, plot, inputs=[model])
    if plot:
        require_plot_path(plot)
    mdp, structure = load(model)
    with progress() as report:
        found = bounds(
            mdp, structure, width=width, structured_width=structured_width, progress=report, any_size=any_size
        )
        constants = {name: found[name] for name in (CONSTANTS if relaxations else MAIN_CONSTANTS)}
    problem = found.problem
    structured = constants["K_structured"]
    if structured and structured.width > found.structured_width and structured.ends_can_meet:
        warn(f"the search did not reach the width {structured_width}; K_structured is proved to be {structured.ends()}")

    # The results are shown even if a file cannot be written, and the files are written even if nobody reads on.
    try:
        if plot:
            _draw(plot, model, found, list(constants))
        if certificate:
            from structured_rl.formats.certificates import write_certificate

            write_certificate(certificate, problem, constants)
    finally:
        _show(model, problem, constants, as_json, everything)


def _draw(path: Path, title: str, found: "Bounds", names: Sequence["Constant"]) -> None:
    """Gaps above and, where the constants apply, their rates below."""
    from structured_rl.api.plots import draw_gaps
    from structured_rl.cli.plots import figure

    explores = any(bound.upper for name in names if (bound := found[name]))
    with figure(path, 8, 6 if explores else 4) as canvas:
        top, *rest = canvas.subplots(1 + explores, sharex=True, squeeze=False)[:, 0]
        draw_gaps(top, found.problem)
        top.set_title(title)
        for bottom in rest:
            top.set_xlabel("")
            found.plot(bottom, names)


def _show(
    model: str, problem: "Problem", constants: Mapping["Constant", "Bound | None"], as_json: bool, everything: bool
) -> None:
    if as_json:
        from structured_rl.formats.results import results_document

        print_json(results_document(problem, constants))
    else:
        from structured_rl.cli.analysis_tables import analysis_report

        limit = None if everything else _ROWS
        show(analysis_report(model, problem, constants, limit), limit)
