"""How near the lower end of K_unstructured lies to K, by brute force: python -m campaigns.lower_end FIRST LAST

Even seeds give 2 or 3 states with many ties, and odd seeds a Garnet of 3 or 4 states. Only models whose two ends differ
count. The brute force works in floats and with a local solver, so it can fall short of K.
"""

import sys

import structured_rl as srl
from tests.helpers.brute_force import BruteForce, small_model


def main(first, last):
    shares, uppers = [], []
    for seed in range(first, last):
        mdp = srl.load(f"garnet:{3 + seed % 4 // 2},2,2,{seed}")[0] if seed % 2 else small_model(seed // 2)
        bound = srl.bounds(mdp).K_unstructured
        if bound.width > 1e-3:
            constant = BruteForce(mdp, known_transitions=False).constant(rounds=40)
            shares.append(float(bound.lower) / constant)
            uppers.append(float(bound.upper) / constant)
            print(f"seed {seed}: the ends are {shares[-1]:.4f} K and {uppers[-1]:.4f} K", flush=True)
    near = sum(share >= 0.99 for share in shares)
    print(f"{len(shares)} models. The lower end is within 1% of K on {near}, and at least {min(shares):.3f} K.")
    print(f"The upper end is within 1% on {sum(upper <= 1.01 for upper in uppers)}, and at most {max(uppers):.2f} K.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
