// The orders and the events of a tick.

import { classes, h } from "./dom.js";
import { withLinks } from "./links.js";
import { session } from "./store.js";

/**
 * Returns an item for each event. One that only one of two runs has is marked, as far as both are known.
 * @param {Frame} frame
 * @param {(event: TickEvent) => boolean} [isWanted]
 */
export function eventLines(frame, isWanted = () => true) {
  const texts = frame.sides.map((side) => new Set(side.events?.map((event) => event.text)));
  const isWhole = frame.sides.every((side) => side.eventsKnown && !side.moreEvents);
  return frame.sides.flatMap((picture, side) =>
    (picture.events ?? []).filter(isWanted).flatMap((event) => {
      const isShared = texts.every((own) => own.has(event.text));
      if (isShared && side > 0) {
        return [];
      }
      const { letter } = session.sides[side];
      const whose = !isShared && h(`b.${letter}`, {}, isWhole ? `only ${letter}` : letter);
      const kinds = classes({ current: event.phase !== "" && event.phase === frame.phase });
      const phase = h("span.phase", {}, event.order ? "order" : event.phase);
      return [h("li", { class: kinds }, phase, h("span", {}, whose, withLinks(event.text)))];
    }),
  );
}

/** @param {Frame} frame */
export function events(frame) {
  const lines = eventLines(frame);
  const remarks = frame.sides.flatMap((picture, side) => {
    const whose = frame.sides.length === 2 ? ` of ${session.sides[side].letter}` : "";
    return [
      !picture.eventsKnown && `The events${whose} are unknown: they take an engine whose step leads to this tick.`,
      Boolean(picture.moreEvents) && `${picture.moreEvents} more${whose} are left out. Select a unit to see its own.`,
    ];
  });
  const told = remarks.filter(Boolean).map((remark) => h("p.remark", {}, remark));
  return [
    h("div.title", {}, h("h2.plain", {}, `In tick ${frame.tick}`)),
    h("ul.events", {}, lines),
    lines.length + told.length === 0 && h("p.remark", {}, "There is no order, and nothing happens."),
    told,
  ];
}
