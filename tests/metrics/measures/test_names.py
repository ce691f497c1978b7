import pytest

from metrics import InputError, Matrix, evaluate
from metrics.measures.names import parse_ks, parse_measure


@pytest.mark.parametrize(
    ("label", "name", "k"),
    [
        ("R@10", "Recall", 10),
        ("recall_1000", "Recall", 1000),
        ("MRR", "RR", None),
        ("recip_rank", "RR", None),
        ("mAP@100", "AP", 100),
        ("map_cut_100", "AP", 100),
        ("ndcg_cut_10", "nDCG", 10),
        ("ndcg_cut.10", "nDCG", 10),
        ("NDCG@10", "nDCG", 10),
        ("P_5", "P", 5),
        ("F1@5", "F1", 5),
        ("Rank-1", "Success", 1),
        ("map@r", "MAP@R", None),
        ("R-Precision", "Rprec", None),
        ("p@h2", "P@H", 2),
        ("P@H0", "P@H", 0),
        ("ERR@20(G=4)", "ERR", 20),
        ("median rank", "MedianRank", None),
    ],
)
def test_usual_spellings(label, name, k):
    measure = parse_measure(label)
    assert (measure.label, measure.name, measure.k) == (label, name, k)


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("Recal@10", "Did you mean Recall@10"),
        ("ndgc@5", "nDCG@5"),
        ("zzz", "The measures are Recall@k"),
        ("Recall", "needs a K"),
        ("F1", "needs a K"),
        ("Bpref@5", "takes no K"),
        ("P@0", "at least 1"),
        ("P@-3", "at least 1"),
        ("P@2.5", "whole number"),
        ("RBP(p=1)", "between 0 and 1"),
        ("AP(p=2)", "does not fit"),
        ("P@H", "needs a radius"),
    ],
)
def test_bad_names(label, message):
    with pytest.raises(InputError, match=message):
        parse_measure(label)


def test_ks():
    assert parse_ks("10, 1 5;10") == [10, 1, 5]
    for text, message in (
        ("", "at least one K"),
        ("1, x", 'not "x"'),
        ("0", "at least 1"),
        ("nan", "whole"),
    ):
        with pytest.raises(InputError, match=message):
            parse_ks(text)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gian": "linear"}, "Did you mean gain"),
        ({"gain": "log"}, "exponential or linear"),
        ({"level": 0}, "above 0"),
        ({"preset": "trec"}, "Choose rag"),
        ({"preset": "trec_eval"}, "needs ids"),
        ({"average": "classes"}, "needs labels"),
        ({"curves": "roc"}, "no curve"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        evaluate(Matrix([[1]]), ["AP"], **settings)
