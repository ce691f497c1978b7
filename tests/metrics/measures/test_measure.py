"""What every measure tells the tables, tests and plots about itself."""

import pytest

from metrics.measures.names import parse_measure


@pytest.mark.parametrize(
    ("label", "is_paired", "sign", "is_share", "is_cut", "plain", "percent"),
    [
        ("nDCG@10", True, 1, True, True, "0.5000", "50.00"),
        ("mAP", True, 1, True, False, "0.5000", "50.00"),
        ("P@H2", True, 1, True, False, "0.5000", "50.00"),
        ("DCG@5", True, 1, False, True, "0.5000", "0.5000"),
        ("MeanRank", True, -1, False, False, "0.500", "0.500"),
        ("MedR", False, -1, False, False, "0.5", "0.5"),
        ("r_sum", False, 1, False, True, "0.50", "0.50"),
    ],
)
def test_a_measure_describes_itself(label, is_paired, sign, is_share, is_cut, plain, percent):
    measure = parse_measure(label)
    assert (measure.is_paired, measure.sign) == (is_paired, sign)
    assert (measure.is_share, measure.is_cut) == (is_share, is_cut)
    assert (measure.format(0.5), measure.format(0.5, percent=True)) == (plain, percent)


def test_only_a_sum_has_parts():
    assert parse_measure("rSum").parts == ("Recall@1", "Recall@5", "Recall@10")
    assert parse_measure("Recall@1").parts == ()
