// Copies the page's address. The browser knows it best, also behind a proxy.

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Browsers offer the clipboard only over HTTPS and on localhost.
    const field = Object.assign(document.createElement("textarea"), { value: text });
    field.style.cssText = "position: fixed; opacity: 0";
    document.body.append(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    return copied;
  }
}

export default function ({ parentElement }) {
  if (parentElement.querySelector(".copy-link")) return;
  const button = document.createElement("button");
  button.className = "copy-link";
  button.textContent = "Copy link";
  button.setAttribute("aria-live", "polite");
  button.style.cssText = `min-width: 6rem; height: 2rem; padding: 0 0.75rem; font-size: 0.875rem;
    color: inherit; background: var(--st-background-color); white-space: nowrap;
    border: 1px solid var(--st-border-color); border-radius: var(--st-button-radius)`;
  button.onclick = async () => {
    button.textContent = (await copy(location.href)) ? "Copied" : "Copy the address";
    setTimeout(() => (button.textContent = "Copy link"), 2000);
  };
  parentElement.append(button);
}
