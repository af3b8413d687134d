"""Coverage-guided fuzzing of one reader: python -m campaigns.fuzz {json,csv,npz,prism,drn} FOLDER [SECONDS].

FOLDER keeps the corpus, and any input that fails. It needs `pip install atheris`.
"""

import json
import random
import sys
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["structured_rl"]):
    from campaigns.fuzz.targets import check, seeds


ODD_VALUES = [None, True, -1, 0, 1, 2, 10**30, 0.5, float("nan"), "", "1/3", "1e9999", "\ud800", [], [[]], {}, {"0": 1}]


def slots(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from slots(node[key])


def mutate(data, most, seed):
    """Changed bytes are seldom JSON, so half of the changes to a document replace or drop one of its values."""
    rng = random.Random(seed)
    try:
        places = list(slots(document := json.loads(data))) if seed % 2 else []
    except (ValueError, RecursionError):
        places = []
    if not places:
        return atheris.Mutate(data, most)
    (node, key), (other, other_key) = rng.choice(places), rng.choice(places)
    if rng.random() < 0.2:
        del node[key]
    else:
        node[key] = json.loads(json.dumps(rng.choice([other[other_key], rng.choice(ODD_VALUES)])))
    return json.dumps(document).encode()[:most]


def main(name, folder, seconds="600"):
    corpus = Path(folder, name)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(name)):
        (corpus / f"seed-{number}").write_bytes(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=5", "-rss_limit_mb=2000", "-max_len=2048"]
    atheris.Setup(
        [name, str(corpus), f"-artifact_prefix={corpus}-", *limits], partial(check, name), custom_mutator=mutate
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
