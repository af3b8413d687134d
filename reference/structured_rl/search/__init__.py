"""Proposals and caches. Nothing here is trusted: an exact check accepts or rejects all that it returns."""
