from .advice import recommended
from .estimators import ComponentModel
from .final import final_model
from .model import SavedModel
from .result import MethodComparison, analyse, example
from .roles import predictor_roles
from .sections.drivers import coefficients, equations, suppressors
from .sections.findings import best_model, summary, what_counts, what_to_measure
from .sections.summary import method_notes, prediction, properties, technical_summary
from .sections.tuning import plot_cross_validation, tuning
from .sections.units import units
from .sections.usage import diagnostics, how_close, new_cases
from .spectra import Preprocess
