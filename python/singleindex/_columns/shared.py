"""Runs many fits side by side, so that one pass over X answers the queries of them all."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import TypeVar

from .._input.sample import Sample
from .._native import core
from .._types import Floats
from .block import Query, Reading
from .source import Runner

_Fit = TypeVar("_Fit")

# With so many fits in a pass, reading X is a small part of it.
_BATCH = 16


class _Meeting:
    """Each fit has a thread, but only so many run at once. When all wait, one pass serves them."""

    def __init__(self, source: core.Source, members: int, threads: int) -> None:
        self._source, self._members = source, members
        self.turns = threading.Semaphore(threads)
        self._changed = threading.Condition()
        self._waiting: list[tuple[list[Query], Future[list[core.Ranking]]]] = []
        self.failure: BaseException | None = None

    def gather(self, columns: list[int]) -> Floats:
        return self._source.gather(columns)

    def scan(self, queries: list[Query]) -> list[list[core.Ranking]]:
        answer: Future[list[core.Ranking]] = Future()
        with self._changed:
            self._waiting.append((queries, answer))
            if len(self._waiting) == self._members:
                self._changed.notify()
        self.turns.release()
        try:
            return [answer.result()]
        finally:
            self.turns.acquire()

    def leave(self) -> None:
        with self._changed:
            self._members -= 1
            self._changed.notify()

    def _serve_once(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: len(self._waiting) == self._members)
        if self._waiting and not self.failure:
            rankings = iter(self._source.scan([q for queries, _ in self._waiting for q in queries]))
        with self._changed:
            waiting, self._waiting = self._waiting, []
        for queries, answer in waiting:
            if self.failure:
                answer.set_exception(InterruptedError())
            else:
                answer.set_result([next(rankings) for _ in queries])

    def serve(self) -> None:
        """On the caller's thread, which Ctrl-C reaches. A failure ends fits at their next pass."""
        while self._members:
            try:
                self._serve_once()
            except BaseException as error:
                self.failure = self.failure or error
        if self.failure:
            raise self.failure


def _open(
    meeting: _Meeting, whole: Sample, options: core.BlockOptions, part: Sample
) -> core.Source:
    source = core.RemoteSource(meeting, whole.matrix.shape[1], whole.weights, options, 1, None)
    if len(part.rows) == len(whole.rows):
        return source
    own = Reading.of(part, winsorize=True).options()
    return core.RowSubset(source, whole.rows.searchsorted(part.rows), part.weights, own)


def on_shared_passes(
    whole: Sample,
    runner: Runner,
    jobs: Sequence[Callable[[Callable[[Sample], Sample]], _Fit]],
    advance: Callable[[], object] | None = None,
) -> list[_Fit]:
    """Each job gets a function that makes a sample on these rows, or on some of them, share.

    Jobs take one thread each, and must not start others.
    """
    count = min(len(jobs), max(_BATCH, 2 * runner.threads))
    meeting = _Meeting(runner.open(whole, winsorize=True), count, runner.threads)
    opener = partial(_open, meeting, whole, Reading.of(whole, winsorize=True).options())
    pending = iter(range(len(jobs)))
    fits: dict[int, _Fit] = {}

    def work() -> None:
        try:
            with meeting.turns:
                while not meeting.failure and (k := next(pending, None)) is not None:
                    fits[k] = jobs[k](lambda sample: replace(sample, cache=opener))
                    if advance:
                        advance()
        except BaseException as error:
            meeting.failure = meeting.failure or error
        finally:
            meeting.leave()

    threads = [threading.Thread(target=work, daemon=True) for _ in range(count)]
    for thread in threads:
        thread.start()
    try:
        meeting.serve()
    finally:
        for thread in threads:
            thread.join()
    return [fits[k] for k in range(len(jobs))]
