"""`structured-rl simulate`."""

import os
import sys
import textwrap
from pathlib import Path
from typing import Annotated, Literal

import typer

from structured_rl.cli.analyze import AnySize
from structured_rl.cli.model_options import Loader, ModelArgument, reads_models
from structured_rl.cli.shell import (
    DaskOption,
    JsonFlag,
    WorkersOption,
    print_json,
    progress,
    require_writable,
    show,
    warn,
)
from structured_rl.errors import InputError

LearnersOption = Annotated[
    list[str] | None,
    typer.Option(
        "--learner",
        metavar="NAME",
        help="del, del-un, del-lip, del-tight, del-repaired, a name like statisticalrl:UCRL2, or an import path like "
        "module:Factory. Options follow in brackets, as in 'del-lip(gamma=1/2)'. Repeat it to compare.  "
        "[default: del-repaired, and on a small model del-lip or del-un]",
    ),
]
LabelsOption = Annotated[
    list[str] | None, typer.Option("--label", metavar="TEXT", help="A name for each --learner, in the same order.")
]
UpperBoundsFlag = Annotated[
    bool, typer.Option("--upper-bounds", help="Add to the plot K_un and K_lip, the paper's upper bounds on K.")
]
LogRegretFlag = Annotated[
    bool | None,
    typer.Option("--log-regret/--linear-regret", help="The plot's axis.  [default: log if one line flattens another]"),
]
BandOption = Annotated[
    Literal["range", "confidence"],
    typer.Option(help="Shade the range of the seeds, or a 95% confidence interval for their mean."),
]
SeedsOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="How many seeds.  [default: 5, or 1 with --trace or --explain]")
]
ResumeOption = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Keep each finished run here, and reuse those that a replay confirms."),
]


@reads_models
def simulate(
    model: ModelArgument,
    learners: LearnersOption = None,
    labels: LabelsOption = None,
    steps: Annotated[int | None, typer.Option(min=1, metavar="T", help="Steps of a run.  [default: 10000]")] = None,
    seeds: SeedsOption = None,
    seed: Annotated[int, typer.Option(min=0, metavar="S", help="The first seed.")] = 0,
    start: Annotated[int, typer.Option(min=0, metavar="X", help="The index of the first state.")] = 0,
    gamma: Annotated[str, typer.Option(metavar="G", help="γ > 0, for all versions of Algorithm 1.")] = "1",
    as_json: JsonFlag = False,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the runs (.json, .csv).")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the regret (.png, .svg, .pdf).")] = None,
    upper_bounds: UpperBoundsFlag = False,
    log_regret: LogRegretFlag = None,
    band: BandOption = "range",
    any_size: AnySize = False,
    trace: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every step as JSON lines.")] = None,
    explain: Annotated[int | None, typer.Option(min=1, metavar="T", help="Say why step T chose its action.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Show every row of long tables.")] = False,
    resume: ResumeOption = None,
    workers: WorkersOption = None,
    dask: DaskOption = None,
    *,
    load: Loader,
) -> None:
    """Run learners on a model, and compare their regret.

    del, del-un and del-lip are the paper's Algorithm 1 as printed, faults included. del-tight, which has a proved
    guarantee, and del-repaired, which has less regret in practice, are our variants.
    """
    from structured_rl.cli import simulation_report
    from structured_rl.cli.plots import figure, require_plot_path
    from structured_rl.formats.runs import results_document, write_csv, write_json
    from structured_rl.simulation.executors import open_executor
    from structured_rl.simulation.regret_plot import bounds_for_a_plot
    from structured_rl.simulation.results import NO_GAPS
    from structured_rl.simulation.runs import DEFAULT_SEEDS, DEFAULT_STEPS, Experiment, explain_step

    require_writable(output, plot, trace, inputs=[model])
    if plot:
        require_plot_path(plot)
    elif upper_bounds or log_regret is not None or band != "range":
        raise InputError("--upper-bounds, --log-regret, --linear-regret and --band are for a plot: add --plot FILE")
    if output and output.suffix.lower() not in (".json", ".csv"):
        raise InputError(f"cannot write {output}: its name must end in .json or .csv")
    if trace and dask:
        raise InputError("a trace is written by this process, so it cannot go with --dask")
    steps = steps or explain or DEFAULT_STEPS
    if explain and explain > steps:
        raise InputError(f"there is no step {explain} to explain in a run of {steps} steps")
    seeds = seeds or (1 if trace or explain else DEFAULT_SEEDS)

    sys.path.append(os.getcwd())  # As with `python -m`, a learner may be a module of the current folder.
    mdp, structure = load(model)
    experiment = Experiment(mdp, structure, _labelled(learners, labels), steps, range(seed, seed + seeds), start, gamma)
    if plot and experiment.gaps is None:
        raise InputError(f"there is nothing to plot: {NO_GAPS}")
    with open_executor(workers, dask, len(experiment.requests)) as executor, progress() as report:
        simulation = experiment.run(executor, resume, trace, report)
        explanations = [explain_step(request, explain, report) for request in experiment.requests[::seeds] if explain]

    # Files come first: the bound may take long, and a closed pipe can cut the printing short.
    document = results_document(model, mdp, simulation.runs, NO_GAPS)
    document["explanations"] = explanations or None
    if output and output.suffix.lower() == ".csv":
        write_csv(simulation.runs, output, mdp.names)
    elif output:
        write_json(document, output)
    with progress() as report:
        known = bounds_for_a_plot(mdp, experiment.structure, report, any_size)
        if plot:
            with figure(plot) as canvas:
                axes = canvas.subplots()
                simulation.plot(axes, bounds=known, upper_bounds=upper_bounds, log_regret=log_regret, band=band)
                axes.set_title(textwrap.fill(f"{model}: {simulation.title()}", 80), fontsize="medium")
        shown = simulation_report.report(model, experiment, simulation, known, bool(plot or any_size))
        tables = [] if as_json else list(shown)
    if as_json:
        for note in simulation.notes:
            warn(note)
        print_json(document)
        return
    show(tables, None if everything else simulation_report.ROWS)
    for explanation in explanations:
        print(f"\n{explanation}")


def _labelled(learners: list[str] | None, labels: list[str] | None) -> list[str] | dict[str, str] | None:
    if not labels:
        return learners
    if not learners or len(labels) != len(learners) or len(set(labels)) < len(labels):
        raise InputError("give a different --label for each --learner, or none at all")
    return dict(zip(labels, learners))
