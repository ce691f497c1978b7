"""Read the summary and the controls off the page, and set a control."""

from tests.browser.actions import pick, type_in

_SUMMARY = """() => {
    const table = document.querySelector("table[aria-label=summary]");
    if (!table) return null;
    const grid = [...table.tBodies[0].rows].map(() => []);
    [...table.tBodies[0].rows].forEach((row, at) => [...row.cells].forEach(cell => {
        const bare = cell.cloneNode(true);
        bare.querySelectorAll("small").forEach(small => small.remove());
        let column = 0;
        while (column in grid[at]) column++;
        for (let down = 0; down < cell.rowSpan; down++) grid[at + down][column] = bare.textContent;
    }));
    const heads = [...table.tHead.rows[0].cells];
    return grid.map(row => [row[0], heads.flatMap(
        (head, column) => head.querySelector("abbr") ? [[head.textContent, row[column]]] : [])]);
}"""

_CONTROLS = """() => {
    const typed = widget => widget.querySelector("input").value;
    const readers = {
        stTextInput: typed,
        stNumberInput: typed,
        stSelectbox: typed,
        stCheckbox: widget => widget.querySelector("input").checked,
        stButtonGroup: widget => widget.querySelector("[aria-checked=true]")?.textContent,
    };
    return Object.entries(readers).flatMap(([kind, read]) =>
        [...document.querySelectorAll(`[data-testid=${kind}]`)].map(widget => [
            widget.querySelector("[data-testid=stWidgetLabel]")?.textContent.trim(),
            read(widget),
        ]));
}"""


def read_summary(page):
    """For each row, its system and each measure's figure as text. None if there is no table."""
    rows = page.evaluate(_SUMMARY)
    return rows and [(system, dict(figures)) for system, figures in rows]


def read_controls(page):
    """What each control shows, by label. An open popover or dialog wins over the page under it."""
    return dict(page.evaluate(_CONTROLS))


def _set_number(page, label, text):
    field = page.get_by_role("spinbutton", name=label, exact=True)
    field.fill(text)
    field.press("Enter")


def _set_toggle(page, label, is_on):
    if read_controls(page)[label] != is_on:
        page.get_by_test_id("stCheckbox").get_by_text(label, exact=True).click()


def _set_segment(page, label, title):
    group = page.get_by_test_id("stButtonGroup").filter(has_text=label)
    group.get_by_role("radio", name=title, exact=True).click()


SETTERS = {
    "text": type_in,
    "number": _set_number,
    "select": pick,
    "toggle": _set_toggle,
    "segments": _set_segment,
}
