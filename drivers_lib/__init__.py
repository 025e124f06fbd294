"""What drives an outcome: four methods, and the reports that present them.

The public names are listed in __init__.pyi. They load on first use, so that an up-to-date build
imports neither pandas nor papermill.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
