"""Files that are easily misread: the right number, or a question whose answer gives it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from metrics import InputError, load, read
from metrics.notes import Remedy
from tests import samples

from .test_fields import GOLD, MRR, QRELS, RANKED, RUNS, SCORES, WRITERS, log, results, text

BACKWARDS = (1 / 2 + 1) / 2  # with each list turned round


def board(*files, **options):
    return load(list(files), measures=["MRR"], **options)


def means(*files, **options):
    return board(*files, **options).table()["MRR"].tolist()


def warnings(*files):
    return [note for note in board(*files).notes if note.is_warning]


def answers(*files):
    with pytest.raises(InputError) as caught:
        board(*files)
    return caught.value.note.remedies


def cured(name, remedy):
    return read(name, **{remedy.option: remedy.value})


def rows(record):
    return WRITERS["csv"](results(lambda q, d, r, s, g: {"qid": q, "doc_id": d} | record(r, s, g)))


@pytest.fixture
def qrels(save):
    return save("qrels.json", QRELS)


def reranked(sent):
    return log(
        lambda q, docs, _: {
            "qid": q,
            "documents": [sent(doc, 1 / place) for place, doc in enumerate(sorted(docs), 1)],
            "results": [
                {"index": sorted(docs).index(doc), "relevance_score": score}
                for doc, score in zip(docs, SCORES, strict=True)
            ],
        }
    )


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("sent", [lambda d, s: d, lambda d, s: {"id": d, "score": s}])
def test_a_rerankers_index_is_a_place_in_what_it_was_sent(save, qrels, sent, form):
    assert means(qrels, save("log", WRITERS[form](reranked(sent)))) == approx([MRR, 1])


def test_a_reranker_that_was_sent_texts(save):
    gold = save("qrels.json", {query: [text(doc)] for query, doc in GOLD.items()})
    name = save("log", samples.lines(reranked(lambda d, s: text(d))))
    assert means(gold, name) == approx([MRR, 1])
    assert means(gold, read(name, columns={"doc": "documents"})) == approx([MRR, 1])


def test_an_index_beyond_the_list_is_an_id(save):
    record = {"qid": "q", "results": [{"index": 7}, {"index": 1}], "tags": ["x", "y"]}
    assert means(save("qrels.json", {"q": ["1"]}), save("log", samples.lines([record]))) == [0.5]


def test_chromas_lists_of_one_query(save, qrels):
    records = log(
        lambda q, docs, _: {
            "qid": q,
            "ids": [[doc * 2 for doc in docs]],
            "distances": [[0.1, 0.2, 0.3]],
            "documents": [[*map(text, docs)]],
            "metadatas": [[{"source": doc} for doc in docs]],
            "embeddings": None,
            "included": ["documents", "metadatas"],
        }
    )
    name = save("log", samples.lines(records))
    assert means(save("gold.json", {q: [d * 2] for q, d in GOLD.items()}), name) == approx([MRR])
    assert means(qrels, name) == approx([MRR])


def test_pairs_of_a_document_and_its_distance(save, qrels):
    pairs = log(lambda q, d, _: {"qid": q, "hits": [[{"id": one}, n] for n, one in enumerate(d)]})
    assert means(qrels, save("log", samples.lines(pairs))) == approx([MRR])


BUNDLERS = {
    "pkl": pickle.dumps,
    "npz": lambda arrays: samples.written(lambda stream: np.savez(stream, **arrays)),
}


@pytest.mark.parametrize("form", BUNDLERS)
def test_a_run_in_three_arrays(save, qrels, form):
    columns = {"query_ids": [*RANKED], "doc_ids": [*RANKED.values()], "scores": [SCORES, SCORES]}
    arrays = {name: np.array(values) for name, values in columns.items()}
    assert means(qrels, save(f"res.{form}", BUNDLERS[form](arrays))) == approx([MRR])
    assert means(qrels, save("lists.pkl", pickle.dumps(columns))) == approx([MRR])


@pytest.mark.parametrize("form", BUNDLERS)
@pytest.mark.parametrize("names", [("D", "I"), ("distances", "indices")])
def test_what_a_search_returned(save, form, names):
    def search(indices):
        arrays = np.array([[0.1, 0.2, 0.3, 0.4]] * 2), np.array(indices)
        return BUNDLERS[form](dict(zip(names, arrays, strict=True)))

    exact = save(f"gt.{form}", search([[0, 1, 2, 3], [4, 5, 6, 7]]))
    found = save(f"hnsw.{form}", search([[0, 1, 2, 9], [4, 5, 8, 9]]))
    table = load([exact, found], measures=["Recall@4"]).table()
    assert table["Recall@4"].tolist() == approx([(3 / 4 + 2 / 4) / 2])


def test_a_matrix_saved_with_its_argsort_stays_a_matrix(save):
    matrix = np.array([[0.3, 0.1, 0.2], [0.1, 0.3, 0.2]])
    name = save("all.npz", BUNDLERS["npz"]({"distances": matrix, "indices": matrix.argsort()}))
    assert (read(f"{name}:distances").content == matrix).all()


@pytest.mark.parametrize(
    "data",
    [
        RUNS["LangChain"],
        RUNS["LlamaIndex"],
        samples.lines(log(lambda q, d, _: {"qid": q, "docs": [{"id": d[0], "score": 0.5}]})),
    ],
)
def test_two_runs_lack_their_qrels(save, data):
    with pytest.raises(InputError, match="Add the qrels"):
        board(save("one", data), save("two", RUNS["Elasticsearch"]))


def test_bare_lists_as_long_as_a_run_are_not_taken_for_its_qrels(save):
    run = save("two", RUNS["Elasticsearch"])
    assert answers(save("one", RANKED), run) == [Remedy("role", "qrels", "one")]
    assert means(save("one", QRELS), run) == approx([MRR])


@pytest.mark.parametrize(
    "data",
    [
        rows(lambda r, s, g: {"rank": r, "score": 1 - s}),
        rows(lambda r, s, g: {"rank": r, "distance": s}),
        "".join(results(lambda q, d, r, s, g: f"{q} Q0 {d} {r} {1 - s} tag\n")),
    ],
)
def test_ranks_show_which_way_the_numbers_point(save, qrels, data):
    name = save("run", data)
    assert means(qrels, name) == approx([MRR])
    assert not warnings(qrels, name)


def test_trec_eval_goes_by_the_score_whatever_the_ranks_say(save, qrels):
    name = save("run", rows(lambda r, s, g: {"rank": r, "score": 1 - s}))
    assert means(qrels, name, preset="trec_eval") == approx([BACKWARDS])


@pytest.mark.parametrize(
    "data",
    [
        rows(lambda r, s, g: {"score": 1 - s}),
        rows(lambda r, s, g: {"distance": s}),
        "".join(results(lambda q, d, r, s, g: f"{q}\t{d}\t{1 - s}\n")),
    ],
)
def test_without_ranks_numbers_that_point_the_wrong_way_are_a_question(save, qrels, data):
    name = save("run", data)
    turned, as_named = answers(qrels, name)
    assert means(qrels, cured(name, turned)) == approx([MRR])
    assert means(qrels, cured(name, as_named)) == approx([BACKWARDS])


def test_a_board_shows_its_warnings(save):
    shown = board(save("noise.npy", np.random.default_rng(0).random((200, 200))))
    for form in (str(shown), shown._repr_html_()):
        assert "Warning: noise.npy ranks no better than chance" in form


def test_chunks_among_whole_documents(save, qrels):
    name = save("run.json", {"q1": ["b", "a", "c#1"], "q2": ["f#0", "e", "d#2"]})
    assert means(qrels, cured(name, answers(qrels, name)[0])) == approx([MRR])


@pytest.mark.parametrize(
    ("listed", "judged"), [(["Paris_Hilton", "Paris"], ["Paris"]), (["a_1", "a"], ["a", "b_2"])]
)
def test_ids_that_only_begin_alike_are_no_chunks(save, listed, judged):
    assert not warnings(save("qrels.json", {"q": judged}), save("run.json", {"q": listed}))


@pytest.mark.parametrize("grade", [{"grade": 1}, {}])
def test_sheets_of_labels_can_be_used_together(save, grade):
    def write(stream):
        with pd.ExcelWriter(stream, engine="openpyxl") as book:
            for query, doc in GOLD.items():
                sheet = pd.DataFrame([{"query_id": query, "doc_id": doc} | grade])
                sheet.to_excel(book, sheet_name=f"batch {query}", index=False)

    files = save("book.xlsx", samples.written(write)), save("log", RUNS["Elasticsearch"])
    assert answers(*files)[-1] == Remedy("merge_judgments", True)
    assert means(*files, merge_judgments=True) == approx([MRR])


def test_qrels_of_another_split_need_no_warning(save):
    dev, train = (f"{query} 0 a 1\n" for query in ("q1", "q9"))
    files = save("qrels.dev", dev), save("qrels.train", train), save("run.json", {"q1": ["a"]})
    assert not warnings(*files)


@pytest.mark.parametrize(
    "data",
    [
        rows(lambda r, s, g: {"rank": r, "score": s, "rerank_score": g + s / 2}),
        samples.lines(
            log(
                lambda q, docs, gold: {
                    "qid": q,
                    "hits": [
                        {"id": d, "rank": r, "score": s, "rerank_score": (d == gold) + s / 2}
                        for r, (d, s) in enumerate(zip(docs, SCORES, strict=True))
                    ],
                }
            )
        ),
    ],
)
def test_two_scores_are_two_systems(save, qrels, data):
    name = save("run", data)
    with pytest.raises(InputError) as asked:
        board(qrels, name)
    both, second, first = asked.value.note.remedies
    assert means(qrels, cured(name, first)) == approx([MRR])
    assert means(qrels, cured(name, both)) == approx([MRR, 1])
    assert means(qrels, cured(name, second)) == approx([1])
