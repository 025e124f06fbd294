"""The user's own model, from a file that holds no code: LightGBM's, XGBoost's or skops'."""

import re
from importlib import import_module
from pathlib import Path
from types import ModuleType

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.explanations.fitted import AnyModel

FORMATS = "Save it with LightGBM's or XGBoost's save_model, or with skops.io.dump."
# Beside skops' own list of estimators and arrays: the parts of fitted models. No function that a
# file could aim at the disk or the network is among them.
TRUSTED = re.compile(
    r"sklearn\.(_loss|calibration|compose|ensemble|model_selection|neighbors|neural_network|tree)(\.\w+)*\._?[A-Z]\w+"
    r"|sklearn\.compose\._column_transformer\.make_column_selector"
    r"|sklearn\.utils\.(validation\.check_array|_bunch\.Bunch)"
    r"|sklearn\.metrics\.(_dist_metrics\.\w+64|_scorer\._PassthroughScorer)"
    r"|lightgbm\.(basic\.Booster|sklearn\.LGBM\w+)|xgboost\.(core\.Booster|sklearn\.XGB\w+)"
    r"|collections\.OrderedDict|functools\.partial|numpy\.dtype"
)


def read_model(path: Path) -> AnyModel:
    """The kind of file is told from its first bytes."""
    if not path.is_file():
        raise DriversError(f"There is no file {path.name!r}.")
    content = path.read_bytes()
    readers = {b"tree": _lightgbm, b"{": _xgboost, b"PK": _skops}
    if not (read := next((readers[k] for k in readers if content.startswith(k)), None)):
        what = "a pickle, which could run any code" if content[:1] == b"\x80" else "no known model"
        raise DriversError(f"model_file: {path.name} is {what}. {FORMATS}")
    try:
        return AnyModel.of(read(content))
    except DriversError as error:
        raise DriversError(f"model_file: {path.name}: {error}") from None
    except Exception as error:  # each library has errors of its own
        raise DriversError(f"model_file: {path.name} cannot be read. {FORMATS}") from error


def _lightgbm(content: bytes) -> object:
    # Without the sizes it reads the trees in turn, and a damaged one is an error, not a crash.
    text = re.sub(r"tree_sizes=.*\n", "", content.decode().replace("\r\n", "\n"))
    if "\npandas_categorical:" not in text and "\nend of parameters" not in text:
        raise DriversError("It is cut short.")
    return _library("lightgbm").Booster(model_str=text)


def _xgboost(content: bytes) -> object:
    if b"learner" not in content:
        raise DriversError(f"It is no known model; a scorecard goes in scorecard. {FORMATS}")
    booster = _library("xgboost").Booster(model_file=bytearray(content))
    best = booster.attr("best_iteration")
    return booster[: int(best) + 1] if best else booster


def _skops(content: bytes) -> object:
    skops = _library("skops.io")
    types = skops.get_untrusted_types(data=content)
    if foreign := [name for name in types if not _is_trusted(name)]:
        raise DriversError(
            f"It holds {listing(foreign)}, but may hold only the models of scikit-learn, "
            "LightGBM and XGBoost."
        )
    return skops.loads(content, trusted=types)


def _is_trusted(name: str) -> bool:
    """Listed, and that module's own: not something that it merely imports."""
    module, _, last = name.rpartition(".")
    if not TRUSTED.fullmatch(name):
        return False
    return getattr(getattr(_library(module), last, None), "__module__", "") == module


def _library(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError:
        raise DriversError(f"It needs {name}: install drivers-lib with its models extra.") from None
