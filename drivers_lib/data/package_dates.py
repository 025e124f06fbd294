"""Dates and times in SPSS, Stata and SAS files, which hold them as numbers with a display format.

pyreadstat would convert them, but one value beyond the year 9999 stops it reading the file.
"""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

Kind = Literal["date", "datetime", "time", "duration"]
SECOND = 1_000_000  # everything here is in microseconds
DAY = 86_400 * SECOND
FIRST, END = np.datetime64("0001-01-01", "us"), np.datetime64("10000-01-01", "us")


@dataclass(frozen=True)
class Clock:
    """The display formats, as a pattern, whose numbers count `unit` from `origin`."""

    formats: str
    kind: Kind
    unit: int
    origin: str = "1960-01-01"

    def read(self, numbers: np.ndarray) -> pa.Array:
        """The numbers as dates or times. Those beyond the years 1 to 9999 are null."""
        origin = np.datetime64(self.origin, "us")
        low, high = ((limit - origin).astype(np.int64) / self.unit for limit in (FIRST, END))
        absent = ~((numbers >= low) & (numbers < high))
        # Apart, since a float cannot count the microseconds of centuries.
        whole, fraction = np.divmod(np.where(absent, 0, numbers), 1)
        elapsed = whole.astype(np.int64) * self.unit
        elapsed += np.rint(fraction * self.unit).astype(np.int64)
        if self.kind == "duration" and (elapsed // DAY).any():
            return pa.array(list(map(_hours, elapsed.tolist())), mask=absent)
        if self.kind in ("time", "duration"):
            return pa.array(elapsed % DAY, pa.time64("us"), mask=absent)
        moments = origin + elapsed.astype("timedelta64[us]")
        if self.kind == "date":
            moments = moments.astype("datetime64[D]")
        return pa.array(moments, mask=absent)


SPSS = (
    Clock("[AEJS]?DATE", "date", SECOND, "1582-10-14"),
    Clock("DATETIME|YMDHMS", "datetime", SECOND, "1582-10-14"),
    Clock("D?TIME", "duration", SECOND, "1582-10-14"),
)
STATA = (
    Clock("%t?d.*", "date", DAY),
    Clock("%tcHH:MM(:SS)?", "time", SECOND // 1000),
    Clock("%t[cC].*", "datetime", SECOND // 1000),
)
SAS = (
    Clock("DATE|WEEKDAT[EX]|(DDMMYY|MMDDYY|YYMMDD)[BCDNPS]?|(B|E|IS)8601DA", "date", DAY),
    Clock("DTDATE", "date", SECOND),
    Clock("DATETIME|DATEAMPM|MDYAMPM|(B|E|IS)8601D[TN]", "datetime", SECOND),
    Clock("TOD|TIMEAMPM|(B|E|IS)8601TM", "time", SECOND),
    Clock("TIME|HHMM", "duration", SECOND),
)


def find_clock(display_format: str | None, clocks: tuple[Clock, ...]) -> Clock | None:
    """The first clock that has this format, whatever its width."""
    for clock in clocks:
        if re.fullmatch(rf"({clock.formats})[\d.]*", display_format or ""):
            return clock
    return None


def _hours(elapsed: int) -> str:
    """As a time of day is written, but going on past 24 hours."""
    minutes, rest = divmod(abs(elapsed), 60 * SECOND)
    sign = "-" if elapsed < 0 else ""
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{rest / SECOND:09.6f}"
