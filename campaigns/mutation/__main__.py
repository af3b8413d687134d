"""Mutation testing of the trusted base: python -m campaigns.mutation [FILE ...]

One pass notes which tests reach each line. Each mutant then meets those tests, the likeliest first, until one fails or
its time is spent. Needs cosmic-ray and coverage, on Linux or macOS.
"""

import argparse
import gc
import hashlib
import importlib
import os
import pkgutil
import sys
import tempfile
import warnings
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random

import pytest

from campaigns.mutation.forks import OPTIONS, Session, killer, measure
from campaigns.mutation.mutants import Change, mutants, statements_of

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "reference" / "structured_rl"
FOLDERS = ["witness", "spec", "structures", "exact", "reading"]
VERIFIER = [
    PACKAGE / "formats" / "certificates.py",
    PACKAGE / "formats" / "proofs.py",
    PACKAGE / "formats" / "results.py",
    ROOT / "proofs_check" / "structured_rl_check" / "certificates.py",
]
TRUSTED = dict.fromkeys(VERIFIER, "certificates")
TRUSTED |= {path: folder for folder in FOLDERS for path in sorted((PACKAGE / folder).rglob("[a-z]*.py"))}
LEFT_OUT = ["claims", "cli", "conformance", "coq", "examples", "strategies", "test_docs.py"]
INSPECTS_CLASSES = "test_records_are_frozen"
"""This test runs no line of the trusted base, so coverage cannot find it."""
LIBRARIES = ["clarabel", "highspy", "scipy.optimize", "scipy.sparse.linalg", "sympy"]


def main():
    parser = argparse.ArgumentParser(prog="python -m campaigns.mutation", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=list(TRUSTED), help="some files of the trusted base")
    parser.add_argument("--share", type=float, default=1, help="the chance that each mutant is tried")
    parser.add_argument("--seed", type=int, default=0, help="of that sample")
    parser.add_argument("--seconds", type=float, default=1, help="of CPU time for the tests of one mutant")
    parser.add_argument("--tests", nargs="+", default=[str(ROOT / "tests")], help="use only these tests")
    parser.add_argument("--kills", type=Path, default=Path(os.devnull), help="note kills here, and skip those it holds")
    options = parser.parse_args()
    options.files = [file.resolve() for file in options.files]
    if not set(options.files) <= set(TRUSTED):
        parser.error("a file is not in the trusted base")
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as tempfile.tempdir:
        sys.dont_write_bytecode = False
        ignored = [f"--ignore={ROOT / 'tests' / name}" for name in LEFT_OUT]
        return pytest.main([*OPTIONS, *ignored, *options.tests], [Session(partial(campaign, options))])


def campaign(options, items):
    modules = [module.name for module in pkgutil.walk_packages([str(PACKAGE)], "structured_rl.")]
    for name in [*LIBRARIES, "structured_rl_check.certificates", *modules]:
        if not name.endswith("__main__"):
            importlib.import_module(name)
    gc.disable()
    tests = list(usable_tests(items, options))
    print(f"Using {len(tests):,} of {len(items):,} tests", flush=True)
    killed, tried = Counter(), Counter()
    for path in options.files:
        verdicts = list(try_mutants(path, tests, options))
        print(score(path.relative_to(ROOT), sum(verdicts), len(verdicts)), flush=True)
        killed[TRUSTED[path]] += sum(verdicts)
        tried[TRUSTED[path]] += len(verdicts)
    print()
    for folder in tried:
        print(score(folder, killed[folder], tried[folder]))
    print(score("all" if options.share >= 1 else "this sample", killed.total(), tried.total()))
    print(f"{sum(os.times()[:4]) / 60:.1f} minutes of CPU time")


def usable_tests(items, options):
    """Those that pass without starting a process. Of a function with many slow cases, only the first few."""
    spent = Counter()
    for item in items:
        if spent[function_of(item)] < 3 * options.seconds:
            test = measure(item, tuple(map(str, options.files)), options.seconds)
            if test:
                spent[function_of(item)] += test.seconds
                yield test


def function_of(item):
    return item.nodeid.partition("[")[0]


def try_mutants(path, tests, options):
    """Whether each mutant of the file is killed. Survivors are printed."""
    source, name = path.read_text(encoding="utf-8"), path.relative_to(ROOT)
    earlier = options.kills.read_text(encoding="utf-8") if options.kills.exists() else ""
    inspecting = [test for test in tests if test.item.name == INSPECTS_CLASSES]
    tests = likeliest_first([test for test in tests if test.lines.get(str(path))], TRUSTED[path])
    for needs_import in False, True:
        assert not killer(compiled(source, path), needs_import, tests[:1], options.seconds), f"{name} fails unchanged"
    for mutant, change in sample(source, Random(f"{options.seed} {name}"), options.share):
        digest = hashlib.sha256(mutant.encode()).hexdigest()[:16]
        if digest in earlier:
            yield True
            continue
        if not (code := compiled(mutant, path)):
            continue
        reaching = [test for test in tests if test.lines[str(path)] & change.felt_at]
        if change.needs_import:
            reaching = (inspecting if "@dataclass" in change.text else []) + (reaching or tests)
        found = killer(code, change.needs_import, reaching, options.seconds)
        if found:
            tests.sort(key=lambda test: test is not found)
            with options.kills.open("a", encoding="utf-8") as kills:
                print(digest, f"{name}:{change.line}", found.item.nodeid, file=kills)
        else:
            print(f"{name}:{change.line}: {'survives' if reaching else 'not reached'}: {change.text}", flush=True)
        yield found is not None


def sample(source, random, share):
    """Mutants with their changes. The slow ones come last, when the best tests are known."""
    statements = statements_of(source)
    chosen = [mutant for mutant in dict.fromkeys(mutants(source)) if mutant != source and random.random() < share]
    changes = [(mutant, Change.of(source, statements, mutant)) for mutant in chosen]
    return sorted(changes, key=lambda each: each[1].needs_import)


def compiled(source, path):
    """None if the change left no valid Python, which makes it no mutant."""
    with suppress(SyntaxError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(source, str(path), "exec")


def likeliest_first(tests, folder):
    """The cheapest first. Tests of other folders, and further cases of one function, count as dearer."""
    cases, price = Counter(), {}
    for test in sorted(tests, key=lambda test: test.seconds):
        function = function_of(test.item)
        cases[function] += 1
        price[test] = test.seconds * cases[function] * (1 if folder in test.item.path.parts else 10)
    return sorted(tests, key=price.get)


def score(name, killed, tried):
    return f"== {name}: {killed:,} of {tried:,} killed ({killed / max(tried, 1):.1%})"


if __name__ == "__main__":
    sys.exit(main())
