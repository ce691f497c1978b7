"""What real servers send and refuse, played by a mock on loopback."""

import json
import socket

import pytest

from metrics.judging.tally import unfinished

from .conftest import grades, job, run

OLD, NEW = "max_tokens", "max_completion_tokens"


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setenv("RANKSCOPE_JUDGE_CONCURRENCY", "1")


def completion(content, reason="stop", **more):
    choice = {"message": {"content": content}, "finish_reason": reason}
    return "raw " + json.dumps({"choices": [choice], **more})


def test_faults_leave_their_pairs_unjudged(server, new_set, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_JUDGE_TRIES", "3")
    faults = ["say maybe", "status 500", "raw <html>", 'raw {"choices": []}', ""]
    judging = new_set("say 0", "busy 2", *faults)
    assert job(judging).plan() == [
        f"The texts of 6 pairs go to tiny at {server.address}.",
        "Left out for lack of a text: 1 pair.",
    ]
    assert not server.seen
    done, unreadable, failed = run(judging)
    assert grades(judging) == {"d0": 0, "d1": 2}
    assert (done, done.is_warning) == ("2 pairs model-labelled.", False)
    assert 'no clear grade, such as "maybe"' in unreadable
    assert failed.startswith("3 pairs left unjudged, for lack of a reply.")
    assert (unfinished([done, unreadable]), unfinished([failed])) == (False, True)
    assert [server.seen[text] for text in ("say 0", "busy 2", "status 500")] == [1, 3, 3]
    assert (job(judging).to_send, job(judging, again=True).to_send) == (3, 4)


@pytest.mark.usefixtures("one_at_a_time")
@pytest.mark.parametrize(
    ("fault", "cause", "step"),
    [
        ("401", "does not accept the key", "OPENAI_API_KEY"),
        ("400 API key not valid", "does not accept the key", "OPENAI_API_KEY"),
        ("404", "no such model", "RANKSCOPE_JUDGE_MODEL"),
        ("400 Invalid model: tiny", "no such model", "RANKSCOPE_JUDGE_MODEL"),
        ("307", "redirects", "OPENAI_BASE_URL"),
        ("429 insufficient_quota", "quota is used up", "Add credit"),
        ("402", "quota is used up", "Add credit"),
    ],
)
def test_a_lasting_refusal_ends_the_run_at_once_and_shows_no_key(
    server, new_set, fault, cause, step
):
    judging = new_set(*(f"status {fault} {n}" for n in range(9)))
    ending = run(judging)[-1]
    assert [one[:2] for one in server.requests] == [("/v1/chat/completions", "Bearer sesame")]
    assert ending.is_warning
    for words in ("9 pairs to go", cause, step, "no, Bearer …"):
        assert words in ending
    assert job(judging).to_send == 9


@pytest.mark.parametrize("fault", ["hang", "trickle"])
def test_a_server_that_hangs_is_reported_at_the_first_time_out(server, new_set, monkeypatch, fault):
    monkeypatch.setenv("RANKSCOPE_JUDGE_TIMEOUT", "1")
    monkeypatch.setenv("RANKSCOPE_JUDGE_CONCURRENCY", "1")
    ending = run(new_set(fault, "say 1", "say 2"))[-1]
    assert "did not answer in 1 s" in ending
    assert "RANKSCOPE_JUDGE_TIMEOUT" in ending
    assert len(server.requests) == 1


def test_one_slow_pair_does_not_end_the_run(server, new_set, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_JUDGE_TIMEOUT", "2")
    monkeypatch.setenv("RANKSCOPE_JUDGE_CONCURRENCY", "2")
    server.delay = 0.1
    judging = new_set("hang", *(f"say{n} 1" for n in range(30)))
    run(judging)
    assert (len(grades(judging)), server.seen["hang"]) == (30, 1)


def test_a_server_that_is_not_running_is_named(server, new_set, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_JUDGE_TRIES", "1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        assert "Check that it is running" in run(new_set("say 1"))[-1]


@pytest.mark.usefixtures("one_at_a_time")
def test_texts_that_are_refused_are_recorded_and_passed_over(server, new_set):
    long = [f"status 400 {n} exceeds the available context size" for n in range(10)]
    judging = new_set(*long, completion("", "content_filter"), "say 2")
    assert "11 pairs left unjudged, and passed over" in run(judging)[-1]
    assert (grades(judging), set(server.seen.values())) == ({"d11": 2}, {1})
    assert (job(judging).to_send, job(judging, again=True).to_send) == (0, 11)


@pytest.mark.usefixtures("one_at_a_time")
def test_unexplained_refusals_end_the_run_and_a_restart_gets_further(server, new_set):
    judging = new_set(*(f"status 400 {n}" for n in range(10)), "say 2")
    assert "8 requests in a row failed" in run(judging)[-1]
    run(judging)
    assert (grades(judging), len(server.requests)) == ({"d10": 2}, 11)


def test_a_cut_reply_is_no_grade_until_it_has_more_room(server, new_set, monkeypatch):
    judging = new_set("ponder 3")
    warning = run(judging)[-1]
    assert "cut off at 1,024 tokens. Raise RANKSCOPE_JUDGE_TOKENS" in warning
    assert (grades(judging), job(judging).pairs, job(new_set("ponder 3")).to_send) == ({}, 0, 1)
    monkeypatch.setenv("RANKSCOPE_JUDGE_TOKENS", "2000")
    run(judging)
    assert grades(judging) == {"d0": 3}


def test_only_a_finished_final_answer_is_a_grade(server, new_set):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "The grade is 1."}]}
    judging = new_set(
        completion([thought, {"type": "text", "text": "2"}]),
        completion([thought]),
        completion(None),
        completion("The grade is 1", "model_length"),
        completion("The grade is 1", "error"),
        completion("The grade is 1", None, usage={"completion_tokens": 1024}),
    )
    run(judging)
    assert grades(judging) == {"d0": 2}


def refusing(*rules):
    def refuses(request):
        for names, status, words in rules:
            if set(names) <= set(request):
                return status, json.dumps({"error": {"message": words}})
        return None

    return refuses


SERVERS = {
    "Ollama, llama.cpp": ([], {OLD, NEW, "temperature", "response_format"}),
    "Mistral": (
        [([NEW], 422, {"detail": [{"type": "extra_forbidden", "loc": ["body", NEW]}]})],
        {OLD, "temperature", "response_format"},
    ),
    "older Azure": (
        [
            ([NEW], 400, f"Unrecognized request argument supplied: {NEW}"),
            (["response_format"], 400, "json_schema is enabled only for api versions 2024-08-01"),
        ],
        {OLD, "temperature"},
    ),
    "OpenAI": (
        [([OLD, NEW], 400, f"Setting '{OLD}' and '{NEW}' at the same time is not supported.")],
        {NEW, "temperature", "response_format"},
    ),
    "a reasoning model": (
        [
            ([OLD], 400, f"Unsupported parameter: '{OLD}'. Use '{NEW}' instead."),
            (["temperature"], 400, "Unsupported value: 'temperature' does not support 0"),
        ],
        {NEW, "response_format"},
    ),
    "one that names what it wants": (
        [([NEW], 400, f"Use {OLD}, not {NEW}.")],
        {OLD, "temperature", "response_format"},
    ),
}


@pytest.mark.parametrize("name", SERVERS)
def test_each_server_ends_up_with_the_options_that_it_takes(server, new_set, name):
    rules, taken = SERVERS[name]
    server.refuses = refusing(*rules)
    judging = new_set(*(f"say{n} 1" for n in range(12)))
    assert run(judging) == ["12 pairs model-labelled."]
    accepted = [body for *_, body in server.requests if not server.refuses(body)]
    assert [set(body) - {"model", "messages"} for body in accepted] == [taken] * 12
    assert {accepted[0][limit] for limit in taken & {OLD, NEW}} == {1024}


def test_a_limit_that_is_too_high_under_any_name_is_named(server, new_set):
    server.refuses = lambda request: (400, f"{NEW if NEW in request else OLD} is above 512")
    assert "Lower RANKSCOPE_JUDGE_TOKENS" in run(new_set("say 1"))[-1]


def test_structured_output_is_asked_for(server, new_set):
    judging = new_set('say {"grade": 3}')
    run(judging)
    schema = server.requests[0][2]["response_format"]["json_schema"]["schema"]
    assert (schema["properties"]["grade"]["enum"], grades(judging)) == ([0, 1, 2, 3], {"d0": 3})


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_azure_address_keeps_its_version(server, new_set, monkeypatch, ending):
    deployment = server.address.replace("/v1", "/openai/deployments/mine")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{deployment}{ending}?api-version=2024-10-21")
    run(new_set("say 1"))
    path = "/openai/deployments/mine/chat/completions?api-version=2024-10-21"
    assert (server.requests[0][0], server.azure_key) == (path, "sesame")
