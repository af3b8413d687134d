"""How many mutants of the right adapters the kit catches: python -m campaigns.conformance.power --help

cosmic-ray mutates each line that an adapter runs. A mutant is put to the kit's default cases until one fails.
A survivor is put to many other inputs. If it is wrong on one of those, the kit missed it, and the status is 1.
"""

import argparse
import ast
import copy
import functools
import pickle
import resource
import signal
import sys
import textwrap
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from random import Random
from types import ModuleType

import scipy.optimize

from campaigns.conformance import random_histories
from campaigns.mutation.__main__ import mutants
from examples.adapters import numpy_del, numpy_policy_iteration, scipy_programs
from structured_rl_check.conformance.adapters.contract import Hang, NoAnswer, NotJudged
from structured_rl_check.conformance.adapters.in_process import InProcess
from structured_rl_check.conformance.cases.case_files import written
from structured_rl_check.conformance.engine import Settings, chosen_cases, examining
from structured_rl_check.conformance.inputs.simplifying import Case
from structured_rl_check.conformance.operations import OPERATIONS
from tests.helpers import right_adapters as right

ADAPTERS = {
    "del": (numpy_del.__file__, None),
    "del-un": (numpy_del.__file__, "Un"),
    "del-lip": (numpy_del.__file__, "Lip"),
    "del-tight": (numpy_del.__file__, "Tight"),
    "second-del-un": (right.__file__, "DelUn"),
    "policy-iteration": (numpy_policy_iteration.__file__, None),
    "programs": (scipy_programs.__file__, None),
    "value-iteration": (right.EXAMPLES / "numpy_value_iteration.py", None),
    "lower-bounds": (right.__file__, "UnstructuredRates"),
    "ergodicity": (right.__file__, "Ergodicity"),
}
OTHER_HISTORIES, OTHER_RUNS, OTHER_EXAMPLES = 1200, 8, 8
CPU_SECONDS = 0.5
"""For one call. The slowest of an unchanged adapter takes a tenth of it."""


class OutOfTime(BaseException):
    pass


@dataclass
class Timed:
    """An adapter whose calls are limited in CPU time, so that the load of the machine changes no verdict."""

    hosted: InProcess

    def call(self, operation, arguments, seconds=None):
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
            return self.hosted.call(operation, arguments, 0)
        except OutOfTime:
            raise Hang(CPU_SECONDS) from None
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


class Question:
    """A case with the answer of the unchanged adapter, and the verdicts on other answers so far."""

    def __init__(self, operation, case, original):
        self.operation, self.case = operation, case
        self.arguments = pickle.dumps(written(list(operation.arguments(case.input).values()), exact=False))
        self.is_wrong = {self.answer(original): False}

    def answer(self, adapter):
        try:
            return repr(adapter.call(self.operation.name, pickle.loads(self.arguments)))
        except NoAnswer as error:
            return error.kind

    def catches(self, examiner):
        if (answer := self.answer(examiner.adapter)) not in self.is_wrong:
            self.is_wrong[answer] = False
            with suppress(NotJudged):
                if examiner.can_ask(self.operation, self.case.input):
                    self.is_wrong[answer] = examiner.examine(self.operation, self.case).kind != "right"
        return self.is_wrong[answer]


def first_to_catch(questions, examiner):
    """It moves to the front, since the next mutant is of the same line."""
    for i, question in enumerate(questions):
        if question.catches(examiner):
            questions.insert(0, questions.pop(i))
            return question
    return None


def load(source, attribute):
    module = ModuleType("mutant")
    exec(compile(source, "<mutant>", "exec"), vars(module))
    return getattr(module, attribute)() if attribute else module


def other_cases(examiner, operation):
    if operation.name != "del_action":
        return chosen_cases(examiner, operation, Settings(seed=1, examples=OTHER_EXAMPLES, only=["*-1-*"]))
    random, variant = Random("other"), examiner.declared.del_variant

    def act(history):
        return history.decision(variant).action

    histories = [random_histories.made_up_history(random, variant) for _ in range(OTHER_HISTORIES)]
    for number in range(OTHER_RUNS):
        histories += random_histories.run(random, variant, 100, act, sparse=number % 2)
    return [Case(f"other-{i}", "", history) for i, history in enumerate(histories)]


def lines_run(work):
    """The lines of the adapter's own source that `work()` passes through."""
    lines = set()

    def trace(frame, event, argument):
        if frame.f_code.co_filename != "<mutant>":
            return None
        lines.add(frame.f_lineno)
        return trace

    sys.settrace(trace)
    work()
    sys.settrace(None)
    return lines


def line_mutants(source, lines):
    """The number of a line that runs, and its new text. Each function is mutated alone, which parses much faster."""
    tree, text = ast.parse(source), source.splitlines()
    parts = [part for node in tree.body for part in (node.body if isinstance(node, ast.ClassDef) else [node])]
    for part in parts:
        span = range(part.lineno, part.end_lineno + 1)
        if isinstance(part, ast.FunctionDef) and lines.intersection(span):
            old = textwrap.dedent("\n".join(text[number - 1] for number in span)) + "\n"
            for new in dict.fromkeys(mutants(old)):
                for number, before, after in zip(span, old.splitlines(), new.splitlines()):
                    if before != after and number in lines:
                        yield number, " " * part.col_offset + after


def measure(name, every):
    path, attribute = ADAPTERS[name]
    source = Path(path).read_text(encoding="utf-8")
    original = Timed(InProcess(load(source, attribute)))
    with examining(original.hosted.target, Settings()) as examiner:
        operations = [OPERATIONS[each] for each in examiner.declared.operations]
    kit = [Question(op, case, original) for op in operations for case in chosen_cases(examiner, op, Settings())]
    others = [Question(op, case, original) for op in operations for case in other_cases(examiner, op)]
    verdicts, text = Counter(), source.splitlines()
    lines = lines_run(lambda: [each.answer(original) for each in kit + others])
    for number, line in islice(line_mutants(source, lines), 0, None, every):
        mutant = Timed(InProcess(load("\n".join([*text[: number - 1], line, *text[number:]]), attribute)))
        judge = replace(examiner, adapter=mutant, interrupted=Counter())
        if first_to_catch(kit, judge):
            verdicts["caught"] += 1
            continue
        question = first_to_catch(others, judge)
        verdicts["missed" if question else "harmless"] += 1
        label = f"MISSED, wrong on {question.operation.name}/{question.case.id}" if question else "harmless"
        print(f"{name}, line {number}, {label}: {line.strip()}", flush=True)
    wrong = verdicts["caught"] + verdicts["missed"]
    print(
        f"== {name}: caught {verdicts['caught']} of {wrong} wrong mutants; {verdicts['harmless']} more are harmless",
        flush=True,
    )
    return verdicts["missed"]


def remembered(function):
    """Most mutants put the same questions to the libraries under them."""
    answers = {}

    @functools.wraps(function)
    def wrapper(*arguments, **options):
        if (key := pickle.dumps((arguments, options))) not in answers:
            answers[key] = function(*arguments, **options)
        return copy.copy(answers[key])

    return wrapper


def out_of_time(*_):
    raise OutOfTime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(ADAPTERS), help=", ".join(ADAPTERS))
    parser.add_argument("--every", type=int, default=1, help="try only one mutant in so many")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, out_of_time)
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    scipy.optimize.linprog = remembered(scipy.optimize.linprog)
    numpy_policy_iteration._solve = remembered(numpy_policy_iteration._solve)
    scipy_programs.kinf = remembered(scipy_programs.kinf)
    return sum(measure(name, options.every) for name in options.names) > 0


if __name__ == "__main__":
    sys.exit(main())
