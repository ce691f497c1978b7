"""Golden sets as people type them, and runs as their scripts leave them."""

import re
from itertools import product

import openpyxl
import pandas as pd
import pytest
from pytest import approx

from metrics import InputError, load
from metrics.analysis.slices import NO_VALUE
from tests import samples
from tests.metrics.cli.running import answered, document, run
from tests.samples import means

QUERIES = [f"T-{n}" for n in range(6)]
RESULTS = ["api-setup", "refund-faq", "export-policy"]
RECALL = "-m Recall@2"


def save_run(save, docs=RESULTS, name="dense", queries=QUERIES):
    save(f"{name}.jsonl", samples.lines([{"qid": q, "retrieved": docs} for q in queries]))


def save_golden(save, **columns):
    save("golden.csv", pd.DataFrame({"query_id": QUERIES} | columns).to_csv(index=False))


def recall():
    (found,) = means(".", measure="Recall@2").values()
    return found


def test_cells_may_mix_their_separators(save):
    marks = [", ", "; ", "\n", " | ", ";", ", "]
    save_run(save), save_golden(save, relevant_ids=[f"api-setup{mark}other" for mark in marks])
    assert recall() == 0.5


@pytest.mark.parametrize("nothing", ["N/A", "none", "-", "", "TBD", "not in docs"])
@pytest.mark.parametrize("column", ["doc_id", "gold_id"])
def test_a_question_with_no_answer_misses_nothing(save, nothing, column):
    save_run(save), save_golden(save, **{column: ["api-setup"] * 5 + [nothing]})
    assert recall() == 1


def test_a_query_that_returned_nothing_scores_nothing(save):
    save_golden(save, doc_id="api-setup")
    rows = "".join(f"{query},api-setup,0.5\n" for query in QUERIES[1:])
    save("dense.csv", f"query_id,doc_id,score\n{QUERIES[0]},,\n{rows}")
    assert recall() == approx(5 / 6)


def test_whole_numbers_that_pandas_wrote_as_floats(save):
    save_run(save, [1009, 7]), save_golden(save, gold_id=[1009, 7, 8, 1009, 9, None])
    assert recall() == 0.6


def test_a_query_in_merged_cells(save):
    book = openpyxl.Workbook()
    book.active.append(["query_id", "doc_id"])
    for at, query in enumerate(QUERIES):
        book.active.append([query, "api-setup"]), book.active.append([None, "other"])
        book.active.merge_cells(f"A{2 * at + 2}:A{2 * at + 3}")
    save_run(save), save("golden.xlsx", samples.written(book.save))
    assert recall() == 0.5


@pytest.mark.parametrize(
    ("listed", "typed"),
    [
        ("api-setup", "Api-Setup"),
        ("https://a.example/api", "https://a.example/api/"),
        ("https://a.example/api", "https://a.example/api#steps"),
        ("./docs/api.pdf", "api.pdf"),
        ("api.pdf", "api"),
        ("what's new", "what’s new"),
    ],
)
def test_ids_that_are_spelled_nearly_alike_are_a_question(save, listed, typed):
    save_run(save, [listed, "x"]), save_run(save, ["x", "y", listed], "bm25")
    save_golden(save, doc_id=[listed] * 3 + [typed] * 3)
    assert answered(f"evaluate . {RECALL}") == [[0, 1], [0, 0.5]]


def test_queries_in_another_letter_case_are_a_question(save):
    save_run(save, queries=[*QUERIES[:4], "t-4", "t-5"]), save_golden(save, doc_id="api-setup")
    assert answered(f"evaluate . {RECALL}") == [[1], [approx(4 / 6)]]


def test_a_second_field_of_documents_is_a_question(save):
    gold = [{"qid": q, "gold_id": "api-setup", "also": ["export-policy"]} for q in QUERIES]
    save_run(save), save("golden.jsonl", samples.lines(gold))
    assert answered(f"evaluate . {RECALL}") == [[0.5], [1]]


def test_hard_negatives_are_no_question(save):
    gold = [{"qid": q, "gold_id": "api-setup", "negatives": ["export-policy"]} for q in QUERIES]
    save_run(save), save("golden.jsonl", samples.lines(gold))
    assert recall() == 1


def test_numbered_columns_of_documents_are_offered_together(save):
    save_run(save)
    save_golden(save, doc_id="api-setup", doc_id_2=["export-policy"] * 3 + [""] * 3)
    assert "relevant=doc_id,doc_id_2" in run("evaluate .").stderr
    line = f"evaluate . {RECALL} --column golden.csv:relevant=doc_id,doc_id_2 --format csv"
    assert "0.75" in run(line).stdout


def test_cells_of_several_ids_are_offered_as_lists(save):
    gold = {"Customer question": QUERIES, "Correct": ["api-setup; export-policy", "api-setup"] * 3}
    save_run(save), save("golden.csv", pd.DataFrame(gold).to_csv(index=False))
    assert "relevant=Correct" in run("evaluate .").stderr
    chosen = "--column golden.csv:query=1 --column golden.csv:doc=Correct"
    assert answered(f"evaluate . {RECALL} {chosen}") == [[0.75]]


def test_a_second_run_under_the_first_is_a_question(save):
    save_golden(save, doc_id="api-setup")
    rankings = (RESULTS, RESULTS[::-1])
    rows = [(q, d, r) for docs in rankings for q in QUERIES for r, d in enumerate(docs, 1)]
    table = pd.DataFrame(rows, columns=["query_id", "doc_id", "rank"])
    save("dense.csv", table.assign(at=[f"12:{n // 3}" for n in range(36)]).to_csv(index=False))
    with pytest.raises(InputError, match="line 20 starts a query's ranks again"):
        load(".")


def test_pieces_of_one_run_are_a_question(save):
    save_golden(save, doc_id="api-setup")
    save_run(save, name="a", queries=QUERIES[:3]), save_run(save, name="b", queries=QUERIES[3:])
    assert answered(f"evaluate . {RECALL}") == [[0.5, 0.5]]


def test_a_column_of_unknown_numbers_may_be_a_distance(save):
    save_golden(save, doc_id="api-setup")
    rows = [(q, doc, n + 0.5) for q in QUERIES for n, doc in enumerate(RESULTS)]
    save("faiss.csv", pd.DataFrame(rows, columns=["qid", "doc_id", "l2"]).to_csv(index=False))
    assert answered(f"evaluate . {RECALL}") == [[0], [1], [1]]


def test_a_separator_cuts_no_run_of_whole_documents(save):
    save_golden(save, doc_id="api-setup"), save_run(save, ["api-keys", "x", "api-setup"], "bm25")
    save_run(save, ["api-setup-1", "api-setup-2", "refund-faq-1"])
    assert answered(f"evaluate . {RECALL}")[0] == [0, 1]


def test_logs_of_several_retrievers_in_one_file(save):
    def log(docs):
        return [{"id": query, "output": {"docs": docs}} for query in QUERIES]

    save("all.json", {"meta": {"k": 3}, "retrievers": {"a": log(RESULTS), "b": log(RESULTS[::-1])}})
    save_golden(save, doc_id="api-setup")
    assert list(means(".", measure="Recall@2").values()) == [1, 0]


def test_a_file_for_each_query_is_a_question(save):
    save_golden(save, doc_id="api-setup")
    for system, query in product(("bm25", "dense"), QUERIES):
        save_run(save, name=f"{system}/{query}", queries=[query])
    assert "pieces of one run" in run("evaluate .").stderr


def test_numbered_columns_that_pandas_wrote_as_floats(save):
    save_run(save, [1009, 7, 8])
    save_golden(save, relevant_doc_1=1009, relevant_doc_2=[7, 7, 8, None, None, None])
    columns = "--column golden.csv:relevant=relevant_doc_1,relevant_doc_2"
    (result,) = document(f"evaluate . {RECALL} {columns}")["results"]
    assert result["means"]["Recall@2"] == approx(5.5 / 6)


def test_an_older_golden_set_is_not_merged_into_the_new(save):
    save_run(save), save_golden(save, relevant_ids="api-setup | other")
    old = {"query_id": QUERIES, "relevant_ids": ["api-setup"] * 5 + ["refund-faq"]}
    save("golden_old.csv", pd.DataFrame(old).to_csv(index=False))
    assert answered(f"evaluate . {RECALL}")[:2] == [[0.5], [1]]


def test_a_reranker_that_disagrees_with_the_ranks_is_a_question(save):
    save_golden(save, doc_id="export-policy")
    rows = [(q, d, r, -r, 4 - r, r / 4) for q in QUERIES for r, d in enumerate(RESULTS, 1)]
    names = ["query_id", "doc_id", "rank", "score", "rerank_rank", "rerank_score"]
    save("dense.csv", pd.DataFrame(rows, columns=names).to_csv(index=False))
    assert answered(f"evaluate . {RECALL}") == [[0, 1], [1], [0]]


def test_a_log_names_the_questions_of_llamaindexs_dataset(save):
    questions = {query: f"How do I set up thing {query}?" for query in QUERIES}
    relevant = {query: ["api-setup", "other"] for query in QUERIES}
    corpus = {doc: f"This passage is all about {doc}." for doc in RESULTS}
    save("qa.json", {"queries": questions, "corpus": corpus, "relevant_docs": relevant})
    save_run(save, queries=questions.values())
    assert recall() == 0.5


def test_an_applications_other_events_are_passed_over(save):
    events = [{"event": "startup"}]
    for query in QUERIES:
        events += [{"qid": query, "retrieved": RESULTS}, {"qid": query, "event": "generation"}]
    save("app.jsonl", samples.lines(events)), save_golden(save, doc_id="api-setup")
    assert recall() == 1


def test_a_row_for_each_relevant_document(save):
    rows = list(product(QUERIES, ["api-setup", "other"]))
    table = pd.DataFrame(rows, columns=["Question ID", "Relevant Doc"])
    save_run(save), save("golden.csv", table.to_csv(index=False))
    assert recall() == 0.5


def test_the_source_documents_of_a_golden_set_are_the_expected_ones(save):
    save_run(save), save_golden(save, **{"Source Document(s)": "api-setup; other"})
    assert recall() == 0.5


def test_systems_side_by_side_are_offered_together(save):
    columns = {"expected_doc": "api-setup", "A": "|".join(RESULTS), "B": "|".join(RESULTS[::-1])}
    save("sheet.csv", pd.DataFrame({"query_id": QUERIES} | columns).to_csv(index=False))
    assert "results=A,B" in run("evaluate .").stderr
    results = document(f"evaluate . {RECALL} --column sheet.csv:results=A,B")["results"]
    assert [result["means"]["Recall@2"] for result in results] == [1, 0]


def test_a_page_may_be_part_of_the_id(save):
    found = [{"text": f"Passage {n} of the guide.", "file": "a.pdf", "page": n} for n in (1, 2, 3)]
    save_run(save, found), save_golden(save, doc="a.pdf", page=[1, 1, 1, 3, 3, 3])
    assert "golden.csv:doc=doc,page" in run("evaluate .").stderr
    (result,) = document(f"evaluate . {RECALL} --column golden.csv:doc=doc,page")["results"]
    assert result["means"]["Recall@2"] == 0.5


def test_yes_and_no_are_grades(save):
    save_run(save), save_golden(save, doc_id=RESULTS * 2, relevant=["yes", "No", "Y"] * 2)
    assert recall() == 0.5


def test_yaml_is_named_and_excels_lock_file_is_passed_over(save):
    save_run(save), save("~$golden.xlsx", "locked"), save("golden.yaml", "T-0:\n  - api-setup\n")
    with pytest.raises(InputError, match=r"^golden\.yaml is YAML"):
        load(".")


def test_categories_that_differ_in_case_or_spaces_are_one_slice(save):
    save_run(save)
    categories = ["Billing ", "billing", " BILLING", "Legal", "legal", None]
    save_golden(save, doc_id=["refund-faq"] * 6, category=categories)
    table = load(".").table("slices", by="category", measure="MRR")
    assert dict(zip(table["slice"], table["queries"], strict=True)) == {
        "Billing": 3,
        "Legal": 2,
        NO_VALUE: 1,
    }


def test_a_column_for_each_rank_is_offered_as_a_run_and_notes_are_no_texts(save):
    columns = {"doc_1": "export-policy", "score_1": 0.9, "doc_2": "api-setup", "score_2": 0.5}
    save("wide.csv", pd.DataFrame({"query_id": QUERIES} | columns).to_csv(index=False))
    save_golden(save, doc_id="api-setup")
    save("notes.txt", "the second seed ran out of memory, so run it again")
    assert answered("evaluate . -m MRR") == [[0.5]]
    said = run("evaluate . --column wide.csv:results=doc_1,doc_2").stderr
    assert re.search("Not used.*notes.txt", said)


@pytest.mark.parametrize(
    ("naming", "flags"),
    [
        (lambda query: {"req": {"ticket": query}}, ""),
        (lambda query: {}, ""),
        (lambda query: {"qid": query.lower()}, "--loose-ids dense.jsonl"),
    ],
    ids=["another field", "by position", "loosely"],
)
def test_what_a_log_says_of_its_queries_follows_their_matched_ids(save, naming, flags):
    records = [
        naming(query) | {"retrieved": RESULTS[n % 2 :], "lang": "fr" if n % 2 else "en"}
        for n, query in enumerate(QUERIES)
    ]
    save("dense.jsonl", samples.lines(records))
    save_golden(save, relevant_ids=["api-setup"] * 6)
    slices = document(f"evaluate . {RECALL} --slice lang {flags}")["slices"]
    assert {row["slice"]: row["mean"] for row in slices} == {"en": 1, "fr": 0}


def test_a_field_that_turns_out_to_be_the_query_is_no_fact_about_it(save):
    records = [{"req": {"ticket": query}, "retrieved": RESULTS} for query in QUERIES]
    save("dense.jsonl", samples.lines(records))
    save_golden(save, relevant_ids=["api-setup", "other"] * 3, category=["a", "b"] * 3)
    assert load(".").table("slices", measure="MRR")["mean"].tolist() == [1, 0]
