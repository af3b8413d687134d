"""Judges another implementation against the reference, and finds the smallest input on which it is wrong.

Names load on first use, so that the process that hosts an adapter starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
