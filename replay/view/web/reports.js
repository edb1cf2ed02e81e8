// The reports of diff and of why, as the command line prints them.

import { h } from "./dom.js";
import { link, withLinks } from "./links.js";
import { session } from "./store.js";

/**
 * @param {string} text
 * @param {number | undefined} tick at which its links open their rows; without one it has none
 * @param {string} phase likewise
 */
const printed = (text, tick, phase) => h("pre", {}, tick === undefined ? text : withLinks(text, { tick, phase }));

export function diffReport() {
  const { text = "", tick } = session.verdict ?? {};
  const page = h("a", { href: "report.html", target: "_blank" }, "Open as a page");
  return [h("div.title", {}, h("h2.plain", {}, "diff"), h("span.label"), page), printed(text, tick, "")];
}

export function whyReport() {
  const { text = "", phase = "", warning } = session.why ?? {};
  const tick = warning ? undefined : session.why?.tick;
  const there = tick !== undefined && link({ tick, phase }, `Go to tick ${tick}${phase && `, after ${phase}`}`);
  return [
    h("div.title", {}, h("h2.plain", {}, "why"), h("span.label"), there),
    warning && h("p.absence", {}, warning),
    printed(text, tick, phase),
  ];
}
