from .contest import challenge
from .monitoring import monitor
from .result import Validation, example, validate
from .samples import split
from .sections.candidates import candidates, other_bins
from .sections.card import deployment, points
from .sections.challengers import challengers
from .sections.drift import drift
from .sections.performance import performance, plot_roc
from .sections.summary import describe_samples, limits, summary
from .sections.variables import plot_woe
from .setup import fit
