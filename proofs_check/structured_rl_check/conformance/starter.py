"""An adapter to fill in, written from the table of operations so that it cannot fall behind."""

from textwrap import wrap

from structured_rl_check.conformance.operations import OPERATIONS, AnyOperation

_HEAD = '''\
"""An adapter for `structured-rl-check conform`. Uncomment the operations that you have, and call your code in them.

transitions[x][a][y] is the probability of y after action a in state x, and rewards[x][a] is the mean reward.
Arguments are plain nested lists. Answers may be lists, tuples or arrays.
"""

import math

arithmetic = "float"  # Or "exact", to receive Fractions and be held to exact answers.
domain = "all"  # Or "communicating" or "ergodic", to be asked only about such models.
del_variant = "del"  # The set F of del_action: "del" is F_Φ, "del-un" is F_un and "del-lip" is F_lip.


def kl(p, q):
    """A working example. Replace it by a call of yours, or delete it."""
    return sum(a * (math.log(a) - math.log(b)) if b else math.inf for a, b in zip(p, q) if a)
'''


def starter_text() -> str:
    return _HEAD + "".join(_commented(operation) for name, operation in OPERATIONS.items() if name != "kl")


def _commented(operation: AnyOperation) -> str:
    summary = wrap(f'"""{operation.returns}"""', 110, initial_indent="    ", subsequent_indent="    ")
    lines = [f"def {operation.name}({', '.join(operation.parameters)}):", *summary, "    return ..."]
    return "\n\n" + "".join(f"# {line}\n" for line in lines)
