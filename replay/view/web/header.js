// The verdict, the files, and the notices and banners.

import { connection, lost } from "./api.js";
import { button, element, h, render } from "./dom.js";
import { tickLink } from "./links.js";
import { hasMap, isInSight } from "./map.js";
import { noun, onChange, session, state } from "./store.js";

const { verdict, sides } = session;
const isPair = sides.length === 2;

function drawHeader() {
  const [only] = sides;
  const about = [`From ${noun} ${only.first} to ${only.last}`, only.about].filter(Boolean).join(". ");
  const title = verdict?.title ?? only.name;
  const detail = verdict?.details.join(" ") ?? `${about}.`;
  document.title = `${sides.map((side) => side.name).join(" · ")} · kbot-replay`;
  element("verdict").className = verdict?.result ?? "single";
  render(element("verdict"), h("h1", { title }, title), h("p", { title: detail }, detail));
  if (isPair) {
    render(element("files"), sides.map(file));
  }
}

/** @param {SideInfo} side */
function file(side) {
  const title = [side.name, side.about, `${noun}s ${side.first} to ${side.last}`].filter(Boolean).join("\n");
  return h("div", { title }, h(`b.${side.letter}`, {}, side.letter), h("span", {}, h("bdi", {}, side.name)));
}

function drawBanners() {
  const damaged = sides.filter((side) => side.damage);
  render(
    element("banners"),
    lost && h("p.lost", {}, lost),
    damaged.map((side) => h("p", {}, `${side.name}: ${side.damage}. It is shown up to ${noun} ${side.last}.`)),
    state.status.notices.map((notice) => h("p", {}, notice)),
  );
}

/**
 * @param {SideView} sideView
 * @param {number} side
 * @param {TickView} tickView
 */
function unknown(sideView, side, tickView) {
  const who = isPair ? `The state of ${sides[side].letter}` : "The state";
  const nearest = (sideView.nearest ?? []).flatMap((tick, i) => [i > 0 && " and ", tickLink(tick)]);
  return h(
    "p",
    { "data-side": sides[side].letter },
    h("b", {}, `${who} at ${noun} ${tickView.tick} is unknown:`),
    ` ${sideView.unknown}. `,
    nearest.length > 0 && ["The file holds ", ...nearest, ". "],
    sideView.remedy,
  );
}

function noMap() {
  const { firstUnit } = state.timeline;
  if (firstUnit !== undefined) {
    return h("p.plain", {}, "No row has a position here. The first has one at ", tickLink(firstUnit), ".");
  }
  if (state.status.scan < 100) {
    return h("p.plain", {}, "No row has a position here.");
  }
  const advice = " No row has numbers in fields such as x and y. To name two others, give ";
  return h("p.plain", {}, h("b", {}, "There is no map."), advice, h("code", {}, "--position EAST,SOUTH"));
}

/** @param {TickView} tickView */
function outcomes(tickView) {
  const [ofA, ofB] = [0, -1].map((side) => tickView.sides.at(side)?.outcome);
  if (ofA === ofB) {
    return ofA && h("p.outcome", {}, ofA);
  }
  return tickView.sides.map(
    ({ outcome }, side) => outcome && h("p.outcome", {}, `In ${sides[side].letter}: ${outcome}`),
  );
}

/** @param {TickView} tickView */
function drawNotices(tickView) {
  const rings = hasMap && tickView.difference?.rings;
  render(
    element("notices"),
    state.notice && h("p", {}, state.notice, button("dismiss", "×", { "aria-label": "Dismiss" })),
    outcomes(tickView),
    tickView.sides.map((sideView, side) => !sideView.known && unknown(sideView, side, tickView)),
    rings && h("p.plain", {}, rings),
    !hasMap && tickView.sides.some((side) => side.known) && noMap(),
    !isInSight && h("p.plain", {}, "No unit is in sight. ", button("fitUnits", "Fit", { class: "offer" })),
  );
}

drawHeader();
drawBanners();
connection.addEventListener("change", drawBanners);
onChange(drawBanners);
onChange(drawNotices);
