// Streamlit's shortcuts know the digits above the letters alone, so pass the keypad's on as those.

function passOn(event) {
  const isDigit = /^\d$/.test(event.key);
  if (event.location !== KeyboardEvent.DOM_KEY_LOCATION_NUMPAD || !isDigit) return;
  const { type, key, repeat, altKey, ctrlKey, metaKey } = event;
  const asDigit = { key, code: `Digit${key}`, keyCode: key.charCodeAt(0), bubbles: true };
  event.stopImmediatePropagation();
  event.target.dispatchEvent(new KeyboardEvent(type, { ...asDigit, repeat, altKey, ctrlKey, metaKey }));
}

export default function ({ parentElement }) {
  parentElement.closest(".stElementContainer")?.style.setProperty("display", "none");
  const listening = new AbortController();
  for (const type of ["keydown", "keyup"]) {
    window.addEventListener(type, passOn, { capture: true, signal: listening.signal });
  }
  return () => listening.abort();
}
