"""What the library says that the summary should hold."""

import re
from dataclasses import dataclass, field

import metrics


@dataclass
class Question:
    """Each control writes its meaning here."""

    cuts: set[int] = field(default_factory=set)
    more_measures: list[str] = field(default_factory=list)
    percent: bool = False
    rows: list[dict] = field(default_factory=lambda: [{}])  # source options, for a system's rows
    source: dict = field(default_factory=dict)
    evaluate: dict = field(default_factory=dict)


def evaluated(held, question, system, options, measures):
    contents = {file: held.dataset.contents[file] for file in held.files}
    own = contents[held.systems[system]]
    source = held.dataset.source(own, contents, **question.source, **options)
    return metrics.evaluate(source, measures, **question.evaluate)


def is_rounded(text, value):
    return abs(float(text) - value) <= 0.5001 * 10 ** -len(text.partition(".")[2])


def check_summary(summary, held, question):
    assert summary, "There is no summary."
    asked = [(name, options) for name in held.systems for options in question.rows]
    assert [name for name, _ in summary] == [name for name, _ in asked]
    for (name, figures), (_, options) in zip(summary, asked, strict=True):
        assert set(question.more_measures) <= set(figures)
        usual = " ".join(set(figures) - set(question.more_measures))
        assert set(map(int, re.findall(r"@(\d+)", usual))) == question.cuts, usual
        means = evaluated(held, question, name, options, list(figures)).means
        for measure, text in figures.items():
            is_share = not re.search("Rank|rSum", measure)
            value = means[measure] * (100 if question.percent and is_share else 1)
            assert is_rounded(text, value), f"{name}: {measure} {text} ≠ {value}"
