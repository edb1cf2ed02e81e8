// Copies a text to the clipboard, and shows a notice.

import { element } from "./dom.js";
import { notify } from "./store.js";

const toastTime = 2500;
let timer = 0;

/** @param {string} text */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    notify(`The browser does not let this page copy. The text is: ${text}`);
    return;
  }
  const toast = element("toast");
  toast.textContent = `Copied ${text}`;
  toast.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(() => {
    toast.hidden = true;
  }, toastTime);
}
