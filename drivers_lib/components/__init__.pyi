from .result import MethodComparison, analyse, example
from .roles import predictor_roles
from .sections.drivers import coefficients, equations, plot_coefficients, suppressors
from .sections.notes import method_notes, properties
from .sections.summary import prediction, summary
from .sections.tuning import counts, curves, plot_cross_validation
from .sections.units import full_models, unit_sweep
