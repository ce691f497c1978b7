"""What a model would be sent, for the pairs of a set that have no grade."""

import hashlib
from typing import NamedTuple

from ..formatting import pluralize
from .database import exists, transaction
from .endpoint import Endpoint
from .environment import TOKENS
from .log import JudgmentLog
from .prompt import CUT, LONGEST_TEXT, grade_in, prompt_for


class Request(NamedTuple):
    prompt: str
    places: list[int]  # of the pairs that have these texts
    known: str | None  # an earlier reply, which will do


class JudgeJob:
    """Nothing is sent until a ``ModelRun`` takes it."""

    def __init__(self, log: JudgmentLog, endpoint: Endpoint, again: bool = False) -> None:
        """``again`` includes the pairs that this model refused, or left without a grade."""
        self.set, self.endpoint, self.again = log.set, endpoint, again
        self.questions: dict[str, Request] = {}  # by the prompt's digest
        self.textless = self.shortened = self.passed_over = 0
        earlier = self._earlier_replies()
        in_vain = self._asked_in_vain(log)
        for place in log.waiting():
            query, document = (caption.text for _, caption in self.set.pair(place))
            if not (query and document):
                self.textless += 1
                continue
            prompt = prompt_for(query, document, self.set.scale)
            digest = hashlib.sha256(prompt.encode()).hexdigest()
            known = earlier.get(digest)
            if known is not None and grade_in(known, self.set.scale) is None:
                known = None
            if known is None and place in in_vain:
                self.passed_over += 1
                if not again:
                    continue
            self.shortened += max(len(query), len(document)) > LONGEST_TEXT
            self.questions.setdefault(digest, Request(prompt, [], known)).places.append(place)
        self.to_send = sum(question.known is None for question in self.questions.values())
        self.pairs = sum(len(question.places) for question in self.questions.values())

    def _earlier_replies(self) -> dict[str, str]:
        """Return the replies of any set, so that a deeper pool pays for no pair again."""
        if not exists():
            return {}
        query = "SELECT prompt, reply FROM judgments WHERE (model, address) = (?, ?) AND reusable"
        with transaction() as database:
            return dict(database.execute(query, [self.endpoint.model, self.endpoint.place]))

    def _asked_in_vain(self, log: JudgmentLog) -> set[int]:
        """A reply that was cut off is worth asking for again once it may be longer."""
        asked = log.by_model[log.by_model["model"] == self.endpoint.model]
        asked = asked[asked["address"].isna() | (asked["address"] == self.endpoint.place)]
        more_room = (asked["fault"] == CUT) & (asked["tokens"].fillna(0) < TOKENS.value)
        return set(asked["place"][~more_room])

    def plan(self) -> list[str]:
        model = self.endpoint.model
        reused = self.pairs - self.to_send
        lines = {
            f"The texts of {pluralize(self.to_send, 'pair')} go to {model} at "
            f"{self.endpoint.place}.": self.to_send,
            f"{pluralize(reused, 'pair')} will reuse a reply to the same texts.": reused,
            f"Cut to {LONGEST_TEXT:,} characters a text: "
            f"{pluralize(self.shortened, 'pair')}.": self.shortened,
            f"Left out for lack of a text: {pluralize(self.textless, 'pair')}.": self.textless,
            f"Passed over, as {model} was asked before and gave no grade: "
            f"{pluralize(self.passed_over, 'pair')}.": self.passed_over and not self.again,
            "Nothing is left to send.": not self.pairs,
        }
        return [line for line, applies in lines.items() if applies]
