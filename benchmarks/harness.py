"""Time our code beside a peer's, in one run, and print the ratio and the peak memory."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import psutil


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # the process's peak above where it started
    result: Any


def measure(job: Callable[[], Any], *, budget: float = 1.0) -> Run:
    """The best time of as many calls as fit in `budget` seconds, and the first call's memory.

    A first call of under five seconds only warms up, so that neither side pays for compiling.
    """
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.005):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    start = time.perf_counter()
    result = job()
    times = [time.perf_counter() - start]
    done.set()
    watcher.join()
    while times[0] < 5 and sum(times[1:]) < budget and len(times) < 200:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return Run(min(times), (max(sizes) - sizes[0]) / 1e6, result)


def compare(job: str, ours: Run, peer_name: str, peer: Run, *, target: float = 2) -> None:
    """Print one row: how many times as fast we are, beside the ratio that we aim for."""
    ratio = peer.seconds / ours.seconds
    verdict = "" if ratio >= target else " MISSED"
    print(
        f"| {job} | {ours.seconds:.3g} s, {ours.megabytes:.0f} MB "
        f"| {peer_name}: {peer.seconds:.3g} s, {peer.megabytes:.0f} MB "
        f"| {ratio:,.1f}× | {target:,g}×{verdict} |",
        flush=True,
    )


def alone(job: str, ours: Run, note: str = "") -> None:
    """Print one row for a job that no peer does."""
    print(f"| {job} | {ours.seconds:.3g} s, {ours.megabytes:.0f} MB | {note} | | |", flush=True)
