"""Imported once by the process that a build forks its kernels from, so that each starts warm."""

import os

# A parallel sum's rounding depends on its number of threads, and a report must not.
for _variable in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{_variable}_NUM_THREADS"] = "1"
os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
# A kernel sets this as it starts, which is too late for a matplotlib that is imported already.
os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or the debugger warns as it is imported


def _warm_up() -> None:
    import gc
    from importlib import import_module

    for module in ("ipykernel.kernelapp", "ipykernel.debugger", "drivers_lib.show"):
        import_module(module)
    gc.freeze()  # a kernel's collector would otherwise walk, and so copy, every imported object


_warm_up()
