// The inspector: the selected row, with its children.

import { differences } from "./differences.js";
import { breakable, button, classes, count, h } from "./dom.js";
import { eventLines } from "./events.js";
import { link, pager, pathLink, tickLink, withLinks } from "./links.js";
import { changed, noun, session, state } from "./store.js";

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
 * A pointer's text already has its target's path.
 * @param {Value} value
 */
const linkText = ({ text, link = "" }) => (text.includes(link) ? "→" : link);

/**
 * @param {Value | null} value
 * @returns {Element[]} the cells of its two columns
 */
function cells(value) {
  if (!value) {
    return [h("td.value.absent", {}, "absent"), h("td.raw")];
  }
  const text = value.link === value.text ? pathLink(value.link) : value.text;
  const note = value.link && value.link !== value.text ? pathLink(value.link, linkText(value)) : value.note;
  const isRawShown = value.raw !== value.text && !value.text.startsWith(`${value.raw} (`);
  const main = h(
    "td.value",
    { colspan: !isRawShown && 2 },
    h("span", {}, text),
    note && " ",
    note && h("small", {}, note),
  );
  return isRawShown ? [main, h("td.raw", {}, value.raw)] : [main];
}

/**
 * Returns the lines of a field: one, or one for each side if those are not the same.
 * @param {Field} field
 * @param {TickView} tickView
 */
function lines(field, tickView) {
  const known = field.values.filter((_, side) => tickView.sides[side].known);
  const { unequal, differs, changed } = field;
  const kinds = { differs, changed, selected: field.path === state.selected };
  const isLeftOut = unequal && !differs && known.every(Boolean);
  const marks = [differs && differsMark(), changed && changeMark(), isLeftOut && h("small.aside", {}, "not compared")];
  const name = h("th", { scope: "row", rowspan: unequal && 2 }, pathLink(field.path, field.name), marks);
  if (!unequal) {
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

const differsMark = () => h("i.differs", { title: "The runs differ" }, "≠");
const changeMark = () => h("i.changes", { title: "This phase has changed it" }, "●");

/** @param {Entry} entry */
const onlyIn = ({ only }) => only && h("em.only", {}, `only in ${only}`);

/** @param {Entry} entry */
function listed(entry) {
  const name = h("div", {}, pathLink(entry.path), entry.differs && differsMark());
  const attributes = { class: classes({ differs: entry.differs }), "data-entry": entry.path };
  return h("li", attributes, name, h("span", {}, entry.label), onlyIn(entry));
}

/**
 * @param {Group} group
 * @param {TickView} tickView
 */
function contents(group, tickView) {
  const entries = group.entries.map(listed);
  const columns = h(
    "colgroup",
    {},
    ["name", "side", "value", "raw"].map((name) => h(`col.${name}`)),
  );
  const body = group.fields.flatMap((field) => lines(field, tickView));
  const table = h("table.fields", {}, columns, h("tbody", {}, body));
  const isOrder = group.fields[0]?.name === "(order)"; // of the entries, so it stands above them
  return [
    pager(group.page, group.path === tickView.row?.path ? {} : { select: group.path }),
    body.length > 0 && isOrder && table,
    entries.length > 0 && h("ul.entries", {}, entries),
    body.length > 0 && !isOrder && table,
  ];
}

/**
 * Summarises a child row in one line: its fields that are not zero, a variable by its name, and a thread's line.
 * @param {Group} group
 */
function gist(group) {
  const values = group.fields.flatMap(({ name, values }) => {
    const [value, other] = values.filter((value) => value !== null);
    const isOne = !other || other.text === value.text;
    return value ? [{ name, ...(isOne ? value : { text: `${value.text} ≠ ${other.text}`, raw: "" }) }] : [];
  });
  const [status, pc] = ["state", "pc"].map((name) => values.find((value) => value.name === name));
  if (tableOf(group.path) === "thread" && status && pc) {
    return `${status.text} · ${pc.text.replace(/^\d+ \(.*?: (.*)\)$/, "$1")}`;
  }
  const told = values.filter((value, i) => value.raw !== "0" || (i === 0 && /^[a-z]/.test(value.text)));
  return told.map((value) => byVariable(value) ?? `${value.name} ${value.link ?? value.text}`).join(" · ");
}

/**
 * Gives "shots 3" for a cell whose text is "3 (shots)", and undefined for any other field.
 * @param {{name: string, text: string}} field
 */
function byVariable({ name, text }) {
  const variable = session.hasScripts && /^cells\d+$/.test(name) ? text.match(/ \(([^()]+)\)$/)?.[1] : undefined;
  return variable && `${variable} ${text.replaceAll(` (${variable})`, "")}`;
}

/**
 * @param {Group} group
 * @param {TickView} tickView
 */
function child(group, tickView) {
  const isSelected = state.selected === group.path;
  const isOpen = choices.get(group.path) ?? (state.selected.startsWith(group.path) || tickView.row?.path === "");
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
    group.differs && differsMark(),
    group.changed && changeMark(),
    onlyIn(group),
    h("span.label", {}, group.label?.replace(/ of .*|.*, side \d+$/, "")),
    h("span.gist", { title: gist(group) }, !isOpen && gist(group)),
  );
  return h("div.child", {}, head, isOpen && contents(group, tickView));
}

/** @param {Stop} stop */
const place = (stop) => stop.row ?? `(${Math.round(stop.x)}, ${Math.round(stop.z)})`;

/** @param {Plan} plan */
const wording = (plan) => String([plan.orders?.map((stop) => stop.name + place(stop)), plan.targets?.map(place)]);

/**
 * Returns the lines at the top: what differs, what the unit is doing, and what has happened to it.
 * @param {TickView} tickView
 * @param {Group[]} groups
 */
function summary(tickView, groups) {
  const few = 8;
  const plans = tickView.sides.flatMap((side) => side.plan ?? []);
  const plan = plans.at(0);
  const isShared =
    plans.length === tickView.sides.length && plans.every((other) => wording(other) === wording(plans[0]));
  const whose = isShared ? "" : ` in ${session.sides[tickView.sides.findIndex((side) => side.plan)]?.letter}`;
  const [own, ...children] = groups;
  const differing = [
    ...(own?.fields ?? []).filter((field) => field.differs).map((field) => pathLink(field.path, field.name)),
    ...children.filter((child) => child.differs).map((child) => pathLink(child.path)),
  ];
  const isAllHere = own?.entries.length === 0 && own.fields.length === own.page.items; // a list has its own marks
  const orders = (plan?.orders ?? []).map((stop) => h("span", {}, withLinks(`${stop.name} ${place(stop)}`)));
  const targets = [...new Set(plan?.targets?.map(place))].map((target) => h("span", {}, withLinks(target)));
  /** @type {[string, Element[]][]} */
  const topics = [
    ["Differs in", isAllHere ? differing : []],
    [`Orders${whose}`, orders],
    [`Targets${whose}`, targets],
  ];
  const terms = topics.flatMap(([term, items]) => {
    const shown = items.slice(0, few).flatMap((item, i) => [i > 0 && ", ", item]);
    const rest = items.length > few && ` and ${items.length - few} more`;
    return items.length > 0 ? [h("dt", {}, term), h("dd", {}, shown, rest)] : [];
  });
  return h("dl.summary", {}, terms);
}

/**
 * @param {TickView} tickView
 * @param {Group | undefined} own
 */
function title(tickView, own) {
  const path = tickView.row?.path ?? state.selected;
  const whose =
    tickView.sides.some((side) => !side.known) && session.sides[tickView.sides.findIndex((side) => side.known)];
  return h(
    "div.title",
    {},
    h("h2", {}, breakable(path || "State")),
    h("span.label", { title: own?.label }, own?.label),
    own && onlyIn(own),
    whose && h("em.only", {}, `${whose.letter}’s values`),
    state.selected !== "" && button("deselect", "×", { "aria-label": "Select nothing", title: "Select nothing (Esc)" }),
  );
}

/** @param {TickView} tickView */
function copyBar(tickView) {
  const commands = tickView.commands.map(({ name, line }) => button("copy", name, { value: line, title: line }));
  const path = state.selected && button("copy", "path", { value: state.selected, title: `${state.selected} (c)` });
  const address = button("copyLink", "link", { title: "A link to what the page shows" });
  return h("div.copy", { role: "group", "aria-label": "Copy" }, "Copy", path, commands, address);
}

/** @param {NonNullable<TickView["absence"]>} absence */
function absent({ text, seen }) {
  if (seen !== undefined) {
    return h("p.absence", {}, text, " ", tickLink(seen, `See it at ${noun} ${seen}.`));
  }
  const searches = [button("previousChange", "Look earlier"), " ", button("nextChange", "Look later")];
  return h("p.absence", {}, text, " ", state.tickView?.row && searches);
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
 * @param {TickView} tickView
 * @returns {(Child | Child[])[]}
 */
export function inspector(tickView) {
  const groups = tickView.row?.groups ?? [];
  const [own, ...children] = groups;
  if (tickView.sides.every((side) => !side.known)) {
    const proof = tickView.difference?.result === "different" ? " This is what the files prove." : "";
    return [
      title(tickView, own),
      copyBar(tickView),
      h("p.absence", {}, `No row is known here.${proof}`),
      differences(tickView),
    ];
  }
  const isProven = tickView.difference?.selected && tickView.sides.some((side) => !side.known);
  const proven = [
    "The files prove that this row differs, but not how. ",
    link({ tab: "differences" }, "See what they tell."),
  ];
  const events = eventLines(tickView, (event) => event.selected === true);
  return [
    title(tickView, own),
    copyBar(tickView),
    shortcuts(tickView.row?.path ? children : []),
    h("div", {}, tickView.absence && absent(tickView.absence), isProven && h("p.absence", {}, proven)),
    summary(tickView, groups),
    h("ul.events", { "aria-label": "In this tick" }, events),
    h("div.own", {}, own && contents(own, tickView)),
    h(
      "div.children",
      {},
      children.map((group) => child(group, tickView)),
    ),
  ];
}
