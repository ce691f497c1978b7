// Tells the page which heading of the summary was clicked. The table itself is plain HTML.

export default function ({ setTriggerValue }) {
  function clicked(event) {
    const heading = event.target.closest?.("table[aria-label=summary] thead button");
    if (heading) setTriggerValue("sort", heading.value);
  }
  document.addEventListener("click", clicked);
  return () => document.removeEventListener("click", clicked);
}
