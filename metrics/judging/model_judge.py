"""Have a model grade the pairs of a set that have no grade. Each reply is stored as it comes."""

import hashlib
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed

from ..engine.blocks import Progress
from ..errors import InputError
from ..formatting import counted
from ..io.judgments import MODEL_LABELLED
from ..notes import Note
from .database import transaction
from .endpoint import AT_ONCE, Endpoint, RequestError
from .log import JudgmentLog
from .prompt import LONGEST_TEXT, grade_in, prompt_for
from .sets import MODEL

_MOST_FAILURES_IN_A_ROW = 8
_busy: set[str] = set()
_busy_lock = threading.Lock()


class JudgeJob:
    """What would be sent. Nothing is, until :meth:`run`."""

    def __init__(self, log: JudgmentLog, endpoint: Endpoint, again: bool = False) -> None:
        """``again`` includes the pairs for which this model's reply could not be read."""
        self._set, self.endpoint = log.set, endpoint
        asked = set(log.by_model["place"][log.by_model["model"] == endpoint.model])
        waiting = log.waiting()
        self.unreadable = len(asked.intersection(waiting))
        self.textless = self.cut = 0
        self._prompts: dict[str, tuple[str, list[int]]] = {}  # by digest, with their pairs
        for place in (place for place in waiting if again or place not in asked):
            query, document = (caption.text for _, caption in self._set.pair(place))
            if not (query and document):
                self.textless += 1
                continue
            self.cut += max(len(query), len(document)) > LONGEST_TEXT
            prompt = prompt_for(query, document, self._set.scale)
            digest = hashlib.sha256(prompt.encode()).hexdigest()
            self._prompts.setdefault(digest, (prompt, []))[1].append(place)
        self._known = self._earlier_replies()
        self.to_send = len(self._prompts.keys() - self._known.keys())
        self.pairs = sum(len(places) for _, places in self._prompts.values())

    def _earlier_replies(self) -> dict[str, str]:
        """From any set, so that a deeper pool does not pay for the shallower one again."""
        query = "SELECT prompt, reply FROM judgments WHERE model = ? AND grade IS NOT NULL"
        with transaction() as database:
            return dict(database.execute(query, [self.endpoint.model]).fetchall())

    def plan(self) -> list[str]:
        lines = {
            f"The texts of {counted(self.to_send, 'pair')} go to {self.endpoint.model} at "
            f"{self.endpoint.place}.": self.to_send,
            f"{counted(self.pairs - self.to_send, 'pair')} will reuse a reply to the same "
            "texts.": self.pairs > self.to_send,
            f"Cut to {LONGEST_TEXT:,} characters a text: {counted(self.cut, 'pair')}.": self.cut,
            f"Left out for lack of a text: {counted(self.textless, 'pair')}.": self.textless,
            "Nothing is left to send.": not self.pairs,
        }
        return [line for line, applies in lines.items() if applies]

    def run(self, progress: Progress | None = None) -> list[str]:
        """Returns what came of it, with a warning if any request failed."""
        with _busy_lock:
            if self._set.id in _busy:
                raise InputError("A model is already judging this set. Wait for it to finish.")
            _busy.add(self._set.id)
        self._stop, self._failures, self._in_a_row = threading.Event(), list[str](), 0
        outcomes: Counter[str] = Counter()
        pool = ThreadPoolExecutor(AT_ONCE.value)
        try:
            self._known = self._earlier_replies()
            self.endpoint.client  # noqa: B018  (made once, before the threads want it)
            futures = [pool.submit(self._judge, digest) for digest in self._prompts]
            for future in as_completed(futures):
                outcomes.update(future.result())
                if progress:
                    progress(outcomes.total() / self.pairs)
        finally:
            self._stop.set()
            pool.shutdown(cancel_futures=True)  # what is on its way is paid for, and so is kept
            _busy.discard(self._set.id)
        return self._report(outcomes)

    def _judge(self, digest: str) -> list[str]:
        prompt, places = self._prompts[digest]
        if self._stop.is_set():
            return ["failed"] * len(places)
        try:
            reply = self._known[digest] if digest in self._known else self.endpoint.ask(prompt)
        except RequestError as error:
            self._failures.append(str(error))
            self._in_a_row += 1
            if error.lasting or self._in_a_row >= _MOST_FAILURES_IN_A_ROW:
                self._stop.set()
            return ["failed"] * len(places)
        self._in_a_row = 0
        grade, text = grade_in(reply, self._set.scale), reply.encode(errors="replace").decode()
        for place in places:
            self._set.record(
                place, grade, MODEL, model=self.endpoint.model, prompt=digest, reply=text
            )
        return ["unreadable" if grade is None else "graded"] * len(places)

    def _report(self, outcomes: Counter[str]) -> list[str]:
        lines = [f"{counted(outcomes['graded'], 'pair')} {MODEL_LABELLED}."]
        if unreadable := outcomes["unreadable"]:
            lines.append(
                f"Left unjudged, as the reply could not be read: {counted(unreadable, 'pair')}."
            )
        if self._failures:
            lines.append(
                Note.warning(
                    f"{counted(outcomes['failed'], 'pair')} got no reply from "
                    f"{self.endpoint.place} ({self._failures[-1]}). Start again to go on."
                )
            )
        return lines
