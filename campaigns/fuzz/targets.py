"""What must hold for any bytes: a clear refusal, or a valid model that survives being written and read again."""

import io
import json
import math
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np

from structured_rl.errors import InputError
from structured_rl.formats.examples.catalogue import CATALOGUE, built_in
from structured_rl.formats.json_models import from_text, to_text
from structured_rl.formats.loading import from_bytes
from structured_rl.formats.options import Options

EXAMPLES = Path(__file__).parents[2] / "examples" / "models"


def read(name, data, options):
    """A mutated archive seldom passes its checksum, so bytes that spell arrays in JSON are packed first."""
    if name == "npz":
        with suppress(ValueError, TypeError, OverflowError, RecursionError):
            np.savez(packed := io.BytesIO(), **json.loads(data))
            data = packed.getvalue()
    return from_bytes(data, f".{name}", "input", options)


def check(name, data):
    """Whether the bytes were a model."""
    with warnings.catch_warnings(action="ignore"):
        try:
            mdp, structure = read(name, data, Options(normalize=len(data) % 2 == 1))
        except InputError as refusal:
            assert 0 < len(str(refusal)) < 2000 + 3 * len(data)
            return False
    for z in mdp.pairs:
        assert sum(mdp[z].p.values()) == 1
        assert all(y in mdp.states and chance > 0 for y, chance in mdp[z].p.items())
    text = to_text(mdp, structure)
    again = from_text(text.encode().decode(), "output")
    assert again[0] == mdp and again[0].names == mdp.names and to_text(*again) == text
    return True


def seeds(name):
    if name == "json":
        rest = {
            "transitions": [[[1 / 3, 0.6666666666666666], {"b": 1}], [[0.25, 75e-2]]],
            "rewards": [[{"by_next_state": {"0": 1, "1": {"0": 0.5, "1": 0.5}}}, {"mean": 0.5, "reason": "x"}], [2]],
            "states": ["a", "b"],
        }
        known = [
            {"kind": "known-support", "successors": [[[0, 1], [1]], [[0, 1]]]},
            {"kind": "known-rewards", "rewards": [[0, 1], [{"1/2": 1}]]},
            {"kind": "known-transitions", "transitions": [[[1, 0], [0, 1]], [[1, 0]]]},
        ]
        texts = [to_text(*built_in(model)) for model in CATALOGUE if not model.startswith(("random", "river"))]
        texts += [json.dumps(rest | {"structure": structure}) for structure in known]
    elif name == "csv":
        texts = [
            (EXAMPLES / "machine.csv").read_text(),
            "Title\n\nS;A;S';P;R;reward law\r\n1;\"'=a\";1,0;50%;0,5;bernoulli\n1;=a;2;1/2;1;\n2;b;2;1e0;1,250;\n",
            "idstatefrom\tidaction\tidstateto\tprobability\treward\n0\t0\t0\t0.9999999999999999\t-3\n",
            "s,a,y,p,r,done,idoutcome\n0,0,0,0,-inf,0,0\n0,1,0,0.33333334,0.1,0,0\n0,1,0,0.6666667,0.2,0,0\n",
        ]
    elif name == "npz":
        named = {"state_names": ["a", "b"], "action_names": [["x", "y"], ["x", ""]], "action_counts": [2, 1]}
        named |= {"format": 1, "layout": "SAS", "reward_law": [["bernoulli", ""], ["deterministic", ""]]}
        arrays = [
            {"P": [[[0.5, 0.5], [0, 1]], [[1, 0], [0, 0]]], "R": [[0.5, 2], [1, 0]], **named},
            {"Q": [[1, 0], [0.5, 0.5], [0, 1]], "R": [1, -math.inf, 2], "s_indices": [0, 0, 1], "a_indices": [2, 0, 1]},
            {"T": [[["1/3", "2/3"], ["0", "1"]]], "rewards": [[[1, 0], [0, 1]]]},
            {"arr_0": [[True, False], [False, True]], "arr_1": [0, 1]},
        ]
        np.savez(packed := io.BytesIO(), **arrays[-1])
        return [packed.getvalue(), *(json.dumps(each).encode() for each in arrays)]
    elif name == "prism":
        texts = [(EXAMPLES / "machine.prism").read_text().replace("const double fixed;", "const double fixed = 0.7;")]
        texts += [
            "dtmc const N = 2; const double p = pow(0.25, 1/2); global g : bool; formula f = mod(x-1, N+1);\n"
            "module a x : [0..N]; [s] x=0 | g => x<N -> p : (x'=f) + 1-p : true; [] !g -> (g'=x>1); endmodule\n"
            'module b = a [x=y, s=t] endmodule label "l" = x=y; init x=0 & y<2 endinit\n'
            'rewards "r" g : floor(log(x+1, 2)); [s] true : x>y ? min(x, 1.5) : -x^2; endrewards\n'
        ]
    else:
        texts = [
            "@type: MDP\n@reward_models\nr\n@nr_states\n2\n@model\nstate 0 [1] a\naction b [2]\n0 : 95e-2\n1 : 1/20\n"
            "state 1 [0] c\naction 0 [0.5]\n1 : 1\n"
        ]
    return [text.encode() for text in texts]
