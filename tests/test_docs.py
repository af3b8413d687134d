"""The examples of the manual run, and print what it says.

A page runs top to bottom in a fresh folder that holds a copy of examples/. `pycon` blocks are doctests. A block with
a title is written to that file. In a `console` block each `$ command` must print what follows it, and must end with
status 0 unless it says `# status N`. Other blocks are not run.
"""

import doctest
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import structured_rl
from tests.helpers.commands import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_commands(block):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        done = subprocess.run(
            command,
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env={**os.environ, "PATH": path},
        )
        status = re.search(r"# status (\d+)$", command)
        assert done.returncode == (int(status[1]) if status else 0), f"{command}\n{done.stdout}"
        # A slow machine adds progress lines to standard error, so the output may begin with anything.
        assert not shown.strip() or doctest.OutputChecker().check_output(f"...{shown}", done.stdout, FLAGS), (
            f"{command}\n{done.stdout}"
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    namespace = {}
    for language, title, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(block, encoding="utf-8")
        elif language == "console":
            run_commands(block)
        elif language == "pycon":
            test, report = doctest.DocTestParser().get_doctest(block, namespace, page.name, None, 0), []
            failed, _ = doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
            assert not failed, "".join(report)
            namespace = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings], (
                anchor
            )


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_public_name_is_documented():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in structured_rl.__all__ if not re.search(f"`{name}[`(]", page)] == []
    assert all(getattr(structured_rl, name) is not None for name in structured_rl.__all__)


def test_every_command_is_documented():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    for program in "structured-rl", "structured-rl-check":
        commands = re.findall(r"^  (\w+)  ", run(program, "--help").stdout.partition("Commands:")[2], re.MULTILINE)
        assert len(commands) >= 5
        assert [command for command in commands if f"`{program} {command}" not in page] == []
