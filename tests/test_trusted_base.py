"""What the manual promises about the code that must be trusted."""

import ast
import dataclasses
import importlib
import inspect
from functools import cached_property
from pathlib import Path

import pytest

import structured_rl

PACKAGE = Path(structured_rl.__file__).parent
FILES = [path for folder in ("spec", "structures", "witness") for path in sorted((PACKAGE / folder).rglob("[a-z]*.py"))]


def test_records_are_frozen():
    """Derived values are cached on them. A structure that reads its arguments caches nothing, and need not be."""
    modules = [
        importlib.import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)) for path in FILES
    ]
    records = {
        each
        for module in modules
        for each in vars(module).values()
        if isinstance(each, type) and dataclasses.is_dataclass(each) and each.__module__ == module.__name__
    }
    assert len(records) > 30
    for record in records:
        caches = any(isinstance(member, cached_property) for _, member in inspect.getmembers(record))
        options = record.__dataclass_params__
        assert options.frozen or not (options.init or caches), record


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_no_float_is_written(path):
    nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    assert [node.lineno for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, float)] == []
