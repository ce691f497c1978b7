"""A model's run: it goes on by itself, stops when told, and pays for nothing twice."""

import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from metrics import InputError
from metrics.cli.main import main
from metrics.judging import lease
from metrics.judging.endpoint import Endpoint
from metrics.judging.lease import run_status, stop_run
from metrics.judging.model_run import ModelRun
from metrics.judging.sets import JudgingSet, delete_set
from tests.model_server import model_server

from .conftest import grades, job, run


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_concurrency_is_bounded_and_an_interrupted_run_pays_nothing_twice(
    server, new_set, monkeypatch
):
    monkeypatch.setenv("RANKSCOPE_JUDGE_CONCURRENCY", "3")
    server.delay = 0.2
    texts = [f"say{n} 1" for n in range(24)]
    judging = new_set(*texts[:18])

    def interrupt(done):
        with pytest.raises(InputError, match="already judging"):
            run(judging)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ModelRun(job(judging)).wait(interrupt)
    assert len(grades(judging)) == len(server.seen) < 18
    run(judging)
    deeper = new_set(*texts)
    assert job(deeper).to_send == 6
    run(deeper)
    assert (len(grades(deeper)), server.seen, server.most) == (24, dict.fromkeys(texts, 1), 3)


def test_a_run_goes_on_with_nobody_waiting(server, new_set):
    judging = new_set("say 1", "say 2")
    ModelRun(job(judging))
    until(lambda: not run_status(JudgingSet.open(judging.id)).running)
    assert run_status(judging) == (False, False, 2, 2, ["2 pairs model-labelled."])


def test_stop_sends_nothing_more_not_even_another_try(server, new_set):
    server.retry_after_ms = 50_000
    judging = new_set(*(f"status 503 {n}" for n in range(20)))
    started = ModelRun(job(judging))
    until(lambda: len(server.requests) == 4)
    stop_run(judging)
    assert started.wait()[-1] == "Stopped, with 20 pairs to go."
    assert len(server.requests) == 4


def test_a_job_that_was_planned_before_another_ran_sends_nothing(server, new_set):
    judging = new_set("say 1", "say what", "status 400")
    late = job(judging)
    run(judging)
    ModelRun(late).wait()
    assert len(server.requests) == 3


def test_another_process_is_kept_out_until_it_dies(server, new_set, monkeypatch, pytestconfig):
    judging = new_set("say 1", "hang")
    program = (
        "import sys; from metrics.judging.log import JudgmentLog\n"
        "from metrics.judging.endpoint import Endpoint\n"
        "from metrics.judging.model_judge import JudgeJob\n"
        "from metrics.judging.model_run import ModelRun\n"
        "from metrics.judging.sets import JudgingSet\n"
        "log = JudgmentLog(JudgingSet.open(sys.argv[1]))"
        "; ModelRun(JudgeJob(log, Endpoint.from_environment())).wait()"
    )
    command = [sys.executable, "-c", program, judging.id]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath) as other:
        try:
            until(lambda: grades(judging) and server.seen["hang"])
            with pytest.raises(InputError, match="already judging"):
                run(judging)
        finally:
            other.kill()
    monkeypatch.setattr(lease, "SILENT_SECONDS", 0)
    assert "its process ended" in run_status(judging).notes[-1]
    monkeypatch.setenv("RANKSCOPE_JUDGE_TIMEOUT", "1")
    run(judging)
    assert server.seen == {"say 1": 1, "hang": 2}


def test_deleting_the_set_ends_its_run(server, new_set):
    server.delay = 0.3
    judging = new_set(*(f"say{n} 1" for n in range(40)))
    started = ModelRun(job(judging))
    delete_set(judging.id, "anyone")
    assert "no judging set" in started.wait()[-1]
    assert len(server.requests) < 40


def test_nothing_is_set_up_by_default_and_no_password_is_shown(monkeypatch):
    with pytest.raises(InputError, match="OPENAI_BASE_URL and RANKSCOPE_JUDGE_MODEL"):
        Endpoint.from_environment()
    assert Endpoint("http://me:secret@127.0.0.1/v1?token=x", "m", "").place == "http://127.0.0.1/v1"


def test_the_command_asks_first_and_its_output_loads_back(server, save, home):
    files = [save("qrels.json", {"q": {"a": 1}}), save("run.json", {"q": ["b", "c", "a"]})]
    queries, docs = save("q.json", {"q": "why"}), save("d.json", {"b": "say 0", "c": "say 1"})
    words = ["judge", *files, "--query-texts", queries, "--doc-texts", docs]
    declined = CliRunner().invoke(main, words, input="n\n")
    assert (declined.exit_code, server.requests) == (1, [])
    assert f"2 pairs go to tiny at {server.address}" in declined.stderr
    assert not home.exists()

    first, second = (CliRunner().invoke(main, [*words, *more]) for more in (["--yes"], []))
    assert first.stdout.splitlines() == [
        "query_id,doc_id,grade,source",
        "q,b,0.0,model-labelled: tiny",
        "q,c,1.0,model-labelled: tiny",
    ]
    assert (second.stdout, second.exit_code, len(server.requests)) == (first.stdout, 0, 2)
    back = ["runs", *files, "-m", "RR", "--judgments", save("judged.csv", first.stdout)]
    loaded = CliRunner().invoke(main, back)
    assert "0.5000" in loaded.stdout
    assert "2 of its grades are model-labelled" in loaded.stderr


def test_another_servers_model_of_the_same_name_is_asked_itself(server, save, monkeypatch):
    files = [save("qrels.json", {"q": {"a": 1}}), save("run.json", {"q": ["b", "a"]})]
    texts = [
        "--query-texts",
        save("q.json", {"q": "why"}),
        "--doc-texts",
        save("d.json", {"b": "say 1"}),
    ]
    words = ["judge", *files, *texts, "--yes"]
    CliRunner().invoke(main, words)
    with model_server(monkeypatch) as second:
        assert "q,b,1.0" in CliRunner().invoke(main, words).stdout
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.address}/")
    assert "q,b,1.0" in CliRunner().invoke(main, [*words, "--depth", "5"]).stdout
    assert (len(server.requests), len(second.requests)) == (1, 1)
