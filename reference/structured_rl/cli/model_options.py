"""The MODEL argument, and the options that say how to read it, shared by every command."""

import functools
import inspect
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol

import typer

from structured_rl.cli.shell import warn

if TYPE_CHECKING:
    from structured_rl.mdp import MDP
    from structured_rl.spec.structure import Structure

ModelArgument = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help="A JSON, CSV, TSV, .npz, PRISM or DRN file; gym:ID or statisticalrl:NAME; "
        "or a built-in name (see `structured-rl models`).",
    ),
]


class Loader(Protocol):
    def __call__(self, source: str) -> "tuple[MDP, Structure | None]": ...


def _options(
    *,
    rewards: Annotated[
        Literal["bernoulli", "deterministic"] | None,
        typer.Option(
            case_sensitive=False,
            help="The law of rewards that are plain numbers, are continuous or depend on the next state.",
        ),
    ] = None,
    layout: Annotated[
        Literal["SAS", "ASS", "SSA"] | None,
        typer.Option(case_sensitive=False, help="The order of the axes of arrays: S for states, A for actions."),
    ] = None,
    reward_layout: Annotated[
        Literal["SA", "AS"] | None,
        typer.Option(case_sensitive=False, help="Whether an array of rewards is (S, A) or (A, S)."),
    ] = None,
    normalize: Annotated[
        bool, typer.Option("--normalize", "--normalise", help="Divide each row of probabilities by its sum.")
    ] = False,
    termination: Annotated[
        Literal["restart", "sink"] | None,
        typer.Option(case_sensitive=False, help="What follows the end of an episode."),
    ] = None,
    reward_model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Which rewards of a PRISM or DRN file to use, by name or by number from 1."),
    ] = None,
    constants: Annotated[
        str | None, typer.Option(metavar="N=3,p=1/3", help="The values that a PRISM program leaves open.")
    ] = None,
) -> None:
    """Only its signature is used. Each parameter is a keyword of `load`."""


def reads_models(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the command's keyword parameter `load: Loader` by the reading options."""
    options = inspect.signature(_options).parameters

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        chosen = {name: arguments.pop(name) for name in options}
        command(load=functools.partial(_load, **chosen), **arguments)

    signature = inspect.signature(command)
    own = [parameter for name, parameter in signature.parameters.items() if name != "load"]
    with_options.__signature__ = signature.replace(parameters=[*own, *options.values()])  # type: ignore[attr-defined]
    with_options.__annotations__ = command.__annotations__ | _options.__annotations__
    return with_options


def _load(source: str, **options: Any) -> "tuple[MDP, Structure | None]":
    """What the reader changed goes to standard error."""
    from structured_rl.formats.loading import load

    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as notes:
        loaded = load(source, **options)
    for note in notes or ():
        warn(str(note.message))
    return loaded
