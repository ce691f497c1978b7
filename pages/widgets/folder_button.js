// Lets the page's one uploader take a whole folder, dragged or chosen, with its paths.

// The uploader names a file by its webkitRelativePath, which a browser fills in only for a folder
// that was chosen. For one that was dragged, the drop zone notes the path as relativePath.
const native = Object.getOwnPropertyDescriptor(File.prototype, "webkitRelativePath");
if (native && !native.get.knowsDragged) {
  const get = function () {
    return native.get.call(this) || (this.relativePath ?? "").replace(/^\.?\//, "");
  };
  get.knowsDragged = true;
  Object.defineProperty(File.prototype, "webkitRelativePath", { ...native, get });
}

export default function ({ parentElement }) {
  if (parentElement.querySelector(".choose-folder")) return;
  const button = document.createElement("button");
  button.className = "choose-folder";
  button.textContent = "Choose a folder";
  button.onclick = () => {
    const input = button.closest("[class*=st-key-drop-zone]").querySelector("input[type=file]");
    const restore = () => setTimeout(() => (input.webkitdirectory = false));
    for (const event of ["change", "cancel"]) input.addEventListener(event, restore, { once: true });
    input.webkitdirectory = true;
    input.click();
  };
  parentElement.append(button);
}
