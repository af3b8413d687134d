"""The former place of these names."""

from structured_rl.structures.constraints import LinearConstraints as LinearConstraints
from structured_rl.structures.intersection import Intersection as Intersection
from structured_rl.structures.intersection import lipschitz_part as lipschitz_part
from structured_rl.structures.intersection import parts_of as parts_of
from structured_rl.structures.intersection import placed_on as placed_on
