"""Mutation testing of spec/ and witness/: python -m tests.mutation [FILE ...]

cosmic-ray writes the mutants. Each runs in a fork that has the libraries loaded already, which is several times
faster than cosmic-ray's own runner, and no source file is ever changed. Needs Linux or macOS.
"""

import difflib
import importlib
import importlib.machinery
import os
import resource
import sys
import tempfile
from pathlib import Path

import pytest
from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "reference" / "structured_rl"
CPU_SECONDS = 15
LIBRARIES = "flint numpy scipy.optimize scipy.sparse sympy mpmath clarabel highspy hypothesis msgspec"

SECTION_3 = ["spec/test_model.py", "spec/test_section_3.py"]
SECTION_4 = ["spec/test_confusing.py", "spec/test_relaxations.py", "spec/test_lipschitz.py", "spec/test_kinf.py"]
WITNESS = ["witness/test_lagrangian.py", "witness/test_constants.py"]
SECTION_5 = sorted(f"spec/{path.name}" for path in (ROOT / "tests" / "spec").glob("test_algorithm*.py"))
TESTS = {
    **dict.fromkeys(["connectivity", "chains", "policies", "optimality", "optimal_policies", "regret"], SECTION_3[1:]),
    **dict.fromkeys(["model", "kernel", "names", "tables", "errors"], (SECTION_3[0], SECTION_4[0])),
    **dict.fromkeys(["estimates", "restriction", "algorithm", "conformity"], SECTION_5),
    "structure": ["structures/test_kinds.py", *SECTION_4],
    "kinf": SECTION_4[::-1],
    "lipschitz": [SECTION_4[2], SECTION_4[1]],
    "bound": [WITNESS[1], SECTION_4[1], SECTION_4[3]],
    "membership": [WITNESS[1]],
}
SLOW = "not storms and not long_chains and not awkward_laws"


def mutants(source):
    """Type annotations do not run, so mutants inside them are left out."""
    nodes = list(ast_nodes(get_ast(source)))
    for name in plugins.operator_names():
        if plugins.get_operator(name).arguments():
            continue
        operator = plugins.get_operator(name)()
        places = [node for node in nodes for _ in operator.mutation_positions(node)]
        for occurrence, node in enumerate(places):
            if not _in_annotation(node):
                yield mutate_code(source, operator, occurrence)


def _in_annotation(node):
    while node.parent is not None:
        before = getattr(node.get_previous_sibling(), "value", None)
        if before == "->" or (before == ":" and node.parent.type in ("tfpdef", "annassign")):
            return True
        if node.type == "annassign" and getattr(node.children[1], "value", None) == "TypeAlias":
            return True
        node = node.parent
    return False


class Recorder:
    """Runs first the tests that killed earlier mutants, and notes the one that kills this one."""

    def __init__(self, log):
        self.log = log

    def pytest_collection_modifyitems(self, items):
        rank = {test: place for place, test in enumerate(self.log.read_text().splitlines())}
        items.sort(key=lambda item: -rank.get(item.nodeid, -1))

    def pytest_runtest_makereport(self, item, call):
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            with self.log.open("a") as log:
                print(item.nodeid, file=log)
            os._exit(1)


def passes(path, source, tests, log):
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        loader, original = importlib.machinery.SourceFileLoader, importlib.machinery.SourceFileLoader.get_code
        loader.get_code = lambda self, name: (
            compile(source, path, "exec") if self.path == str(path) else original(self, name)
        )
        for stream in 1, 2:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        options = ["-x", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "-k", SLOW]
        os._exit(pytest.main([*options, *(str(ROOT / "tests" / test) for test in tests)], [Recorder(log)]))
    finally:
        os._exit(1)


def main(files):
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", OMP_NUM_THREADS="1")
    sys.path.insert(0, str(PACKAGE.parent))
    sys.dont_write_bytecode = False
    for library in LIBRARIES.split():
        importlib.import_module(library)
    total = killed = 0
    for path in [Path(file).resolve() for file in files] or sorted(
        [*PACKAGE.glob("spec/*.py"), *PACKAGE.glob("witness/*.py")]
    ):
        source = path.read_text(encoding="utf-8")
        tests = TESTS.get(path.stem, WITNESS if path.parent.name == "witness" else SECTION_4)
        tests = [*tests, "test_trusted_base.py"]
        with tempfile.NamedTemporaryFile() as log:
            assert passes(path, source, tests, Path(log.name)), f"the tests of {path.name} fail without a mutant"
            every = list(mutants(source))
            survivors = [mutant for mutant in every if passes(path, mutant, tests, Path(log.name))]
        for mutant in survivors:
            print(*list(difflib.unified_diff(source.splitlines(), mutant.splitlines(), n=0, lineterm=""))[2:], sep="\n")
        total, killed = total + len(every), killed + len(every) - len(survivors)
        print(f"== {path.parent.name}/{path.name}: {len(every) - len(survivors)} of {len(every)} killed", flush=True)
    print(f"{killed} of {total} mutants killed ({killed / max(total, 1):.1%})")


if __name__ == "__main__":
    main(sys.argv[1:])
