from .cases import choose_cases
from .own_model import load_model, load_scorecard, text_columns
from .result import ExplainedModel, analyse, example
from .sections.cases import single_predictions
from .sections.figures import plot_beeswarm, plot_waterfall
from .sections.findings import accuracy, case_reasons, what_matters, which_way
from .sections.lattice import draw_lattice
from .sections.notes import method_notes, pitfalls
from .sections.overall import overall
from .sections.quality import quality
from .sections.summary import summary
from .subject import fit_model
