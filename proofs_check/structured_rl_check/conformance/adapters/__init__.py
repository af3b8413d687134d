"""Reaching an implementation: in this process, or in another over JSON lines."""
