"""The inputs that adapters are asked about: fixed vectors, generated cases, and their files."""
