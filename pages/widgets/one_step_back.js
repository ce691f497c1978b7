// Makes each thing that the user does one step of Back. Streamlit adds a step for every change of
// the address, and one click on a page's link changes it twice: first the page, then its files.

if (!history.pushState.isMerging) {
  const push = history.pushState.bind(history);
  let acted = false;
  for (const event of ["pointerdown", "click", "keydown", "change", "drop"]) {
    window.addEventListener(event, () => (acted = true), true);
  }
  history.pushState = (...given) => {
    acted ? push(...given) : history.replaceState(...given);
    acted = false;
  };
  history.pushState.isMerging = true;
}

export default function ({ parentElement }) {
  parentElement.closest(".stElementContainer")?.style.setProperty("display", "none");
}
