"""The proved K_unstructured of the field's environments: python -m benchmarks.environments [NAME ...]

Prints the manual's table. Rewards are Bernoulli with each environment's means. Each result is saved and verified.
"""

import json
import sys
import time
import warnings

import structured_rl as srl
from structured_rl.formats.certificates import certificate_document
from structured_rl.witness.problem import MAIN_CONSTANTS
from structured_rl_check.certificates import verify

BUILT_IN = ["river-swim", "gridworld", "gridworld:5", "queue", "queue:10", "garnet", "garnet:20,4,3"]
GYMNASIUM = ["gym:FrozenLake-v1", "gym:FrozenLake-v1,map_name=8x8"]


def statisticalrl():
    srl.load("statisticalrl:river-swim-6")  # This makes the package importable.
    from statisticalrl_environments.register import registerStatisticalRLenvironments

    return [f"statisticalrl:{name}" for name in registerStatisticalRLenvironments]


def row(name):
    options = {"rewards": "bernoulli"} if ":" in name and name not in BUILT_IN else {}
    if name.startswith("gym:"):
        options["termination"] = "restart"
    mdp, _ = srl.load(name, **options)
    start = time.process_time()
    found = srl.bounds(mdp)
    bound = found.K_unstructured
    seconds = time.process_time() - start
    if bound is None:
        return f"| `{name}` | {len(mdp.states)} | {found.reasons['K_unstructured']} | | |"
    document = certificate_document(found.problem, {key: found[key] for key in MAIN_CONSTANTS})
    verify(mdp, None, json.loads(json.dumps(document)))
    ratio = f"{float(bound.upper / bound.lower):.2f}" if bound.lower else ""
    return f"| `{name}` | {len(mdp.states)} | {bound} | {ratio} | {seconds:.1f} |"


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    print("| Model | States | `K_unstructured` | Upper over lower | Seconds |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or [*BUILT_IN, *GYMNASIUM, *statisticalrl()]:
        print(row(name), flush=True)
