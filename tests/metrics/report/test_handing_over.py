"""The table beside published figures, the figure of examples, and the report's first page."""

import io
import re
from base64 import b64decode
from html import unescape
from itertools import product
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from pytest import approx

from metrics import Features, InputError, Matrix, Scoreboard, load
from metrics.report.expected import answer_for, ways
from tests import samples, studies
from tests.metrics.analysis.test_failures import corpus, golden, log
from tests.metrics.cli.running import document, run

SIZE = 20
# How many of the texts are their image's own, by method and checkpoint. The others are shuffled.
RIGHT = {"base": [4, 8, 12, 10], "ours": [6, 16, 14, 2]}
PUBLISHED = (
    "Method,Year,i2t R@1,t2i R@1 (%),rSum\nVSE,2018,41.3,30.3,355.7\nBig*,2021,91.0 ± 0.2,-,\n"
)


def pair(right):
    images = np.random.default_rng(0).normal(size=(SIZE, 64))
    texts = np.vstack([images[:right], np.roll(images[right:], 1, axis=0)])
    return {"image_embeds": images, "text_embeds": texts + 0.001}


@pytest.fixture
def checkpoints(save):
    for method, step in product(RIGHT, range(4)):
        name = f"out/{method}/epoch={step}-step={step * 500 + len(method)}-val_loss=0.{step}1.npz"
        save(name, samples.written(lambda f, n=RIGHT[method][step]: np.savez(f, **pair(n))))
    return "out"


def test_each_method_stands_at_its_best_checkpoint(checkpoints):
    board = load(checkpoints)
    assert board.systems[0] == "base/epoch=0"
    table = board.pivot("Recall@1", "method", epoch="best")
    assert table["rows"].to_dict() == approx({"base": 12 / SIZE, "ours": 16 / SIZE})
    assert "base is at epoch 2; ours is at epoch 1" in table.attrs["notes"][0]
    latex = run("evaluate out --only epoch=best --format latex").stdout
    assert r"ours & 1 & \textbf{0.8000}" in latex
    assert "best rSum, which was picked on these same queries" in latex


def test_the_best_is_picked_over_seeds_and_datasets_together(tmp_path):
    table = load(studies.written(tmp_path)).pivot("MRR", "method", "dataset", epoch="best")
    for method in studies.METHODS:
        best = max(studies.EPOCHS, key=lambda e, m=method: studies.mrr(method=m, epoch=e).mean())
        assert table.at[method, "small"] == approx(studies.mrr("small", method, best).mean())


def test_a_checkpoint_that_lacks_a_dataset_is_passed_over(tmp_path):
    folder = studies.written(tmp_path)
    for path in folder.glob("large/dense_epoch2_*"):
        path.unlink()
    cells = document(f"evaluate {folder} -m MRR --only epoch=best")["leaderboard"]
    assert 2 not in {cell["epoch"] for cell in cells if cell["method"] == "dense"}


def test_a_checkpoint_that_is_called_best_is_itself(save):
    for name, rank in (("best", 2), ("last", 1)):
        log(f"m/{name}", [rank], save)
    board = load("m", golden(save, 1), pattern="{checkpoint}")
    assert board.pivot("MRR", checkpoint="best").to_numpy().tolist() == [[0.5]]


def test_published_rows_can_be_the_best_and_are_in_no_test(checkpoints, save):
    save("sheet.csv", PUBLISHED)
    line = "evaluate out sheet.csv --only epoch=best --baseline base"
    cells = {(c["method"], c["direction"]): c for c in document(line)["leaderboard"]}
    big = cells["Big* (reported)", "rows"]
    assert (big["mean"], big["best"], big["reported"], big["outcome"]) == (0.91, True, True, "")
    assert ("Big* (reported)", "columns") not in cells
    assert [cells["ours", toward]["best"] for toward in ("rows", "columns")] == [False, True]


@pytest.mark.parametrize(
    "systems", ["out --only epoch=best", "out/base/epoch=2* out/ours/epoch=1*"]
)
def test_published_rows_are_in_every_form_of_the_table(checkpoints, save, systems):
    words = [str(next(Path().glob(word))) if "*" in word else word for word in systems.split()]
    line = f"evaluate {' '.join(words)} --reported {save('p.csv', PUBLISHED)}"
    for form in ("table", "markdown", "latex", "csv", "json"):
        printed = run(f"{line} --format {form}").stdout
        assert all(text in printed for text in ("VSE", "0.413", "0.303")), form
        assert "reported" in printed.lower()
    run(f"{line} --report r.html --excel r.xlsx")
    assert re.search("VSE<small>reported.*?0.4130", Path("r.html").read_text("utf-8"))
    assert 0.413 in [cell for row in openpyxl.load_workbook("r.xlsx").active.values for cell in row]


def reported(save, text):
    log("mine", [1, 2], save)
    board = load(
        "mine.jsonl", golden(save, 2), measures=["MRR", "Recall@1"], reported=save("p.csv", text)
    )
    return board.table().query("reported")[["MRR", "Recall@1"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "means"),
    [
        ("name,MRR,R@1\na,0.5,0.25\n", [[0.5, 0.25]]),
        ("name;MRR;R@1\na;50,5;0,9\n", [[0.505, 0.009]]),
        ("name\tMRR\tR@1\na\t0.612\t58.4\n", [[0.612, 0.584]]),
        ("Model,MRR ↑,R@1\na,0.612,0.5\nb,58.4,40\n", [[0.612, 0.5], [0.584, 0.4]]),
        ("name,MRR,R@1\na,5.05e+01,２５\n", [[0.505, 0.25]]),
        ("name,MRR,R@1\na,**50**,0.5%\n", [[0.5, 0.005]]),
    ],
)
def test_figures_are_shares_or_percentages(save, text, means):
    assert reported(save, text) == means


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,MRR,R@1\na,0.612,58.4\nb,58.4,40\n", "could be a share or a percentage"),
        ("name,MRR\na,good\n", '"good" where a figure belongs'),
        ("name,MRR\na,584\n", "more than 100%"),
        ("name,MRR\nb,0.4\nLee et al., 2018,0.5\n", "more cells than there are headings"),
        ("name,year\na,2020\n", "one for each measure"),
    ],
)
def test_figures_that_are_unclear_are_refused(save, text, message):
    with pytest.raises(InputError, match=message):
        reported(save, text)


def test_a_figure_that_names_no_direction_is_not_guessed_at(checkpoints, save):
    board = load(checkpoints, reported=pd.DataFrame({"name": ["VSE"], "R@1": [41.3]}))
    assert "VSE" not in board.table()["system"].tolist()
    assert any(note.is_warning and "which direction" in note for note in board.notes)


@pytest.mark.parametrize(
    "text",
    [
        "method,i2t R@1\nbase,60\nours,80\n",
        "epoch,split,loss,i2t R@1\n1,val,0.4,60.5\n2,test,0.3,58.5\n",
    ],
)
def test_a_summary_or_a_log_of_the_systems_themselves_is_not_published(checkpoints, save, text):
    save("out/results.csv", text)
    assert "reported" not in load(checkpoints).table()


def test_headings_may_take_two_lines_and_a_later_file_corrects_a_figure(checkpoints, save):
    save(
        "a.csv",
        "Method,Image-to-Text,,Text-to-Image,,RSUM\n,R@1,R@5,R@1,R@5,\nVSE†,1,2,3,4,5\n,,,,,\n",
    )
    table = (
        load(checkpoints, "a.csv", save("b.csv", "name,rSum\nVSE,6\n")).table().query("reported")
    )
    assert table[["system", "Recall@1", "Recall@5", "rSum"]].to_numpy().tolist() == [
        ["VSE", 0.01, 0.02, 6],
        ["VSE", 0.03, 0.04, 6],
    ]


def test_a_number_in_one_methods_name_is_no_factor(save):
    for (method, rights), epoch in product((("ft_lr1e-5", [4, 8]), ("ours", [16, 6])), (0, 1)):
        for side, values in zip(("img", "txt"), pair(rights[epoch]).values(), strict=True):
            save(f"runs/{method}/epoch{epoch}_{side}_feats.npy", values)
    board = load("runs")
    assert board.systems[0] == "ft_lr1e-5/epoch0"
    assert board.pivot(epoch="best")["rows"].to_dict() == approx({"ft_lr1e-5": 0.4, "ours": 0.8})


def test_a_table_of_captions_gives_the_pictures_their_order(save):
    images = np.random.default_rng(1).normal(size=(3, 8))
    save("image_feats.npy", images), save("text_feats.npy", images.repeat(2, axis=0) + 0.01)
    colours = {"2.png": "red", "0.png": "lime", "1.png": "blue"}
    lines = [
        f"{name},a picture that is all {colour} {n}"
        for name, colour in colours.items()
        for n in "ab"
    ]
    save("captions.csv", "\n".join(["image,caption", *lines]))
    save("images.zip", samples.zipped({name: picture(colour) for name, colour in colours.items()}))
    board = load(".")
    captions = board.extras.captions.of_queries(board.rows[0].source, np.arange(3))
    shown = (Image.open(io.BytesIO(b64decode(c.picture.partition(",")[2]))) for c in captions)
    assert [np.argmax(one.getpixel((0, 0))[:3]) for one in shown] == [0, 1, 2]


@pytest.mark.parametrize("in_folders", [False, True])
@pytest.mark.parametrize(
    "published",
    [
        "name,dataset,bits,mAP\nCSQ,CIFAR-10,16 bits,0.8\nCSQ,NUS-WIDE,16,0.7\n",
        "name,dataset,mAP 16 bits,mAP (64 bits)\nCSQ,CIFAR-10,0.8,0.9\nCSQ,NUS-WIDE,0.7,0.9\n",
    ],
)
def test_hashing_names_make_a_grid_with_published_rows(save, in_folders, published):
    random = np.random.default_rng(0)
    for method, (dataset, classes), bits, seed in product(
        ("CSQ", "DPN"), (("cifar10", 2), ("nus_wide", 3)), (16, 32), (1, 2)
    ):
        arrays = {
            f"{side}_{what}": values
            for side, size in (("query", 6), ("db", 30))
            for what, values in (
                ("codes", random.choice([-1, 1], (size, bits))),
                ("labels", np.arange(size) % classes),
            )
        }
        name = f"h/{method}_{dataset}_{bits}_run{seed}"
        if in_folders:
            for member, values in arrays.items():
                save(f"{name}/{member}.npy", values)
        else:
            save(f"{name}.npz", samples.written(lambda file, a=arrays: np.savez(file, **a)))
    save("papers.csv", published)
    cells = document("evaluate h papers.csv")["leaderboard"]
    assert {cell["systems"] for cell in cells if cell["dataset"] == "cifar10"} == {0, 2}
    assert {(c["dataset"], c["bits"]): c["mean"] for c in cells if c["reported"]} == approx(
        {("cifar10", 16): 0.8, ("nus_wide", 16): 0.7, ("Mean", 16): 0.75}
    )


def test_a_teams_numbered_runs_are_no_seeds(save):
    for team, number in product(("uw", "unh"), (1, 2)):
        log(f"{team}_run{number}", [number], save)
    golden(save, 1)
    assert load(".").pattern == ""


def test_what_was_stored_under_a_full_name_still_finds_its_system(save):
    for method, right in (("base", 8), ("ours", 16)):
        save(f"out/{method}/last.npz", samples.written(lambda f, n=right: np.savez(f, **pair(n))))
    full = [f"{method}/last:image_embeds" for method in RIGHT]
    assert load("out").systems == ["base", "ours"]
    assert load("out")[full[1]].means["Recall@1"] == 16 / SIZE
    run(f"evaluate out --name {full[0]} --name {full[1]} --save then.json")
    assert run("evaluate out --against then.json --max-drop Recall@1=0").exit_code == 0
    assert {
        row["baseline"] for row in document(f"evaluate out --baseline {full[1]}")["comparisons"]
    } == {"ours"}


def test_the_leading_measure_is_the_one_that_papers_print():
    codes, labels = np.eye(4), [0, 0, 1, 1]
    several = np.array([[1, 1], [1, 1], [0, 1], [1, 0]])

    def board(*data, **options):
        return Scoreboard({"x": Features(codes, codes + 0.1, *data)}, **options)

    assert "Recall@1 is" in repr(board())
    assert "mAP is" in repr(board(labels, labels))
    assert "mAP@3 is" in repr(board(labels, labels, ks=3))
    graded = {"nDCG@3", "ACG@3", "WAP@3"}
    assert graded <= set(board(several, several, ks=3).measures)
    assert not graded & set(board(labels, labels, ks=3).measures)


def test_a_number_is_looked_for_in_every_system_and_measure_with_several_changes(save):
    log("one", [1, 1, 1], save), golden(save, 3)
    records = [{"query_id": "q0", "retrieved_ids": ["x", "y", "d0"]}]
    save("two.jsonl", samples.lines([*records, {"query_id": "q1", "retrieved_ids": ["x"]}]))
    board = load(".", measures=["Recall@1", "AP@5"])
    # AP@5 of two is (1/3 + 0 + 0) / 3, and 1/6 without the query that it lacks.
    (way, *_) = ways(answer_for(board, board.rows[0], "Recall@1", "16.67"), "one")
    assert way.match.changes == {"missing": "skip", "measure": "AP@5", "system": "two"}
    assert way.words.startswith("two's AP@5 is 0.1667")


def picture(colour):
    stream = io.BytesIO()
    Image.new("RGB", (30, 20), colour).save(stream, "PNG")
    return stream.getvalue()


def test_the_examples_are_vectors_with_the_right_results_framed(save):
    log("mine", [2, 9, 1], save), log("a$b_", [1, 1, 1], save), golden(save, 3)
    names = [*(f"x{n}" for n in range(1, 10)), "d0", "d1", "d2"]
    save("docs.zip", samples.zipped({f"{name}.png": picture("red") for name in names}))
    assert run("evaluate . --queries q0,q1 --figure f.svg").exit_code == 0
    svg = Path("f.svg").read_text("utf-8")
    assert svg.count("<image") == 2 * 2 * 8
    assert svg.count("stroke: #00543c") == 3  # the ninth is out of sight
    assert all(f"<!-- {text} -->" in svg for text in ("a$b_", "right one: 9th"))
    Path("f.svg").unlink()
    run("evaluate . --queries q0,q1 --figure f.pdf")
    assert b"/FontFile2" in Path("f.pdf").read_bytes()
    assert "There is no query" in run("evaluate . --queries q7 --figure g.pdf").stderr


def plain(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def test_the_first_page_states_the_decision(save):
    ranks = [1, 1, 1, 1, 1, 1, 3, 4, 9, 0, 0, 0]
    (
        log("new", ranks, save, latency_ms=[40] * 12),
        log("old", [8] * 6 + [0] * 6, save, latency_ms=[9] * 12),
    )
    golden(save, 12, category=["sales"] * 6 + ["legal"] * 6)
    corpus(save, [*(f"x{n}" for n in range(1, 10)), *(f"d{n}" for n in range(10))])
    outcome = run("evaluate . -k 2 --queries q3 --note 'Ship <it>.' --report r.html")
    assert outcome.exit_code == 0, outcome.stderr
    first, rest = Path("r.html").read_text("utf-8").split("<body>")[1].split("</section>")
    for said in (
        "new leads on nDCG@2 , 0.5000 ahead of old",
        "Ship <it>.",
        "wins on 6 queries and loses on 0",
        "With 9 results (about 45 words), new has a recall of 0.7500",
        "Its median latency is 40 ms",
        "weakest on “legal”: nDCG@2 is 0.0000 on 6 queries",
        "no right answer in the top 2 for 6 of 12 queries",
        "2 not in the collection",
    ):
        assert said in plain(first)
    assert first.partition('aria-label="failures"')[2].count("<tr>") == 1 + 5
    assert "is read with" not in first
    assert re.search("<details><summary>How the files were read.*is read with", rest)
    assert 'data-query="q3"' in rest
    assert "had grade" not in rest


def test_the_scenarios_need_qrels_that_list_irrelevant_documents(save):
    log("new", [1, 1], save), log("old", [2, 2], save)
    save("qrels.txt", "q0 0 d0 1\nq1 0 d1 1\nq0 0 x9 0\n")
    run("evaluate . --report r.html")
    assert "had grade 1, old would pass new" in Path("r.html").read_text("utf-8")


def test_a_faulty_table_among_the_files_stops_nothing_and_is_named(checkpoints, save):
    save("out/sota.csv", "Method,16 bits,32 bits\nHashNet,0.643,0.667\n")
    (warning,) = (note for note in load(checkpoints).notes if note.is_warning and "sota" in note)
    assert "sota.csv needs a column of names, and one for each measure" in warning


def test_a_figure_of_the_other_direction_stays_out(checkpoints, save):
    table = pd.DataFrame({"name": ["VSE"], "ours t2i R@1": [41.3]})
    assert "reported" not in load(checkpoints, direction="rows", reported=table).table()


def test_a_report_is_made_where_ids_repeat(tmp_path):
    source = Matrix([[0, 1, 0], [1, 0, 0], [0, 0, 1]], query_ids=["a", "a", "b"])
    html = Scoreboard({"x": source}).report(tmp_path / "r.html").read_text("utf-8")
    assert "no right answer in first place for 2 of 3 queries" in html


def test_a_published_rsum_is_added_up_from_six_recalls(checkpoints):
    recalls = {f"{way} R@{k}": [k + 10] for way in ("i2t", "t2i") for k in (1, 5, 10)}
    board = load(checkpoints, reported=pd.DataFrame({"name": ["VSE"]} | recalls))
    assert board.table().query("reported")["rSum"].tolist() == [2 * (11 + 15 + 20)] * 2


def test_a_report_says_that_a_table_goes_on_and_the_workbook_has_it_all(save):
    queries = [f"q{n}" for n in range(420)]
    save("qrels.txt", "".join(f"{query} 0 a 1\n" for query in queries).encode())
    save("bm25.run", "".join(f"{query} Q0 a 1 1 x\n" for query in queries).encode())
    topics = "".join(f"{query},t{n // 2}\n" for n, query in enumerate(queries))
    save("attributes.csv", f"query,topic\n{topics}".encode())
    run("evaluate qrels.txt bm25.run attributes.csv -m RR -m P@1 --report r.html --excel r.xlsx")
    assert "The first 200 rows of a longer table." in Path("r.html").read_text("utf-8")
    run("evaluate qrels.txt bm25.run attributes.csv -m RR -m P@1 --headline P@1 --report r.html")
    (table,) = re.findall('aria-label="slices".*?</table>', Path("r.html").read_text("utf-8"))
    assert (table.count(">P@1<"), table.count(">RR<")) == (200, 0)
    assert len(pd.read_excel("r.xlsx", "slices")) == 2 * 210


def test_of_many_runs_a_report_plots_those_that_gain_most(save):
    save("qrels.txt", b"q1 0 a 1\nq2 0 a 1\n")
    names = ["base", "ant", "bee", "cat", "dog", "eel", "fox", "gnu"]
    for rank, name in zip(range(8, 0, -1), names, strict=True):
        docs = [*"bcdefgh"[: rank - 1], "a"]
        lines = (f"{q} Q0 {d} {n} {-n} x\n" for q in ("q1", "q2") for n, d in enumerate(docs, 1))
        save(f"runs/{name}.run", "".join(lines).encode())
    run("evaluate qrels.txt runs -m RR --baseline base --report r.html")
    plotted = re.findall(r"<h2>(\w+) against base", Path("r.html").read_text("utf-8"))
    assert plotted == ["gnu", "fox", "eel", "dog", "cat", "bee"]
