"""Imported once by the process that a build forks its kernels from, so that each starts warm."""

import gc
import os
import sys
from pkgutil import resolve_name

from drivers_lib.build.kernel import collect_seldom

VARIABLES = {
    # A parallel sum's rounding depends on its number of threads, and a report must not.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # A kernel sets this as it starts, which is too late for a matplotlib that is imported already.
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
}
# Our packages are lazy, so it takes a name in one to load the libraries behind it.
NAMES = (
    "ipykernel.kernelapp:",
    "ipykernel.debugger:",
    "drivers_lib:describe_data",
    "IPython.core.debugger:",
    "drivers_lib.key_drivers:load_brands",
    "drivers_lib.key_drivers:analyse",
    "drivers_lib.key_drivers:summary",
)


def _warm_up() -> None:
    """Pay for the first frame, figure and compiled call, which load far more than later ones."""
    import numpy as np
    import pandas as pd
    from sklearn.utils import check_array

    from drivers_lib.core.em import fill_rows
    from drivers_lib.show import axes, charts

    check_array(pd.DataFrame({"x": [0.0]}))
    charts.image_html(axes(), "")
    fill_rows(np.zeros((1, 1)), np.ones(1), np.eye(1))


os.environ.update(VARIABLES)
sys.modules["debugpy"] = None  # type: ignore[assignment]  # nobody debugs a build's kernel
gc.disable()  # imports make many objects and no garbage
for name in NAMES:
    resolve_name(name)
_warm_up()
gc.freeze()  # a kernel's collector would otherwise walk, and so copy, every imported object
gc.enable()
collect_seldom()
