"""The MODEL argument, and the options that say how to read it, shared by every command."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Protocol

import typer

if TYPE_CHECKING:
    from structured_rl.spec.model import MDP
    from structured_rl.spec.structure import Structure

ModelArgument = Annotated[
    str, typer.Argument(metavar="MODEL", help="A model file, or a built-in name (see `structured-rl models`).")
]


class Loader(Protocol):
    def __call__(self, source: str) -> "tuple[MDP, Structure | None]": ...


def reads_models(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the command's keyword parameter `load: Loader` by the reading options."""

    @functools.wraps(command)
    def with_options(**arguments: object) -> None:
        from structured_rl.formats.loading import load

        command(load=load, **arguments)

    signature = inspect.signature(command)
    own = [parameter for name, parameter in signature.parameters.items() if name != "load"]
    vars(with_options)["__signature__"] = signature.replace(parameters=own)
    return with_options
