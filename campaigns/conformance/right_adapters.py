"""Right adapters on many seeds: `python -m campaigns.conformance.right_adapters [SEEDS [NAME…]]`."""

import sys
import time
from collections import Counter
from importlib.util import find_spec

from examples.adapters import numpy_del
from structured_rl_check.conformance import Settings, conform
from tests.helpers.right_adapters import ADAPTERS, EXAMPLES


def main(seeds=20, *names):
    adapters = ADAPTERS | {"node": ["node", EXAMPLES / "solver.js"]}
    for variant in "del-un", "del-lip", "del-tight":
        adapters[f"learner-{variant}"] = type("Learner", (numpy_del.Learner,), {"del_variant": variant})
    if find_spec("stormpy"):
        adapters["storm"] = EXAMPLES / "storm.py"
    accused = False
    for name in names or adapters:
        adapter = adapters[name]
        counts, start = Counter(), time.process_time()
        results = list(conform(adapter).results)
        seconds = time.process_time() - start
        for seed in range(1, int(seeds)):  # Only the generated cases depend on the seed.
            results += conform(adapter, Settings(seed=seed, only=[f"*-{seed}-[0-9]"])).results
        for result in results:
            counts.update(passed=len(result.passed), excused=sum(map(len, result.not_judged.values())))
            for failure in result.failures:
                accused = True
                print(f"{name}: {result.operation}/{failure.case.id}: {failure.message}")
        print(
            f"{name:16}{counts['passed']:7} passed {counts['excused']:5} not judged {seconds:6.2f} s a default run",
            flush=True,
        )
    return accused


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
