"""Property tests for teaching heuristics: Hypothesis strategies, and assertions against the proved optimum.

The names are listed in `__init__.pyi` and load on first use, so the assertions work without Hypothesis.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
