"""The params files of one build, and the order in which their reports must be built."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from drivers_lib.build.params import Params, locate, read_params
from drivers_lib.build.swap import KEPT
from drivers_lib.core.errors import DriversError, listing, suggestion

ENDINGS = (".yml", ".yaml")


@dataclass(frozen=True)
class ReportSource:
    params: Params
    files: dict[str, Path]  # where each input, as typed, is
    needs: list[Path]  # the params files of the reports that write some of them

    def check_files(self) -> None:
        for key, typed in self.params.inputs():
            if not (path := self.files[typed]).is_file():
                others = sorted(other.name for other in path.parent.glob("*.*"))
                advice = suggestion(path.name, others) if others else ""
                where = "" if Path(typed).is_absolute() else ", counting from the params file"
                raise DriversError(f"{key}: there is no file {typed!r}{where}. {advice}".strip())


def params_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix in ENDINGS)


def read_sources(
    paths: list[Path], out: Path
) -> tuple[dict[str, ReportSource], dict[Path, DriversError]]:
    """By name, the sources and any whose outputs they read; and the files that can't be read."""
    sources, problems = {}, {}
    seen: dict[str, Path] = {}
    queue = list(paths)
    for path in queue:
        if path.stem.casefold() == KEPT:
            raise DriversError(f"{path} would share the folder of kept files. Rename it.")
        if first := seen.get(path.stem.casefold()):
            if first.resolve() != path.resolve():
                raise DriversError(f"{first} and {path} would share a folder. Rename one.")
            continue
        seen[path.stem.casefold()] = path
        try:
            sources[path.stem] = read_source(path, out)
            queue += sources[path.stem].needs
        except DriversError as error:
            problems[path] = error
    return sources, problems


def read_source(path: Path, out: Path) -> ReportSource:
    params = read_params(path)
    siblings = {sibling.stem: sibling for sibling in params_files(path.parent)}
    files, needs = {}, []
    for _, typed in params.inputs():
        files[typed] = locate(params.folder, typed)
        # A path into the usual reports folder follows the reports to wherever -o puts them.
        for shelf in (out.resolve(), params.folder.parent / "reports"):
            parts = files[typed].parts[len(shelf.parts) :]
            if files[typed].is_relative_to(shelf) and parts[1:] and parts[0] in siblings:
                files[typed] = out.resolve().joinpath(*parts)
                needs.append(siblings[parts[0]])
                break
        if files[typed].suffix.lower() == ".sas7bdat":  # its value labels are in a file beside it
            for catalog in sorted(files[typed].parent.glob("*.sas7bcat")):
                files[str(Path(typed).with_name(catalog.name))] = catalog
    return ReportSource(params, files, needs)


def stages(sources: dict[str, ReportSource]) -> list[list[ReportSource]]:
    """Groups of sources, each of which reads only the outputs of earlier groups."""
    order = TopologicalSorter({name: [p.stem for p in s.needs] for name, s in sources.items()})
    try:
        order.prepare()
    except CycleError as error:
        names = listing(dict.fromkeys(error.args[1]))
        raise DriversError(f"The inputs of {names} wait on their own outputs.") from error
    groups = []
    while ready := order.get_ready():
        groups.append([sources[name] for name in ready if name in sources])
        order.done(*ready)
    return groups
