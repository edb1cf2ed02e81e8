// The search box, and its list of rows.

import { Latest } from "./api.js";
import { element, h, render, typed } from "./dom.js";
import { pathLink } from "./links.js";
import { noun, state } from "./store.js";

const box = typed("search", HTMLInputElement);
const results = element("results");
const searches = new Latest();

/** Resolves once the list matches the text in the box. */
let settled = Promise.resolve();

/** The index of the result that Enter selects. */
let chosen = 0;

function close() {
  searches.drop();
  results.hidden = true;
}

async function search() {
  const text = box.value.trim();
  const { tick } = state.address;
  if (text === "") {
    close();
    return;
  }
  const found = await searches.ask("search", { text, tick: String(tick), row: state.tickView?.row?.path ?? "" });
  if (!found) {
    return;
  }
  const links = found.entries.map((entry) => {
    const anchor = pathLink(entry.path);
    anchor.append(h("span", {}, entry.label));
    return anchor;
  });
  const remarks =
    links.length > 0 ? found.remarks : [`Nothing matches “${text}” at ${noun} ${tick}.`, ...found.remarks];
  render(results, remarks.length > 0 && h("p.remark", {}, remarks.join(" ")), links);
  results.hidden = false;
  choose(0);
}

/** @param {number} place */
function choose(place) {
  const links = [...results.querySelectorAll("a")];
  chosen = Math.min(Math.max(place, 0), links.length - 1);
  for (const [i, anchor] of links.entries()) {
    anchor.classList.toggle("current", i === chosen);
  }
  links[chosen]?.scrollIntoView({ block: "nearest" });
}

for (const type of ["input", "focus"]) {
  box.addEventListener(type, () => {
    settled = search();
  });
}
box.addEventListener("blur", close);
box.addEventListener("keydown", async (event) => {
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    choose(chosen + (event.key === "ArrowDown" ? 1 : -1));
  } else if (event.key === "Enter") {
    const text = box.value;
    await settled;
    if (!results.hidden && box.value === text) {
      results.querySelectorAll("a")[chosen]?.click();
    }
  }
});
results.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus until the click
results.addEventListener("click", (event) => {
  if (event.target instanceof Element && event.target.closest("a")) {
    box.value = "";
    box.blur();
  }
});
