"""What a notebook shows. This package knows no method.

A name with a capital is an exhibit, which a cell displays when it ends with it. The same name in
lower case displays it at once.

>>> from drivers_lib import show
>>> section = show.Section([show.Heading("Ratings"), show.Text("Price is rated highest.")])
>>> section.exhibits[1].words
'Price is rated highest.'
"""

from collections.abc import Callable
from functools import wraps

from drivers_lib.show.charts import Figure, draw
from drivers_lib.show.exhibit import Exhibit
from drivers_lib.show.numbers import count, listed, number, ordinal
from drivers_lib.show.prose import (
    Action,
    Answer,
    Appendix,
    Attachment,
    Bullets,
    Caution,
    Code,
    Findings,
    Heading,
    Level,
    Live,
    Text,
    Title,
    sentences,
)
from drivers_lib.show.sections import Arguments, Exhibits, Section, section
from drivers_lib.show.sliders import Slider, Sliders
from drivers_lib.show.spec import Chart
from drivers_lib.show.tables import Fields, Table
from drivers_lib.show.theme import axes


def _at_once(make: Callable[Arguments, Exhibit]) -> Callable[Arguments, None]:
    @wraps(make, updated=())
    def show(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        make(*arguments, **options).show()

    return show


answer = _at_once(Answer)
appendix = _at_once(Appendix)
attachment = _at_once(Attachment)
bullets = _at_once(Bullets)
caution = _at_once(Caution)
chart = figure = _at_once(Figure)
code = _at_once(Code)
findings = _at_once(Findings)
heading = _at_once(Heading)
live = _at_once(Live)
table = _at_once(Table)
text = _at_once(Text)
title = _at_once(Title)
