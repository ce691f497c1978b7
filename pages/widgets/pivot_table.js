// The leaderboard's table. Every text is set as text, so a user's names are never markup.

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

export default function ({ data, parentElement, setTriggerValue }) {
  const box =
    parentElement.querySelector(".pivot") ?? add(parentElement, "div", { className: "pivot" });
  const drawn = JSON.stringify(data);
  if (box.drawn === drawn) return;
  box.drawn = drawn;
  const buttons = () => [...box.querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  const table = document.createElement("table");
  table.ariaLabel = "leaderboard";

  const head = add(table, "thead");
  data.head.forEach((level, depth) => {
    const line = add(head, "tr");
    for (const textContent of depth ? [] : data.corner) {
      add(line, "th", { textContent, rowSpan: data.head.length, scope: "col", className: "words" });
    }
    for (const { text, span, column } of level) {
      const heading = add(line, "th", { colSpan: span, scope: column ? "col" : "colgroup" });
      if (!column) {
        add(heading, "div", { textContent: text, className: "group" });
        continue;
      }
      if (column === data.sorted) heading.ariaSort = "descending";
      const onclick = () => setTriggerValue("sort", column);
      add(heading, "button", { textContent: text, title: "Sort, with the best first", onclick });
    }
  });

  const body = add(table, "tbody");
  for (const row of data.body) {
    const line = add(body, "tr", { className: row.starts ? "starts" : "" });
    for (const { text, span } of row.headings) {
      add(line, "th", { textContent: text, rowSpan: span, scope: "row" });
    }
    if (row.baseline) line.lastChild.classList.add("baseline");
    for (const textContent of row.picks) add(line, "th", { textContent });
    for (const cell of row.cells) {
      const place = add(line, "td");
      if (!cell.systems.length) {
        const className = cell.mean ? "published" : "gap";
        add(place, cell.best ? "b" : "span", { textContent: cell.mean ?? "–", title: cell.tip, className });
        continue;
      }
      const button = add(place, "button", { title: cell.tip, ariaPressed: cell.selected });
      button.onclick = event => {
        const adding = event.shiftKey || event.ctrlKey || event.metaKey;
        setTriggerValue("pick", { systems: cell.systems, direction: cell.direction, adding });
      };
      add(button, cell.best ? "b" : "span", { textContent: cell.mean || "–", className: "mean" });
      if (cell.std) add(button, "small", { textContent: ` ± ${cell.std}` });
      if (data.marked) add(button, "i", { textContent: cell.mark, className: cell.outcome });
    }
  }
  box.replaceChildren(table);
  buttons()[focused]?.focus({ preventScroll: true });
}
