import math

import pytest
from pytest import approx

from metrics import Features, InputError, Matrix, Run, expect, explain

GRADED = Run({"q": {"a": 2, "b": 1}}, {"q": {"a": 1, "b": 3}})
PATTERN = Matrix([[8, 7, 6, 5, 4, 3, 2, 1]], {0: [0, 2, 5, 7]})  # + - + - - + - +


def changes(answer):
    return [match.changes for match in answer.matches]


@pytest.mark.parametrize("value", ["0.7967", ".7967", "79.67", "79,67 %", "0.80", 0.797])
def test_a_fraction_or_a_percentage_to_the_digits_typed(value):
    assert changes(expect(GRADED, "nDCG", value)) == [{"gain": "linear"}]


def test_trailing_zeros_count():
    answer = expect(GRADED, "nDCG", "0.8000")
    assert answer.matches == []
    assert answer.nearest.changes == {"gain": "linear"}
    assert "None does" in str(answer)
    assert "The nearest is 0.7967" in str(answer)


def test_the_current_settings_need_no_change():
    answer = expect(GRADED, "nDCG", "70.98")
    assert (changes(answer), answer.tried) == ([{}], 1)


def test_several_that_fit_are_all_named_with_the_number_tried():
    answer = expect(Matrix([[3, 2, 1]], {0: [0, 2]}), "AP@2", "0.5000", ap="found")
    assert changes(answer) == [{"ap": "relevant"}, {"ap": "capped"}, {"ap": "trapezoid"}]
    assert "fits 3 settings: ap=relevant (0.5000)" in str(answer)
    assert f"Tried {answer.tried} combinations" in str(answer)


def test_the_cut_left_off():
    assert changes(expect(PATTERN, "AP@3", f"{(1 + 2 / 3 + 3 / 6 + 4 / 8) / 4:.4f}")) == [
        {"cut": "none"}
    ]


def test_two_changes_when_one_is_not_enough():
    # Hits at 1 and 3 of 4, and a query with none in its top 3.
    source = Matrix([[6, 5, 4, 3, 2, 1]] * 2, {0: [0, 2, 4, 5], 1: [5]})
    by_chance = {"ap": "capped", "values": "distances"}  # (2/3 + 1) / 2
    assert changes(expect(source, "AP@3", "83.33")) == [{"ap": "found", "nohit": "skip"}, by_chance]


def test_another_distance_or_direction():
    source = Features([[1.0, 0.0]], [[9.0, 9.0], [0.5, 0.1], [1.0, 0.3]], truth=[0])
    assert changes(expect(source, "MeanRank", "1")) == [
        {"distance": "hamming"},
        {"distance": "dot"},
        {"direction": "columns"},
        {"variant": "center"},
    ]


def test_rsum_is_not_read_as_a_percentage():
    assert changes(expect(Matrix([[0, 1], [1, 0]]), "rSum", "600")) == [{"values": "distances"}]


def test_a_value_that_is_no_number():
    with pytest.raises(InputError, match="must be a number"):
        expect(GRADED, "nDCG", "high")


def test_explain_gives_each_preset_that_applies_and_each_switch():
    table = explain(PATTERN, ["AP@3", "WAP@3"])
    expected = {
        "as set": 5 / 12,
        "preset=hashing": 5 / 6,
        "ap=found": 5 / 6,
        "ap=capped": 5 / 9,
        "ap=first": 13 / 18,
    }
    assert table["AP@3"][list(expected)].to_dict() == approx(expected)
    assert "preset=trec_eval" not in table.index
    assert math.isnan(table.loc["ties=expected", "WAP@3"])
    assert explain(GRADED, "nDCG").loc["preset=trec_eval", "nDCG"] == approx(0.7967, abs=5e-5)
