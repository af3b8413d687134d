"""How often K_structured reaches its width and verifies, on random structured models or on narrow Gaussian kernels:

python -m campaigns.structured_bounds [FIRST LAST [narrow]]
"""

import json
import sys
import time
from fractions import Fraction

import structured_rl as srl
from structured_rl.formats.certificates import certificate_document
from structured_rl.search.progress import silent
from structured_rl.witness.problem import CONSTANTS
from structured_rl_check.certificates import verify
from tests.helpers.narrow_kernels import narrow_model
from tests.helpers.random_models import structured_model

WIDTH = Fraction(1, 10**6)


def certified_bound(mdp, structure, progress=silent):
    """K_structured as the verifier establishes it from a saved certificate."""
    found = srl.bounds(mdp, structure, progress=progress)
    document = certificate_document(found.problem, {name: found[name] for name in CONSTANTS[:4]})
    return verify(mdp, structure, json.loads(json.dumps(document))).bounds["K_structured"]


def main(first=0, last=200, family="structured"):
    model = {"structured": structured_model, "narrow": narrow_model}[family]
    bounds, times = [], []
    for seed in range(int(first), int(last)):
        start = time.process_time()
        bound = certified_bound(*model(seed))
        bounds.append(bound)
        times.append(time.process_time() - start)
        if bound.width > WIDTH or times[-1] > 2:
            print(f"seed {seed}: {bound}, width {float(bound.width):.1e}, {times[-1]:.1f} s", flush=True)
    reached = sum(bound.width <= WIDTH for bound in bounds)
    positive = sum(bound.lower > 0 for bound in bounds)
    print(f"{len(bounds)} verified, {reached} reached 1e-6, {positive} are positive; {sum(times):.0f} s in all")


if __name__ == "__main__":
    main(*sys.argv[1:])
