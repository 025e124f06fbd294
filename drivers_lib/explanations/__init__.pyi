from .cases import choose_cases
from .result import ExplainedModel, analyse, example
from .sections.cases import single_predictions
from .sections.lattice import draw_lattice
from .sections.notes import method_notes, pitfalls
from .sections.overall import overall
from .sections.plots import plot_beeswarm, plot_waterfall
from .sections.quality import quality
from .sections.summary import summary
from .subject import fit_model, load_scorecard, text_columns
