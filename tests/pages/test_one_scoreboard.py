"""The dashboard, ``rankscope evaluate`` and ``load`` give one table for the same files."""

import pytest

import metrics
from metrics.examples import EXAMPLES, example_files
from metrics.inputs.workspace import write_workspace
from metrics.measures.names import parse_measure
from tests import samples
from tests.metrics.cli.running import document


@pytest.mark.parametrize("kind", EXAMPLES)
def test_with_no_options(page, save, kind):
    files = {file.name: bytes(file.data) for file in example_files(kind)}
    names = [save(name, data) for name, data in files.items()]
    board, printed = metrics.load(names), document(f"evaluate {' '.join(names)}")
    table = board.table()
    assert [r["system"] for r in printed["results"]] == table["system"].tolist()
    assert [r["means"] for r in printed["results"]] == table[board.measures].to_dict("records")

    shown = page("start").drop(files)
    header, *rows = shown.table()
    shares = [
        label for label in header if label in board.measures and parse_measure(label).is_share
    ]
    assert shares
    for cells, means in zip(rows, table.to_dict("records"), strict=True):
        figures = [cell for cell in cells if cell[:2] in ("0.", "1.")][: len(shares)]
        assert figures == [parse_measure(label).format(means[label]) for label in shares]
    assert board.signature == printed["signature"] == shown.test.main.caption[-1].value.strip("`")


def test_a_workspace_brings_its_choices_to_both(page, save):
    shown = page("matrix").drop({"sim.npy": samples.SCORES}).set("ks", "2").set("direction", "rows")
    save(
        "w.zip",
        write_workspace(shown.set("image-text.ties", "worst").state.spec.with_roles_spelled_out()),
    )
    board = metrics.load("w.zip")
    assert board.flat()["sim/Recall@2"] == 0.75
    assert "ties=worst" in board.signature
    assert document("evaluate w.zip")["signature"] == board.signature
    assert metrics.load("w.zip", ks=1, ties="index").flat()["sim/Recall@1"] == 0.5


def test_logs_with_other_judgments_are_merged_in_one_click(page):
    def log(relevant):
        return samples.lines(
            [{"query_id": "q", "retrieved_ids": ["a", "b"], "relevant_ids": [relevant]}]
        )

    shown = page("runs").drop({"one.jsonl": log("a"), "two.jsonl": log("b")})
    assert "same queries and judgments" in shown.choose(tab="Compare").test.info[0].value
    shown.choose(tab="Summary").click("Merge all judgments")
    assert [shown.figures(row)["MRR"] for row in (1, 2)] == ["1.0000", "1.0000"]
    assert not shown.test.warning
