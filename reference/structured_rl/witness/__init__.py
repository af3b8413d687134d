"""Exact checks of proposed bounds. `analyze` reports only what they accept, and `verify` runs them again."""
