from . import cars, woe
from .holding_constant import one_unit_move
from .widgets import playground
