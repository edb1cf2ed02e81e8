// The Script tab beside its listing: the selected thread with its calls, and its unit's other threads and statics.

import { choose } from "./address.js";
import { button, classes, h } from "./dom.js";
import { link, pathLink, tickLink } from "./links.js";
import { listingOf } from "./listing.js";
import { session, state } from "./store.js";

/** @typedef {import("./dom.js").Child} Child */

/** @param {{name: string, value: number | string}[]} variables */
function values(variables) {
  const rows = variables.map(({ name, value }) =>
    h("tr", {}, h("th", { scope: "row" }, name), h("td", {}, `${value}`)),
  );
  return h("table.variables", {}, h("tbody", {}, rows));
}

/** @param {Call} call */
function frame({ script, where, file, line, locals, operands }) {
  const stack = operands ? [{ name: "(operands)", value: operands.join(", ") }] : [];
  return h(
    "div.call",
    {},
    h("div", {}, h("b", {}, script), " ", link(choose({ file, line }), where)),
    values([...(locals ?? []), ...stack]),
  );
}

/**
 * Says when the thread is shown, and what it does then.
 * @param {TickView} tickView
 * @param {ScriptView} script
 */
function situation({ tick, phase }, script) {
  const { thread } = script;
  const within = script.phase ? `In phase ${script.phase} of tick ${tick}` : "As the match is set up";
  const between = phase ? `After phase ${phase} of tick ${tick}` : `At the end of tick ${tick}`;
  const advice = "Select a thread, or click a line to go to its next pass.";
  const cause = thread?.cause && link({ select: thread.cause.path, stop: thread.cause.stop }, "Go there.");
  return h(
    "p.situation",
    {},
    h("small", {}, thread?.kind ? within : between),
    thread?.text ?? (isThreadSelected() ? "There is no such thread." : advice),
    cause && " ",
    cause,
  );
}

const isThreadSelected = () => /^(thread|stack)\[/.test(state.selected);

/** @param {ScriptView} script */
function steps(script) {
  const noun = listingOf(script)?.noun ?? "line";
  const whose = isThreadSelected() ? "this thread" : "any thread";
  const disabled = !script.canStep || (isThreadSelected() && !script.thread);
  return h(
    "div.copy",
    { role: "group", "aria-label": "Step" },
    "Step",
    button("previousLine", "‹ Back", { disabled, title: `The previous ${noun} of ${whose} (J)` }),
    button("nextLine", "On ›", { disabled, title: `The next ${noun} of ${whose} (j)` }),
    button("copyLink", "Copy link", { class: "aside", title: "A link to what the page shows" }),
  );
}

/** @param {ScriptView} script */
function starts(script) {
  const disabled = !script.canStep;
  return h(
    "div.copy",
    { role: "group", "aria-label": "Thread start" },
    "Thread start",
    button("previousStart", "‹ Previous", { disabled, title: "Of any thread of the unit (Y)" }),
    button("nextStart", "Next ›", { disabled, title: "Of any thread of the unit (y)" }),
  );
}

/** @param {ScriptView} script */
function runs(script) {
  const links = session.sides.map(({ letter, name }) => {
    const anchor = link({ side: letter }, h(`b.${letter}`, { title: name }, letter));
    anchor.setAttribute("aria-current", String(letter === script.side));
    return anchor;
  });
  return h("nav.runs", { "aria-label": "Run" }, links);
}

/** @param {ScriptView} script */
function threads(script) {
  const isAtStop = Boolean(script.thread?.kind);
  const items = (script.threads ?? []).map(({ path, calls, text }) =>
    h(
      "li",
      { class: classes({ selected: !isAtStop && path === script.thread?.path }), title: text },
      pathLink(path),
      ` ${calls[0].script} `,
      h("small", {}, calls[0].where),
    ),
  );
  return [
    h("h3", {}, isAtStop ? "Threads at the end of the tick" : "Threads"),
    items.length > 0 ? h("ul.threads", {}, items) : h("p.remark", {}, "None."),
  ];
}

/**
 * @param {TickView} tickView
 * @returns {(Child | Child[])[]}
 */
export function script(tickView) {
  const { script } = tickView;
  if (!script) {
    return []; // it has been asked for
  }
  const { unit, thread, statics, problem } = script;
  const label = unit && tickView.row?.groups.find((group) => group.path === unit)?.label;
  const title = h(
    "div.title",
    {},
    h("h2", {}, thread?.path ?? (state.selected || "Script")),
    h("span.label", { title: label }, unit && link({ select: unit }, label || unit)),
    session.sides.length === 2 && runs(script),
  );
  if (!unit) {
    const seen = tickView.absence?.seen;
    return [title, h("p.absence", {}, problem, " ", seen !== undefined && tickLink(seen, `See it at tick ${seen}.`))];
  }
  return [
    title,
    steps(script),
    starts(script),
    h("div", {}, problem && h("p.absence", {}, problem)),
    situation(tickView, script),
    h("div.calls", {}, thread && [h("h3", {}, "Calls and locals"), ...thread.calls.map(frame)]),
    threads(script),
    h("div.statics", {}, statics && statics.length > 0 && [h("h3", {}, "Statics"), values(statics)]),
  ];
}
