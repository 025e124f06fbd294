"""Places for the names of a map's points, where they cover neither a point nor each other."""

import math
from itertools import product
from typing import NamedTuple

from pptx.enum.chart import XL_LABEL_POSITION as Side

from drivers_lib.export.office.boxes import Box
from drivers_lib.export.office.words import LINE_HEIGHT, text_width

MOST_SEARCHED = 40
NEAR = 8  # between a point's middle and a name beside it
SIDES = {(1, 0): Side.RIGHT, (-1, 0): Side.LEFT, (0, -1): Side.ABOVE, (0, 1): Side.BELOW}
DIRECTIONS = [*SIDES, (1, 1), (1, -1), (-1, 1), (-1, -1)]
GAPS = (NEAR, 20, 36, 56, 84)
Spot = tuple[float, float]


class Seat(NamedTuple):
    """Where a name may go. One that is not right beside its point has a leader."""

    box: Box
    side: Side | None
    cost: float
    leader: list[Box]  # small boxes along it


def find_seats(
    spots: list[Spot], labels: list[str], size: int, inner: Box, taken: list[Box]
) -> list[Seat]:
    """Give each name its best free place. Later rounds let the first give way to the last."""
    searched = len(spots) <= MOST_SEARCHED
    dots = [Box(x - NEAR, y - NEAR, 2 * NEAR, 2 * NEAR) for x, y in spots]
    choices = []
    for own, (spot, label) in enumerate(zip(spots, labels, strict=True)):
        others = dots[:own] + dots[own + 1 :] if searched else []
        seats: list[Seat] = []
        for gap, (order, way) in product(GAPS, enumerate(DIRECTIONS)):
            side = SIDES.get(way) if gap == NEAR else None
            box = beside(spot, label, size, way, gap)
            outside = box.width * box.height - _overlap(box, [inner])
            if outside > 1 and seats and not side:
                continue
            cost = 10 * (_overlap(box, taken + others) + outside) + order
            # A name that is as near to another point could be taken for that one's.
            cost += _overlap(box.less(-NEAR, -NEAR, -NEAR, -NEAR), others)
            leader = [] if side else _leader(spot, box)
            seats.append(Seat(box, side, cost if side else cost + 60 + 3 * gap, leader))
        choices.append(sorted(seats, key=lambda seat: seat.cost))
    chosen = [seats[0] for seats in choices]
    for _, own in product(range(3 if searched else 0), range(len(spots))):
        # With some air around them, or two names would read as one.
        rest = chosen[:own] + chosen[own + 1 :]
        names = [seat.box.less(-4, -4, -4, -4) for seat in rest]
        leaders = [bit for seat in rest for bit in seat.leader]
        chosen[own] = _cheapest(choices[own], names + leaders, names + dots[:own] + dots[own + 1 :])
    return chosen


def are_clear(seats: list[Seat], spots: list[Spot], taken: list[Box]) -> bool:
    boxes = [seat.box.less(1, 1, 1, 1) for seat in seats]
    dots = [Box(x - 4, y - 4, 8, 8) for x, y in spots]
    return not any(_overlap(box, boxes[:at] + dots + taken) for at, box in enumerate(boxes))


def _leader(spot: Spot, name: Box) -> list[Box]:
    x, y = spot
    right, down = (
        min(max(x, name.left), name.right) - x,
        min(max(y, name.top), name.bottom) - y,
    )
    steps = math.ceil(math.hypot(right, down) / NEAR)
    return [Box(x + right * n / steps - 1, y + down * n / steps - 1, 2, 2) for n in range(1, steps)]


def _cheapest(seats: list[Seat], against_name: list[Box], against_leader: list[Box]) -> Seat:
    """The seats are in order of their own cost."""
    best, least = seats[0], math.inf
    for seat in seats:
        if seat.cost >= least:
            break
        own = seat.cost + 30 * sum(_overlap(bit, against_leader) for bit in seat.leader)
        if (cost := own + 10 * _overlap(seat.box, against_name)) < least:
            best, least = seat._replace(cost=own), cost
    return best


def beside(spot: Spot, label: str, size: int, way: tuple[int, int], gap: float) -> Box:
    width, height = text_width(label, size) + 4, (label.count("\n") + 1) * size * LINE_HEIGHT + 2
    x, y = spot[0] + way[0] * (gap + width / 2), spot[1] + way[1] * (gap + height / 2)
    return Box(x - width / 2, y - height / 2, width, height)


def _overlap(box: Box, others: list[Box]) -> float:
    left, top, right, bottom = box.left, box.top, box.right, box.bottom
    return sum(
        (min(right, x + width) - max(left, x)) * (min(bottom, y + height) - max(top, y))
        for x, y, width, height in others
        if x < right and y < bottom and x + width > left and y + height > top
    )
