"""Scorecards: binning, points, validation and export. The public names are in __init__.pyi.

`validate` and `monitor` make a result, and most other functions turn that into a report's sections.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
