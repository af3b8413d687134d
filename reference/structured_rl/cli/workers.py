"""The options that say where a command's jobs run. `simulation.executors.open_executor` takes both."""

from typing import Annotated

import typer

WorkersOption = Annotated[
    int | None, typer.Option("--workers", min=1, metavar="N", help="Local processes.  [default: one per core]")
]
DaskOption = Annotated[
    str | None, typer.Option("--dask", metavar="ADDRESS", help="Run on the Dask scheduler at this address instead.")
]
