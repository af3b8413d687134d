"""An exact reference for "Exploration in Structured Reinforcement Learning" (Ok, Proutiere and Tranos, 2018).

Names load on first use. So importing the package is quick, and the verifier never loads a search.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
