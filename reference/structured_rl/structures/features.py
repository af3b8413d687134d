"""The former place of this name."""

from structured_rl.structures.linear import LinearInFeatures as LinearInFeatures
