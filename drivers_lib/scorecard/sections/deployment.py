"""The section with the code that deploys a scorecard."""

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.deploy.trial_rows import trial_rows
from drivers_lib.scorecard.estimator import Scorecard


@show.section
def deployment(
    card: Scorecard, dialect: str = "postgres", table: str = "applicants"
) -> show.Exhibits:
    """The scorecard as SQL, SAS, Python and PMML. A build writes these and model.json as files.

    >>> from drivers_lib import scorecard
    >>> scorecard.deployment(scorecard.example().card, "sqlite").exhibits[-1].filename
    'model_test_rows.csv'
    """
    files = {
        "model.sql": (f"a query for {dialect}", card.to_sql(dialect, table)),
        "model.sas": ("a SAS data step", card.to_sas(table)),
        "model.py": ("Python functions that import nothing", card.to_python(detail=True)),
    }
    yield show.Heading("Deployment", name="deployment")
    yield show.Text(
        "model.json holds the whole scorecard, for scoring files and monitoring. The other files",
        "are written from it, and read raw rows: they apply the same missing codes and units, and",
        "match categories whatever their letter case and spacing. A rebuild replaces these files,",
        "so copy an approved model elsewhere.",
    )
    starts = listing((f"{start:g}" for start in reversed(card.model_.grades)), most=30)
    yield show.Text(
        "model_detail.sql, model_detail.sas, model.py and model.pmml also give the probability,",
        "reasons and grade, and flag a case whose every value is blank or unseen.",
        f"From grade 1, the best, grades start at scores of {starts}." if starts else "",
        "Before going live, run model_test_rows.csv through your own system: its made-up cases",
        "touch every bin and edge, and come with the results to expect.",
    )
    yield show.Attachment("model.json", card.model_.to_json())
    for name, (what, source) in files.items():
        yield show.Code(source, f"{name}: {what}")
        yield show.Attachment(name, source)
    yield show.Attachment("model_detail.sql", card.to_sql(dialect, table, detail=True))
    yield show.Attachment("model_detail.sas", card.to_sas(table, detail=True))
    yield show.Attachment("model.pmml", card.to_pmml())
    yield show.Attachment("model_test_rows.csv", trial_rows(card.model_))
