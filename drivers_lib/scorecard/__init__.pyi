from .contest import challenge
from .judging import example, validate
from .monitoring import monitor
from .rejects import infer_rejects
from .result import Validation
from .samples import split
from .sections.calibration import predicted_rates
from .sections.candidates import candidates, other_bins
from .sections.card import points
from .sections.challengers import challengers
from .sections.cutoffs import cutoffs
from .sections.decisions import benchmark, fairness
from .sections.deployment import deployment
from .sections.drift import drift, shifts
from .sections.limits import limits
from .sections.performance import performance, plot_roc
from .sections.periods import over_time
from .sections.reasons import reason_table
from .sections.rejects import rejected
from .sections.samples import describe_samples
from .sections.summary import summary
from .sections.variables import plot_woe
from .setup import fit
