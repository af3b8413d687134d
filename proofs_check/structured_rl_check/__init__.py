"""Checks that stand apart from the reference: the paper's claims, certificates and other implementations."""
