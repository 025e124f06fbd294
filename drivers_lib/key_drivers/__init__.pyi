from .estimator import ShapleyRegression
from .result import KeyDrivers, analyse, example
from .sections.actions import actions
from .sections.measures import other_measures
from .sections.models import adjusted_model, ordinary_model, pie
from .sections.notes import method_notes
from .sections.overlap import overlap
from .sections.prediction import prediction
from .sections.ranking import group_importance, importance, plot_importance
from .sections.segments import segment_differences
from .sections.summary import summary
from .stacking import load_brands
