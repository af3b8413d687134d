"""Cases from an independent computation. Rationals are exact, and decimals are right to the digits shown."""

import json
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

import structured_rl as srl

CASES = json.loads((Path(__file__).parent / "data" / "known-answers.json").read_text(encoding="utf-8"))
CONSTANTS = [(name, key) for name, case in CASES.items() for key in case["expected"] if key.startswith("K_")]


def load(name, folder):
    (folder / "model.json").write_text(json.dumps(CASES[name]["model"]))
    return srl.load(folder / "model.json")


@pytest.mark.parametrize("name", CASES)
def test_section_3(name, tmp_path):
    mdp, _ = load(name, tmp_path)
    expected, solution = CASES[name]["expected"], srl.solve(mdp)
    assert srl.is_ergodic(mdp) == expected["ergodic"]
    assert [str(g) for g in solution.gain] == expected["gain"]
    if "gaps" in expected:
        assert [str(h) for h in solution.bias] == expected["bias"]
        assert [[str(gap) for gap in row] for row in solution.gaps] == expected["gaps"]
    else:
        assert solution.gaps is None


@pytest.mark.parametrize(("name", "constant"), CONSTANTS)
def test_constant(name, constant, tmp_path):
    bound = srl.bounds(*load(name, tmp_path))[constant]
    written = CASES[name]["expected"][constant]
    if "." not in written:
        assert bound.lower == bound.upper == Fraction(written)
        return
    half_digit = Fraction(10) ** Decimal(written).as_tuple().exponent / 2
    assert bound.lower <= Fraction(written) + half_digit
    assert bound.upper >= Fraction(written) - half_digit
    assert bound.width <= Fraction(1, 10 ** (6 if constant == "K_structured" else 20))
