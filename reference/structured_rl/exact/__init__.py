"""Exact numbers and exact linear algebra. Nothing here knows about MDPs."""
