"""What drives an outcome: four methods, and the reports that present them.

Names load on first use, so that an up-to-date build imports neither pandas nor papermill.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "CCR": "components.estimators",
    "CCRLogistic": "components.estimators",
    "Column": "core.roles",
    "DriversError": "core.errors",
    "PLS": "components.estimators",
    "Pattern": "core.roles",
    "Scorecard": "scorecard.estimator",
    "ShapleyRegression": "shapley.regression",
    "WoEBinner": "scorecard.binner",
    "cross_validate_components": "components.cross_validation",
    "explain": "shapley.local",
    "explain_refit": "shapley.local_refit",
    "load_study": "data.study",
    "read_table": "data.table",
    "select_components": "components.selection",
    "shapley_values": "shapley.games",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
