import pytest

from drivers_lib.data.bands import bands_in_order
from drivers_lib.data.codes import names_nobody
from drivers_lib.data.ladders import numbered
from drivers_lib.data.leanings import leaning
from drivers_lib.data.vocabulary import are_bands, is_scale, means_no_answer, yes_among

AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
# Each runs from the bad end to the good one.
JUDGING = [
    "Poor|.|.|.|Excellent",
    "1 - Very poor|2|3|4|5 - Very good",
    "Hate|Dislike|Neither like nor dislike|Like|Love",
    "Not at all satisfied|Extremely satisfied",
    "Very difficult|Very easy",
    "Very difficult|Somewhat difficult|Not very difficult|Not at all difficult",
    "Extremely difficult|Not at all",
    "Good|Very good|Excellent",
    "Unacceptable|Poor|Fair|Good|Outstanding",
    "Terrible, never again|Good",
    "Poor value|Good value",
    "Much worse than expected|About the same|Much better than expected",
    "Very dirty|Very clean",
    "ungenügend|mangelhaft|ausreichend|befriedigend|gut|sehr gut",
    "Sehr unzufrieden|Sehr zufrieden",
    "Pas du tout satisfait|Peu satisfait|Assez satisfait|Très satisfait",
    "Nada satisfecho|Muy satisfecho",
    "Zeer ontevreden|Zeer tevreden",
    "Per niente soddisfatto|Molto soddisfatto",
    "Péssimo|Ruim|Regular|Bom|Ótimo",
]
# Each runs from less to more.
MEASURING = [
    "|".join(AGREE),
    "Not at all likely|Extremely likely",
    "Very unimportant|Very important",
    "Never|Rarely|Sometimes|Often|Always",
    "Very low|Low|Medium|High",
    "Low risk|High risk",
    "Not at all|A great deal",
    "Not at all crowded|Very crowded",
    "Not at all like me|Very much like me",
    "Definitely would not|Probably would not|Probably would|Definitely would",
    "Stimme überhaupt nicht zu|Stimme voll zu",
    "Pas du tout d'accord|Tout à fait d'accord",
    "Totalmente en desacuerdo|Totalmente de acuerdo",
    "Helemaal mee oneens|Helemaal mee eens",
]
BANDS = [
    "Under 21|21 to 34|35-59|60 or more",
    "< 1 year|1 year|2 years|10+ years|n/a",
    "Less than 6 months|6 months to 1 year|1-2 years|More than 2 years|Other",
    "36 months|60 months",
    "$500-$1k|$5,000-$9,999|$10,000-$19,999|$20k+",
    "0|1|2|3 or more",
    "1 child|2 children|3+ children",
    "Never|Twice a year|Once every 2 months|Monthly|A few times a month|2-3 days a week|Every day",
]
NAMES = [
    "Good Foods|Best Buy|7 Up|Pepsi Max",
    "North|South|East",
    "Less than high school|Some high school|High school|Higher education",
    "100xx|112xx|945xx",
    "A1|A2|G5",
    "A|B|D|I",
    "Store 1|Store 2|Store 9",
    "1 North|2 South|3 East",
    "2024-03|2024-04",
    "Never married|Married|Divorced",
    "Yes|No",
    "Selected|Not selected",
]


@pytest.mark.parametrize(
    "text",
    [
        *("Don t Know", "Don’t know / not sure", "Not sure", "No opinion", "Not asked", "Skipped"),
        *("Inapplicable", "Never used", "Did not use", "Declined to answer", "Missing", "(Blank)"),
        *("Refused", "N/A", "Weiß nicht", "Ne sait pas", "No sé", "Weet niet", "Non so", "Não sei"),
    ],
)
def test_no_answer(text):
    assert means_no_answer(text)


def test_answers_and_names_are_not_taken_for_no_answer():
    answers = ["Not at all sure", "Not sure at all", "Never", "None", "Neither", "Declined"]
    names = ["Blank & Co", "Refuse Collection Ltd", "Missing Link", "Non Solo Pane", "No se vende"]
    assert not any(map(names_nobody, answers + names))


@pytest.mark.parametrize("scale", JUDGING + MEASURING)
def test_a_scale_and_its_leaning_either_way_round(scale):
    labels, firm = scale.split("|"), scale in JUDGING
    assert is_scale([*labels, "Don't know"])
    assert not are_bands(labels)
    assert leaning(dict(enumerate(labels))) == (1, firm)
    assert leaning({-code: label for code, label in enumerate(labels)}) == (-1, firm)


@pytest.mark.parametrize(
    "scale",
    [
        *("Too little|About right|Too much", "Very cold|Very hot", "Good|Bad|Neutral", "Good"),
        *("Somewhat liberal|Very conservative", "Could not be worse|Could not be better"),
        *("Poor|Very high", "Very poor|Poor|Rich", "Male|Female", "Bad|Good|Bad|Good"),
    ],
)
def test_no_leaning(scale):
    assert leaning(dict(enumerate(scale.split("|")))) is None


@pytest.mark.parametrize("bands", BANDS)
def test_bands_and_their_order(bands):
    labels = bands.split("|")
    assert are_bands(labels)
    assert not is_scale(labels)
    assert bands_in_order(labels[::-1]) == bands_in_order(sorted(labels)) == labels


@pytest.mark.parametrize("names", NAMES)
def test_names_are_neither_scales_nor_bands(names):
    assert not is_scale(names.split("|"))
    assert not are_bands(names.split("|"))


def test_yes_among():
    for pair in ("Yes|No", "Y|N", "Selected|Not selected", "Checked|Unchecked", "Ja|Nein", "Sí|No"):
        yes, no = pair.split("|")
        assert yes_among([yes, no]) == yes_among([no, yes]) == yes
    assert leaning({0: "No", 1: "Yes"}) == leaning({0: "Not selected", 1: "Selected"}) == (1, False)
    for others in (["Yes"], ["Yes", "Maybe"], ["Yes", "No", "Maybe"], ["N", "S"]):
        assert yes_among(others) is None


@pytest.mark.parametrize(
    "scale",
    [  # nobody chose the steps in brackets
        "Poor|Fair|Good|Very good|Excellent",
        "(Poor)|Fair|Good|Very good|Excellent",
        "Dissatisfied|Neutral|Satisfied|Very satisfied|Extremely satisfied",
        "Very dissatisfied|Somewhat dissatisfied|Neutral|Satisfied|Very satisfied",
        "(Very dissatisfied)|Somewhat dissatisfied|Neutral|Somewhat satisfied|Very satisfied",
        "Not at all likely|Slightly likely|Moderately likely|Very likely|Extremely likely",
        "Not at all likely|Not very likely|Somewhat likely|(Very likely)|Extremely likely",
        "Not important at all|Not too important|Fairly important|Very important",
        "Very difficult|Somewhat difficult|Not very difficult|Not at all difficult",
        "Strongly disagree|(Disagree)|Neutral|Agree|Strongly agree",
        "Strongly disagree|Disagree|Neutral|Agree|(Strongly agree)",
        "Strongly disagree|Disagree|Agree|Strongly agree",
        "Disagree strongly|disagree|Tend to disagree|(Somewhat agree)|Agree|(Strongly agree)",
        "Strongly disagree|Disagree|(Somewhat disagree)|Neutral|Somewhat agree|Agree"
        "|Strongly agree",
        "(Hate)|Dislike|Neither like nor dislike|Like|Love",
        "Never|Sometimes|Always",
    ],
)
def test_steps_are_numbered_by_their_place_in_the_whole_scale(scale):
    steps = scale.split("|")
    chosen = sorted(step for step in steps if "(" not in step)
    assert numbered({"q": chosen}) == {"q": {n: s.strip("()") for n, s in enumerate(steps, 1)}}


def test_only_scales_are_numbered_and_a_battery_shares_its_steps():
    no_middle = AGREE[:2] + AGREE[3:]
    scales = {"a": AGREE, "b": AGREE[2:], "c": AGREE[3:], "d": no_middle}
    others = {"e": ["Good", "Bad"], "f": ["Poor", "Good", "Blue"], "g": ["North", "South", "East"]}
    assert numbered(scales | others) == {name: dict(enumerate(AGREE, 1)) for name in scales}
    assert numbered({"Q1_1": AGREE, "Q2_1": no_middle})["Q2_1"] == dict(enumerate(no_middle, 1))


@pytest.mark.parametrize(
    "scale",
    [
        "Never|Sometimes|About half the time|Most of the time|Always",
        "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
        "Definitely would not buy|Probably would not buy|Might or might not buy"
        "|Probably would buy|Definitely would buy",
        "Definitely will not|Probably will not|Unsure|Probably will|Definitely will",
        "None at all|A little|A moderate amount|A lot|A great deal",
        "1 star|2 stars|3 stars|4 stars|5 stars",
        "Much worse|Slightly worse|About the same|Slightly better|Much better",
        "Much worse|Moderately worse|Slightly worse|About the same|Slightly better"
        "|Moderately better|Much better",
        "Extremely bad|Somewhat bad|Neither good nor bad|Somewhat good|Extremely good",
        "Far below average|Somewhat below average|Average|Somewhat above average|Far above average",
        "Strongly disagree|Disagree|Not sure|Agree|Strongly agree",
        "Not sure|Somewhat sure|Very sure",
    ],
)
def test_the_survey_platforms_scales_are_numbered(scale):
    steps = scale.split("|")
    assert numbered({"q": sorted(steps)}) == {"q": dict(enumerate(steps, 1))}


def test_not_sure_is_no_step_but_the_middle():
    assert not numbered({"q": ["Poor", "Not sure", "Good", "Very good", "Excellent"]})
    assert not numbered({"q": [*AGREE, "Not sure"]})
