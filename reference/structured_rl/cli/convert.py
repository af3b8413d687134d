"""`structured-rl convert`."""

from pathlib import Path
from typing import Annotated

import typer

from structured_rl.cli.model_options import Loader, ModelArgument, reads_models
from structured_rl.cli.shell import require_writable, warn


@reads_models
def convert(
    model: ModelArgument,
    output: Annotated[Path, typer.Argument(metavar="OUT", help="A name that ends in .json, .csv, .tsv, .npz or .drn.")],
    lossy: Annotated[bool, typer.Option("--lossy", help="Write it even if the format cannot hold everything.")] = False,
    *,
    load: Loader,
) -> None:
    """Write a model in another format."""
    from structured_rl.formats.saving import save

    require_writable(output, inputs=[model])
    for loss in save(output, *load(model), lossy=lossy):
        warn(f"{output} loses {loss}")
    print(f"Wrote {output}.")
