// How the two sides differ at the current tick.

import { breakable, h } from "./dom.js";
import { link, pathLink, withLinks } from "./links.js";
import { noun } from "./store.js";

/** @param {DifferingRow} row */
function rowLines(row) {
  const only = row.only && h("em.only", {}, `only in ${row.only}`);
  const head = row.path && h("tr", {}, h("th", { colspan: 3 }, pathLink(row.path), h("span", {}, row.label), only));
  const fields = row.only ? [] : (row.fields ?? []);
  const lines = fields.map(({ name, a, b, note }) => {
    const path = row.path + (row.path === "" || name === "" || name.startsWith("[") ? "" : ".") + name;
    const cells = [h("td.a", {}, a), h("td.b", {}, b, note && h("small", {}, ` ${note}`))];
    return h("tr", { "data-path": path }, h("td", {}, link({ select: path }, ...breakable(name || "value"))), cells);
  });
  return h("tbody", {}, head, lines);
}

/** @param {TickView} tickView */
export function differences(tickView) {
  if (!tickView.difference) {
    return [];
  }
  const { result, extent, notes, rows, omitted, remark } = tickView.difference;
  const verdict = { same: "Same", different: "Different", unknown: "Not compared" }[result];
  const when = tickView.phase ? `after ${tickView.phase} in tick ${tickView.tick}` : `at ${noun} ${tickView.tick}`;
  const terms = (notes ?? []).flatMap(({ heading, lines }) => [
    h("dt", {}, heading),
    ...lines.map((line) => h("dd", {}, withLinks(line))),
  ]);
  const letters = ["a", "b"].map((letter) => h("th", {}, h(`b.${letter}`, {}, letter)));
  const head = h("thead", {}, h("tr", {}, h("th", {}, "Row and field"), letters));
  return [
    h("div.title", {}, h("h2.plain", {}, `${verdict} ${when}`), h("span.label", {}, extent)),
    h("p.remark", {}, omitted > 0 ? `These are the first. diff --tick ${tickView.tick} --all lists the rest.` : remark),
    h("dl.summary", {}, terms),
    rows && h("table.differences", {}, head, rows.map(rowLines)),
  ];
}
