"""The mapping screen, and the buttons that mend how a file is read."""

from tests import samples

RUN = samples.lines([{"qid": "q", "source_documents": [{"id": "x"}, {"id": "a"}]}])


def said(elements):
    return " ".join(one.value for one in elements)


def test_the_screen_of_qrels_speaks_of_its_own_controls_and_rows(page):
    labels = b"qid,doc,relevance\nq,a,Good\nq,b,Good\nq,c,Bad\n"
    shown = page("runs").drop({"labels.csv": labels, "log.jsonl": RUN})
    assert "fill in the box of each word" in said(shown.test.warning)
    for word, grade in (("Good", 1), ("Bad", 0)):
        next(box for box in shown.test.number_input if box.label == word).set_value(grade)
        shown.run()
    assert list(shown.test.dataframe[-1].value.Document) == ["a", "b", "c"]
    assert "not among these" not in said(shown.test.caption)


def test_a_button_makes_two_scores_two_systems(page):
    run = b"qid,doc,score,rerank_score\nq,x,0.9,0.1\nq,a,0.5,0.8\n"
    shown = page("runs").drop({"qrels.txt": b"q 0 a 1\n", "run.csv": run})
    button = next(one for one in shown.test.button if "score,rerank" in one.label)
    head, *rows = shown.click(button.key).click("Done").table()
    at = next(at for at, name in enumerate(head) if "MRR" in name)
    assert sorted(float(row[at]) for row in rows) == [0.5, 1]
