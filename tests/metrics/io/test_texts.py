import base64
import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from metrics import Matrix, read
from metrics.inputs.captions import Captions, find
from metrics.io.files import File
from metrics.io.opening import parts_of
from metrics.io.texts import read_fields, read_texts
from tests import samples

TEXTS = {"007": '"Well," he said, and left', "8": 'a 5" nail; or two', "9": "où est le café, 文档?"}
FRAME = pd.DataFrame(TEXTS.items(), columns=["id", "text"])
FORMS = {
    "bare TSV": "".join(f"{key}\t{text}\n" for key, text in TEXTS.items()),
    "quoted TSV": FRAME.to_csv(index=False, sep="\t"),
    "CSV": FRAME.to_csv(index=False),
    "CSV, text first": FRAME[["text", "id"]].rename(columns={"id": "Doc ID"}).to_csv(index=False),
    "CSV, no header": FRAME.to_csv(index=False, header=False),
    "BEIR": samples.lines(
        {"_id": k, "title": "", "text": t, "metadata": {}} for k, t in TEXTS.items()
    ),
    "JSON": samples.as_json(TEXTS),
    "TREC": "".join(
        f"<top>\n<num> Number: {k}\n<title> {t}\n\n<desc> x\n</top>\n" for k, t in TEXTS.items()
    ),
    "Excel": samples.written(lambda stream: FRAME.to_excel(stream, index=False)),
}


def parts(files):
    data = {name: d.encode() if isinstance(d, str) else d for name, d in files.items()}
    return [part for name in files for part in parts_of(File(name, data[name]))]


def roles(files):
    return samples.roles_of(samples.dropped(files))


def picture(shade):
    return samples.written(lambda stream: Image.new("L", (400, 200), shade).save(stream, "PNG"))


def shade_of(url):
    image = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    assert image.size == (160, 80)
    return round(image.getpixel((5, 5))[0], -1)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_texts_and_role(form):
    (part,) = parts({"file": FORMS[form]})
    assert [text for text, _ in find([read_texts(part)], [*TEXTS, "7"])] == [*TEXTS.values(), None]
    run, qrels = "007 Q0 d 1 1.5 s\n8 Q0 d 1 1.5 s\n", "8 0 d 1\n"
    assert roles({"a": run, "b": qrels, "c": FORMS[form]}) == {
        "a": "run",
        "b": "qrels",
        "c": "query_texts",
    }


def test_captions_a_line_go_by_position_and_say_so():
    files = {"sim.npy": samples.npy(np.eye(3) / 2), "lines": "\n".join(TEXTS.values())}
    assert roles(files)["lines"] == "gallery_texts"
    captions, source = Captions((), [read_texts(parts(files)[1])]), Matrix(np.eye(3))
    assert captions.of_items(source, np.array([1]))[0].text == TEXTS["8"]
    assert captions.of_queries(source.reversed(), np.array([0]))[0].text == TEXTS["007"]
    assert captions.notes(source) == ["lines is matched by position, in order of line."]
    assert "lines is not shown" in captions.notes(Matrix(np.eye(4)))[0]


def test_pictures_go_by_path_name_or_number_and_a_broken_one_is_passed_over():
    files = {
        "v/COCO_val2014_000000000042.jpg": picture(50),
        "a/x.png": picture(100),
        "b/x.png": picture(150),
    }
    (part,) = parts({"p.zip": samples.zipped(files | {"bad.png": b"<svg/>"})})
    found = [url for _, url in find([part.content], ["42", "data/b/x.png", "x", "bad"])]
    assert [url and shade_of(url) for url in found] == [50, 150, None, None]


@pytest.mark.parametrize("names", [["im10", "im9", "im11"], ["1", "2", "3"]])
def test_pictures_are_not_paired_with_rows_by_their_sorted_names(names):
    (part,) = parts({"p.zip": samples.zipped({f"{name}.png": picture(90) for name in names})})
    captions, source = Captions([part.content]), Matrix(np.eye(3))
    assert [url for _, url in captions.of_queries(source, np.arange(3))] == [None] * 3
    assert "Add a list of their names, by row" in captions.notes(source)[0]
    listed = Matrix(np.eye(3), query_ids=names)
    assert all(url for _, url in captions.of_queries(listed, np.arange(3)))


@pytest.mark.parametrize(
    "retrieved",
    [
        {"retrieved_ids": ["d1"], "retrieved_contexts": ["some text"]},
        {"results": [{"id": "d1", "text": "some text", "score": 0.5}]},
    ],
)
def test_a_rag_log_brings_its_texts_and_attributes(retrieved):
    record = {
        "query_id": "q",
        "question": "why?",
        "lang": "en",
        "relevant_ids": ["d1"],
        **retrieved,
    }
    inputs = samples.dropped({"log.jsonl": samples.lines([record])})
    extras, source = inputs.extras, inputs.sources()["log"]
    assert extras.captions.of_queries(source, np.array([0]))[0].text == "why?"
    assert extras.captions.of_items(source, np.array([0]))[0].text == "some text"
    assert list(extras.slicers(source)) == ["lang", "relevant items"]
    assert extras.slicers(source)["lang"].to_dict() == {"q": "en"}


def test_tables_about_queries_are_no_runs():
    files = {"a": "1 Q0 d 1 1.5 s\n", "b": "q 0 d 1\n1 0 d 1\n", "c": "qid,lang,words\n1,en,4\n"}
    found = roles(
        files | {"d": "query_id,system,answer_score\n1,a,1\n", "e": "d\tsome words of text\n"}
    )
    assert list(found.values()) == ["run", "qrels", "attributes", "answers", "gallery_texts"]


@pytest.mark.parametrize("line", ["the first text\td1", "d1\tthe first text\tchecked"])
def test_without_a_header_the_text_is_the_wordiest_column(save, line):
    texts = read_texts(read(save("file", f"{line}\n{line.replace('1', '2')}\n")))
    assert texts.at(texts.places(["d2"])) == ["the first text"]


def test_nan_is_a_missing_number_but_na_may_be_a_name(save):
    fields = read_fields(read(save("file", "query_id,score,region\nq1,NaN,NA\nq2,0.5,EU\n")))
    assert fields.fillna(-1).to_numpy().tolist() == [[-1, "NA"], [0.5, "EU"]]
