// The lines of text logs, side by side.

import { classes, h } from "./dom.js";
import { pager } from "./links.js";
import { noun, session } from "./store.js";

/** @param {LinePair} line */
function row({ numbers, parts, differs, skipped, focus }) {
  const cells = session.sides.flatMap(({ letter }, side) => {
    const words = (parts[side] ?? []).map((part, i) => (i % 2 === 0 ? part : h("mark", {}, part)));
    const isThere = numbers[side] > 0;
    const cell = isThere ? h(`td.${letter}`, {}, words, skipped && h("small", {}, " (not compared)")) : h("td.gap");
    return [h("td.number", {}, isThere && String(numbers[side])), cell];
  });
  return h("tr", { class: classes({ differs, skipped, focus }) }, cells);
}

/** @param {TickView} tickView */
export function text(tickView) {
  if (!tickView.text) {
    return []; // it has been asked for
  }
  const { lines, page, holds } = tickView.text;
  const heads = session.sides.flatMap(({ letter, name }, side) => [
    h("th.number", {}, session.sides.length === 2 && h(`b.${letter}`, {}, letter)),
    h("th", { title: name }, holds[side] ? name : `It has no lines for this ${noun}.`),
  ]);
  return [
    h("div.title", {}, h("h2.plain", {}, `Lines of ${noun} ${tickView.tick}`), h("span.label"), pager(page)),
    h("table.lines", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, lines.map(row))),
  ];
}
