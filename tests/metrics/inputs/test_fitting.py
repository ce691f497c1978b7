"""Files are fitted together: each ends in a right number, a question, or "not used"."""

import pickle
import shutil

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx

from metrics import InputError, load, read
from tests import samples
from tests.metrics.cli.running import answered, run
from tests.samples import means

RANDOM = np.random.default_rng(0)
SIM = RANDOM.normal(size=(40, 40)) + 2.5 * np.eye(40)
ORDER = RANDOM.permutation(40)
RECALL = np.mean(SIM.argmax(axis=1) == np.arange(40))
QUERIES = [f"q{n}" for n in range(6)]


def trec_run(place, queries=QUERIES):
    """Each query finds its own document at that place."""
    return "".join(
        f"{query} Q0 {'d' if rank == place else f'x{rank}'}{query} {rank} {9.5 - rank} tag\n"
        for query in queries
        for rank in (1, 2, 3, 4)
    )


def trec_qrels(mark="d", queries=QUERIES):
    return "".join(f"{query} 0 {mark}{query} 1\n" for query in queries)


def test_two_versions_of_the_qrels_are_a_question(save):
    save("a.run", trec_run(1)), save("qrels.txt", trec_qrels())
    save("qrels_fixed.txt", trec_qrels("x2"))
    assert answered("evaluate . -m MRR") == [[1], [0.5], [1]]
    assert answered("runs qrels.txt qrels_fixed.txt a.run -m Recall@1") == [[1], [0], [0.5]]


def test_a_copy_of_the_qrels_and_those_of_another_split_are_no_question(save):
    save("a.run", trec_run(2)), save("qrels/test.txt", trec_qrels())
    save("qrels/copy.txt", trec_qrels()), save("qrels/dev.txt", trec_qrels(queries=["z1", "z2"]))
    assert means(".", measure="MRR") == {"a": 0.5}


def test_two_versions_of_the_truth_are_a_question(save):
    save("sim.npy", SIM[:, ORDER]), save("truth.npy", np.argsort(ORDER))
    save(
        "truth_fixed.npy",
        np.where(np.arange(40) < 20, np.argsort(ORDER), SIM[:, ORDER].argmin(axis=1)),
    )
    half = np.mean(SIM.argmax(axis=1)[:20] == np.arange(20)) / 2
    assert answered("evaluate . -m Recall@1 --direction rows") == [[RECALL], [half]]


def test_each_matrix_takes_the_truth_of_its_name(save):
    for name, order in (("clip", ORDER), ("blip", ORDER[::-1])):
        save(f"{name}_sim.npy", SIM[:, order]), save(f"{name}_truth.npy", np.argsort(order))
    assert list(means(".").values()) == [RECALL, RECALL]


@pytest.mark.parametrize("packed", [False, True])
def test_nothing_stands_in_for_ground_truth_that_cannot_be_read(save, packed):
    save("study/sim.npy", SIM), save("study/truth.json", "[[0], [1")
    with pytest.raises(InputError, match=r"truth\.json, line 1.* is not valid JSON"):
        load(shutil.make_archive("study", "zip", "study") if packed else "study")


def test_files_with_one_fault_make_one_question(save):
    save("qrels.txt", trec_qrels())
    for name in "abc":
        rows = (
            f"{query},{doc}{query},{n}\n"
            for query in QUERIES
            for doc, n in (("d", 0.5), ("x", 0.75))
        )
        save(f"{name}.csv", "qid,docid,bm25\n" + "".join(rows))
    assert run("evaluate .").stderr.count("no column that is known as the rank or score") == 1
    assert answered("evaluate . -m MRR") == [[0.5] * 3, [1] * 3]


def test_an_answer_that_would_fail_is_not_offered(save):
    save("qrels.txt", trec_qrels())
    rows = [f"{query},d{query},0.5,0.25\n" for query in QUERIES * 400]
    save("a.csv", "qid,docid,bm25,dense\n" + "".join(rows) + "q0,x,0.25,n/a\n")
    asked = run("evaluate .").stderr
    assert "score=bm25" in asked
    assert "score=dense" not in asked


def test_a_matrix_that_is_off_by_one_is_a_question(save):
    save("sim.npy", np.c_[SIM, np.zeros(40)]), save("truth.npy", np.arange(1, 41))
    as_it_is = np.mean(SIM.argmax(axis=1) == np.arange(1, 41))
    assert answered("evaluate . -m Recall@1 --direction rows") == [[RECALL], [as_it_is]]


@pytest.mark.parametrize(
    "stray", [SIM.argmax(axis=1), (np.diag(SIM)[:, None] < SIM).sum(axis=1)], ids=["best", "ranks"]
)
def test_what_a_matrix_itself_gave_is_no_ground_truth(save, stray):
    assert means(save("sim.npy", SIM), save("out.npy", stray)) == {"sim": RECALL}


def test_a_list_of_the_first_results_alone_is_a_question(save):
    save("sim.npy", SIM[:, ORDER]), save("out.npy", SIM[:, ORDER].argmax(axis=1))
    diagonal = np.mean(SIM[:, ORDER].argmax(axis=1) == np.arange(40))
    assert answered("evaluate . -m Recall@1 --direction rows") == [[1], [diagonal]]


def logs(save, **relevant):
    for name, gold in relevant.items():
        records = [
            {"qid": q, "retrieved": ["a", "b"], "relevant": docs} for q, docs in gold.items()
        ]
        save(f"{name}.jsonl", samples.lines(records))
    return load(".", measures=["Recall@1"])


def test_logs_that_agree_wherever_they_overlap_share_their_judgments(save):
    board = logs(save, whole={"1": ["a"], "2": ["a"], "3": ["b"]}, short={"1": ["a"], "2": ["a"]})
    assert board.flat() == approx({"short/Recall@1": 2 / 3, "whole/Recall@1": 2 / 3})
    assert len(board.compare("whole")) == 1


def test_logs_that_disagree_keep_their_own(save):
    board = logs(save, new={"1": ["a"], "2": ["a", "b"]}, old={"1": ["a"], "2": ["a"]})
    assert board.flat() == {"new/Recall@1": 0.75, "old/Recall@1": 1}
    assert "different queries or judgments" in board.notes[0]


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("index", [False, True])
def test_a_matrix_and_the_same_one_saved_by_pandas_are_compared(save, named, index):
    labels = [f"item{n}" for n in range(40)] if named else None
    save("b.csv", pd.DataFrame(SIM, labels, labels).to_csv(index=index)), save("a.npy", SIM)
    board = load(".", measures=["Recall@1"], direction="rows")
    assert board.compare("a")["difference"].tolist() == [0]


def test_a_matrix_with_an_empty_cell_is_no_run(save):
    table = pd.DataFrame(SIM[:4, :4], copy=True)
    table.iloc[1, 2] = np.nan
    for options in ({}, {"header": False, "index": False}):
        with pytest.raises(InputError, match=r"model\.csv, line \d, column \d.* is empty"):
            load(save("model.csv", table.to_csv(**options)))


def test_a_far_cell_that_is_only_formatted_is_no_data(save):
    book = openpyxl.Workbook()
    for row in SIM[:4, :4].tolist():
        book.active.append(row)
    book.active["XFD1048576"].font = openpyxl.styles.Font(bold=True)
    best = np.mean(SIM[:4, :4].argmax(axis=1) == np.arange(4))
    assert means(save("sim.xlsx", samples.written(book.save))) == {"sim": best}


EXACT = np.arange(300).reshape(3, 100)[:, 9::-1] * 3
FOUND = np.c_[EXACT[:, :7], EXACT[:, 7:] + 1]


def test_what_topk_returned(save):
    values, indices = (pickle.dumps(array, 0)[:-1] for array in (-FOUND / 1000, FOUND))
    save("top.pkl", b"ctorch.return_types\ntopk\n((" + values + indices + b"ttR.")
    assert list(means("top.pkl", save("gt.npy", EXACT), measure="Recall@10").values()) == approx(
        [0.7]
    )


def test_a_result_file_of_big_ann(save):
    save("gt.npy", EXACT)
    with h5py.File("faiss.hdf5", "w") as file:
        file["neighbors"] = FOUND
        file.attrs.update(algo="faiss-t1", distance="euclidean", count=10)
    assert list(means(".", measure="Recall@10").values()) == approx([0.7])


def test_chromas_reply_to_several_queries(save):
    reply = {
        "ids": [[f"x{query}", f"d{query}"] for query in QUERIES],
        "distances": [[0.1, 0.2]] * 6,
        "embeddings": None,
        "included": ["distances"],
    }
    assert means(save("qrels.txt", trec_qrels()), save("chroma.json", reply), measure="MRR") == {
        "chroma": 0.5
    }


def test_mteb_predictions_with_two_splits(save):
    def split(queries):
        return {query: {f"x{query}": 0.9, f"d{query}": 0.5} for query in queries}

    meta = {"model_name": "e5", "revision": "1"}
    save(
        "e5.json",
        {"mteb_model_meta": meta, "default": {"dev": split("yz"), "test": split(QUERIES)}},
    )
    board = load("e5.json", save("qrels.txt", trec_qrels()), measures=["MRR"])
    assert list(board.flat().values()) == [0.5]


def test_judgments_for_learning_to_rank_with_ids_in_their_comments(save):
    lines = (
        f"{g} qid:{q} 1:0.5 # {d}{q} rambo\n" for q in QUERIES for g, d in ((1, "d"), (0, "x1"))
    )
    assert means(save("j.txt", "".join(lines)), save("a.run", trec_run(2)), measure="MRR") == {
        "a": 0.5
    }


@pytest.mark.parametrize(
    "data", [b"\x80\x04cjoblib.numpy_pickle\nNumpyArrayWrapper\n.", b"x^\xed\xcd"]
)
def test_joblib_is_named(save, data):
    with pytest.raises(InputError, match=r"joblib.*np\.save"):
        load(save("sim.joblib", data))


def test_codes_that_are_written_as_words(save):
    codes = RANDOM.integers(0, 2, (30, 12))
    save("labels.npy", np.arange(30) % 3), save("codes.npy", codes)
    save("codes.txt", "".join("".join(map(str, row)) + "\n" for row in codes))
    found = (means(name, "labels.npy", measure="mAP") for name in ("codes.txt", "codes.npy"))
    assert next(found) == next(found)


@pytest.mark.parametrize("times", [[5] * 8, [2, 7, 4, 3, 6, 5, 9, 4]])
def test_a_picture_that_is_stored_for_each_caption_is_one_item(save, times):
    owner = np.repeat(np.arange(8), times)
    scores = SIM[:8, owner] + RANDOM.normal(size=(8, 40))
    right = np.mean(owner[scores.argmax(axis=1)] == np.arange(8))
    assert means(save("sim.npy", scores[owner])) == {"sim": right}


def test_karpathys_annotations_give_ids_captions_and_truth(save):
    captions = [[f"A {word}."] * size for word, size in (("dog", 3), ("cat", 1))]
    save(
        "test.json",
        [{"image": f"{n}.jpg", "caption": own} for n, own in zip("ba", captions, strict=True)],
    )
    board = load(
        save("sim.npy", np.array([[0.1, 0.2, 0.9, 0.3], [0.1, 0.2, 0.9, 0.3]])),
        "test.json",
        measures=["RR"],
    )
    assert board["sim"].per_query["RR"].to_dict() == {"b.jpg": 1, "a.jpg": 0.5}
    (caption,) = board.extras.captions.of_items(board.sources["sim"], np.array([3]))
    assert caption.text == captions[1][0]


def test_a_chunk_shows_its_own_text_where_it_counts_as_its_document(save):
    def record(query, chunk):
        hits = [{"id": "other#1", "text": "other"}, {"id": f"faq#{chunk}", "text": f"part {chunk}"}]
        return {"qid": query, "hits": hits, "relevant": ["faq"]}

    missing = {"qid": "c", "hits": [{"id": "other#1", "text": "other"}], "relevant": ["faq"]}
    save("log.jsonl", samples.lines([record("a", 1), record("b", 2), missing]))
    board = load(read("log.jsonl", chunk_separator="#"))
    source = board.sources["log"]
    items = [source.judged_items(query, board.rows[0].conventions)[0] for query in range(3)]
    shown = board.extras.captions.of_items(source, np.concatenate(items))
    assert [caption.text for caption in shown] == ["part 1", "part 2", None]


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_the_columns_of_a_golden_set_are_slices(save, form):
    gold = pd.DataFrame({"query_id": QUERIES, "category": [*"aaabbb"]})
    if form == "csv":
        save("golden", gold.assign(doc_id=[f"d{query}" for query in QUERIES]).to_csv(index=False))
    else:
        lists = gold.assign(relevant_ids=[[f"d{query}"] for query in QUERIES])
        save("golden", lists.to_json(orient="records", lines=True))
    save("a.run", trec_run(1, QUERIES[:3]) + trec_run(2, QUERIES[3:]))
    slices = load(".", measures=["MRR"]).table("slices", by="category")
    assert sorted(slices["mean"]) == [0.5, 1]


def test_any_field_can_be_the_answer_score(save):
    records = [
        {
            "qid": query,
            "retrieved": ["a"],
            "relevant": ["a"],
            "faithfulness": n % 2,
            "eval": {"answer_score": 0.25, "wait": n},
        }
        for n, query in enumerate(QUERIES)
    ]
    name = save("log.jsonl", samples.lines(records))
    assert load(name).table("answers")["answer"].tolist() == [0.25]
    chosen = read(name, columns={"answer_score": "faithfulness", "latency": "eval.wait"})
    assert load(chosen).table("answers").loc[0, ["answer", "median_latency"]].tolist() == [0.5, 2.5]


def test_lists_for_the_same_queries_with_other_ids_are_a_question(save):
    save("qrels.txt", trec_qrels()), save("a.run", trec_run(2))
    save("b.json", {query: ["https://a.example/faq", "https://a.example/"] for query in QUERIES})
    assert answered("evaluate . -m MRR") == [[0.5, 0], [0.5]]
