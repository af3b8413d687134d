"""Runs Storm on one file, in a process of its own: Storm logs to standard output, and dies on a division by zero.

Its arguments are the model, the JSON file to write, the most states to explore, and PRISM's constants.
"""

import json
import sys
from pathlib import Path
from typing import Any

import stormpy


def _build(path: str, most_states: int, constants: str) -> Any:
    storm = stormpy.developer
    if path.endswith(".drn"):
        parsing = storm.DirectEncodingParserOptions()
        parsing.build_choice_labeling = b"@nr_choices" in Path(path).read_bytes()  # Older files lack it.
        return stormpy.build_model_from_drn[stormpy.Rational](path, options=parsing)
    program = stormpy.parse_prism_program(path, prism_compatibility=True, simplify=False)
    if constants:
        program, _ = stormpy.instantiate_constants(program, constants)
    if missing := [constant.name for constant in program.get_undefined_constants()]:
        raise ValueError(f"constants have no value; say --constants {','.join(f'{name}=…' for name in missing)}")
    building = stormpy.BuilderOptions()
    building.set_build_all_reward_models()
    building.set_build_state_valuations()
    building.set_build_choice_labels()
    building.set_add_out_of_bounds_state()
    # Only the floating-point builder can stop early, so it counts the states first.
    exploring = storm.ExplicitModelBuilderOptions[float]()
    exploring.exploration_state_limit = most_states + 1
    description = storm.SymbolicModelDescription(program.substitute_constants().substitute_formulas())
    counting = storm.make_explicit_model_builder[float](description, stormpy.BuilderOptions(), None, exploring)
    if counting.build().nr_states > most_states:
        raise ValueError(f"a model is limited to {most_states:,} states")
    return stormpy.build_model[stormpy.Rational](description, options=building)


def _describe(model: Any) -> dict[str, object]:
    if model.model_type.name not in ("MDP", "DTMC"):
        raise ValueError(f"it is a {model.model_type.name}, and only an MDP or a DTMC can be read")
    matrix, states, choices = model.transition_matrix, range(model.nr_states), range(model.nr_choices)
    marked = {label: list(model.labeling.get_states(label)) for label in model.labeling.get_labels()}
    actions = model.choice_labeling.get_labels_of_choice if model.has_choice_labeling() else lambda _: ()
    return {
        "starts": [*map(matrix.get_row_group_start, states), len(choices)],
        "rows": [[(entry.column, str(entry.value)) for entry in matrix.get_row(choice)] for choice in choices],
        "actions": ["+".join(sorted(actions(choice))) for choice in choices],
        "labels": marked,
        "valuations": _valuations(model.state_valuations) if model.has_state_valuations() else None,
        "rewards": {
            name: (
                list(map(str, rewards.state_rewards)) if rewards.has_state_rewards else [0] * len(states),
                list(map(str, rewards.state_action_rewards))
                if rewards.has_state_action_rewards
                else [0] * len(choices),
            )
            for name, rewards in model.reward_models.items()
        },
    }


def _valuations(values: Any) -> list[str]:
    variables = sorted((v for v in values.get_all_variables() if v.name != "_OutOfBoundsBit"), key=lambda v: v.name)
    columns = [[f"{v.name}={str(value).lower()}" for value in values.get_values_states(v)] for v in variables]
    return list(map(",".join, zip(*columns)))


def main(path: str, output: str, most_states: str, constants: str) -> None:
    try:
        result = _describe(_build(path, int(most_states), constants))
    except Exception as cause:  # Storm's errors arrive as several unrelated classes.
        result = {"error": str(cause)}
    Path(output).write_text(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
