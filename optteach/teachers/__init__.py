"""Teachers that need not be optimal: what one is, what it costs, and how it fares in simulation."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
