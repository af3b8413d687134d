"""One change to a source file at a time, by cosmic-ray's operators."""

import ast
import copy
from dataclasses import dataclass

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast

OPERATORS = [kind() for kind in map(plugins.get_operator, plugins.operator_names()) if not kind.arguments()]


def mutants(source):
    """Each changed source. Type annotations do not run, so they are left alone."""
    lines = source.splitlines(keepends=True)
    for node in ast_nodes(get_ast(source)):
        for operator in OPERATORS:
            for index, _ in enumerate(operator.mutation_positions(node)):
                if _in_annotation(node):
                    continue
                line, column = node.get_start_pos_of_prefix()
                start = sum(map(len, lines[: line - 1])) + column
                end = start + len(node.get_code())
                changed = operator.mutate(copy.deepcopy(node, {id(node.parent): node.parent}), index)
                yield source[:start] + (changed.get_code() if changed else "") + source[end:]


def _in_annotation(node):
    while node.parent is not None:
        before = getattr(node.get_previous_sibling(), "value", None)
        if before == "->" or (before == ":" and node.parent.type in ("tfpdef", "annassign")):
            return True
        if node.type == "annassign" and getattr(node.children[1], "value", None) == "TypeAlias":
            return True
        node = node.parent
    return False


@dataclass(frozen=True)
class Change:
    """Where a mutant differs from its source."""

    line: int
    text: str
    felt_at: frozenset[int]
    """The lines of the smallest statement around it, and for a constant those that name it."""
    needs_import: bool
    """False if it is enough to replace the body of a function."""

    @classmethod
    def of(cls, source, statements, mutant):
        old, new = source.splitlines(), mutant.splitlines()
        line = next(number for number, (a, b) in enumerate(zip(old, new), 1) if a != b and a.partition("#")[0].strip())
        around = [node for node in statements if line in _lines(node)]
        in_body = any(isinstance(node, ast.FunctionDef) and line >= node.body[0].lineno for node in around)
        felt_at = set(min(map(_lines, around), key=len))
        if isinstance(around[0], ast.Assign):
            constant = ast.unparse(around[0].targets[0])
            felt_at |= {number for number, text in enumerate(old, 1) if constant in text}
        shorter = len(new) < len(old)
        text = f"without {old[line - 1].strip()}" if shorter else new[line - 1].strip()
        return cls(line, text, frozenset(felt_at), shorter or not in_body)


def statements_of(source):
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]


def _lines(statement):
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    return range(first, statement.end_lineno + 1)
