"""A thread pool for compiled loops, which release the GIL."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from numba import config
from threadpoolctl import ThreadpoolController

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")


def thread_map(
    work: Callable[[Chunk], Result], chunks: Iterable[Chunk], *, light: bool = False
) -> list[Result]:
    """Results in the chunks' order. Fixed chunks keep sums the same for any NUMBA_NUM_THREADS.

    On `light` work, which is mostly Python's, threads would only pass the interpreter lock around.
    """
    chunks = list(chunks)
    threads = min(config.NUMBA_NUM_THREADS, len(chunks))  # type: ignore[attr-defined]
    if light:
        with serial_blas():
            return [work(chunk) for chunk in chunks]
    if threads <= 1:
        return [work(chunk) for chunk in chunks]
    with serial_blas(), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, chunks))


@contextmanager
def serial_blas() -> Iterator[None]:
    """BLAS's own threads spin for a while after each call, on the cores that ours need."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
