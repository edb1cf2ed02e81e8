// The verdict, the files, and the notices and banners.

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
    h("b", {}, `${who} at tick ${tickView.tick} is unknown:`),
    ` ${sideView.unknown}. `,
    nearest.length > 0 && ["The file holds ", ...nearest, ". "],
    sideView.remedy,
  );
}

/** @param {TickView} tickView */
function drawNotices(tickView) {
  const isPlaceless = !hasMap && tickView.sides.some((side) => side.known);
  const advice = [
    " No row has fields such as x and y. To name two others, give ",
    h("code", {}, "--position EAST,SOUTH"),
  ];
  render(
    element("notices"),
    state.notice && h("p", {}, state.notice, button("dismiss", "×", { "aria-label": "Dismiss" })),
    tickView.sides.map((sideView, side) => !sideView.known && unknown(sideView, side, tickView)),
    isPlaceless && h("p.plain", {}, h("b", {}, "There is no map."), advice),
  );
}

drawHeader();
drawBanners();
connection.addEventListener("change", drawBanners);
onChange(drawNotices);
