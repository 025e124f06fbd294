from . import components, explanations, key_drivers, scorecard, show
from .about_data import describe_columns, describe_data
from .components.cross_validation import cross_validate_components
from .components.estimators import CCR, PLS, CCRLogistic
from .components.selection import select_components
from .core.batch import once_per_batch
from .core.bundle import example_data
from .core.errors import DriversError
from .core.games import coalitions, shapley_values
from .core.roles import Column, Pattern
from .data.spec import DataSpec
from .data.study import load_study
from .data.table import read_table
from .explanations.background import explain
from .explanations.refit import explain_refit
from .key_drivers.estimator import ShapleyRegression
from .scorecard.binner import WoEBinner
from .scorecard.estimator import Scorecard
