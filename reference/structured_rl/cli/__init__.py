"""The `structured-rl` command: tables, plots and JSON."""
