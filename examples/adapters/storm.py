"""Storm's long-run average reward, in its exact arithmetic or, as storm.py:Doubles, in doubles. Needs stormpy."""

import tempfile
from fractions import Fraction
from pathlib import Path

import stormpy

arithmetic = "exact"


def _drn(transitions, rewards):
    yield f"@type: MDP\n@parameters\n\n@reward_models\nreward\n@nr_states\n{len(rewards)}"
    yield f"@nr_choices\n{sum(map(len, rewards))}\n@model"
    for x, state in enumerate(transitions):
        yield f"state {x} init"
        for a, row in enumerate(state):
            yield f"\taction {a} [{rewards[x][a]}]"
            yield from (f"\t\t{y} : {chance}" for y, chance in enumerate(row) if chance)


def _values(build, transitions, rewards):
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "model.drn")).write_text("\n".join(_drn(transitions, rewards)) + "\n")
        model = build(str(file))
    values = stormpy.model_checking(model, stormpy.parse_properties("Rmax=? [LRA]")[0])
    return [values.get_value(x) for x in range(len(rewards))]


def gain(transitions, rewards):
    values = _values(stormpy.build_model_from_drn[stormpy.Rational], transitions, rewards)
    return [Fraction(str(value)) for value in values]


class Doubles:
    def gain(self, transitions, rewards):
        return _values(stormpy.build_model_from_drn, transitions, rewards)
