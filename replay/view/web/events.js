// The orders and the events of a tick.

import { classes, h } from "./dom.js";
import { withLinks } from "./links.js";
import { session } from "./store.js";

/**
 * Returns an item for each event, with those of the selected row first. If the events of both sides are known,
 * those that only one has are marked.
 * @param {TickView} tickView
 * @param {(event: TickEvent) => boolean} [isWanted]
 */
export function eventLines(tickView, isWanted = () => true) {
  const [ofA, ofB] = tickView.sides.map((side) => (side.events ?? []).filter(isWanted));
  const isWhole = tickView.sides.every((side) => side.eventsKnown && !side.moreEvents);
  const unpaired = Map.groupBy(ofB ?? [], (event) => event.text);
  const listed = ofA.map((event) => ({ event, letter: !ofB || unpaired.get(event.text)?.shift() ? "" : "a" }));
  listed.push(...[...unpaired.values()].flat().map((event) => ({ event, letter: "b" })));
  listed.sort((one, other) => Number(other.event.selected === true) - Number(one.event.selected === true));
  return listed.map(({ event, letter }) => {
    const whose = letter && h(`b.${letter}`, {}, isWhole ? `only ${letter}` : letter);
    const kinds = classes({ current: event.phase !== "" && event.phase === tickView.phase, selected: event.selected });
    const phase = h("span.phase", {}, event.order ? "order" : event.phase);
    return h("li", { class: kinds }, phase, h("span", {}, whose, withLinks(event.text)));
  });
}

/** @param {TickView} tickView */
export function events(tickView) {
  const lines = eventLines(tickView);
  const remarks = tickView.sides.flatMap((sideView, side) => {
    const whose = tickView.sides.length === 2 ? ` of ${session.sides[side].letter}` : "";
    return [
      !sideView.eventsKnown && `The events${whose} are unknown: they take an engine whose step leads to this tick.`,
      Boolean(sideView.moreEvents) && `${sideView.moreEvents} more${whose} are left out. Select a unit to see its own.`,
    ];
  });
  const told = remarks.filter(Boolean).map((remark) => h("p.remark", {}, remark));
  return [
    h("div.title", {}, h("h2.plain", {}, `In tick ${tickView.tick}`)),
    h("ul.events", {}, lines),
    lines.length + told.length === 0 && h("p.remark", {}, "There is no order, and nothing happens."),
    told,
  ];
}
