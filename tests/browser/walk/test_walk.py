"""For a long walk: ``WALK_STEPS=300 WALK_SEED=7 pytest tests/browser/walk``."""

import os

import pytest

from .datasets import DATASETS
from .features.leaderboard import visit_a_grid
from .walker import Walk

pytestmark = pytest.mark.browser

STEPS = int(os.environ.get("WALK_STEPS", 12))
SEED = os.environ.get("WALK_SEED", "0")


@pytest.mark.parametrize("kind", DATASETS)
def test_controls_and_numbers_are_what_the_user_chose(visit, kind, tmp_path):
    page = visit(kind)
    try:
        Walk(page, kind, SEED).run(STEPS)
    except Exception as error:
        page.screenshot(path=tmp_path / "end.png")
        error.add_note(f"The page at the end: {tmp_path / 'end.png'}")
        raise


def test_a_grid_is_what_the_user_chose(visit):
    walk = Walk(visit("runs"), "runs", SEED)
    walk.trail.append("a grid")
    try:
        visit_a_grid(walk, STEPS)
    finally:
        print(*walk.trail)
