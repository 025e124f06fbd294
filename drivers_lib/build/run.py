"""The build: find what is out of date, run it, and shelve the results."""

import os
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from drivers_lib.build.brands import read_brand
from drivers_lib.build.executors import Job, dask_cluster, local_pool, run_job
from drivers_lib.build.progress import Progress, say
from drivers_lib.build.provenance import Watch, fingerprint, provenance
from drivers_lib.build.shelf import PDF, Shelf, open_shelf, tell_left
from drivers_lib.build.sources import ReportSource, read_sources, stages
from drivers_lib.core.errors import DriversError
from drivers_lib.export.description import Built
from drivers_lib.export.pdf import find_browser, print_pdf


@dataclass(frozen=True)
class BuildOptions:
    out: Path
    jobs: int | None
    force: bool
    pdf: bool
    scheduler: str | None
    timeout: int  # seconds for any one cell
    whole_study: bool  # whether these are all the params files that there are


def build(paths: list[Path], options: BuildOptions) -> bool:
    """Build the reports of these params files. Returns whether all of them succeeded."""
    if options.pdf:
        find_browser()
    options.out.mkdir(parents=True, exist_ok=True)
    with open_shelf(options.out) as shelf, closing(Progress()) as progress:
        run = _Build(options, shelf, progress)
        # Only now, because the params may have been edited during the wait.
        sources, unreadable = read_sources(paths, options.out)
        try:
            for path, error in unreadable.items():
                run.fail(path.stem, error, path, remember=path.exists())
            for stage in stages(sources):
                run.build(stage)
            if options.pdf:
                run.print_pdfs(list(sources))
        finally:
            read = [*unreadable, *(source.params.path for source in sources.values())]
            shelf.note_params(read, whole_study=options.whole_study)
    progress.summarise(options.out)
    return not run.failed


@dataclass
class _Build:
    options: BuildOptions
    shelf: Shelf
    progress: Progress
    failed: list[str] = field(default_factory=list)
    watches: dict[str, Watch] = field(default_factory=dict)  # by the params file's name

    def build(self, stage: list[ReportSource]) -> None:
        stale = [(source, job) for source in stage if (job := self._if_stale(source))]
        if not stale:
            return
        workers = self.options.jobs or _cores()
        if not any(source.params.values.get("for_each") for source, _ in stale):
            workers = min(workers, len(stale))
        address = self.options.scheduler
        # Workers start before the params are checked, so that both do their imports at once.
        with dask_cluster(address) if address else local_pool(workers) as (executor, width):
            jobs = {name: job for found in stale for name, job in self._plan(*found).items()}
            self.shelf.save()
            self.progress.expect(len(jobs))
            self._run(jobs, executor, width)

    def print_pdfs(self, sources: list[str]) -> None:
        for name in (name for source in sources for name in self.shelf.family(source)):
            entry, folder = self.shelf.entries[name], self.shelf.folder / name
            if entry.state == "built" and PDF not in entry.files:
                try:
                    pdf = print_pdf(folder / "report.html", self.options.timeout)
                    self.shelf.put(name, {PDF: pdf}, keep_others=True)
                    say(f"printed  {folder / PDF}")
                except Exception as error:
                    self.fail(name, error, name, remember=False)

    def fail(self, name: str, error: Exception, where: object, *, remember: bool = True) -> None:
        self.failed.append(name.partition("/")[0])
        problem = self.progress.failed(where, error)
        for member in (self.shelf.family(name) or [name]) if remember else []:
            self.shelf.mark(member, state="failed", problem=problem)

    def _if_stale(self, source: ReportSource) -> Job | None:
        """The source's job, still without its values, unless all its reports are up to date."""
        params = source.params
        try:
            if blocked := [path.stem for path in source.needs if path.stem in self.failed]:
                raise DriversError(f"It reads the output of {blocked[0]}, which failed.")
            source.check_files()
            self.watches[params.name] = Watch(source.files.values())
            brand = read_brand(params)
            made_from = provenance(params, source.files, brand)
        except (DriversError, OSError) as error:
            self.fail(params.name, error, params.path)
            return None
        job = Job(
            params.notebook, {}, source.files, params.folder, brand, made_from, self.options.timeout
        )
        current = [self._is_current(name, job) for name in self.shelf.family(params.name)]
        self.progress.current += sum(current)
        return None if current and all(current) else job

    def _is_current(self, name: str, job: Job) -> bool:
        return not self.options.force and self.shelf.is_current(name, fingerprint(job.provenance))

    def _plan(self, source: ReportSource, job: Job) -> dict[str, Job]:
        """The jobs to run, by their reports' names."""
        # This loads pydantic and pandas, which an up-to-date build does without.
        from drivers_lib.build.planning import plan

        try:
            jobs, skipped = plan(source, job)
            self.watches[source.params.name].check()
        except Exception as error:
            self.fail(source.params.name, error, source.params.path)
            return {}
        for name in self.shelf.family(source.params.name):
            if name not in jobs and not self._withdraw(name):
                skipped.pop(name, None)
        stamp = fingerprint(job.provenance)
        for name, (subject, reason) in skipped.items():
            self.shelf.mark(name, state="skipped", fingerprint=stamp, title=subject, problem=reason)
            say(f"skipped  {name}: {reason}")
        jobs = {name: job for name, job in jobs.items() if not self._is_current(name, job)}
        for name in jobs:
            self.shelf.mark(name, state="waiting", problem="")
        return jobs

    def _withdraw(self, name: str) -> bool:
        """Remove a report that its params no longer give. Returns whether that worked."""
        had_files = bool(self.shelf.entries[name].files)
        try:
            self.shelf.remove(name)
        except (DriversError, OSError) as error:
            self.fail(name, error, name)
            return False
        if had_files:
            tell_left(self.shelf.folder / name)
        return True

    def _run(self, jobs: dict[str, Job], executor: Executor, width: int) -> None:
        read = lru_cache(8)(Path.read_bytes)
        running: dict[Future[Built], str] = {}
        # Few jobs are in flight at a time, so memory doesn't grow with the batch.
        for name, job in jobs.items():
            if self.options.scheduler:
                contents = {typed: read(Path(path)) for typed, path in job.files.items()}
                # A worker on another system could not even unpickle this system's kind of Path.
                files = {typed: PurePosixPath(path.as_posix()) for typed, path in job.files.items()}
                job = replace(job, contents=contents, files=files, folder=PurePosixPath())
            running[executor.submit(run_job, job)] = name
            while len(running) > width:
                self._collect(running, jobs)
        while running:
            self._collect(running, jobs)

    def _collect(self, running: dict[Future[Built], str], jobs: dict[str, Job]) -> None:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            name = running.pop(future)
            try:
                built = future.result()
                self.watches[name.partition("/")[0]].check()
                self.shelf.put(name, built.files)
            except BrokenExecutor:
                raise
            except Exception as error:
                self.fail(name, error, name)
            else:
                words = {"title": built.title, "headline": built.headline}
                stamp = fingerprint(jobs[name].provenance)
                self.shelf.mark(name, state="built", fingerprint=stamp, **words)
                self.progress.built(self.shelf.folder / name / "report.html", built.warnings)
            self.shelf.save()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
