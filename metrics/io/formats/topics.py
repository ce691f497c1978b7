"""TREC's topic files, as a table of ids and titles."""

import html
import re

from ..files import File
from ..parts import Part
from ..table import Table
from .base import Format, split_into_parts

_OPENING = re.compile(rb"\s*<(?:top|\?xml|webtrack)", re.I)
_TOPIC = re.compile(r"<top(?:ic)?\b(.*?)</top(?:ic)?>", re.S | re.I)
_TOPIC_ID = re.compile(r'<num>\s*(?:Number:)?\s*([^\s<]+)|number="([^"]+)"', re.I)
_TOPIC_TEXT = re.compile(r"<(?:title|query)>\s*(?:Topic:)?([^<]*)", re.I)


def _topics(text: str) -> list[tuple[str, str]]:
    found = ((_TOPIC_ID.search(topic), _TOPIC_TEXT.search(topic)) for topic in _TOPIC.findall(text))
    return [
        (number[1] or number[2], html.unescape(" ".join(title[1].split())))
        for number, title in found
        if number and title
    ]


def _recognises(file: File) -> bool:
    return bool(_OPENING.match(file.data) and _topics(str(file.data, "utf-8")))


def _read(file: File) -> list[Part]:
    columns = zip(*_topics(str(file.data, "utf-8")), strict=True)
    table = Table.of_values(columns, names=["id", "text"], unit="topic")
    return split_into_parts(file.name, "text", {"": table})


FORMAT = Format(_recognises, _read, is_text=True)
