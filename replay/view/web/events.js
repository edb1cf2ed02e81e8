// The orders and the events of a tick.

import { classes, h } from "./dom.js";
import { withLinks } from "./links.js";
import { session } from "./store.js";

/**
 * Returns an item for each event. One that only one of two runs has is marked, as far as both are known.
 * @param {Picture} picture
 * @param {(event: TickEvent) => boolean} [isWanted]
 */
export function eventLines(picture, isWanted = () => true) {
  const texts = picture.sides.map((side) => new Set(side.events?.map((event) => event.text)));
  const isWhole = picture.sides.every((side) => side.eventsKnown && !side.moreEvents);
  return picture.sides.flatMap((sidePicture, side) =>
    (sidePicture.events ?? []).filter(isWanted).flatMap((event) => {
      const isShared = texts.every((own) => own.has(event.text));
      if (isShared && side > 0) {
        return [];
      }
      const { letter } = session.sides[side];
      const whose = !isShared && h(`b.${letter}`, {}, isWhole ? `only ${letter}` : letter);
      const kinds = classes({ current: event.phase !== "" && event.phase === picture.phase });
      const phase = h("span.phase", {}, event.order ? "order" : event.phase);
      return [h("li", { class: kinds }, phase, h("span", {}, whose, withLinks(event.text)))];
    }),
  );
}

/** @param {Picture} picture */
export function events(picture) {
  const lines = eventLines(picture);
  const remarks = picture.sides.flatMap((sidePicture, side) => {
    const whose = picture.sides.length === 2 ? ` of ${session.sides[side].letter}` : "";
    return [
      !sidePicture.eventsKnown && `The events${whose} are unknown: they take an engine whose step leads to this tick.`,
      Boolean(sidePicture.moreEvents) &&
        `${sidePicture.moreEvents} more${whose} are left out. Select a unit to see its own.`,
    ];
  });
  const told = remarks.filter(Boolean).map((remark) => h("p.remark", {}, remark));
  return [
    h("div.title", {}, h("h2.plain", {}, `In tick ${picture.tick}`)),
    h("ul.events", {}, lines),
    lines.length + told.length === 0 && h("p.remark", {}, "There is no order, and nothing happens."),
    told,
  ];
}
