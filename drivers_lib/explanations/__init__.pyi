from .cases import choose_cases
from .result import ExplainedModel, analyse, example
from .sections.cases import draw_lattice, single_predictions
from .sections.figures import plot_beeswarm, plot_waterfall
from .sections.notes import method_notes, pitfalls
from .sections.overall import overall
from .sections.summary import quality, summary
from .subject import fit_model, load_scorecard, text_columns
