"""A large corpus is read in chunks, and its texts stay on disk."""

import json

import pyarrow as pa
import pytest

from metrics import InputError
from metrics.io import chunks, disk
from metrics.io.files import File
from metrics.io.formats import json as json_format
from metrics.io.opening import parts_of
from metrics.io.progress import watched_reading
from metrics.io.texts import read_texts

TEXTS = {f"d{n}": f"Passage {n} is about cafés" + " and so on" * 100 for n in range(200)}
RECORDS = [{"_id": doc, "title": "", "text": text, "metadata": {}} for doc, text in TEXTS.items()]


def json_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


FORMS = {
    "BEIR": json_lines(RECORDS),
    "MS MARCO": "".join(f"{doc}\t{text}\n" for doc, text in TEXTS.items()) + "\n\n",
    "DPR": "id\ttext\ttitle\n" + "".join(f'{doc}\t"{text}"\t\n' for doc, text in TEXTS.items()),
}
RUN = json.dumps({f"q{n}": dict.fromkeys(TEXTS, 0.5) for n in range(400)})


@pytest.fixture(autouse=True)
def small_is_large(monkeypatch):
    monkeypatch.setattr(chunks, "_CHUNK_BYTES", 10_000)
    monkeypatch.setattr(disk, "MAPPED_FROM", 0)
    monkeypatch.setattr(json_format, "_LARGE", 1000)


def part_of(text):
    (part,) = parts_of(File("corpus", text.encode()))
    return part


@pytest.mark.parametrize("form", FORMS)
def test_texts_are_found_but_not_held(form):
    before = pa.total_allocated_bytes()
    corpus = read_texts(part_of(FORMS[form]))
    assert pa.total_allocated_bytes() - before < len(FORMS[form]) / 5
    assert corpus.size == len(TEXTS)
    assert corpus.at(corpus.places([*TEXTS, "absent"])) == [*TEXTS.values(), None]


@pytest.mark.parametrize("text", ["2020-01-01", r"half \ud83d", r"half \ude00", r"a \u0000 b"])
def test_a_late_text_reads_as_in_a_small_file(text):
    line = f'{{"_id": "x", "title": "", "text": "{text}", "metadata": {{}}}}\n'
    large, small = (read_texts(part_of(lines)) for lines in (FORMS["BEIR"] + line, line * 2))
    assert large.at([len(TEXTS)]) == small.at([0])


def test_no_room_on_disk_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(disk, "scratch_folder", lambda: tmp_path / "absent")
    with pytest.raises(InputError, match="Set TMPDIR to a folder with room"):
        part_of(FORMS["BEIR"])


def test_a_field_that_only_late_records_have_is_kept():
    late = {"_id": 7, "title": "Tea", "text": "It is hot.", "metadata": {"url": "tea.html"}}
    part = part_of(json_lines([*RECORDS, late]))
    assert part.content.names == ["_id", "title", "text", "metadata.url"]
    assert part.content.texts(3).to_pylist() == [""] * len(RECORDS) + ["tea.html"]
    assert read_texts(part).at(read_texts(part).places(["7"])) == ["Tea\nIt is hot."]


def test_a_late_fault_is_named_with_its_place_in_the_file():
    with pytest.raises(InputError, match="line 201, column 22 is not valid JSON"):
        part_of(FORMS["BEIR"] + '{"_id": "x", "text": "cut')


@pytest.mark.parametrize("text", [*FORMS.values(), RUN], ids=[*FORMS, "run"])
def test_reading_reports_its_progress_and_can_be_stopped(text):
    shares = []
    with watched_reading(lambda name, share: shares.append(share)):
        part_of(text)
    assert shares == sorted(shares)
    assert 0 == shares[0] < shares[1] < shares[-1] == 1

    def stop(name, share):
        if share > 0:
            raise KeyboardInterrupt(name)

    with watched_reading(stop), pytest.raises(KeyboardInterrupt, match="corpus"):
        part_of(text)
