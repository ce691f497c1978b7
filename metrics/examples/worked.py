"""For each kind of input, an example that is small enough to check by hand."""

from typing import NamedTuple


class Worked(NamedTuple):
    files: dict[str, str]
    choices: dict[str, str]


WORKED = {
    "matrix": Worked(
        {"scores.txt": "0.5 0.5 0.1\n0.2 0.9 0.9\n0.3 0.1 0.2", "truth.txt": "1\n1\n1"},
        {"ks": "1, 2", "direction": "rows"},
    ),
    "runs": Worked(
        {
            "run.json": '{"q1": ["d1", "d2", "d3", "d4"],\n "q2": ["d9"],\n "q3": ["zz"]}',
            "qrels.json": '{"q1": {"d2": 3, "d4": 1,\n        "d9": 2, "d5": 0},\n'
            ' "q2": {"d9": 1},\n "q3": {}}',
        },
        {"ks": "3"},
    ),
    "features": Worked(
        {
            "query_codes.txt": "1 1 0 0\n0 0 1 1",
            "gallery_codes.txt": "1 1 0 0\n1 0 0 0\n0 1 1 1\n0 0 1 1\n1 1 1 0",
            "query_labels.txt": "cat\ndog",
            "gallery_labels.txt": "cat\ndog\ncat\ndog\ncat",
        },
        {"ks": "3"},
    ),
}
