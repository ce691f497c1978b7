import pytest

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
    "Grade 2",
    "2.0",
    "2. Highly relevant",
    "2 (highly relevant)",
    "2.\n\nIt names the cause.",
    "**Grade:** 2.0",
    "Answer: 2",
    r"\boxed{2}",
    "The grade is 1, I think. No.</think>\n\n2",
    "[THINK]So the grade is 1.[/THINK]2",
    "<|channel|>analysis<|message|>grade: 1<|end|><|channel|>final<|message|>2",
    '```json\n{"why": "a score: 1 is too low", "grade": 2}\n```',
    '{"grade": "2"}',
    '{"grade": 2.0}',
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
    "[THINK]the grade is 2",
    "The grade is 2.</think>",
    "1. Read the query",
    "1. Highly relevant",
    "It is not grade 3",
    "Grade 1 or grade 2",
    "2.05",
    '{"grade": 11}',
    '{"grade": true}',
    '{"grade": null}',
]


@pytest.mark.parametrize("reply", READABLE + UNREADABLE)
def test_a_reply_is_read_only_if_it_is_clear(reply):
    assert grade_in(reply, scale_to(3.0)) == (2 if reply in READABLE else None)
