// The verdict, the files, and whatever the user must be told.

import { connection, lost } from "./api.js";
import { button, count, element, h, render } from "./dom.js";
import { tickLink } from "./links.js";
import { hasMap } from "./map.js";
import { onChange, session, state } from "./store.js";

const { verdict, sides } = session;
const isPair = sides.length === 2;

function drawHeader() {
  const [only] = sides;
  const about = [`Ticks ${only.first} to ${only.last}`, only.about].filter(Boolean).join(". ");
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
  const title = [side.name, side.about, count(side.last - side.first, "tick")].filter(Boolean).join("\n");
  return h("div", { title }, h(`b.${side.letter}`, {}, side.letter), h("span", {}, h("bdi", {}, side.name)));
}

function drawBanners() {
  const damaged = sides.filter((side) => side.damage);
  render(
    element("banners"),
    lost && h("p.lost", {}, lost, " ", button("reload", "Reload")),
    damaged.map((side) => h("p", {}, `${side.name}: ${side.damage}. It is shown up to tick ${side.last}.`)),
  );
}

/**
 * @param {SidePicture} sidePicture
 * @param {number} side
 * @param {Picture} picture
 */
function unknown(sidePicture, side, picture) {
  const who = isPair ? `The state of ${sides[side].letter}` : "The state";
  const nearest = (sidePicture.nearest ?? []).flatMap((tick, i) => [i > 0 && " and ", tickLink(tick)]);
  return h(
    "p",
    { "data-side": sides[side].letter },
    h("b", {}, `${who} at tick ${picture.tick} is unknown:`),
    ` ${sidePicture.unknown}. `,
    nearest.length > 0 && ["The file holds ", ...nearest, ". "],
    sidePicture.remedy,
  );
}

/** @param {Picture} picture */
function drawNotices(picture) {
  const isPlaceless = !hasMap && picture.sides.some((side) => side.known);
  const advice = [
    " No row has fields such as x and y. To name two others, give ",
    h("code", {}, "--position EAST,SOUTH"),
  ];
  render(
    element("notices"),
    state.notice && h("p", {}, state.notice, button("dismiss", "×", { "aria-label": "Dismiss" })),
    picture.sides.map((sidePicture, side) => !sidePicture.known && unknown(sidePicture, side, picture)),
    isPlaceless && h("p.plain", {}, h("b", {}, "There is no map."), advice),
  );
}

drawHeader();
drawBanners();
connection.addEventListener("change", drawBanners);
onChange(drawNotices);
