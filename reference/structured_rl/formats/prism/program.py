"""What a program declares: its variables, commands, initial states and rewards."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from structured_rl.formats.fields import inside, unknown
from structured_rl.formats.files import UnreadableFile
from structured_rl.formats.options import Options
from structured_rl.formats.prism.expressions import Expression, Scope, Type, constant, variable
from structured_rl.formats.prism.syntax import Node, parse
from structured_rl.formats.reward_laws import chosen_reward_model
from structured_rl.reading.rows import Repairs

INTEGERS = range(-(2**31), 2**31)


@dataclass(frozen=True)
class Variable:
    name: str
    module: str | None
    """The one that may update it. Any may update a global variable."""
    values: Sequence[int]
    initial: int


@dataclass(frozen=True, eq=False)
class Command:
    line: int
    module: str
    action: str
    guard: Expression
    updates: Sequence[Mapping[int, Expression]]
    """For each branch, the next value of some variables, by their index in the state."""
    probabilities: tuple[str, ...] | list[Expression]
    """As written if all are plain numbers, so that they are read like a row of any other format."""


@dataclass(frozen=True)
class RewardItem:
    action: str | None
    """None for a state reward, and empty for the commands that have no action."""
    guard: Expression
    value: Expression


@dataclass(frozen=True)
class Program:
    is_chain: bool
    variables: Sequence[Variable]
    commands: Sequence[Command]
    initial: Sequence[Expression] | None
    """Conditions that together define the initial states, if the variables' own initial values do not."""
    reward_model: str
    rewards: Sequence[RewardItem]


class _Declaration(NamedTuple):
    node: Any
    module: str | None
    renaming: Mapping[str, str]


def read_program(text: str, options: Options, repairs: Repairs) -> Program:
    tree = parse(text)
    modules = _modules(tree)
    declared = [_Declaration(each.children[0], None, {}) for each in _parts(tree, "global_variable")]
    for name, (body, renaming) in modules.items():
        declared += [_Declaration(node, name, renaming) for node in _parts(body, "variable")]
    scope = _scope(text, tree, declared, options, repairs)
    variables = [_variable(each.node, each.module, replace(scope, renaming=each.renaming)) for each in declared]
    commands = []
    for name, (body, renaming) in modules.items():
        inner = replace(scope, renaming=renaming)
        commands += [_command(node, name, inner, variables) for node in _parts(body, "command")]

    blocks = _parts(tree, "rewards")
    names = [(block.children[0] or "").strip('"') for block in blocks]
    chosen = chosen_reward_model(names, options.reward_model)
    actions = {None, "", *(command.action for command in commands)}
    rewards = [_reward_item(node, scope, actions) for node in _parts(blocks[chosen], "reward")]

    model_type = _at_most_one(tree, "model_type", "the type of the model")
    is_chain = model_type in ("dtmc", "probabilistic")
    initial = _initial_conditions(tree, scope, [each.node for each in declared])
    return Program(is_chain, variables, commands, initial, names[chosen], rewards)


def _parts(node: Node, *kinds: str) -> list[Any]:
    return [child for child in node.children if getattr(child, "data", None) in kinds]


def _at_most_one(tree: Node, kind: str, what: str) -> Any:
    found = _parts(tree, kind)
    if len(found) > 1:
        raise UnreadableFile(f"line {found[1].meta.line}: {what} is given twice")
    return found[0].children[0] if found else None


def _require_distinct(names: Iterable[str], verb: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise UnreadableFile(f"`{name}` is {verb} more than once")


def _modules(tree: Node) -> dict[str, tuple[Node, dict[str, str]]]:
    """Each module's text, and the names that it replaces in that text."""
    nodes = _parts(tree, "module", "copy")
    _require_distinct((node.children[0] for node in nodes), "declared")
    modules = {node.children[0]: (node, dict[str, str]()) for node in _parts(tree, "module")}
    for node in _parts(tree, "copy"):
        name, original, *pairs = node.children
        with inside(f"line {node.meta.line}"):
            if original not in modules:
                raise UnreadableFile(f"no module is named {unknown(str(original), modules)}")
            _require_distinct((pair.children[0] for pair in pairs), "renamed")
        renaming = dict(pair.children for pair in pairs)
        body, earlier = modules[original]
        modules[name] = body, renaming | {old: renaming.get(new, new) for old, new in earlier.items()}
    return {node.children[0]: modules[node.children[0]] for node in nodes}


def _scope(text: str, tree: Node, declared: Sequence[_Declaration], options: Options, repairs: Repairs) -> Scope:
    names = [renaming.get(node.children[0], node.children[0]) for node, _, renaming in declared]
    constants = [node.children for node in _parts(tree, "constant")]
    formulas = [node.children for node in _parts(tree, "formula")]
    _require_distinct([*names, *(name for _, name, _ in constants), *(name for name, _ in formulas)], "declared")
    types = {name: kind.data for kind, name, _ in constants}
    definitions = {name: definition for _, name, definition in constants if definition}
    left_open = {name: types[name] for name in types if name not in definitions}
    definitions |= _given_constants(options.constants, left_open, repairs)
    are_boolean = [each.node.children[1].data == "booleans" for each in declared]
    return Scope(
        source=text,
        number=cache(repairs.number),  # Copies of a module read a number again, which is no second repair.
        variables={name: variable(index, are_boolean[index]) for index, name in enumerate(names)},
        constants={name: (types[name], definitions[name]) for name in types},
        formulas=dict(formulas),
    )


def _given_constants(text: str | None, types: Mapping[str, Type], repairs: Repairs) -> dict[str, Expression]:
    """The user's values of the constants that the program leaves open."""
    given = {}
    if text:
        scope = Scope(text, lambda numeral, _: repairs.number(numeral, "--constants"), {}, {}, {})
        with inside("--constants (written as N=3,p=1/3,b=true)"):
            pairs = [node.children for node in _parts(parse(text, "values"), "value")]
            _require_distinct((name for name, _ in pairs), "given")
            for name, node in pairs:
                if name not in types:
                    raise UnreadableFile(f"`{name}` is not among the open constants: {', '.join(types) or 'none'}")
                given[name] = constant(scope.fixed(node, types[name]))
    if missing := [f"{name}=…" for name in types if name not in given]:
        raise UnreadableFile(f"constants have no value; say --constants {','.join(missing)}")
    return given


def _variable(node: Any, module: str | None, scope: Scope) -> Variable:
    name, domain, start = node.children
    values: Sequence[int]
    initial: int
    if domain.data == "booleans":
        values, initial = (False, True), False
    elif domain.data == "integers":
        values, initial = INTEGERS, 0
    else:
        low, high = (scope.fixed(end, "int") for end in domain.children)
        values, initial = range(low, high + 1), low
    if start:
        initial = scope.fixed(start, "bool" if domain.data == "booleans" else "int")
    if initial not in values:
        raise scope.refusal(node, "starts out of its range")
    return Variable(str(scope.renamed(name)), module, values, initial)


def _command(node: Any, module: str, scope: Scope, variables: Sequence[Variable]) -> Command:
    action, guard, *branches = node.children
    name = str(scope.renamed(action.children[0] or ""))
    updates = [_update(branch.children[-1], module, scope, variables) for branch in branches]
    return Command(node.meta.line, module, name, scope.typed(guard, "bool"), updates, _probabilities(branches, scope))


def _probabilities(branches: Sequence[Any], scope: Scope) -> tuple[str, ...] | list[Expression]:
    if branches[0].data == "certain_branch":
        return ("1",)
    nodes = [branch.children[0] for branch in branches]
    if all(node.data == "number" for node in nodes):
        return tuple(str(node.children[0]) for node in nodes)
    return [scope.typed(node, "double") for node in nodes]


def _update(node: Any, module: str, scope: Scope, variables: Sequence[Variable]) -> dict[int, Expression]:
    update = {}
    for assignment in node.children:
        primed, value = assignment.children
        target = scope.variables.get(scope.renamed(primed.removesuffix("'").strip()))
        if target is None or variables[index := min(target.variables)].module not in (module, None):
            raise scope.refusal(assignment, f"does not update a variable of module {module}, nor a global one")
        if index in update:
            raise scope.refusal(node, "updates a variable twice")
        update[index] = scope.typed(value, "bool" if target.is_boolean else "int")
    return update


def _reward_item(node: Any, scope: Scope, actions: set[str | None]) -> RewardItem:
    brackets, guard, value = node.children
    action = str(brackets.children[0] or "") if brackets else None
    if action not in actions:
        raise scope.refusal(node, "rewards an action that no command has")
    return RewardItem(action, scope.typed(guard, "bool"), scope.typed(value, "double"))


def _initial_conditions(tree: Node, scope: Scope, declarations: Sequence[Node]) -> list[Expression] | None:
    node = _at_most_one(tree, "initial", "init … endinit")
    if node is None:
        return None
    for declaration in declarations:
        if declaration.children[-1]:
            raise scope.refusal(declaration, "has an initial value, although the program has init … endinit")
    return [scope.typed(part, "bool") for part in (node.children if node.data == "conjunction" else [node])]
