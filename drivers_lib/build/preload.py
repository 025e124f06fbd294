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
    "IPython.core.completerlib:",
)


def _warm_up() -> None:
    """Pay for the first fit, figure and compiled call, which load far more than later ones."""
    import numpy as np
    import pandas as pd

    from drivers_lib.key_drivers.estimator import ShapleyRegression
    from drivers_lib.show import axes, charts

    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)), columns=["a", "b"])
    ShapleyRegression().fit(X.mask(X > 1), X["a"]).bootstrap(20)
    ax = axes()
    ax.text(0, 0, "In bold", weight="bold")
    charts.image_html(ax, "")


os.environ.update(VARIABLES)
sys.modules["debugpy"] = None  # type: ignore[assignment]  # nobody debugs a build's kernel
gc.disable()  # imports make many objects and no garbage
for name in NAMES:
    resolve_name(name)
_warm_up()
gc.freeze()  # a kernel's collector would otherwise walk, and so copy, every imported object
gc.enable()
collect_seldom()
