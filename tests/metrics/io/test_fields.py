"""Logs and tables as other tools write them: the right number, or a question with its answer."""

import random

import pandas as pd
import pytest
from pytest import approx

from metrics import InputError, Run, evaluate, load, read
from metrics.inputs.given import corrected_inputs, inputs_in
from metrics.inputs.mapping import field_map, first_query
from metrics.inputs.spec import EvaluationSpec
from metrics.inputs.workspace import read_workspace, write_workspace
from metrics.io.files import File
from metrics.notes import Remedy
from tests import samples

# The relevant document comes second and third: (1/2 + 1/3) / 2.
RANKED, GOLD, MRR = {"q1": ["b", "a", "c"], "q2": ["f", "e", "d"]}, {"q1": "a", "q2": "d"}, 5 / 12
QRELS = {query: [doc] for query, doc in GOLD.items()}
SCORES = [0.9, 0.5, 0.25]


def text(doc):
    return f"These are the words of {doc}, in full."


def log(record):
    return [record(query, docs, GOLD[query]) for query, docs in RANKED.items()]


def results(record):
    return [
        record(query, doc, rank, SCORES[rank - 1], doc == GOLD[query])
        for query, docs in RANKED.items()
        for rank, doc in enumerate(docs, 1)
    ]


def mrr(run, qrels):
    return evaluate(Run(run, qrels), "MRR").means["MRR"]


def systems(*files):
    return load(list(files), measures=["MRR"]).table()["MRR"].tolist()


SELF_JUDGED = {
    "Ragas": log(
        lambda q, docs, gold: {
            "user_input": f"what is {q}?",
            "retrieved_contexts": [*map(text, docs)],
            "reference_contexts": [text(gold)],
            "reference": "an answer",
        }
    ),
    "LlamaIndex's evaluator": log(
        lambda q, docs, gold: {"query": q, "expected_ids": [gold], "retrieved_ids": docs}
    ),
    "Haystack, by content": log(
        lambda q, docs, gold: {
            "question": q,
            "retrieved_documents": [{"id": d, "content": text(d), "score": None} for d in docs],
            "ground_truth_documents": [{"id": "other", "content": text(gold)}],
        }
    ),
    "DPR": log(
        lambda q, docs, gold: {
            "question": q,
            "answers": ["Ann"],
            "ctxs": [
                {"id": d, "score": str(s), "has_answer": d == gold}
                for d, s in zip(docs, SCORES, strict=True)
            ],
        }
    ),
    "one gold id": log(lambda q, docs, gold: {"qid": q, "hits": docs, "gold_id": gold}),
    "distances called scores": log(
        lambda q, docs, gold: {"qid": q, "hits": docs, "scores": [1, 2, 3], "gold": [gold]}
    ),
    "a stale score": log(
        lambda q, docs, gold: {
            "qid": q,
            "hits": [{"id": d, "rank": r, "score": r % 3} for r, d in enumerate(docs, 1)][::-1],
            "gold": [gold],
        }
    ),
    "learning to rank": results(lambda q, d, r, s, g: {"qid": q, "score": s, "label": int(g)}),
}
WRITERS = {
    "jsonl": samples.lines,
    "json": lambda rows: samples.as_json({"summary": {"mrr": 0.1}, "per_query": rows}),
    "csv": lambda rows: pd.DataFrame(rows).to_csv(index=False),
    "parquet": lambda rows: pd.DataFrame(rows).to_parquet(),
}


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("tool", SELF_JUDGED)
def test_a_log_with_its_own_judgments(save, tool, form):
    name = save("file", WRITERS[form](SELF_JUDGED[tool]))
    assert mrr(name, name) == approx(MRR)


TREC = "".join(results(lambda q, d, r, s, g: f"{q} Q0 {d} {r} {s} tag\n"))
RUNS = {
    "LangChain": samples.lines(
        log(
            lambda q, docs, _: {
                "query_id": q,
                "source_documents": [
                    {"id": d, "metadata": {"id": 1}, "page_content": text(d)} for d in docs
                ],
            }
        )
    ),
    "LlamaIndex": samples.lines(
        log(
            lambda q, docs, _: {"query_id": q, "source_nodes": [{"node": {"id_": d}} for d in docs]}
        )
    ),
    "Elasticsearch": samples.lines(
        log(
            lambda q, docs, _: {
                "query_id": q,
                "hits": {"total": {"value": 3}, "hits": [{"_index": "i", "_id": d} for d in docs]},
            }
        )
    ),
    "Pyserini": {
        q: {"question": "why?", "contexts": [{"docid": d} for d in docs]}
        for q, docs in RANKED.items()
    },
    "by column": {"question": list(RANKED), "contexts": list(RANKED.values())},
    "PyTerrier": "qid,docid,docno,rank\n"
    + "".join(results(lambda q, d, r, s, g: f"{q},{r},{d},{r - 1}\n")),
    "ColBERT": "".join(results(lambda q, d, r, s, g: f"{q}\t{d}\t{r}\t{s}\n")),
    "remarks after the tag": "#k1=0.9\n" + TREC.replace("tag", "tag seen and found good by two", 1),
    "NumPy's lists": "qid,retrieved\nq1,['b' 'a' 'c']\nq2,['f' 'e' 'd']\n",
    "spaces after commas": "question, retrieved\nq1, b | a | c\nq2, f | e | d\n",
    "joined lists": "qid,retrieved\nq1,b | a | c\nq2,f | e | d\n",
}


@pytest.mark.parametrize("tool", RUNS)
def test_runs_of_other_tools(save, tool):
    assert mrr(save("file", RUNS[tool]), QRELS) == approx(MRR)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("q1 b L0\nq1 a L2\nq2 d L1\n", {}),
        ("query,docid,rating\nq1,b,\nq1,a,1\nq2,d,1\n", {}),
        ("qid,doc,label\nq1,b,Bad\nq1,a,good\nq2,d,Good\n", {"grades": {"good": 1, "bad": 0}}),
        (
            {
                "requests": log(
                    lambda q, docs, gold: {
                        "id": q,
                        "ratings": [{"_id": d, "rating": int(d == gold)} for d in docs],
                    }
                )
            },
            {},
        ),
    ],
)
def test_qrels_of_other_tools(save, data, options):
    assert mrr(RANKED, read(save("file", data), **options)) == approx(MRR)


def test_scores_for_the_rows_of_a_learning_to_rank_file(save):
    rows = save("rows", "".join(results(lambda q, d, r, s, g: f"{g:d} qid:{q} 1:0.5\n")))
    assert mrr(save("scores", "\n".join(map(str, SCORES * 2))), rows) == approx(MRR)
    with pytest.raises(InputError, match="has 3 scores, but rows has 6"):
        mrr(save("scores", "\n".join(map(str, SCORES))), rows)


def test_two_stages_and_two_tags_are_two_systems(save):
    stages = log(lambda q, d, g: {"qid": q, "retrieved": d, "reranked": sorted(d), "gold": [g]})
    assert systems(save("log", samples.lines(stages))) == approx([MRR, 1])
    tags = save("run", TREC + "q1 Q0 a 1 1 best\nq2 Q0 d 1 1 best\n")
    assert systems(save("qrels", QRELS), tags) == approx([MRR, 1])


def test_a_ranking_does_not_judge_itself(save):
    for data in (RUNS["LangChain"], RANKED, "qid,docid,score\nq1,a,2\n"):
        with pytest.raises(InputError, match="cannot judge itself"):
            Run(save("file", data), "file")


def hits_log(save, hit):
    return save("log", samples.lines(log(lambda q, d, _: {"qid": q, "hits": [*map(hit, d)]})))


def test_no_document_in_common_is_a_question(save):
    name = hits_log(save, lambda doc: f"{doc}_chunk_1")
    with pytest.raises(InputError, match="no document id in common") as caught:
        Run(name, QRELS)
    chunks, as_it_is = caught.value.note.remedies
    assert chunks == Remedy("chunk_separator", "_chunk_", "log")
    assert mrr(read(name, chunk_separator="_chunk_"), QRELS) == approx(MRR)
    assert mrr(read(name, columns=as_it_is.value), QRELS) == 0


def test_the_field_that_has_the_ids_of_the_qrels_names_the_documents(save):
    name = hits_log(save, lambda doc: {"id": doc * 2, "meta": {"file": doc}})
    assert mrr(name, QRELS) == approx(MRR)


def test_a_text_that_starts_with_a_quote_ends_with_its_line(save):
    texts = read(save("file", 'a\t"Well, he said\t1\nb\tplain\t2\nc\ta nail of 5"\t3\n'))
    assert [row[1] for row in texts.content.head(9)] == ['"Well, he said', "plain", 'a nail of 5"']


def test_the_index_of_a_parquet_file_comes_first(save):
    frame = pd.DataFrame({"a": [0.5, 0.25]}, pd.Index([7, 8], name="sample"))
    table = read(save("file", frame.to_parquet())).content
    assert (table.names, table.index_columns) == (["sample", "a"], 1)


ODD = samples.lines(log(lambda q, d, g: {"case": {"no": q}, "got": d, "want": [g]}))


def test_a_mapping_cuts_a_file_anew_and_is_kept_in_a_workspace():
    (unread,) = inputs_in(File("odd", ODD))
    assert field_map(unread.part).of_records == ["case.no", "got", "want"]
    columns = (("query", "case.no"), ("results", "got"), ("relevant", "want"))
    mapped = corrected_inputs([unread], lambda part: part.with_options(columns=columns))
    run, qrels = read_workspace(
        File("w", write_workspace(EvaluationSpec.of("runs", mapped, {})))
    ).inputs.given
    assert mrr(run.part, qrels.part) == approx(MRR)
    query, shown, _ = first_query([run.part], [qrels.part])
    assert (query, [*shown.Document], [*shown.Relevant]) == ("q1", ["b", "a", "c"], [0, 1, 0])


def test_the_question_holds_the_answer(save):
    with pytest.raises(InputError) as caught:
        Run(save("odd", ODD), "odd")
    remedy = caught.value.note.remedies[0]
    mapped = read("odd", columns=remedy.value)
    assert mrr(mapped, mapped) == approx(MRR)


SOUND = {
    "run": [
        results(lambda q, d, r, s, g: {"query_id": q, "doc_id": d, "score": s})[::-1],
        results(lambda q, d, r, s, g: {"query_id": q, "doc_id": d, "rank": r})[::-1],
        log(lambda q, d, _: {"query_id": q, "retrieved_ids": d, "scores": [1, 2, 3]}),
        log(
            lambda q, docs, _: {
                "query_id": q,
                "hits": [{"doc_id": d, "score": s} for d, s in zip(docs, SCORES, strict=True)],
            }
        ),
    ],
    "qrels": [
        results(lambda q, d, r, s, g: {"query_id": q, "doc_id": d, "grade": 2 * g}),
        results(lambda q, d, r, s, g: {"query_id": q, "doc_id": d, "relevant": g}),
        log(
            lambda q, docs, g: {
                "query_id": q,
                "ratings": [{"doc_id": d, "rating": int(d == g)} for d in docs],
            }
        ),
    ],
    "both": [SELF_JUDGED[tool] for tool in ("LlamaIndex's evaluator", "DPR", "one gold id")],
}
NAMES = [
    "alpha",
    "beta_no",
    "gamma_id",
    "delta_value",
    "epsilon",
    "zeta_list",
    "eta",
    "theta_at",
    "iota",
    "kappa_2",
]
VALUES = [
    lambda chance: chance.random(),
    lambda chance: chance.randrange(3),
    lambda chance: chance.random() < 0.5,
    lambda chance: chance.choice(["red", "green"]),
    lambda chance: f"2024-05-{chance.randrange(10, 29)}",
    lambda chance: chance.sample("abcdef", 2),
    lambda chance: {"inner": chance.randrange(9)},
]


def altered(records, chance, names):
    """Some fields get names that mean nothing, and some are added, at every depth."""
    renamed = {key: names.pop() if chance.random() < 0.2 else key for key in records[0]}
    added = {names.pop(): chance.choice(VALUES) for _ in range(chance.randrange(3))}
    rows = [{renamed[key]: value for key, value in record.items()} for record in records]
    for key, value in rows[0].items():
        if isinstance(value, list) and isinstance(value[0], dict):
            inner = iter(altered([item for row in rows for item in row[key]], chance, names))
            for row in rows:
                row[key] = [next(inner) for _ in row[key]]
    return [row | {key: make(chance) for key, make in added.items()} for row in rows]


def test_renamed_and_added_fields_give_the_right_number_or_a_question(save):
    answered = 0
    for seed in range(300):
        chance = random.Random(seed)
        role = chance.choice(list(SOUND))
        rows = altered(chance.choice(SOUND[role]), chance, chance.sample(NAMES, len(NAMES)))
        name = save("file", WRITERS[chance.choice(list(WRITERS))](rows))
        try:
            found = mrr(RANKED if role == "qrels" else name, QRELS if role == "run" else name)
        except InputError as error:
            assert error.note.remedies, (seed, rows, error)  # noqa: PT017
            continue
        assert found == approx(MRR), (seed, rows)
        answered += 1
    assert answered > 100
