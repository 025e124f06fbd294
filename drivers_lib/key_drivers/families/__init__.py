"""What differs between kinds of outcome. A new family is a module here, with its game."""

from drivers_lib.core.outcome import Family
from drivers_lib.key_drivers.analysis import Fitting
from drivers_lib.key_drivers.families.linear import Linear
from drivers_lib.key_drivers.families.logistic import Logistic

FITTINGS: dict[Family, Fitting] = {Family.LINEAR: Linear(), Family.LOGISTIC: Logistic()}
