"""The manual's paper map is true: an edit to each function changes a command or, for an oracle, fails a claim."""

import json
import pkgutil
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import Phase
from typer.testing import CliRunner

from structured_rl.cli.main import app
from structured_rl.exact.enclosures import Enclosure
from structured_rl.spec.confusing import Verdict
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP
from structured_rl_check.claims import check_claims
from tests.helpers.planting import change_result

PAGE = Path(__file__).parents[2] / "docs" / "specification.md"
SIMULATE = "--steps 150 --seeds 1 --workers 1 --json"
COMMANDS = [
    "analyze lipschitz-bandit:3 --relaxations --json",
    f"simulate bandit:9/10,1/10 --learner del-un {SIMULATE}",
    f"simulate bandit:9/10,1/10 --learner del {SIMULATE}",
    f"simulate lipschitz-bandit:2 --learner del-lip(zeta=0) {SIMULATE}",
    f"simulate bandit:9/10,4/5,1/2,1/10 --learner del-tight {SIMULATE}",
    "analyze river-swim:3 --json",
    "analyze garnet:3,2,1,0 --json",
]
OTHER_EDITS = {
    # Exploit stops exploring before a doubled rate could matter.
    "algorithm.eta_t": lambda rate: rate * Fraction(1, 2),
    # A balance must be 0, which doubling keeps.
    "beyond.communicating.CommunicatingClass.balances": lambda places: [dict.fromkeys(at, 1) for at in places],
    "estimates.Counts.lagging": lambda counts: counts.after(0, 0, Fraction(0), 0),
    # The search takes long to give up on a doubled KL.
    "divergence.divergence": lambda kl: kl * (1 + Fraction(1, 10**22)),
}


def mapped(mark):
    """The claims of the rows that name each function with this mark."""
    claims = {}
    for line in PAGE.read_text(encoding="utf-8").partition("## The paper map")[2].splitlines():
        if cells := re.split(r"(?<!\\)\|", line)[2:-1]:
            for name, found in re.findall("`(.+?)`(°?)", cells[0]):
                if found == mark:
                    claims.setdefault(name, []).extend(re.findall("`(.+?)`", cells[1]))
    return claims


def distorted(value):
    """Numbers double, truths flip, and a list of models or policies loses its first."""
    match value:
        case bool():
            return not value
        case Fraction() | Enclosure() | int():
            return 2 * value
        case None:
            return "edited"
        case Verdict():
            return Verdict("challenge") if value else Verdict()
        case MDP():
            return value.changed({(0, 0): Kernel(value[0, 0].p, value[0, 1].reward)})
        case frozenset() | Iterator() | [MDP(), *_]:
            return list(value)[1:]
        case Mapping():
            return {key: distorted(entry) for key, entry in value.items()}
        case tuple() | list():
            return type(value)(map(distorted, value))
    if is_dataclass(value):
        name = next(each.name for each in fields(value) if each.name in ("gain", "rows", "bound", "candidates"))
        return replace(value, **{name: distorted(getattr(value, name))})
    return value


def edit(monkeypatch, name, change=distorted):
    found = pkgutil.resolve_name(f"structured_rl.spec.{name}")
    change_result(monkeypatch, getattr(found, "func", found), change)
    forget()


def forget():
    """Empty every cache, so that no result outlives an edit or hides one."""
    for name, module in list(sys.modules.items()):
        if name.startswith("structured_rl"):
            for value in list(vars(module).values()):
                if hasattr(type(value), "cache_clear"):
                    value.cache_clear()


@pytest.fixture(autouse=True)
def clean(monkeypatch):
    monkeypatch.setattr("structured_rl_check.claims.sampling.PHASES", [Phase.generate])
    yield
    forget()


def output(command):
    return CliRunner().invoke(app, command.split()).stdout


@pytest.fixture(scope="module")
def unedited():
    outputs = {command: output(command) for command in COMMANDS}
    assert all(json.loads(text) and output(command) == text for command, text in outputs.items())
    return outputs


@pytest.mark.parametrize("name", mapped(""))
def test_an_edit_to_a_function_that_runs_changes_a_command(name, unedited, monkeypatch):
    edit(monkeypatch, name, OTHER_EDITS.get(name, distorted))
    assert any(output(command) != text for command, text in unedited.items())


@pytest.mark.parametrize(("name", "claims"), mapped("°").items(), ids=list(mapped("°")))
def test_an_edit_to_an_oracle_fails_a_claim_of_its_row(name, claims, monkeypatch):
    edit(monkeypatch, name)
    # Hypothesis varies its cases with the loaded modules, so a few may all miss the edit.
    assert any(check_claims(claim, examples=count).failures for count in (30, 300) for claim in claims)


def test_no_command_calls_an_oracle(unedited, monkeypatch):
    for name in mapped("°"):
        edit(monkeypatch, name, lambda _: pytest.fail("a command called an oracle"))
    assert {command: output(command) for command in COMMANDS} == unedited


@pytest.mark.parametrize(
    ("name", "key"),
    [("covering.P", "K_un"), *((f"relaxations.{key}", key) for key in ("K_un", "K_lip", "S_lip", "A_lip"))],
)
def test_a_doubled_constant_is_reported_doubled(name, key, unedited, monkeypatch):
    edit(monkeypatch, name)
    before, after = json.loads(unedited[COMMANDS[0]])[key], json.loads(output(COMMANDS[0]))[key]
    assert {end: Fraction(after[end]) / Fraction(before[end]) for end in before} == {"lower": 2, "upper": 2}
