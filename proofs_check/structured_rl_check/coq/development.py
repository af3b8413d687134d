"""Compile the Coq development, and ask Coq what each theorem assumes."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import TypeAlias

from structured_rl.errors import InputError

Progress: TypeAlias = Callable[[str], None]
Axioms: TypeAlias = dict[str, tuple[str, ...]]
"""The axioms that each theorem rests on."""

SOURCES = Path(__file__).parent
INSTALL = "apt-get install --no-install-recommends coq libcoq-coquelicot libcoq-interval"
TESTED_VERSIONS = "8.16.1", "8.20.1"
"""Those of Debian 12 and 13."""

STANDARD_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec": "the real numbers",
    "ClassicalDedekindReals.sig_not_dec": "the real numbers",
    "FunctionalExtensionality.functional_extensionality_dep": "equality of functions",
    "Classical_Prop.classic": "the excluded middle",
    "IndefiniteDescription.constructive_indefinite_description": "choice",
}
"""The axioms of Coq's standard library that the proofs may use, with what they are about."""
ARITHMETIC_AXIOMS = STANDARD_AXIOMS | {"PrimInt63": "machine integers", "Uint63": "their arithmetic"}
"""Theorems about certificates compute, so they may also use all of these two modules of that library."""

_PROCESSES = min(os.cpu_count() or 1, 4)  # Each takes half a gigabyte, and few files can compile at once.
_IMPORTS = re.compile(r"^From StructuredRL Require (?:Import|Export) (.*)\.\n", re.MULTILINE)
_STATEMENT = re.compile(r"^\(\* (.*)(?:\n   .*)*\nDefinition (\w+) :=", re.MULTILINE)
_MISSING_LIBRARY = re.compile("Cannot find a physical path|Unable to locate library")


class CoqUnusable(InputError):
    """Coq or a library is missing, or Coq failed in a way that says nothing about the proofs."""


class ProofFails(Exception):
    """Coq rejects a proof, or a theorem rests on an axiom that is not standard."""


def is_installed() -> bool:
    return shutil.which("coqc") is not None


def require_coq() -> None:
    if not is_installed():
        raise CoqUnusable(f"Coq is not installed. On Debian 12 or 13, run: {INSTALL}")


def version() -> str:
    answer = subprocess.run(["coqc", "--print-version"], capture_output=True, text=True, check=False)
    return answer.stdout.partition(" ")[0].strip() or "of an unknown version"


def theorems() -> dict[str, str]:
    """The name of each statement of Statements.v, with the first line of its comment. Coq is not needed."""
    found = _STATEMENT.findall(_sources()["Statements"])
    return {name: summary.removesuffix(" *)") for summary, name in found}


def check_proofs(progress: Progress | None = None) -> Axioms:
    """Compile the development in a temporary folder. List the axioms of each theorem, and of certificate_sound."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        compile_development(folder, progress)
        axioms = axioms_of(folder, "Proved", list(theorems()), STANDARD_AXIOMS, progress)
        return axioms | axioms_of(folder, "Certificate", ["certificate_sound"], ARITHMETIC_AXIOMS, progress)


def compile_development(folder: Path, progress: Progress | None = None) -> None:
    """Compile every file, and then Proved.v, which holds each statement to the theorem that claims to prove it."""
    sources = _sources()
    imports = f"From StructuredRL Require Import {' '.join(_in_order(sources))}.\n"
    matches = [f"Definition {name} : StructuredRL.Statements.{name} := {name}_holds.\n" for name in theorems()]
    compile_files(folder, sources | {"Proved": imports + "".join(matches)}, progress)


def axioms_of(
    folder: Path, module: str, names: Sequence[str], allowed: Collection[str], progress: Progress | None = None
) -> Axioms:
    """The axioms of some theorems of a compiled file. One that is not allowed fails the proof."""
    questions = [f'Redirect "{name}" Print Assumptions {module}.{name}.\n' for name in names]
    # Without Import, Coq prints each axiom with the name of its module.
    header = f"From StructuredRL Require {module}.\n"
    files = {f"Axioms{i}": header + "".join(questions[i::_PROCESSES]) for i in range(min(_PROCESSES, len(names)))}
    compile_files(folder, files, progress)
    return {name: _read_axioms(folder / f"{name}.out", allowed) for name in names}


def compile_files(folder: Path, sources: Mapping[str, str], progress: Progress | None = None) -> None:
    """Write and compile each named text, after those that it imports. It may also import the folder's older files."""
    require_coq()
    order = TopologicalSorter({name: sources.keys() & _imports(text) for name, text in sources.items()})
    order.prepare()
    start = monotonic()
    running: dict[Future[None], str] = {}
    with ThreadPoolExecutor(_PROCESSES) as pool:
        while order.is_active():
            for name in order.get_ready():
                running[pool.submit(_compile, folder / f"{name}.v", sources[name])] = name
            if progress:
                progress(f"Coq is checking {next(iter(running.values()))}.v ({monotonic() - start:.0f} s)")
            for finished in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                finished.result()
                order.done(running.pop(finished))


def as_one_file(*names: str) -> str:
    """Some files of the development with all that they import, so that the text compiles alone."""
    sources = _sources()
    needed = {}
    pending = list(names)
    while pending:
        name = pending.pop()
        needed[name] = sources[name]
        pending += _imports(sources[name])
    return "\n".join(_IMPORTS.sub("", text) for text in _in_order(needed).values())


def _sources() -> dict[str, str]:
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(SOURCES.rglob("*.v"))}


def _imports(text: str) -> list[str]:
    return " ".join(_IMPORTS.findall(text)).split()


def _in_order(sources: Mapping[str, str]) -> dict[str, str]:
    """Each file comes after those that it imports."""
    order = TopologicalSorter({name: _imports(text) for name, text in sources.items()}).static_order()
    return {name: sources[name] for name in order}


def _compile(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8")
    command = ["coqc", "-q", "-noglob", "-w", "none", "-Q", ".", "StructuredRL", path.name]
    coq = subprocess.run(command, cwd=path.parent, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if _MISSING_LIBRARY.search(coq.stderr):
        raise CoqUnusable(f"Coq lacks a library that {path.name} needs. On Debian 12 or 13, run: {INSTALL}")
    if coq.returncode < 0:
        raise CoqUnusable(f"signal {-coq.returncode} stopped Coq while it checked {path.name}")
    if coq.returncode > 0:
        raise _failure(f"Coq rejects {path.name}:\n{coq.stderr.strip()}")


def _read_axioms(answer: Path, allowed: Collection[str]) -> tuple[str, ...]:
    """Coq starts a line with the name of each assumption, and indents the rest of what it says about it."""
    used = set()
    for axiom in re.findall(r"^(?!Axioms:|Closed under)(\S+)", answer.read_text(encoding="utf-8"), re.MULTILINE):
        module = axiom.partition(".")[0]
        if axiom not in allowed and module not in allowed:
            raise _failure(f"{answer.stem} rests on {axiom}, which is not among the standard axioms that it may use")
        used |= {axiom, module}
    return tuple(name for name in allowed if name in used)


def _failure(reason: str) -> Exception:
    """Proofs break between versions of Coq, so only a version that we test can show that one is wrong."""
    found = version()
    if found in TESTED_VERSIONS:
        return ProofFails(reason)
    tested = " and ".join(TESTED_VERSIONS)
    return CoqUnusable(f"the proofs are tested with Coq {tested}, and do not run with your Coq {found}. {reason}")
