"""A large corpus is read in stretches, and its texts stay on disk."""

import json

import pyarrow as pa
import pytest

from metrics import InputError
from metrics.io import long_texts, stretches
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
    monkeypatch.setattr(stretches, "_STRETCH_BYTES", 10_000)
    monkeypatch.setattr(long_texts, "_HELD_BYTES", 0)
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


def test_only_the_first_lines_of_a_tidy_corpus_become_python_objects(monkeypatch):
    parsed, values = [], json_format._values
    monkeypatch.setattr(
        json_format, "_values", lambda name, data: parsed.append(data) or values(name, data)
    )
    assert len(part_of(FORMS["BEIR"]).content) == len(TEXTS)
    assert len(parsed) == 1


@pytest.mark.parametrize("text", ["2020-01-01", r"half \ud83d", r"half \ude00", r"a \u0000 b"])
def test_a_late_text_reads_as_in_a_small_file(text):
    line = f'{{"_id": "x", "title": "", "text": "{text}", "metadata": {{}}}}\n'
    large, small = (read_texts(part_of(lines)) for lines in (FORMS["BEIR"] + line, line * 2))
    assert large.at([len(TEXTS)]) == small.at([0])


def test_with_no_room_on_disk_they_stay_in_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(long_texts, "scratch_folder", lambda: tmp_path / "absent")
    corpus = read_texts(part_of(FORMS["BEIR"]))
    assert corpus.at(range(len(TEXTS))) == list(TEXTS.values())


def test_a_field_that_only_late_records_have_is_kept():
    late = {"_id": 7, "title": "Tea", "text": "It is hot.", "metadata": {"url": "tea.html"}}
    part = part_of(json_lines([*RECORDS, late]))
    assert part.content.names == ["_id", "title", "text", "metadata.url"]
    assert part.content.texts(3).to_pylist() == [""] * len(RECORDS) + ["tea.html"]
    assert read_texts(part).at(read_texts(part).places(["7"])) == ["Tea\nIt is hot."]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ('{"_id": "x", "text": "cut', "line 201, column 22 is not valid JSON"),
        ('{"_id": "x", "text": "a", "text": "b"}', 'gives the key "text" twice'),
    ],
)
def test_a_late_fault_is_named_with_its_place_in_the_file(last, message):
    with pytest.raises(InputError, match=message):
        part_of(FORMS["BEIR"] + last)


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
