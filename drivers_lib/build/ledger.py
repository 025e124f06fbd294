"""The record of what builds wrote in a folder of reports, and the state of each report."""

import json
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Literal

LEDGER = ".drivers.json"


@dataclass(frozen=True)
class Entry:
    state: Literal["waiting", "built", "skipped", "failed"] = "waiting"
    fingerprint: str = ""  # of what the files were made from
    files: list[str] = field(default_factory=list)
    hashes: list[str] = field(default_factory=list)  # of the files as written; 0.1.0 kept none
    title: str = ""
    headline: str = ""
    problem: str = ""
    params: str = ""  # the way to its params file from the folder of reports
    retired: bool = False  # that file is gone


@dataclass
class Ledger:
    reports: dict[str, Entry] = field(default_factory=dict)
    index: list[str] = field(default_factory=list)  # the hashes of index.html as written


def read_ledger(folder: Path) -> Ledger:
    """An empty one if it is lost or damaged: then all is built again, and no file is known."""
    try:
        stored = json.loads((folder / LEDGER).read_bytes())
        if not isinstance(stored.get("index"), list):  # release 0.1.0 stored the reports alone
            stored = {"reports": stored, "index": []}
        reports = {name: Entry(**entry) for name, entry in stored["reports"].items()}
        if all(_is_sound(name, entry) for name, entry in reports.items()):
            return Ledger(reports, stored["index"])
    except (FileNotFoundError, ValueError, TypeError, AttributeError, KeyError):
        pass
    return Ledger()


def _is_sound(name: str, entry: Entry) -> bool:
    """Whether its fields have their types, and it names nothing outside the report's folder."""
    if any(type(vars(entry)[key]) is not type(usual) for key, usual in vars(Entry()).items()):
        return False
    parts = [*name.split("/"), *entry.files]
    return all(part not in ("", "..") and PurePath(part).name == part for part in parts)
