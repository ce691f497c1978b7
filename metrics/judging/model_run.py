"""A model at work on a set, in threads of its own. Each reply is stored as it comes."""

import math
import random
import threading
import time
from collections import deque
from contextlib import suppress

from ..engine.blocks import Progress
from ..errors import InputError
from ..notes import Note
from .environment import AT_ONCE, SECONDS, TOKENS, TRIES
from .failures import Kind, RequestError
from .lease import Lease
from .log import JudgmentLog
from .model_judge import JudgeJob, Request
from .prompt import REFUSED, UNREADABLE, Reply, format_for, grade_in
from .sets import MODEL
from .tally import FAILED, GRADED, RunCounts

_MOST_FAILURES_IN_A_ROW = 8
_BEAT_SECONDS = 0.5
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 8


class ModelRun:
    """It starts at once, and goes on until it is done or stopped, whoever is watching."""

    def __init__(self, job: JudgeJob) -> None:
        self._set, self._endpoint = job.set, job.endpoint
        self._tries, self._seconds, self._tokens = TRIES.value, SECONDS.value, TOKENS.value
        # Daemons, so that a server which is shut down does not first send the rest.
        self._workers = [
            threading.Thread(target=self._work, daemon=True) for _ in range(AT_ONCE.value)
        ]
        self._endpoint.client  # noqa: B018  (made once, before the threads want it)
        self._lease = Lease(job.set, job.pairs)
        # Another process may have answered some since the user saw the job. None is added.
        now = JudgeJob(JudgmentLog(job.set), job.endpoint, job.again).questions
        self._queue = deque(item for item in now.items() if item[0] in job.questions)
        self._tally = RunCounts(sum(len(question.places) for _, question in self._queue))
        self._halt, self._ended = threading.Event(), threading.Event()
        self._in_a_row = 0
        self._last_reply = -math.inf
        for thread in (*self._workers, threading.Thread(target=self._watch, daemon=True)):
            thread.start()

    def wait(self, progress: Progress | None = None) -> list[Note]:
        """Return what came of it. If the wait is interrupted, the run stops."""
        try:
            while not self._ended.wait(_BEAT_SECONDS / 5):
                if progress:
                    progress(self._tally.done / max(self._tally.pairs, 1))
        finally:
            self._halt.set()
            self._ended.wait()  # what is on its way is paid for, and so is kept
        return self._tally.notes(ended=True)

    def _watch(self) -> None:
        for worker in self._workers:
            while worker.is_alive():
                worker.join(_BEAT_SECONDS)
                self._report(ended=False)
        self._report(ended=True)
        self._ended.set()

    def _report(self, ended: bool) -> None:
        try:
            self._lease.report(self._tally.done, self._tally.notes(ended), ended)
            self._may_send()
        except InputError as error:
            self._give_up(str(error))

    def _may_send(self) -> bool:
        if not self._lease.may_send():
            self._halt.set()
        return not self._halt.is_set()

    def _give_up(self, why: str) -> None:
        self._tally.ending = self._tally.ending or why
        self._halt.set()

    def _work(self) -> None:
        try:
            while item := self._next():
                self._judge(*item)
        except InputError as error:  # the set was deleted, or the disk is full
            self._give_up(str(error))
        except Exception as error:
            self._give_up(f"Rankscope itself failed: {error!r}.")
            raise

    def _next(self) -> tuple[str, Request] | None:
        with suppress(IndexError):
            return None if self._halt.is_set() else self._queue.popleft()
        return None

    def _judge(self, digest: str, question: Request) -> None:
        try:
            reply = self._ask(question.prompt) if question.known is None else Reply(question.known)
        except RequestError as error:
            reply = self._failed(error, len(question.places))
        if reply is None:
            return
        grade = None if reply.fault else grade_in(reply.text, self._set.scale)
        fault = reply.fault or (UNREADABLE if grade is None else None)
        for place in question.places:
            self._set.record(
                place,
                grade,
                MODEL,
                model=self._endpoint.model,
                address=self._endpoint.place,
                prompt=digest,
                reply=reply.text,
                fault=fault,
                tokens=self._tokens,
                reusable=fault is None,
            )
        self._tally.add(fault or GRADED, len(question.places), reply.text)

    def _ask(self, prompt: str) -> Reply | None:
        """Return the reply, or None if the run was stopped first."""
        failures = 0
        while self._may_send():
            try:
                if reply := self._endpoint.ask(prompt, format_for(self._set.scale)):
                    self._in_a_row = 0
                    self._last_reply = time.monotonic()
                    return reply
            except RequestError as error:
                failures += 1
                if error.kind is not Kind.PASSING or failures == self._tries:
                    raise
                usual = min(_FIRST_WAIT * 2 ** (failures - 1), _LONGEST_WAIT)
                self._halt.wait(error.wait or usual * random.uniform(0.75, 1))
        return None

    def _failed(self, error: RequestError, pairs: int) -> Reply | None:
        """A refusal is a reply to keep, so that the pair is not sent again."""
        # A time-out is the pair's own only while the server still answers others.
        hangs = error.kind is Kind.SLOW and time.monotonic() - self._last_reply > self._seconds / 2
        if hangs or error.kind is Kind.LASTING:
            self._give_up(str(error))
            return None
        if error.kind is not Kind.TEXTS:
            self._in_a_row += 1
            if self._in_a_row >= _MOST_FAILURES_IN_A_ROW and self._queue:
                self._give_up(f"{_MOST_FAILURES_IN_A_ROW} requests in a row failed.")
        if error.kind in (Kind.TEXTS, Kind.REFUSED):
            return Reply(str(error), REFUSED)
        self._tally.add(FAILED, pairs, str(error))
        return None
