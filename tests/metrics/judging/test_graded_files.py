"""A pool goes out to a spreadsheet, and comes back."""

import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from metrics import InputError, Run, read
from metrics.cli.main import main
from metrics.io.texts import read_texts
from metrics.judging import USER, JudgmentLog, checked_grades, pooled_runs_for, take_grades

from .conftest import grades

HEAD = "query_id,doc_id,grade,source\n"
QRELS = {"q": {"a": 1}}


def test_a_set_takes_a_graded_file_under_any_name_and_only_once(new_set, save):
    judging = new_set("a", "b", "c")
    judging.record(0, 1, USER, judge="A")
    part = read(save("Book1.csv", HEAD + "q,d0,3,\nq,d1,2,\nq,d2,,\nq,known,3,\n"))
    said = take_grades(JudgmentLog(judging), part)
    assert said.startswith("Book1.csv adds 2 grades, 1 of them in place of another.")
    log = JudgmentLog(judging)
    assert (grades(judging), log.remaining()["doc_id"].tolist()) == ({"d0": 3, "d1": 2}, ["d2"])
    assert log.disagreements()["graded_by"].tolist() == ["", "Book1.csv"]
    assert "adds 0 grades" in take_grades(log, part)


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
