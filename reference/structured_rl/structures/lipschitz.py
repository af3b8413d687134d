"""The Lipschitz structure as users state it."""

from structured_rl.spec.lipschitz import Lipschitz as Lipschitz
