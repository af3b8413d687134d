"""Coq's definitions of Sections 3 and 4 give what the Python returns."""

from fractions import Fraction

import pytest

from structured_rl.spec import confusing, divergence, optimality, relaxations
from structured_rl.spec.setting import Setting
from structured_rl_check.coq import development
from tests.coq.tie import TIE_LEMMAS, Example

pytestmark = pytest.mark.xdist_group("coq")

EXAMPLES = [Example(seed=0, shape=(2, 2, 2)), Example(seed=1, shape=(3, 2))]
TIE = "From StructuredRL Require Import Tie.\n"


def test_coq_computes_what_the_python_returns(compiled):
    files = {example.name: TIE + example.file(goal.proved() for goal in example.goals()) for example in EXAMPLES}
    development.compile_files(compiled, files)


def _scaled(function):
    return lambda *arguments: function(*arguments) * Fraction(1001, 1000)


PYTHON_EDITS = [
    ("F_un", relaxations, "paper_weight", _scaled),
    (
        "F_lip",
        relaxations,
        "paper_weight",
        lambda weight: lambda setting, z, target, c: weight(setting, z, target, c / 2),
    ),
    ("sharp", relaxations, "lifted_threshold", _scaled),
    ("size", relaxations, "effective_size", _scaled),
    ("span", Setting, "span", lambda span: property(_scaled(span.func))),
    ("KL", divergence, "divergence", lambda kl: lambda phi, psi: kl(psi, phi)),
    ("gap", optimality, "h_star", lambda bias: lambda phi: type(h := bias(phi))(2 * value for value in h)),
    ("confusing", confusing, "is_admissible", lambda _: lambda *arguments: confusing.Verdict()),
]


def test_an_edit_to_a_formula_of_the_python_fails(compiled):
    example = EXAMPLES[1]
    honest = example.goals()
    failures = []
    for kind, owner, name, edit in PYTHON_EDITS:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(owner, name, edit(getattr(owner, name)))
            changed = [goal for goal in example.goals() if goal.kind == kind and goal not in honest]
        failures.append(changed[0].fails())
    development.compile_files(compiled, {"PythonEdits": TIE + example.file(failures)})


COQ_EDITS = {
    "F_lip": ("(span φ + 1) - 2 * c G z z'", "(span φ + 1) - 3 * c G z z'"),
    "size": ("8 * constant e", "7 * constant e"),
}


def test_an_edit_to_a_formula_of_coq_fails(coq, tmp_path):
    """Both edits leave the lemmas of Tie.v true, so only the goals can notice them."""
    text = development.as_one_file("Confusion", "Enclosures")
    text += TIE_LEMMAS.replace("From StructuredRL Require Export Confusion Enclosures.", "")
    example = EXAMPLES[1]
    goals = example.goals()
    lemmas = [next(goal for goal in goals if goal.kind == "sharp").proved()]
    for kind, (old, new) in COQ_EDITS.items():
        assert text.count(old) == 1
        text = text.replace(old, new)
        lemmas.append(next(goal for goal in goals if goal.kind == kind).fails())
    development.compile_files(tmp_path, {"CoqEdits": text + example.file(lemmas)})
