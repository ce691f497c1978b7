// The bar of causes, which filters, and the cards, which open or pin their queries.
// The template has escaped all text.

export default function ({ data, parentElement, setTriggerValue }) {
  const box =
    parentElement.querySelector(".gallery") ??
    parentElement.appendChild(Object.assign(document.createElement("div"), { className: "gallery" }));
  if (box.drawn !== data.html) {
    const stops = () => [...box.querySelectorAll("button, [tabindex]")];
    const focused = stops().indexOf(document.activeElement);
    box.innerHTML = box.drawn = data.html;
    stops()[focused]?.focus({ preventScroll: true });
  }
  const act = ({ target }) => {
    const { cause, query } = target.closest("[data-cause], [data-query]")?.dataset ?? {};
    if (cause) setTriggerValue("cause", { cause });
    else if (query !== undefined) setTriggerValue(target.closest(".pin") ? "pin" : "open", { query });
  };
  box.onclick = act;
  box.onkeydown = event => event.key === "Enter" && event.target.matches(".card") && act(event);
}
