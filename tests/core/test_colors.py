from itertools import product

import pytest

from drivers_lib.core.colors import contrast, readable


def test_contrast_has_the_known_values():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#ffffff", "#767676") == pytest.approx(4.54, abs=0.005)


@pytest.mark.parametrize("background", ["#ffffff", "#111111", "#777777", "#ffd400"])
def test_any_colour_becomes_readable(background):
    for parts in product(["00", "80", "ff"], repeat=3):
        assert contrast(readable("#" + "".join(parts), background), background) >= 4.5


def test_a_colour_changes_no_more_than_it_must():
    assert readable("#123456") == "#123456"
    assert contrast(readable("#ffd400"), "#ffffff") < 4.8
