"""The `structured-rl-check` command."""
