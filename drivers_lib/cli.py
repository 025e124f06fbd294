"""The `drivers` command. Each command imports what it needs, so that the quick ones stay quick."""

import gc
import io
import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from drivers_lib.core.errors import DriversError, listing

app = typer.Typer(
    help="Find what drives an outcome, and build reports that defend the answer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
Reports = Annotated[Path, Option("--out", "-o", help="The folder of reports.")]
Encoding = Annotated[str | None, Option(help="A text file's encoding, if the one found is wrong.")]
Sheet = Annotated[str | None, Option(help="A workbook's sheet, by name or counting from 1.")]
HeaderRow = Annotated[int | None, Option(help="The row of column names, counting from 1.")]
Decimal = Annotated[str | None, Option(help="The decimal mark: . or ,")]


@app.command()
def build(
    params: Annotated[list[Path] | None, Argument(help="By default, params/*.yml.")] = None,
    out: Reports = Path("reports"),
    jobs: Annotated[int | None, Option("--jobs", "-j", min=1, help="Reports at a time.")] = None,
    force: Annotated[bool, Option("--force", help="Also build what is up to date.")] = False,
    pdf: Annotated[bool, Option("--pdf", help="Also print each report to PDF.")] = False,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler.")] = None,
    timeout: Annotated[int, Option(min=1, help="Seconds that any one cell may take.")] = 900,
) -> None:
    """Build the reports that are out of date."""
    from drivers_lib.build.run import BuildOptions, build
    from drivers_lib.build.shelf import retire_all
    from drivers_lib.build.sources import params_files

    places = params or [Path("params")]
    paths = [
        path for p in places for path in (params_files(p) if p.is_dir() or not params else [p])
    ]
    if not paths:
        if not params:
            retire_all(out)
        raise DriversError(f"There is no .yml file in {places[0]}/. Start with: drivers init DIR")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    options = BuildOptions(out, jobs, force, pdf, scheduler, timeout, whole_study=not params)
    succeeded = build(paths, options)
    gc.freeze()  # or Python would walk every imported object once more as it exits
    if not succeeded:
        raise typer.Exit(1)


@app.command()
def init(folder: Annotated[Path, Argument(metavar="DIR", help="The study's new folder.")]) -> None:
    """Make a study folder, with the examples and a Makefile."""
    from drivers_lib.build.studies import make_study

    make_study(folder)
    print(f"Made {folder}. Next, run:\n  cd {_quoted(folder)}\n  drivers build")


@app.command()
def copy(notebook: Annotated[str, Argument(help="Such as key_drivers or learn_woe.")]) -> None:
    """Copy one of our notebooks into this study's notebooks/, to open or change it."""
    from drivers_lib.build.studies import copy_notebook

    written = copy_notebook(notebook.removesuffix(".ipynb"), Path())
    print(f"Wrote {listing(written)}. This study now builds with that notebook; make lab opens it.")


@app.command()
def new(
    notebook: Annotated[str, Argument(help="Such as key_drivers, or the path of your own.")],
    data: Annotated[list[Path], Argument(help="The data file, or a file for each wave.")],
    target: Annotated[str | None, Option(help="The outcome's column.")] = None,
    out: Annotated[
        Path | None, Option("--out", "-o", help="A new file, such as params/mine.yml.")
    ] = None,
    codebook: Annotated[
        Path | None, Option(help="Also start a codebook to fill in: a new .xlsx or .csv file.")
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
) -> None:
    """Draft a commented params file for a data file. Without -o, print it."""
    from drivers_lib.build.drafts import Request, draft_params, draft_sheet
    from drivers_lib.core.files import write_new
    from drivers_lib.data.formats import Reading

    reading = Reading(encoding=encoding, sheet=sheet, header_row=header_row, decimal=decimal)
    if codebook and codebook.suffix.lower() not in (".xlsx", ".csv"):
        raise DriversError("The codebook's name must end in .xlsx or .csv.")
    for path in filter(None, [out, codebook]):
        if path.exists() or path.is_symlink():
            raise DriversError(f"{path} exists already. Choose another name, or delete it first.")
    request = Request(notebook, data, target, reading, out.parent if out else None, codebook)
    text, proposal = draft_params(request)
    if codebook:
        write_new(codebook, draft_sheet(proposal, codebook.suffix.lower()))
    if out is None:
        sys.stdout.buffer.write(text.encode())
        return
    write_new(out, text.encode())
    command = f"drivers build {_quoted(out)}"
    print(f"Wrote {out}. Next: read it over, fill in what is blank, and run: {command}")


@app.command()
def edit(
    params: Annotated[Path, Argument(help="A scorecard's params file.")],
    port: Annotated[int | None, Option(min=1, max=65535, help="By default, a free one.")] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Open the bin editor, and print its address."""
    from drivers_lib.edit.server import edit

    edit(params, port=port, open_browser=browser)


@app.command()
def score(
    model: Annotated[Path, Argument(help="A scorecard's, or a CCR or PLS report's, model.json.")],
    data: Annotated[Path, Argument(help="The file to score.")],
    out: Annotated[Path, Option("--out", "-o", help="A .csv, .csv.gz, .tsv or .parquet file.")],
    encoding: Encoding = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
) -> None:
    """Copy a file's rows, adding each one's score, probability and reasons, or its prediction."""
    from drivers_lib.data.formats import Reading

    gc.disable()  # imports make many objects and no garbage
    from drivers_lib.score import score_file
    from drivers_lib.scorecard.unseen import such_as

    gc.freeze()
    gc.enable()
    reading = Reading(encoding=encoding, sheet=sheet, header_row=header_row, decimal=decimal)
    tally = score_file(model, data, out, **reading)
    if tally.flagged is not None:
        print(f"Predicted {tally.rows:,} rows into {out}; see the column {tally.prefix}prediction.")
        for caution, rows in tally.flagged.most_common():
            print(f"{rows:,} flagged: {caution}.")
        return
    print(f"Scored {tally.rows:,} rows into {out}; the total is the column {tally.prefix}score.")
    for variable, rows in tally.unseen.most_common():
        new = such_as(tally.new_values[variable])
        print(f"{variable}: {rows:,} with a value not seen in training{new}, given neutral points.")
    if tally.uninformed:
        print(f"{tally.uninformed:,} with every value blank or unseen: see no_information.")


@app.command()
def clean(out: Reports = Path("reports")) -> None:
    """Remove what builds wrote and nobody has changed, and nothing else."""
    from drivers_lib.build.shelf import clean

    clean(out)


def _quoted(path: Path) -> str:
    """For a command to paste. Windows' cmd knows only double quotes, which no name there holds."""
    quoted = shlex.quote(path.as_posix())
    return f'"{path}"' if sys.platform == "win32" and quoted != path.as_posix() else quoted


def main() -> None:
    # Windows gives a pipe or a file an old code page, which lacks most of the world's letters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        app()
    except (DriversError, OSError) as error:
        sys.exit(f"drivers: {error}")
