"""From a params file to its jobs: one, or with `for_each` one for each value of a column."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace

from drivers_lib.build.checks import checked_values, spec_of
from drivers_lib.build.executors import Job
from drivers_lib.build.own_words import own_words, own_words_by_value
from drivers_lib.build.params import MIN_ROWS
from drivers_lib.build.provenance import text_hash
from drivers_lib.build.sources import ReportSource
from drivers_lib.core.disclosure import FEWEST_IN_UNIT
from drivers_lib.core.errors import DriversError
from drivers_lib.data.names import ANY_BRAND
from drivers_lib.data.numerals import plain
from drivers_lib.data.selection import for_another_file, value_counts

MOST_VALUES = 2_000
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def plan(source: ReportSource, job: Job) -> tuple[dict[str, Job], dict[str, tuple[str, str]]]:
    """By their reports' names: the jobs, and the label and reason of each value that gets none."""
    values = checked_values(source.params, source.files)
    job = replace(job, values={k: v for k, v in values.items() if k in job.notebook.parameters})
    if not (column := values.get("for_each")):
        return {source.params.name: replace(job, own_words=own_words(source.params, values))}, {}
    # Such a notebook compares each value with the whole, so it needs all the rows.
    compares = {"for_each", "unit"} <= job.notebook.parameters.keys()
    if compares and "unit" in values:
        raise DriversError("unit is set by the build, for each value of for_each: leave it out.")
    usual = values.get("min_base", FEWEST_IN_UNIT) if compares else MIN_ROWS
    found, min_rows = _values_of(column, job, source), values.get("min_rows", usual)
    folders = folder_names([(value, label) for value, label, _ in found])
    words = own_words_by_value(source.params, values, {value: label for value, label, _ in found})
    jobs, skipped = {}, {}
    for folder, (value, label, rows) in zip(folders, found, strict=True):
        name = f"{source.params.name}/{folder}"
        if rows < min_rows:
            skipped[name] = label, f"Too few rows: {rows:,}, and min_rows is {min_rows:,}."
        else:
            narrowed = {"filter": job.values.get("filter", {}) | {column: [value]}}
            own = {"unit": plain(value)} if compares else narrowed
            jobs[name] = replace(job, values=job.values | own, subject=label, for_each=column)
            jobs[name] = replace(jobs[name], own_words=words[value])
    return jobs, skipped


def _values_of(column: str, job: Job, source: ReportSource) -> list[tuple[object, str, int]]:
    if not {"data", "filter"} <= job.notebook.parameters.keys():
        raise DriversError("for_each needs a notebook with the parameters data and filter.")
    spec = spec_of(job.values, source.files)
    if job.values.get("stack"):  # until it is stacked, the file has no column with {brand}
        rules = {name: rule for name, rule in (spec.filter or {}).items() if ANY_BRAND not in name}
        spec = for_another_file(replace(spec, filter=rules), spec.path)
    found = value_counts(spec, column)
    if not 0 < len(found) <= MOST_VALUES:
        limit = f"a batch takes 1 to {MOST_VALUES:,}"
        raise DriversError(f"for_each: {column!r} has {len(found):,} values, and {limit}.")
    return found


def folder_names(values: list[tuple[object, str]]) -> list[str]:
    """Names that are safe and distinct on any file system, whatever the values' order."""
    slugs = [_slug(label) for _, label in values]
    uses = Counter(slugs)
    return [
        slug
        if slug and uses[slug] == 1 and not WINDOWS_DEVICES.fullmatch(slug)
        else f"{slug or 'value'}_{text_hash(repr(value))[:8]}"
        for slug, value in zip(slugs, values, strict=True)
    ]


def _slug(label: str) -> str:
    letters = unicodedata.normalize("NFKC", label).casefold()
    return "-".join(re.findall(r"[^\W_]+", letters))[:50].rstrip("-")
