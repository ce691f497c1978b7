// Keeps the browser's history, the page's address and the server in step.

// Streamlit adds a step of Back for every change of the address, and one click on a page's link
// changes it twice: first the page, then its files. Here each action of the user's is one step.
function mergeSteps() {
  const push = history.pushState.bind(history);
  let acted = false;
  for (const event of ["pointerdown", "click", "keydown", "change", "drop"]) {
    window.addEventListener(event, () => (acted = true), true);
  }
  history.pushState = (...given) => {
    acted ? push(...given) : history.replaceState(...given);
    acted = false;
  };
}

// After a sleep or a restart, the new session knows no control until it has drawn the page, so the
// first click would be lost. Have it follow the address at once, as it does after Back.
function followOnReconnecting() {
  const state = "data-test-connection-state";
  new MutationObserver((changes) => {
    if (changes.at(-1).target.getAttribute(state) === "CONNECTED") {
      window.dispatchEvent(new PopStateEvent("popstate"));
    }
  }).observe(document.body, { subtree: true, attributeFilter: [state] });
}

// The button at the foot of the page opens another view, which starts at its top as a link's would.
function openAtTheTop() {
  window.addEventListener("click", ({ target }) => {
    if (target.closest?.(".st-key-another-number")) target.closest(".stMain").scrollTo(0, 0);
  });
}

if (!window.rankscopeFollowsAddress) {
  window.rankscopeFollowsAddress = true;
  mergeSteps();
  followOnReconnecting();
  openAtTheTop();
}

export default function ({ parentElement }) {
  parentElement.closest(".stElementContainer")?.style.setProperty("display", "none");
}
