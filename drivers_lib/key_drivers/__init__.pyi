from .estimator import ShapleyRegression
from .fitting import analyse, example
from .result import KeyDrivers
from .sections.actions import actions, what_if
from .sections.brands import brands
from .sections.changes import changes
from .sections.measures import other_measures
from .sections.models import adjusted_model, ordinary_model, pie
from .sections.notes import method_notes
from .sections.overlap import overlap
from .sections.prediction import prediction
from .sections.ranking import group_importance, importance, importance_in_full, plot_importance
from .sections.scores import all_scores, scores, segment_scores
from .sections.segments import segment_differences, segment_importance
from .sections.summary import summary
from .sections.unit_summary import unit_summary
from .sections.units import unit_changes, unit_gap, unit_method, unit_priorities, unit_scores
from .stacking import load_brands
from .unit import Unit
from .units import Benchmark, benchmark, example_teams
