"""The memory that 500 MB of texts take: ``python -m benchmarks.corpus``.

Each form is opened with a run, and its texts are looked up for one query's results. The peer reads
it into a dict, as BEIR's loader does.
"""

import json
import sys
import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from .contenders import Answer, Call
from .timing import time_call
from .workloads import Contender, Workload

_PASSAGES, _WORDS, _VOCABULARY = 1_200_000, 56, 30_000
_FILES = ("corpus.jsonl", "collection.tsv", "passages.tsv")  # as BEIR, MS MARCO and DPR have them
_SHOWN = [f"doc{n}" for n in range(0, _PASSAGES, _PASSAGES // 100)]


def corpus(folder: Path, scale: int) -> None:
    random = np.random.default_rng(0)
    letters = random.integers(97, 123, (_VOCABULARY, 10), dtype=np.uint8)
    words = np.array([row[: 2 + n % 9].tobytes().decode() for n, row in enumerate(letters)], object)
    beir, marco, dpr = files = [(folder / name).open("w") for name in _FILES]
    print("id", "text", "title", sep="\t", file=dpr)
    for n in range(_PASSAGES * scale):
        title, *rest = words[random.integers(_VOCABULARY, size=_WORDS + 1)]
        doc, text = f"doc{n}", " ".join(rest)
        print(json.dumps({"_id": doc, "title": title, "text": text, "metadata": {}}), file=beir)
        print(doc, f"{title} {text}", sep="\t", file=marco)
        print(doc, f'"{text}"', title, sep="\t", file=dpr)
    for file in files:
        file.close()
    (folder / "run.json").write_text(json.dumps({"q": _SHOWN}))
    (folder / "qrels.json").write_text(json.dumps({"q": {_SHOWN[1]: 1}}))


def _checksum(texts: Iterable[str | None]) -> Answer:
    return {"texts": zlib.crc32(" ".join(" ".join(map(str, texts)).split()).encode())}


def rankscope(name: str, folder: Path) -> Call:
    from metrics.inputs.captions import find
    from metrics.inputs.opening import open_spec

    def call() -> Answer:
        inputs = open_spec([folder / file for file in ("run.json", "qrels.json", name)]).inputs
        return _checksum(one.text for one in find(inputs.extras.captions.columns, _SHOWN))

    return call


def in_a_dict(name: str, folder: Path) -> Call:
    def entry(line: str) -> tuple[str, str]:
        if name.endswith(".jsonl"):
            record = json.loads(line)
            return record["_id"], f"{record['title']} {record['text']}"
        doc, text, *title = line.rstrip("\n").split("\t")
        return doc, " ".join([*title, text.strip('"')])

    def call() -> Answer:
        with (folder / name).open() as lines:
            return _checksum(map(dict(map(entry, lines)).get, _SHOWN))

    return call


def run(name: str, folder: Path) -> bool:
    """Returns whether the same texts were found."""
    ours, theirs = (
        time_call(Contender(partial(reader, name), repeats=1), folder)
        for reader in (rankscope, in_a_dict)
    )
    print(
        f"{name:<16}{(folder / name).stat().st_size >> 20:8}{ours.seconds:9.2f}{ours.added:10}"
        f"{theirs.seconds:11.2f}{theirs.added:10}"
        + ("" if ours.answer == theirs.answer else " DISAGREES")
    )
    return ours.answer == theirs.answer


if __name__ == "__main__":
    written = Workload(corpus, "", {}).folder()
    print(f"{'':<16}{'file MB':>8}{'seconds':>9}{'added MB':>10}{'in a dict':>11}{'added MB':>10}")
    outcomes = [run(name, written) for name in _FILES]
    sys.exit(not all(outcomes))
