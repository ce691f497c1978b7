import json
import re
from html import unescape
from unittest.mock import Mock

import numpy as np
import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

import app  # noqa: F401  (loads outside a script run, as under a server)
from tests import samples


@pytest.fixture(autouse=True)
def no_search_for_components(monkeypatch):
    """Each new session would look through every installed package. The app needs none."""
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", Mock())


class Dashboard:
    def __init__(self, root):
        self.root = root
        self.test = AppTest.from_string("import app; app.main()", default_timeout=60).run()

    def run(self):
        self.test.run()
        assert not self.test.exception
        return self

    def go(self, kind, **address):
        self.kind = kind
        self.test.query_params = address
        self.test.switch_page(str(self.root / "pages" / f"{kind}.py"))
        return self.run()

    def drop(self, files):
        for name, data in files.items():
            self.test.file_uploader[0].upload(
                name, data if isinstance(data, bytes) else samples.npy(np.array(data))
            )
        return self.run()

    def click(self, label):
        next(button for button in self.test.button if label in (button.label, button.key)).click()
        return self.run()

    def control(self, name):
        keys = ((node, getattr(node, "key", None) or "") for node in self.test._tree)
        return next(node for node, key in keys if key.partition("#")[0] == f"{self.kind}.{name}")

    def set(self, name, value):
        self.control(name).set_value(value)
        return self.run()

    def choose(self, **choices):
        self.state.choices.update(choices)
        return self.run()

    @property
    def state(self):
        return self.test.session_state[f"{self.kind}.state"]

    def open(self, key, value):
        self.test.session_state[f"{self.kind}.{key}"] = value
        return self.run()

    def table(self, name="summary"):
        """Each row's cells as text, without the small print."""
        (html,) = (e.value for e in self.test.html if f'aria-label="{name}"' in e.value)
        rows = re.findall("<tr>(.*?)</tr>", re.sub("<small.*?</small>", "", html))
        return [
            [unescape(re.sub("<.*?>", "", c)) for c in re.findall("<t[hd].*?</t[hd]>", row)]
            for row in rows
        ]

    def leaderboard(self):
        """Each cell, as the page hands it to its table, by its row and its column."""
        mounted = (node.proto for node in self.test.get("bidi_component"))
        (table,) = (json.loads(one.json) for one in mounted if one.component_name == "pivot_table")
        columns = [heading["column"] for heading in table["head"][-1]]
        return {
            (row["headings"][-1]["text"], column): cell
            for row in table["body"]
            for column, cell in zip(columns, row["cells"], strict=True)
        }

    def figures(self, row=1):
        table = self.table()
        return dict(zip(table[0], table[row], strict=True))

    def plots(self):
        return [json.loads(chart.proto.spec) for chart in self.test.get("plotly_chart")]

    @property
    def signature(self):
        return self.test.main.caption[-1].value.strip("`")

    @property
    def errors(self):
        return [error.value.replace("` ", "").replace(" `", "") for error in self.test.error]


@pytest.fixture
def page(pytestconfig):
    """Open a page in a new session."""
    return lambda kind, **address: Dashboard(pytestconfig.rootpath).go(kind, **address)
