import pytest

from metrics import Run
from metrics.analysis.pooling import pooled, pooled_runs_for
from metrics.inputs.captions import Captions
from metrics.io.parts import Part
from metrics.io.texts import read_texts
from metrics.judging.endpoint import Endpoint
from metrics.judging.log import JudgmentLog
from metrics.judging.model_judge import JudgeJob
from metrics.judging.model_run import ModelRun
from metrics.judging.sets import JudgingSet
from tests.model_server import model_server


def job(judging, **options):
    return JudgeJob(JudgmentLog(judging), Endpoint.from_environment(), **options)


def run(judging, **options):
    return ModelRun(job(judging, **options)).wait()


def grades(judging):
    return JudgmentLog(judging).judgments().set_index("doc_id")["grade"].to_dict()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def server(monkeypatch):
    with model_server(monkeypatch) as server:
        yield server


@pytest.fixture
def new_set():
    """One query, whose pool is d0, d1, … with these texts, in that order. The top grade is 3."""

    def create(*texts, owner=None):
        docs = {f"d{number}": text for number, text in enumerate(texts)}
        runs = {"mine": Run({"q": list(docs)}, {"q": {"known": 3}})}
        pooled_runs = pooled_runs_for(runs, len(docs), None, None, {})
        corpora = ([read_texts(Part("texts", by_id))] for by_id in ({"q": "why"}, docs))
        return JudgingSet.create(pooled(pooled_runs, None), pooled_runs, Captions(*corpora), owner)

    return create
