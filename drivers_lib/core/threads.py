"""A thread pool for compiled loops, which release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from numba import config

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")


def thread_map(work: Callable[[Chunk], Result], chunks: Iterable[Chunk]) -> list[Result]:
    """Results in the chunks' order. Fixed chunks keep sums the same for any NUMBA_NUM_THREADS."""
    chunks = list(chunks)
    threads = min(config.NUMBA_NUM_THREADS, len(chunks))  # type: ignore[attr-defined]
    if threads <= 1:
        return [work(chunk) for chunk in chunks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, chunks))
