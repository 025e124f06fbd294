"""CCR against PLS. The public names are listed in __init__.pyi.

`analyse` makes a result from a study, and the other functions turn that into sections of a report.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
