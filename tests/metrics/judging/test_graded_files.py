"""A pool goes out to a spreadsheet, and comes back."""

import shutil
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

from metrics import InputError, Run, evaluate, read
from metrics.analysis.pooling import pooled_runs_for
from metrics.cli.main import main
from metrics.io.texts import read_texts
from metrics.judging.graded_files import checked_grades, take_grades
from metrics.judging.log import JudgmentLog
from metrics.judging.sets import USER
from tests.metrics.cli.running import run

from .conftest import grades

HEAD = "query_id,doc_id,grade,source\n"
QRELS = {"q": {"a": 1}}


def test_a_set_takes_a_graded_file_under_any_name_and_only_once(new_set, save):
    judging = new_set("a", "b", "c")
    judging.record(0, 1, USER, judge="A")
    part = read(save("Book1.csv", HEAD + "q,d0,3,\nq,d1,2,\nq,d2,,\nq,known,3,\n"))
    said = take_grades(JudgmentLog(judging), part)
    assert said.startswith("Book1.csv adds 2 grades. On 1 pair it differs from another judge")
    log = JudgmentLog(judging)
    assert (grades(judging), log.remaining()["doc_id"].tolist()) == ({"d0": 3, "d1": 2}, ["d2"])
    assert log.disagreements()["graded_by"].tolist() == ["", "Book1.csv"]
    assert "adds no grade" in take_grades(log, part)


def test_two_copies_of_one_form_are_two_judges(new_set, save):
    judging = new_set("a", "b")
    for grade in (1, 2, 1):  # the first comes a second time
        form = save("rankscope-pool.csv", f"{HEAD}q,d0,{grade},\nq,d1,0,\n")
        take_grades(JudgmentLog(judging), read(form))
    found = JudgmentLog(judging).disagreements()[["doc_id", "graded_by", "grade", "counts"]]
    assert found.to_numpy().tolist() == [
        ["d0", "rankscope-pool.csv", 1, False],
        ["d0", "rankscope-pool.csv (2)", 2, True],
    ]


def test_two_files_that_differ_are_named_where_they_add_to_the_qrels():
    source = Run({"q": ["b"]}, QRELS, judgments=[{"q": {"b": 1}}, {"q": {"b": 0}}])
    (warning,) = (note for note in evaluate(source, "RR").notes if "different grades" in note)
    assert warning.is_warning


def test_grades_for_other_queries_are_refused(new_set, save):
    foreign = save("back.csv", f"{HEAD}elsewhere,d0,1,\n")
    with pytest.raises(InputError, match="no query in common"):
        checked_grades(read(foreign), new_set("a").pooled_runs)
    with pytest.raises(InputError, match="no query in common"):
        Run({"q": ["a"]}, QRELS, judgments=foreign)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("q,d1,11,", 'document "d1" a grade of 11. The grades are 0 = Not relevant'),
        ("q,d1,1.5,", "a grade of 1.5"),
        ("q,d1,-1,", "a grade of -1"),
        ("q,other,1,", "1 pair that this set does not hold"),
        ("q,d1,1,model-labelled: tiny", "would take for a person's"),
    ],
)
def test_a_file_with_one_wrong_row_adds_nothing(new_set, save, row, cause):
    judging = new_set("a", "b")
    with pytest.raises(InputError, match=cause):
        take_grades(JudgmentLog(judging), read(save("back.csv", f"{HEAD}q,d0,1,\n{row}\n")))
    assert grades(judging) == {}


@pytest.mark.parametrize(
    ("sent", "back"),
    [("007", "7"), ("1e5", "1.00E+05"), ("1234567890123456789", "1.23456789012346E+018")],
)
def test_an_id_that_a_spreadsheet_changed_is_noticed(save, sent, back):
    pooled_runs = pooled_runs_for({"mine": Run({"q": [sent]}, QRELS)}, 1, None, None, {})
    with pytest.raises(InputError, match="a spreadsheet took it for a number"):
        checked_grades(read(save("back.csv", f"{HEAD}q,{back},1,\n")), pooled_runs)


@pytest.fixture
def pool(save):
    texts = save("d.json", {"007": "crème brûlée; 東京", "b": "=1+1"})
    files = [save("qrels.json", QRELS), save("run.json", {"q": ["007", "b", "a"]})]

    def write(name):
        words = ["pool", *files, "--doc-texts", texts, "--output", name]
        assert CliRunner().invoke(main, words).exit_code == 0
        return name

    return write


def reciprocal_rank(graded):
    words = ["runs", "qrels.json", "run.json", "-m", "RR", "--judgments", graded]
    return CliRunner().invoke(main, words)


def test_the_csv_is_marked_as_utf_8_and_names_its_grades(pool):
    assert Path(pool("pool.csv")).read_text("utf-8").splitlines() == [
        "\ufeffquery_id,doc_id,grade,query_text,doc_text,allowed_grades",
        "q,007,,,crème brûlée; 東京,0 = Not relevant | 1 = Relevant",
        "q,b,,,'=1+1,0 = Not relevant | 1 = Relevant",
    ]


def test_the_command_refuses_a_grade_that_the_file_does_not_allow(pool):
    form = Path(pool("pool.csv")).read_bytes()
    Path("pool.csv").write_bytes(form.replace(b"007,,", b"007,1,"))
    assert "1.0000" in reciprocal_rank("pool.csv").stdout
    Path("pool.csv").write_bytes(form.replace(b"007,,", b"007,11,"))
    refused = reciprocal_rank("pool.csv")
    assert (refused.exit_code, "a grade of 11, but" in refused.stderr) == (2, True)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_workbook_survives_libreoffice(pool, tmp_path):
    book = openpyxl.load_workbook(pool("pool.xlsx"))
    book.active["C2"] = 1
    book.save("pool.xlsx")
    own = f"-env:UserInstallation={(tmp_path / 'office').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", "back", "pool.xlsx"]
    subprocess.run(["soffice", own, *convert], check=True, capture_output=True)
    sheet = openpyxl.load_workbook("back/pool.xlsx", data_only=True).active
    assert [sheet[at].value for at in ("B2", "E2", "E3")] == ["007", "crème brûlée; 東京", "=1+1"]
    assert sheet.data_validations.dataValidation[0].formula1 == '"0,1"'
    assert "1.0000" in reciprocal_rank("back/pool.xlsx").stdout


@pytest.mark.parametrize("control", ["\x00", "\x02", "\x1b"])
@pytest.mark.parametrize("in_id", [False, True])
def test_a_pool_with_control_characters_is_read_back(save, control, in_id):
    doc = f"b{control}c" if in_id else "b"
    files = [save("qrels.json", QRELS), save("run.json", {"q": [doc, "a"]})]
    texts = save("d.json", {doc: f"page{control}two"})
    CliRunner().invoke(main, ["pool", *files, "--doc-texts", texts, "--output", "pool.csv"])
    form = Path("pool.csv").read_bytes()
    assert f"page\\x{ord(control):02x}two".encode() in form
    Path("pool.csv").write_bytes(form.replace(b",,", b",1,", 1))
    assert "1.0000" in reciprocal_rank("pool.csv").stdout


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ('"crème" brûlée?', '"crème" brûlée?'),
        ('"a" or "b"', '"a" or "b"'),
        ('"say ""a"" twice"', 'say "a" twice'),
    ],
)
def test_a_topic_keeps_the_quotation_marks_of_its_words(save, written, text):
    topics = save("topics.tsv", f'p\t"x ""y"""\nq\t{written}\nr\twhy\n')
    assert read_texts(read(topics)).at([0, 1, 2]) == ['x "y"', text, "why"]


def filled_in(name, column):
    if name.endswith(".csv"):
        table = pd.read_csv(name, dtype=str)
        table.loc[0, column] = "1"
        table.to_csv(name, index=False, sep=";")
    else:
        book = openpyxl.load_workbook(name)
        book.active.cell(2, 3 if column == "grade" else 7, 1)
        book.save(name)
    return Path(name).read_bytes()


@pytest.mark.parametrize("column", ["grade", "my own"])
@pytest.mark.parametrize("name", ["pool.csv", "pool.xlsx"])
def test_a_pool_is_overwritten_only_while_it_is_blank(pool, name, column):
    pool(name)
    graded = filled_in(pool(name), column)
    outcome = run(f"pool qrels.json run.json --output {name}")
    assert (outcome.exit_code, Path(name).read_bytes()) == (2, graded)
    assert "holds grades" in outcome.stderr


@pytest.mark.parametrize(
    ("flag", "name"),
    [("--report", "r.html"), ("--excel", "r.xlsx"), ("--save", "r.json"), ("--fused", "r.run")],
)
def test_an_output_replaces_its_earlier_self_but_never_grades(pool, save, flag, name):
    graded = filled_in(pool("pool.xlsx"), "grade")
    save("other.json", {"q": ["a", "b"]})
    line = f"runs qrels.json run.json other.json --show q --per-query {flag}"
    assert [run(f"{line} {name}").exit_code for _ in range(2)] == [0, 0]
    qrels = {
        "trec.txt": "q 0 b 1\nq 0 c 0\n",
        "remark.txt": "q 0 b 1\nq 0 c 0\nq 0 d 1 # unsure\n",
        "cut.txt": "q 0 b 1\nq 0 c 0\nq 0 d\n",
        "nested.json": {"q": {"b": 2}},
        "beir.tsv": "query-id\tcorpus-id\tscore\nq\tb\t1\n",
    }
    for path in ("pool.xlsx", *(save(*file) for file in qrels.items())):
        assert "holds grades" in run(f"{line} {path}").stderr
    assert Path("pool.xlsx").read_bytes() == graded
