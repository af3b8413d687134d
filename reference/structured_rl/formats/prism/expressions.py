"""From the syntax of an expression to a function of the state."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from textwrap import shorten
from typing import Any, Literal, TypeAlias

from structured_rl.errors import InputError, Undecided
from structured_rl.exact.enclosures import Enclosure
from structured_rl.formats.fields import inside, unknown
from structured_rl.formats.files import UnreadableFile
from structured_rl.formats.prism.operators import ARITHMETIC, COMPARISONS, FUNCTIONS, require_short
from structured_rl.formats.prism.syntax import Node

State: TypeAlias = tuple[int, ...]
"""The value of each variable."""
Function: TypeAlias = Callable[[State], Any]
Type: TypeAlias = Literal["bool", "int", "double"]
"""A double is any rational."""


@dataclass(frozen=True)
class Expression:
    at: Function
    is_boolean: bool
    variables: frozenset[int] = frozenset()
    """Those that it reads, by their index in the state."""
    requires: tuple[int, Any] | None = None
    """A variable and a value, if it can only be true when the variable has that value."""


@dataclass
class Scope:
    """What names mean, in the whole program or in a module that renames some of them."""

    source: str
    number: Callable[[str, str], Fraction]
    """The value of a numeral, given its text and its place."""
    variables: Mapping[str, Expression]
    constants: Mapping[str, tuple[Type, Node | Expression]]
    formulas: Mapping[str, Node]
    renaming: Mapping[str, str] = field(default_factory=dict)
    _defined: dict[str, Expression | None] = field(default_factory=dict, init=False)

    def renamed(self, name: str) -> str:
        return self.renaming.get(name, name)

    def refusal(self, node: Node, cause: object) -> UnreadableFile:
        text = shorten(self.source[node.meta.start_pos : node.meta.end_pos][:1000], 80, placeholder=" …")
        return UnreadableFile(f"line {node.meta.line}: `{text}` {cause}")

    def typed(self, node: Node, wanted: Type) -> Expression:
        """The expression, whose every value is then checked to be of this type."""
        expression = self._operand(node, is_boolean=wanted == "bool")
        if wanted == "bool":
            return expression

        def checked(value: Any) -> Any:
            if isinstance(value, Enclosure):
                raise ArithmeticError("is not known to be rational; write the decimal or fraction that you mean")
            if wanted == "int" and value.denominator != 1:
                raise ArithmeticError("is not an integer; use floor, ceil or round, or declare it as a const double")
            return value.numerator if wanted == "int" else value

        return self._applied(node, checked, [expression], is_boolean=False)

    def fixed(self, node: Node, wanted: Type) -> Any:
        return self._without_variables(node, self.typed(node, wanted)).at(())

    def _without_variables(self, node: Node, expression: Expression) -> Expression:
        if expression.variables:
            raise self.refusal(node, "must be constant, but reads a variable")
        return expression

    def _operand(self, node: Node, is_boolean: bool) -> Expression:
        expression = self._compiled(node)
        if expression.is_boolean != is_boolean:
            raise self.refusal(node, "must be true or false" if is_boolean else "must be a number")
        return expression

    def _compiled(self, node: Any) -> Expression:
        match node.data:
            case "number":
                with inside(place := f"line {node.meta.line}"):
                    number = self.number(str(node.children[0]), place)
                numeral = constant(number.numerator if number.denominator == 1 else number)
                return self._applied(node, require_short, [numeral], is_boolean=False)
            case "true" | "false":
                return constant(node.data == "true")
            case "name":
                return self._named(node, node.children[0])
            case "call":
                return self._call(node, self.renamed(node.children[0]), node.children[1:])
            case "prefix":
                is_boolean = node.children[0] == "!"
                operand = self._operand(node.children[1], is_boolean)
                return self._applied(node, operator.not_ if is_boolean else operator.neg, [operand], is_boolean)
            case "chain":
                return self._chain(node, node.children[0::2], node.children[1::2])
            case "conditional":
                return self._conditional(node.children[0:-1:2], node.children[1::2], node.children[-1])
        return self._connective(node, [self._operand(child, is_boolean=True) for child in node.children])

    def _named(self, node: Node, name: str) -> Expression:
        if name not in self._defined:
            self._defined[name] = None
            self._defined[name] = self._definition(node, name)
        if (expression := self._defined[name]) is None:
            raise self.refusal(node, "is defined in terms of itself")
        return expression

    def _definition(self, node: Node, name: str) -> Expression:
        """A copy of a module renames what is inside a formula, but not what is inside a constant."""
        if name in self.formulas and name not in self.renaming:
            return self._shared(node, self._compiled(self.formulas[name]))
        if self.renaming:
            return replace(self, renaming={})._named(node, self.renamed(name))
        if name in self.variables:
            return self.variables[name]
        if name not in self.constants:
            known = [*self.variables, *self.constants, *self.formulas]
            raise UnreadableFile(f"line {node.meta.line}: nothing is named {unknown(str(name), known)}")
        wanted, definition = self.constants[name]
        if isinstance(definition, Expression):
            return definition
        # A constant may be irrational, as long as no probability or reward is.
        value = self._operand(definition, is_boolean=False) if wanted == "double" else self.typed(definition, wanted)
        return self._shared(node, self._without_variables(definition, value))

    def _shared(self, node: Node, expression: Expression) -> Expression:
        """Definitions that each use the one before twice would otherwise take exponential time and space."""
        checked = self._applied(node, require_short, [expression], expression.is_boolean)
        return replace(expression, at=lru_cache(maxsize=1)(checked.at))

    def _call(self, node: Node, name: str, arguments: Sequence[Node]) -> Expression:
        if name not in FUNCTIONS:
            raise self.refusal(node, f"calls the unknown function {unknown(str(name), FUNCTIONS)}")
        function, least, most = FUNCTIONS[name]
        if not least <= len(arguments) <= most:
            raise self.refusal(node, "has the wrong number of arguments")
        operands = [self._operand(argument, is_boolean=False) for argument in arguments]
        return self._applied(node, function, operands, is_boolean=False)

    def _chain(self, node: Node, terms: Sequence[Node], signs: Sequence[str]) -> Expression:
        """Operators of one precedence, applied from left to right."""
        if signs[0] in ARITHMETIC:
            operations = [ARITHMETIC[sign] for sign in signs]

            def folded(value: Any, *others: Any) -> Any:
                for operation, other in zip(operations, others):
                    value = operation(value, other)
                return value

            operands = [self._operand(term, is_boolean=False) for term in terms]
            return self._applied(node, folded if len(signs) > 1 else operations[0], operands, is_boolean=False)
        left = self._compiled(terms[0]) if signs[0] in ("=", "!=") else self._operand(terms[0], signs[0] == "<=>")
        for sign, term in zip(signs, terms[1:]):
            right = self._operand(term, left.is_boolean)
            comparison = self._applied(node, COMPARISONS[sign], [left, right], is_boolean=True)
            if sign == "=" and isinstance(left.at, operator.itemgetter) and term.data == "number":
                comparison = replace(comparison, requires=(min(left.variables), right.at(())))
            left = comparison
        return left

    def _connective(self, node: Node, operands: Sequence[Expression]) -> Expression:
        """An operand is evaluated only if those before it leave the answer open."""
        if node.data == "implication":  # From the right, a => b => c is !a | !b | c.
            *premises, conclusion = operands
            operands = [*(self._applied(node, operator.not_, [each], is_boolean=True) for each in premises), conclusion]
        tests = [operand.at for operand in operands]
        decisive = node.data != "conjunction"

        def at(state: State) -> bool:
            for test in tests:
                if test(state) == decisive:
                    return decisive
            return not decisive

        requirements = (operand.requires for operand in operands if operand.requires and not decisive)
        return Expression(at, True, _read_by(operands), next(requirements, None))

    def _conditional(self, conditions: Sequence[Node], values: Sequence[Node], otherwise: Node) -> Expression:
        last = self._compiled(otherwise)
        tests = [self._operand(condition, is_boolean=True) for condition in conditions]
        results = [self._operand(value, last.is_boolean) for value in values]

        def at(state: State) -> Any:
            for test, result in zip(tests, results):
                if test.at(state):
                    return result.at(state)
            return last.at(state)

        return Expression(at, last.is_boolean, _read_by([*tests, *results, last]))

    def _applied(
        self, node: Node, function: Callable[..., Any], operands: Sequence[Expression], is_boolean: bool
    ) -> Expression:
        arguments = [operand.at for operand in operands]

        def at(state: State) -> Any:
            try:
                if len(arguments) == 2:  # The common case, which is twice as fast without a list.
                    return function(arguments[0](state), arguments[1](state))
                return function(*[argument(state) for argument in arguments])
            except Undecided:
                raise self.refusal(node, "depends on irrational numbers that are too close to tell apart") from None
            except ArithmeticError as cause:
                raise self.refusal(node, cause) from None

        if not (variables := _read_by(operands)):
            with suppress(InputError):  # As in N > 0 ? 1/N : 0, it may never be evaluated.
                return constant(at(()))
        return Expression(at, is_boolean, variables)


def constant(value: object) -> Expression:
    return Expression(lambda state: value, isinstance(value, bool))


def variable(index: int, is_boolean: bool) -> Expression:
    return Expression(operator.itemgetter(index), is_boolean, frozenset([index]))


def _read_by(expressions: Iterable[Expression]) -> frozenset[int]:
    return frozenset[int]().union(*(expression.variables for expression in expressions))
