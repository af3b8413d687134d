"""Proposals and caches. An exact check accepts or rejects each proposal.

`reuse` carries its own checks, as integer inequalities. They decide only a learner's action, never a reported constant.
"""
