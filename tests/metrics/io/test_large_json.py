"""Large JSON runs are read without Python objects. The general reader is the oracle for them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics import InputError
from metrics.io.files import File
from metrics.io.formats import json as json_format
from metrics.io.formats.base import NumbersByKey
from metrics.io.opening import parts_of
from metrics.io.runs import read_run

RUN = '{"q1": {"a": 0.5, "b": 2}, "q2": {}, "q3": {"a": -1e-3}}'


def parts(text, large_from=40):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_format, "_LARGE", large_from)
        patch.setattr(json_format, "_KEYS_AT_ONCE", 2)
        return parts_of(File("run.json", text.encode()))


def outcome(text, large_from):
    try:
        runs = {part: read_run(part) for part in parts(text, large_from)}
    except InputError as error:
        return str(error)
    return {
        (part.name, repr(dict(part.content)), run.notes): [
            *(ids.to_pylist() for ids in (run.queries, run.doc)),
            *(numbers.tolist() for numbers in (run.query, run.value) if numbers is not None),
        ]
        for part, run in runs.items()
    }


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (RUN, ["run.json"]),
        ("\ufeff" + json.dumps(json.loads(RUN), indent="\t").replace("\n", "\r\n"), ["run.json"]),
        (f'{{"mteb_model_meta": {{"name": "e5"}}, "default": {{"test": {RUN}}}}}', ["run.json"]),
        (f'{{"bm25": {RUN}, "e5": {RUN}}}', ["run.json:bm25", "run.json:e5"]),
    ],
)
def test_a_run_goes_straight_into_arrays(text, names):
    found = parts(text)
    assert [part.name for part in found] == names
    for part in found:
        run = read_run(part)
        assert isinstance(part.content, NumbersByKey)
        assert run.queries.to_pylist() == ["q1", "q2", "q3"]
        assert (run.query.tolist(), run.doc.to_pylist()) == ([0, 0, 2], ["a", "b", "a"])
        assert run.value.tolist() == [0.5, 2, -0.001]


IDS = st.text('ab"\\{}:, é\n😀', min_size=1, max_size=4)
SCORES = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**25), 10**25)


@settings(max_examples=100, deadline=None)
@given(st.dictionaries(IDS, st.dictionaries(IDS, SCORES, min_size=1), min_size=1), st.booleans())
def test_any_ids_and_scores_are_read_as_they_were_written(run, escaped):
    (part,) = parts(json.dumps(run, ensure_ascii=escaped), large_from=1)
    entries = read_run(part)
    assert isinstance(part.content, NumbersByKey)
    assert entries.doc.to_pylist() == [doc for docs in run.values() for doc in docs]
    assert entries.value.tolist() == [float(n) for docs in run.values() for n in docs.values()]


@pytest.mark.parametrize(
    "last",
    [
        *(f'"q4": {{"c": {n}}}' for n in ("NaN", "Infinity", "1e999", "9" * 400, "null", "true")),
        *(f'"q4": {{"c": {n}}}' for n in ("01", "1.", ".5", "+1", "1e", "1 2", "nan", "1,", "")),
        *(f'"q4": {{"c": {n}}}' for n in ('"3"', "[3]", "{}", '{"d": 3}')),
        *(f'"q4": {{{doc}: 1}}' for doc in ('""', r'"\ud83d"', r'"\x"', '"a\tb"', "c")),
        *(f'"q4": {entry}' for entry in ("null", "7", '"c"', '["c", "d"]', '[["c", 1]]')),
        '"q4": {"c": 1, "c": 2}',
        '"q4": {"c": 1, "c": 1}',
        r'"q4": {"c": 1, "\u0063": 2}',
        '"q1": {"c": 1}',
        '"q2": {}',
        r'"\ud83d": {"c": 1}',
        '\n// a comment\n"q4": {"c": 1}',
        '"q4": {"c": 1',
        '"q4": {"c": 1}}\n{"q5": {"c": 1}',
    ],
)
@pytest.mark.parametrize("wrapping", ["%s", '{"test": %s}'])
def test_the_unusual_is_read_or_refused_as_in_a_small_file(last, wrapping):
    text = wrapping % f"{RUN[:-1]}, {last}}}"
    assert outcome(text, 40) == outcome(text, 1 << 20)
