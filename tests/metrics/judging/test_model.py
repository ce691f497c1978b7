import pytest
from click.testing import CliRunner

from metrics import InputError
from metrics.cli.main import main
from metrics.judging.endpoint import Endpoint
from metrics.judging.log import JudgmentLog
from metrics.judging.model_judge import JudgeJob
from metrics.judging.prompt import grade_in
from metrics.judging.scale import scale_to

READABLE = [
    "2",
    " 2.\n",
    "**2**",
    '{"grade": 2}',
    "2 = Highly relevant",
    "Grade: 2, since it has 3 facts",
    "<think>0 or 1?</think>2",
    "The grade is 2.",
]
UNREADABLE = [
    "",
    "Relevant",
    "7",
    "-1",
    "2.5",
    "12",
    "1 or 2",
    "1-2",
    "2/10",
    "Grade: 1 or 2",
    "Grade: 1. No, grade: 3",
    "3 things are missing",
    "0 = Not relevant\n1 = Related",
    "<think>grade: 2",
]


@pytest.mark.parametrize("reply", READABLE + UNREADABLE)
def test_a_reply_is_read_only_if_it_is_clear(reply):
    assert grade_in(reply, scale_to(3.0)) == (2 if reply in READABLE else None)


def job(judging, **options):
    return JudgeJob(JudgmentLog(judging), Endpoint.from_environment(), **options)


def grades(judging):
    return JudgmentLog(judging).judgments().set_index("doc_id")["grade"].to_dict()


def test_faults_leave_their_pairs_unjudged(server, new_set, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_JUDGE_TIMEOUT", "1")
    monkeypatch.setenv("RANKSCOPE_JUDGE_TRIES", "3")
    faults = ["say maybe", "status 500", "hang", "raw <html>", 'raw {"choices": []}', ""]
    judging = new_set("say 0", "busy 2", "picky 3", *faults)
    first = job(judging)
    assert first.plan() == [
        f"The texts of 8 pairs go to tiny at {server.address}.",
        "Left out for lack of a text: 1 pair.",
    ]
    assert not server.seen
    lines = first.run()
    assert grades(judging) == {"d0": 0, "d1": 2, "d2": 3}
    assert lines[0] == "3 pairs model-labelled."
    assert lines[2].startswith("4 pairs got no reply")
    assert [server.seen[text] for text in ("say 0", "busy 2", "status 500", "hang")] == [1, 3, 3, 3]
    assert (job(judging).to_send, job(judging, again=True).to_send) == (4, 5)


@pytest.mark.parametrize("status", [401, 404, 307])
def test_a_refusal_or_a_redirect_ends_the_run_and_shows_no_key(
    server, new_set, monkeypatch, status
):
    monkeypatch.setenv("RANKSCOPE_JUDGE_CONCURRENCY", "1")
    lines = job(new_set(*(f"status {status} {n}" for n in range(9)))).run()
    assert [request[:2] for request in server.requests] == [
        ("/v1/chat/completions", "Bearer sesame")
    ]
    assert "9 pairs got no reply" in lines[-1]
    assert "no, Bearer …" in lines[-1]


def test_concurrency_is_bounded_and_a_stopped_run_pays_nothing_twice(server, new_set, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_JUDGE_CONCURRENCY", "3")
    server.delay = 0.1
    texts = [f"say{n} 1" for n in range(30)]
    judging = new_set(*texts[:24])

    def stop(done):
        with pytest.raises(InputError, match="already judging"):
            job(judging).run()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        job(judging).run(stop)
    assert len(grades(judging)) == len(server.seen) < 24
    job(judging).run()
    deeper = new_set(*texts)
    assert job(deeper).to_send == 6
    job(deeper).run()
    assert (len(grades(deeper)), server.seen, server.most) == (30, dict.fromkeys(texts, 1), 3)


def test_nothing_is_set_up_by_default_and_no_password_is_shown(monkeypatch):
    with pytest.raises(InputError, match="OPENAI_BASE_URL and RANKSCOPE_JUDGE_MODEL"):
        Endpoint.from_environment()
    assert Endpoint("http://me:secret@127.0.0.1/v1?token=x", "m", "").place == "http://127.0.0.1/v1"


def test_the_command_asks_first_and_its_output_loads_back(server, save):
    files = [save("qrels.json", {"q": {"a": 1}}), save("run.json", {"q": ["b", "c", "a"]})]
    queries, docs = save("q.json", {"q": "why"}), save("d.json", {"b": "say 0", "c": "say 1"})
    words = ["judge", *files, "--query-texts", queries, "--doc-texts", docs]
    declined = CliRunner().invoke(main, words, input="n\n")
    assert (declined.exit_code, server.requests) == (1, [])
    assert f"2 pairs go to tiny at {server.address}" in declined.stderr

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
