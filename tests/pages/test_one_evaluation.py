"""The screen, the report, the shown command and the workspace say the same."""

import re
import shlex
from html import unescape

import numpy as np
import pytest
from pytest import approx

from metrics.inputs.naming import spelled
from metrics.inputs.workspace import write_workspace
from metrics.settings import Comparison
from pages.tabs import export
from tests import samples, studies
from tests.metrics.cli.running import document, run
from tests.studies import mrr

RANDOM = np.random.default_rng(4)


def log(rank_in_legal):
    """Its answers come before its categories, and are all different."""
    records = []
    for n in range(24):
        rank = (rank_in_legal if n % 2 else 0) + n % 3
        docs = [{"id": "a" if at == rank else f"x{at}", "score": 1 - at / 9} for at in range(9)]
        facts = {"answer": f"Reply {n}", "category": "legal" if n % 2 else "sales"}
        records.append({"query_id": f"q{n}", **facts, "results": docs, "relevant_ids": ["a"]})
    return samples.lines(records)


def features(size=30):
    images = RANDOM.normal(size=(size, 16))
    return {"image": images, "text": images + RANDOM.normal(size=images.shape)}


LOGS = {"before.jsonl": log(0), "after.jsonl": log(5)}
FEATURES = {f"{side}_emb.npy": samples.npy(values) for side, values in features().items()}
GRID = {
    f"grid/{dataset}/{method}/{side}_emb.npy": samples.npy(values)
    for dataset, size in (("coco", 30), ("flickr", 40))
    for method in ("clip", "blip")
    for side, values in features(size).items()
}


def plain(html):
    return " ".join(unescape(re.sub("<.*?>", "", html, flags=re.S)).split())


def sentence(shown):
    pattern = 'class="(?:conclusion|headline).*?</(?:p|b|strong)>'
    html = next(filter(None, (re.search(pattern, one.value, re.S) for one in shown.test.html)))
    return plain(f"<{html[0]}")


def command(shown):
    code = shown.choose(tab="Export").test.code[1].value
    return shlex.join(shlex.split(code.replace("\\\n", ""))[1:])


@pytest.fixture
def downloads(monkeypatch):
    """What each button of the Export tab would give, by its label."""
    made = {}
    monkeypatch.setattr(export, "download", lambda label, _, make, **__: made.update({label: make}))
    return made


@pytest.mark.parametrize(
    ("kind", "choices", "says"),
    [
        ("runs", {"tab": "Breakdown"}, "after got worse than before on “legal”"),
        ("runs", {"tab": "Breakdown", "measure": "MRR"}, "MRR on 12 queries"),
        ("runs", {"measure": "Recall@5"}, "before leads on Recall@5"),
        ("runs", {"tab": "What if", "what_if": "Rank fusion", "fusion.at": "1"}, "fused run"),
        ("runs", {"tab": "What if", "what_if": "Threshold", "threshold.at": "0.5"}, "from 0.5"),
        ("runs", {"tab": "What if", "what_if": "Threshold", "row": "after"}, "after: For the best"),
        ("runs", {"tab": "What if", "what_if": "Rank fusion", "measure": "MRR"}, "MRR is"),
        ("features", {"tab": "What if", "what_if": "Smaller vectors", "ks": "2"}, "smallest"),
    ],
)
def test_the_sentence_on_screen_travels(page, save, downloads, kind, choices, says):
    files = LOGS if kind == "runs" else FEATURES
    shown = page(kind).drop(files).choose(**choices)
    said = sentence(shown)
    assert says in said

    line = command(shown)
    assert said in plain(downloads["Report"]())
    save("rankscope-workspace.zip", downloads["Workspace"]())
    run("evaluate rankscope-workspace.zip --report r.html")
    with open("r.html", encoding="utf-8") as report:
        assert said in plain(report.read())
    for name, data in files.items():
        save(name, data)
    slicing = " --analyse slices" if choices.get("tab") == "Breakdown" else ""
    assert said in run(line + slicing).stdout


def test_a_flag_changes_the_test_of_a_workspaces_report(page, save):
    shown = page("runs").drop(LOGS).choose(baseline="after")
    save("w.zip", write_workspace(shown.state.spec.with_roles_spelled_out()))
    printed = document("evaluate w.zip --report r.html --test wilcoxon")
    assert "Wilcoxon" in printed["test"]
    assert {row["baseline"] for row in printed["comparisons"]} == {"after"}


def test_an_analysis_that_was_picked_stays_in_the_report(page, downloads):
    shown = page("features").drop(FEATURES).choose(tab="What if")
    said = sentence(shown.set("tab", "Rescoring").set("tab", "Smaller vectors"))
    shown.set("tab", "Threshold").choose(tab="Export")
    assert said in plain(downloads["Report"]())


@pytest.mark.parametrize("change", ["a stray file", "a run is removed", "no mean"])
def test_the_command_gives_the_leaderboard_on_screen(page, tmp_path, monkeypatch, change):
    stray = {"study/notes.csv": b"a,b\n1,2\n", "study/empty.run": b""}
    shown = page("runs").drop(studies.files() | (stray if change == "a stray file" else {}))
    if change == "a run is removed":
        shown.state.remove(next(n for n, i in shown.state.items.items() if ".run" in i.part.name))
    cells = shown.choose(dataset_mean=str(int(change != "no mean"))).leaderboard()
    monkeypatch.chdir(studies.written(tmp_path).parent)
    printed = document(command(shown))["leaderboard"]
    assert [f"{cell['mean']:.4f}" for cell in printed] == [cell["mean"] for cell in cells.values()]


def test_a_second_folder_leaves_the_factors_and_the_choices(page):
    files = studies.files()
    shown = page("runs").drop(files).click("These are right").set("measure", "MRR")
    shown.set("only.epoch", ["2"]).set("against", "bm25")
    more = {n.replace("study/", "more/").replace("dense", "late_v2"): files[n] for n in files}
    cells = shown.drop({n: data for n, data in more.items() if "bm25" not in n}).leaderboard()
    assert {row for row, _ in cells} == {"bm25", "dense", "late_v2"}
    assert cells["dense", "large"]["mean"] == f"{mrr('large', 'dense', 2).mean():.4f}"
    assert shown.control("against").value == "bm25"


def test_renaming_the_dataset_and_the_seed_changes_no_statistic(page):
    shown = page("runs").drop(studies.files()).set("against", "bm25")
    before = shown.leaderboard()
    assert shown.set("factor.1", "corpus").set("factor.4", "trial").leaderboard() == before
    assert re.findall("{(.*?)}", shown.state.pattern)[::3] == ["corpus:dataset", "trial:seed"]
    assert "{seed}" in shown.set("factor.4", "seed").state.pattern


def test_what_if_goes_on_once_a_variant_is_kept_in_a_grid(page):
    shown = page("features").drop(GRID).choose(tab="What if", variants="csls")
    cells = shown.choose(tab="Leaderboard").leaderboard().values()
    variant = next(cell["systems"] for cell in cells if "csls" in cell["systems"][0])
    assert "escoring" in sentence(shown.choose(tab="Rescoring", selected=spelled(variant)))
    assert not shown.errors


def test_a_cell_opens_the_queries_of_its_own_direction(page):
    shown = page("features").drop(GRID)
    cell = next(c for (_, column), c in shown.leaderboard().items() if "text → image" in column)
    shown.choose(tab="Queries", selected=spelled(cell["systems"]), toward=cell["direction"])
    assert shown.control("row.toward").value == "columns"
    assert "text → image" in shown.control("row.toward").options


def test_slices_need_no_second_system_on_the_same_queries(page):
    table = "query_id,doc_id,category\n" + "".join(f"q{n},a,{'xy'[n % 2]}\n" for n in range(24))
    files, ranked = {}, {f"q{n}": ["a", "x1"][:: n % 2 or -1] for n in range(24)}
    for dataset, golden in (("one", table), ("two", table.replace(",a,", ",x1,"))):
        files[f"{dataset}/qrels.csv"] = golden.encode()
        files[f"{dataset}/bm25.json"] = samples.as_json(ranked)
    shown = page("runs").drop(files).choose(tab="Breakdown")
    assert not shown.errors
    assert "hardest slice" in sentence(shown)


def test_the_server_sorts_the_queries(page):
    shown = page("runs").drop(LOGS)
    shown.choose(**{"tab": "Queries", "queries.sort": "MRR", "queries.falls": "0"})
    values = shown.test.main.dataframe[0].value["MRR"].tolist()
    assert values == approx([1 / 3] * 8 + [1 / 2] * 8 + [1] * 8)


def test_next_follows_the_table_also_from_a_link(page):
    choices = {"tab": "Queries", "queries.sort": "MRR", "query": "q2", "query.from": "table"}
    shown = page("runs").drop(LOGS).choose(**choices)
    assert shown.click("Next").click("Next").state.choices["query"] == "q8"


def test_runs_that_leave_out_their_missing_queries_all_stay_in_the_verdict(page):
    qrels = {f"q{n}": {"a": 1} for n in range(6)}
    runs = {"a": ["x", "a"], "b": ["x", "y", "a"], "c": ["a"]}
    asked = {name: list(qrels)[name == "c" :] for name in runs}
    files = {f"run_{n}.json": samples.as_json(dict.fromkeys(asked[n], runs[n])) for n in runs}
    shown = page("runs").drop(files | {"qrels.json": samples.as_json(qrels)})
    said = sentence(shown.click("Leave out the missing queries"))
    assert said.startswith("On the 5 queries that every run has: run_c leads")


def test_a_sorted_leaderboard_is_sorted_in_the_report(page, downloads):
    shown = page("runs").drop(studies.files())
    assert [*dict.fromkeys(row for row, _ in shown.leaderboard())] == ["bm25", "dense"]
    shown.choose(sort=next(column for _, column in shown.leaderboard() if "large" in column))
    assert [*dict.fromkeys(row for row, _ in shown.leaderboard())] == ["dense", "bm25"]
    shown.choose(tab="Export")
    table = re.search("<table.*?</table>", downloads["Report"](), re.S)[0]
    assert table.index(">dense<") < table.index(">bm25<")


def test_an_analysis_of_a_grids_selection_is_in_the_report(page, downloads):
    shown = page("features").drop(GRID).choose(tab="What if", what_if="Smaller vectors")
    said = sentence(shown)
    assert "smallest" in said
    shown.choose(tab="Export")
    assert said in plain(downloads["Report"]())


def test_the_command_in_a_grids_report_has_the_reports_baseline(page, downloads):
    page("runs").drop(studies.files()).choose(tab="Export")
    assert re.search("--baseline[ =]bm25", plain(downloads["Report"]()))


def test_a_typed_default_overrides_the_test_of_a_workspace(page, save):
    shown = page("runs").drop(LOGS).choose(test="wilcoxon")
    save("w.zip", write_workspace(shown.state.spec.with_roles_spelled_out()))
    assert "Wilcoxon" in document("evaluate w.zip --report r.html")["test"]
    assert (
        "Wilcoxon"
        not in document(f"evaluate w.zip --report r.html --test {Comparison.test}")["test"]
    )


def test_the_heat_map_stays_beside_a_variant_that_has_no_matrix(page):
    shown = page("features").drop(FEATURES).choose(variants="binary=5", tab="Matrix")
    assert not shown.errors
    assert [plot["data"][0]["type"] for plot in shown.plots()][:1] == ["heatmap"]


def study_with_a_short_run():
    files = studies.files()
    name = "study/large/dense_epoch2_seed0.run"
    files[name] = b"\n".join(
        line for line in files[name].split(b"\n") if not line.startswith(b"q1 ")
    )
    return files


def test_no_runner_up_is_bold_below_a_run_that_leaves_out_queries(page):
    files = {n: data for n, data in study_with_a_short_run().items() if "seed1" not in n}
    choices = {"preset": "trec_eval", "measure": "MRR", "rows": spelled(["method", "epoch"])}
    cells = page("runs").drop(files).choose(**choices).leaderboard()
    best = {(row, column) for (row, column), cell in cells.items() if cell["best"]}
    assert best == {("epoch 2", "small")}


def test_the_table_for_a_paper_names_its_filter_and_the_missing_queries(page):
    shown = page("runs").drop(study_with_a_short_run()).set("only.seed", ["0"])
    latex = shown.choose(tab="Export").test.code[0].value
    assert "% Only seed 0." in latex
    assert "% Missing queries count as 0: large/dense_epoch2_seed0 lacks 1 query." in latex


def test_a_selection_has_the_same_colours_in_its_table_and_its_plot(page):
    files = {n: data for n, data in studies.files().items() if "seed1" not in n}
    shown = page("runs").drop(files).choose(rows=spelled(["method", "epoch"]), tab="Selected")
    (table,) = (e.value for e in shown.test.html if 'aria-label="summary"' in e.value)
    in_table = {
        re.search(r"large/\w+", row)[0]: re.search("#[0-9a-fA-F]{6}", row)[0]
        for row in re.findall("<tr.*?</tr>", table)[1:]
    }
    assert len(set(in_table.values())) == 6
    lines = [line for line in shown.plots()[0]["data"] if "line" in line and "name" in line]
    assert {line["name"]: line["line"]["color"] for line in lines} == in_table


@pytest.mark.parametrize("flags", ["", "--baseline before"])
def test_a_workspace_brings_its_test_to_the_terminal(page, save, flags):
    shown = page("runs").drop(LOGS).choose(test="randomisation")
    save("w.zip", write_workspace(shown.state.spec.with_roles_spelled_out()))
    said = plain(next(one.value for one in shown.test.html if 'class="headline' in one.value))
    assert said in run(f"evaluate w.zip {flags}").stdout
    assert said not in run("evaluate w.zip --baseline before --test t").stdout


def test_the_first_page_is_about_the_system_that_was_chosen(page, downloads):
    page("runs").drop(LOGS).choose(tab="Export", decided="after", note="It is faster.")
    first_page = plain(downloads["Report"]().partition("<body>")[2].partition("</section>")[0])
    for said in (
        "before leads",
        "It is faster.",
        "about after, which the author",
        "Against before",
    ):
        assert said in first_page
