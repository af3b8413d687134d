"""Constants as the verifier establishes them from a saved certificate."""

import json

import structured_rl as srl
from structured_rl.formats.certificates import certificate_document
from structured_rl.search.progress import silent
from structured_rl.witness.problem import CONSTANTS, MAIN_CONSTANTS
from structured_rl_check.certificates import verify


def saved(found, constants=MAIN_CONSTANTS):
    return json.loads(json.dumps(certificate_document(found.problem, {name: found[name] for name in constants})))


def certificate(mdp, structure=None):
    return saved(srl.bounds(mdp, structure))


def certified_bound(mdp, structure, progress=silent):
    return verify(mdp, structure, saved(srl.bounds(mdp, structure, progress=progress))).bounds["K_structured"]


def verified(mdp, structure=None):
    found = srl.bounds(mdp, structure)
    assert verify(mdp, structure, saved(found, CONSTANTS)).bounds == {name: found[name] for name in CONSTANTS}
    return found
