import gzip
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tests.model_server import model_server
from tests.released.promises import assert_kept, csv_columns, rankscope, released

JUDGING = released("judging")


@pytest.fixture
def large_files():
    np.savez_compressed("packed.npz", scores=np.eye(600))
    Path("nested.json").write_text(json.dumps({"q1": {"d1": 1}}))
    Path("long.run").write_text(f"q1 Q0 d1 1 2.0 long\nq1 Q0 {'d' * 3_000_000} 2 1.0 long\n")
    with zipfile.ZipFile("runs.zip", "w") as archive:
        for name in ("qrels.txt", "bm25.run", "dense.run"):
            archive.write(name)


@pytest.mark.usefixtures("large_files")
@pytest.mark.parametrize(
    ("variable", "enough", "too_little", "command"),
    [
        ("RANKSCOPE_MAX_COLUMNS", 100, 2, "matrix square.csv"),
        ("RANKSCOPE_MAX_LINE_MB", 8, 1, "runs qrels.txt long.run --set missing=skip"),
        ("RANKSCOPE_MAX_MEMBERS", 10, 2, "runs runs.zip"),
        ("RANKSCOPE_MAX_NESTING", 10, 1, "runs qrels.txt nested.json --set missing=skip"),
        ("RANKSCOPE_MAX_UNPACKED_MB", 8, 1, "matrix packed.npz"),
        ("RANKSCOPE_MEMORY_MB", 1_000_000, 1, "matrix packed.npz"),
        ("RANKSCOPE_THREADS", 1, 0, "matrix square.csv"),
    ],
)
def test_a_limit_still_acts(monkeypatch, variable, enough, too_little, command):
    monkeypatch.setenv(variable, str(too_little))
    refused = rankscope(command)
    assert refused.exit_code == 2
    assert variable in refused.stderr
    monkeypatch.setenv(variable, str(enough))
    assert rankscope(command).exit_code == 0


def test_the_gzip_ratio_can_be_raised(monkeypatch):
    """The ratio applies only to large files, so another limit ends the reading once it passes."""
    Path("large.run.gz").write_bytes(gzip.compress(b"x" * 2**20) * 160)
    monkeypatch.setenv("RANKSCOPE_MAX_UNPACKED_MB", "150")
    assert "RANKSCOPE_MAX_GZIP_RATIO" in rankscope("runs qrels.txt large.run.gz").stderr
    monkeypatch.setenv("RANKSCOPE_MAX_GZIP_RATIO", "2000")
    assert "RANKSCOPE_MAX_UNPACKED_MB" in rankscope("runs qrels.txt large.run.gz").stderr


def test_the_judge_goes_on_with_a_released_set(monkeypatch):
    with model_server(monkeypatch) as model:
        outcome = rankscope(JUDGING["command"])
    assert not model.requests
    assert JUDGING["set"] in outcome.stderr
    assert_kept(csv_columns(JUDGING["judgments"]), csv_columns(outcome.stdout))


def test_the_environment_sets_up_the_judge(monkeypatch, tmp_path):
    texts = {f"d{n}": "say 1" for n in range(1, 13)}
    first, second = csv_columns(JUDGING["judgments"])["doc_id"][:2]
    texts |= {first: "hang", second: "status 500"}
    Path("corpus.tsv").write_text("".join(f"{doc}\t{text}\n" for doc, text in texts.items()))
    monkeypatch.setenv("RANKSCOPE_HOME", str(tmp_path / "elsewhere"))
    for name, value in {"TOKENS": 77, "TRIES": 1, "TIMEOUT": 2}.items():
        monkeypatch.setenv(f"RANKSCOPE_JUDGE_{name}", str(value))
    pool = csv_columns(rankscope("pool qrels.txt bm25.run dense.run --depth 2").stdout)["doc_id"]
    with model_server(monkeypatch) as model:
        outcome = rankscope(JUDGING["command"])
    assert outcome.exit_code == 1
    assert set(csv_columns(outcome.stdout)["doc_id"]) == set(pool) - {first, second}
    assert len(model.requests) == len(pool)
    sent = {(key, body["model"], body["max_completion_tokens"]) for _, key, body in model.requests}
    assert sent == {("Bearer sesame", "tiny", 77)}
    assert (tmp_path / "elsewhere/judgments.sqlite3").exists()


def test_the_judge_can_be_held_to_one_request_at_a_time(monkeypatch, tmp_path):
    monkeypatch.setenv("RANKSCOPE_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("RANKSCOPE_JUDGE_CONCURRENCY", "1")
    with model_server(monkeypatch) as model:
        model.delay = 0.05
        assert rankscope(JUDGING["command"]).exit_code == 0
    assert model.most == 1
