// The cards of the gallery, each of which opens its query. The template has escaped all text.

export default function ({ data, parentElement, setTriggerValue }) {
  const box =
    parentElement.querySelector(".gallery") ??
    parentElement.appendChild(Object.assign(document.createElement("div"), { className: "gallery" }));
  if (box.drawn !== data.html) box.innerHTML = box.drawn = data.html;
  const open = event => {
    const card = event.target.closest("[data-query]");
    if (card) setTriggerValue("open", { query: card.dataset.query });
  };
  box.onclick = open;
  box.onkeydown = event => event.key === "Enter" && open(event);
}
