from .result import MethodComparison, analyse, example
from .roles import predictor_roles
from .sections.drivers import coefficients, equations, plot_coefficients, suppressors
from .sections.summary import method_notes, prediction, properties, summary
from .sections.tuning import plot_cross_validation, tuning
from .sections.units import units
