"""How often K_structured reaches its width and verifies, on random structured models or on narrow Gaussian kernels:

python -m campaigns.structured_bounds [FIRST LAST [narrow]]
"""

import sys
import time
from fractions import Fraction

from tests.helpers.certified import certified_bound
from tests.helpers.narrow_kernels import narrow_model
from tests.helpers.random_models import structured_model

WIDTH = Fraction(1, 10**6)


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
