"""Kinds of Φ beyond the paper's two. Each is a few lines that produce constraints."""
