from .contest import challenge
from .monitoring import monitor
from .result import Validation, example, validate
from .samples import split
from .sections.calibration import predicted_rates
from .sections.candidates import candidates, other_bins
from .sections.card import points
from .sections.challengers import challengers
from .sections.cutoffs import cutoffs
from .sections.deployment import deployment
from .sections.drift import drift, shifts
from .sections.limits import limits
from .sections.performance import performance, plot_roc
from .sections.reasons import reason_table
from .sections.summary import describe_samples, summary
from .sections.variables import plot_woe
from .setup import fit
