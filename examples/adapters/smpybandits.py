"""The KL indices of SMPyBandits, which needs an old NumPy: run it with --python.

The file is klucbBern, which is for two outcomes and declines the rest. smpybandits.py:MaxEV is KL-UCRL's inner step.
"""

import numpy as np
from SMPyBandits.Policies.kullback import klucbBern, maxEV


def kl_optimistic_mean(p, values, radius):
    if len(p) != 2:
        raise NotImplementedError
    return min(values) + np.ptp(values) * klucbBern(p[np.argmax(values)], radius, precision=1e-9)


class MaxEV:
    def kl_optimistic_mean(self, p, values, radius):
        return maxEV(np.array(p), np.array(values), radius) @ values
