"""Storm's DRN format, which lists each state, action and transition on a line of its own."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from io import StringIO
from itertools import takewhile

from structured_rl.errors import InputError
from structured_rl.exact.backend import to_flint, to_fraction
from structured_rl.exact.rationals import exact_text, rational
from structured_rl.formats.fields import inside
from structured_rl.formats.files import UnreadableFile
from structured_rl.formats.options import Options, ReadingNote
from structured_rl.formats.reward_laws import chosen_reward_model, law_of
from structured_rl.mdp import MDP
from structured_rl.reading.laws import Row, check_size
from structured_rl.reading.names import action_names, labelled
from structured_rl.reading.rewards import LAWS
from structured_rl.reading.rows import Repairs
from structured_rl.reading.tables import index
from structured_rl.spec import model

STORMS_LABELS = ("init", "deadlock")

_SECTION = re.compile(r"@(\w+):?[ \t]*([^@]*)")
_STATE_OR_ACTION = re.compile(r"(state|action)\s++(\S++)\s*+(?:\[([^\]]*+)\])?(.*)")
_LABEL = re.compile(r'"([^"]++)"|([^\s"]++)')
_STATE_LABEL = re.compile(r'[^"\s]([^"]*[^"\s])?')
_ACTION_LABEL = re.compile(r"(?!__NOLABEL__)\S+")


@dataclass
class _Action:
    line: int
    name: str
    rewards: list[str]
    row: dict[int, str] = field(default_factory=dict)


@dataclass
class _State:
    line: int
    labels: set[str]
    rewards: list[str]
    actions: list[_Action] = field(default_factory=list)


def from_drn(text: str, options: Options) -> MDP:
    numbered = enumerate(StringIO(text, newline=None), 1)
    lines = ((n, line) for n, line in numbered if not line.lstrip().startswith("//"))
    header = _read_header(lines)
    states = _read_states(lines, header)
    count = max(len(state.rewards) for state in states)
    count = max(count, *(len(action.rewards) for state in states for action in state.actions))
    names = _reward_models(header.get("reward_models", ""), count)
    chosen = chosen_reward_model(names, options.reward_model)
    if len(names) > 1 and options.reward_model not in names:
        note = f"reward model {chosen + 1} of this file is {names[chosen]!r}. PRISM and Storm may write them"
        warnings.warn(f"{note} in another order than the program's, so a name is safer", ReadingNote, stacklevel=5)
    repairs = Repairs(options.normalize)

    def reward(holder: _State | _Action) -> Fraction | int:
        if holder.rewards and len(holder.rewards) != len(names):
            raise UnreadableFile(f"line {holder.line}: it needs one reward for each of {len(names)} reward models")
        if not holder.rewards or holder.rewards[chosen] == "0":
            return 0
        with inside(where := f"line {holder.line}"):
            return repairs.number(holder.rewards[chosen], where)

    def rows(state: _State) -> Iterator[Row]:
        earned, law = reward(state), law_of(names[chosen])
        for action in state.actions:
            successors = sorted(action.row)
            chances = [action.row[y] for y in successors]
            mean = to_fraction(to_flint(earned) + to_flint(reward(action)))  # Python adds long fractions slowly.
            yield Row(successors, chances, [mean], law, f"line {action.line}: ")

    actions = [action_names([action.name for action in state.actions]) for state in states]
    return MDP.from_rows([list(rows(state)) for state in states], labelled(_state_names(states), actions), repairs)


def _read_header(lines: Iterator[tuple[int, str]]) -> dict[str, str]:
    """The text under each @key, up to @model."""
    text = "".join(takewhile(lambda line: line.strip() != "@model", (line for _, line in lines)))
    header = {key: value.strip("\n") for key, value in _SECTION.findall(text)}
    if "type" not in header or "nr_states" not in header:
        raise UnreadableFile("a DRN file starts with @type and @nr_states, and lists its states after @model")
    if header["type"].strip().upper() not in ("MDP", "DTMC"):
        raise UnreadableFile(f"its type is {header['type'].strip()[:20]}, and only an MDP or a DTMC can be read")
    if header.get("parameters", "").strip():
        raise UnreadableFile("it has parameters; export it with their values")
    return header


def _read_states(lines: Iterator[tuple[int, str]], header: Mapping[str, str]) -> list[_State]:
    with inside("@nr_states"):
        count = int(rational(header["nr_states"]))
    check_size(count, 0)
    definitions = (line.partition(":") for line in header.get("placeholders", "").splitlines())
    placeholders = {name.strip(): value for name, _, value in definitions}

    def number(text: str) -> str:
        return placeholders.get(text.strip(), text).strip()

    states: list[_State] = []
    transitions = 0
    for line, text in lines:
        try:
            if match := _STATE_OR_ACTION.match(text.strip()):
                kind, name, listed, rest = match.groups()
                rewards = list(map(number, listed.split(","))) if listed else []
                _add_heading(states, line, kind, name, rewards, rest)
            elif text.strip():
                target, colon, probability = text.partition(":")
                if not (colon and states and states[-1].actions):
                    raise UnreadableFile("this is neither a state, an action nor one of an action's transitions")
                y, row = index(target.strip(), count, "next state"), states[-1].actions[-1].row
                if y in row:
                    raise UnreadableFile(f"next state {y} is listed twice")
                row[y] = number(probability)
                transitions += 1
                check_size(transitions=transitions)
        except InputError:
            with inside(f"line {line}"):
                raise
    _check_counts(states, count, header)
    return states


def _add_heading(states: list[_State], line: int, kind: str, name: str, rewards: list[str], rest: str) -> None:
    labels = _LABEL.findall(rest)
    # A bracket outside its place may hold rewards, which would be lost.
    has_stray_bracket = not rewards and "[" in name + "".join(word for _, word in labels)
    if has_stray_bracket or any(word.startswith("[") for _, word in labels) or (kind == "action" and rest):
        raise UnreadableFile('this cannot be read whole; write `state 0 [1] "label"` or `action name [0.5]`')
    if kind == "action" and states:
        states[-1].actions.append(_Action(line, "" if name == "__NOLABEL__" else name, rewards))
    elif kind == "state" and name == str(len(states)):
        states.append(_State(line, {quoted or word for quoted, word in labels}, rewards))
    else:
        raise UnreadableFile(f"state {len(states)} should start here")


def _check_counts(states: Sequence[_State], count: int, header: Mapping[str, str]) -> None:
    if len(states) != count or not states:
        raise UnreadableFile(f"it lists {len(states)} states, but @nr_states is {count}, and a model needs one")
    for state in states:
        if not state.actions or (len(state.actions) > 1 and header["type"].strip().upper() == "DTMC"):
            raise UnreadableFile(f"line {state.line}: a state needs an action, and has only one in a DTMC")
    pairs = sum(len(state.actions) for state in states)
    check_size(count, pairs)
    if header.get("nr_choices", str(pairs)).strip() != str(pairs):
        raise UnreadableFile(f"it lists {pairs} actions, which is not its @nr_choices")


def _reward_models(listed: str, count: int) -> list[str]:
    """Storm writes a space after each name, and an unnamed model as that space alone."""
    names = listed.split()
    if len(names) >= count or (names and listed.count(" ") < count - 1):
        return names
    return [*listed.split(" "), *[""] * count][:count]


def _state_names(states: Sequence[_State]) -> list[str]:
    """Labels are names if each state has exactly one of its own."""
    uses = Counter(label for state in states for label in state.labels if label not in STORMS_LABELS)
    own = [[label for label in state.labels if uses[label] == 1] for state in states]
    return [labels[0] for labels in own] if all(len(labels) == 1 for labels in own) else []


def to_drn(mdp: model.MDP) -> str:
    """The reward model is named after the law, if one word gives it. Names that the format cannot hold are left out."""
    law = next((name for name, law in LAWS.items() if all(law(mdp[z].r) == mdp[z].reward for z in mdp.pairs)), "")
    states, actions = mdp.names.states, mdp.names.actions
    states_fit = states and all(_STATE_LABEL.fullmatch(name) and name not in STORMS_LABELS for name in states)
    actions_fit = actions and all(_ACTION_LABEL.fullmatch(name) for state in actions for name in state)
    lines = ["@type: MDP", "@value_type: rational", "@parameters", "", "@reward_models", law or "mean"]
    lines += ["@nr_states", str(len(mdp.states)), "@nr_choices", str(len(mdp.pairs)), "@model"]
    for x in mdp.states:
        lines.append(f"state {x} [0]" + " init" * (x == 0) + (f' "{mdp.names.state(x)}"' if states_fit else ""))
        for a, kernel in enumerate(mdp.kernels[x]):
            lines.append(f"\taction {mdp.names.action(x, a) if actions_fit else a} [{exact_text(kernel.r)}]")
            lines += [f"\t\t{y} : {exact_text(kernel.p[y])}" for y in sorted(kernel.p)]
    return "\n".join(lines) + "\n"
