// The inspector: the selected row, with its children.

import { differences } from "./differences.js";
import { button, classes, count, h } from "./dom.js";
import { eventLines } from "./events.js";
import { link, pathLink, tickLink, withLinks } from "./links.js";
import { changed, session, state } from "./store.js";

/** @typedef {import("./dom.js").Child} Child */

/** @type {Map<string, boolean>} whether the user has opened or closed a child, by its path */
const choices = new Map();

/** @param {string} choice "+" or "-", and then a path */
export function unfold(choice) {
  choices.set(choice.slice(1), choice[0] === "+");
  changed();
}

/** @param {string} path */
const tableOf = (path) => path.slice(0, path.lastIndexOf("["));

/**
 * @param {Value | null} value
 * @returns {Element[]} its two cells
 */
function cells(value) {
  if (!value) {
    return [h("td.value.absent", {}, "absent"), h("td.raw")];
  }
  const text = value.link === value.text ? pathLink(value.link) : value.text;
  const note = value.link && value.link !== value.text ? pathLink(value.link) : value.note;
  return [
    h("td.value", {}, h("span", {}, text), note && " ", note && h("small", {}, note)),
    h("td.raw", {}, value.raw !== value.text && value.raw),
  ];
}

/**
 * Returns the lines of a field: one, or one for each side if those are not the same.
 * @param {Field} field
 * @param {Frame} frame
 */
function lines(field, frame) {
  const known = field.values.filter((_, side) => frame.sides[side].known);
  const isAlike = !field.differs && known.every((value) => value?.raw === known[0]?.raw);
  const { differs, changed } = field;
  const kinds = { differs, changed, selected: field.path === state.selected };
  const marks = [differs && h("i.differs", { title: "The runs differ" }, "≠"), changed && changeMark()];
  const name = h("th", { scope: "row", rowspan: !isAlike && 2 }, pathLink(field.path, field.name), marks);
  if (isAlike) {
    const zero = known[0]?.raw === "0";
    return [h("tr", { class: classes({ ...kinds, zero }), "data-path": field.path }, name, h("td"), cells(known[0]))];
  }
  return session.sides.map(({ letter }, side) => {
    const attributes = { class: classes(kinds), "data-path": field.path, "data-side": letter };
    return h(
      "tr",
      attributes,
      side === 0 && name,
      h("td", {}, h(`b.${letter}`, {}, letter)),
      cells(field.values[side]),
    );
  });
}

const changeMark = () => h("i.changes", { title: "This phase has changed it" }, "●");

/**
 * @param {Group} group
 * @param {Frame} frame
 */
function contents(group, frame) {
  const entries = (group.entries ?? []).map((entry) => h("li", {}, pathLink(entry.path), h("span", {}, entry.label)));
  const body = group.fields.flatMap((field) => lines(field, frame));
  return [
    entries.length > 0 && h("ul.entries", {}, entries),
    body.length > 0 && h("table.fields", {}, h("tbody", {}, body)),
    Boolean(group.more) && h("p.remark", {}, `And ${group.more} more. Search finds them.`),
  ];
}

/**
 * Says which side has a row, unless all do whose state is known.
 * @param {Group} group
 * @param {Frame} frame
 */
function onlyIn(group, frame) {
  const lacking = group.has.findIndex((has, side) => !has && frame.sides[side].known);
  return lacking >= 0 && h("em.only", {}, `only in ${session.sides[1 - lacking].letter}`);
}

/**
 * Returns a child in a line: what is not zero, and for a thread where it is.
 * @param {Group} group
 */
function gist(group) {
  const values = group.fields.flatMap(({ name, values }) => {
    const value = values.find(Boolean);
    return value ? [{ name, ...value }] : [];
  });
  const [status, pc] = ["state", "pc"].map((name) => values.find((value) => value.name === name));
  if (tableOf(group.path) === "thread" && status && pc) {
    return [status.text, pc.text.replace(/^\d+ \(.*?: (.*)\)$/, "$1"), pc.note].filter(Boolean).join(" · ");
  }
  const told = values.filter((value, i) => value.raw !== "0" || (i === 0 && /^[a-z]/.test(value.text)));
  return told.map((value) => `${value.name} ${value.link ?? value.text}`).join(" · ");
}

/**
 * @param {Group} group
 * @param {Frame} frame
 */
function child(group, frame) {
  const isSelected = state.selected === group.path;
  const isOpen = choices.get(group.path) ?? (state.selected.startsWith(group.path) || frame.row?.path === "");
  const toggle = button("unfold", "", {
    value: (isOpen ? "-" : "+") + group.path,
    "aria-expanded": String(isOpen),
    "aria-label": `Fields of ${group.path}`,
  });
  const head = h(
    "div.head",
    { class: classes({ selected: isSelected }), "data-path": group.path },
    toggle,
    pathLink(group.path),
    group.differs && h("i.differs", { title: "The runs differ" }, "≠"),
    group.changed && changeMark(),
    onlyIn(group, frame),
    h("span.label", {}, group.label?.replace(/ of .*|.*, side \d+$/, "")),
    h("span.gist", { title: gist(group) }, !isOpen && gist(group)),
  );
  return h("div.child", {}, head, isOpen && contents(group, frame));
}

/**
 * Returns the lines at the top: what differs, what the unit is doing, and what has happened to it.
 * @param {Frame} frame
 * @param {Group[]} groups
 */
function summary(frame, groups) {
  const few = 8;
  const plan = frame.sides.find((side) => side.plan)?.plan;
  const differing = groups.flatMap((group, i) => {
    const fields = group.fields.filter((field) => field.differs);
    return i === 0 ? fields.map((f) => pathLink(f.path, f.name)) : group.differs ? [pathLink(group.path)] : [];
  });
  /** @param {Stop} stop */
  const place = (stop) => stop.row ?? `(${Math.round(stop.x)}, ${Math.round(stop.z)})`;
  const orders = (plan?.orders ?? []).map((stop) => h("span", {}, withLinks(`${stop.name} ${place(stop)}`)));
  const targets = [...new Set(plan?.targets?.map(place))].map((target) => h("span", {}, withLinks(target)));
  /** @type {[string, Element[]][]} */
  const topics = [
    ["Differs in", differing],
    ["Orders", orders],
    ["Targets", targets],
  ];
  const terms = topics.flatMap(([term, items]) => {
    const shown = items.slice(0, few).flatMap((item, i) => [i > 0 && ", ", item]);
    const rest = items.length > few && ` and ${items.length - few} more`;
    return items.length > 0 ? [h("dt", {}, term), h("dd", {}, shown, rest)] : [];
  });
  return h("dl.summary", {}, terms);
}

/**
 * @param {Frame} frame
 * @param {Group | undefined} own
 */
function title(frame, own) {
  const path = frame.row?.path ?? state.selected;
  const whose = frame.sides.some((side) => !side.known) && session.sides[frame.sides.findIndex((side) => side.known)];
  return h(
    "div.title",
    {},
    h("h2", {}, path || "State"),
    h("span.label", {}, own?.label),
    own && onlyIn(own, frame),
    whose && h("em.only", {}, `${whose.letter}’s values`),
    state.selected !== "" && button("deselect", "×", { "aria-label": "Select nothing", title: "Select nothing (Esc)" }),
  );
}

/** @param {Frame} frame */
function copyBar(frame) {
  const commands = frame.commands.map(({ name, line }) => button("copy", name, { value: line, title: line }));
  const path = state.selected && button("copy", "path", { value: state.selected, title: `${state.selected} (c)` });
  const address = button("copyLink", "link", { title: "A link to what the page shows" });
  return h("div.copy", { role: "group", "aria-label": "Copy" }, "Copy", path, commands, address);
}

/** @param {NonNullable<Frame["absence"]>} absence */
function absent({ text, last }) {
  return h("p.absence", {}, text, " ", last !== undefined && tickLink(last, `See it at tick ${last}.`));
}

/**
 * @param {Group[]} children
 * @returns {Element} buttons that scroll to the first child of each table
 */
function shortcuts(children) {
  const tables = [...Map.groupBy(children, (group) => tableOf(group.path))];
  const buttons = tables.map(([table, rows]) =>
    button("scrollTo", `${table.split(".").at(-1)} ${rows.length}`, {
      value: rows[0].path,
      title: `Scroll to ${count(rows.length, "row")}`,
    }),
  );
  return h("div.copy", { role: "group", "aria-label": "Children" }, buttons.length > 0 && "Children", buttons);
}

/**
 * @param {Frame} frame
 * @returns {(Child | Child[])[]}
 */
export function inspector(frame) {
  const groups = frame.row?.groups ?? [];
  const [own, ...children] = groups;
  if (frame.sides.every((side) => !side.known)) {
    const proof = frame.difference?.result === "different" ? " This is what the files prove." : "";
    return [title(frame, own), copyBar(frame), h("p.absence", {}, `No row is known here.${proof}`), differences(frame)];
  }
  const isProven = frame.difference?.selected && frame.sides.some((side) => !side.known);
  const proven = [
    "The files prove that this row differs, but not how. ",
    link({ tab: "differences" }, "See what they tell."),
  ];
  const events = eventLines(frame, (event) => event.selected === true);
  return [
    title(frame, own),
    copyBar(frame),
    shortcuts(frame.row?.path ? children : []),
    h("div", {}, frame.absence && absent(frame.absence), isProven && h("p.absence", {}, proven)),
    summary(frame, groups),
    h("div.own", {}, own && contents(own, frame)),
    h(
      "div.children",
      {},
      children.map((group) => child(group, frame)),
    ),
    events.length > 0 && [h("h3", {}, "In this tick"), h("ul.events", {}, events)],
  ];
}
