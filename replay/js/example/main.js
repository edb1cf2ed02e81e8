// Joins the match of the host that has served this page, and draws it.
// The page's address may have ?match=ID, and ?poke=200:unit[1].health=1 to plant a desync.

import { interpolate, join } from "kbot-replay";
import { Painter } from "kbot-replay/draw";
import { Camera } from "./camera.js";
import { Controls } from "./controls.js";
import { canvasOf, element, link, notify, Panel } from "./panel.js";

/** @import { Desync, Match, Outcome } from "kbot-replay" */

const tickMilliseconds = 1000 / 30;

/** @param {Match} match */
function play(match) {
  const painter = new Painter(canvasOf("map"), match.game);
  const camera = new Camera(match.game, match.view());
  const controls = new Controls(match, painter, camera);
  const panel = new Panel(match, painter, controls);
  let before = controls.view;
  let arrived = 0;
  let mostAhead = 1; // ticks that the picture may run on from the view before

  match.onTick((view) => {
    before = controls.view;
    arrived = performance.now();
    painter.take(view);
    controls.update(view);
  });
  match.onDesync((desync) => reportDesync(match, desync));
  match.ended.then((outcome) => {
    reportEnd(match, outcome);
    if (!outcome.result) return;
    const last = match.view(-1); // the fog lifts, and the last effects play out
    controls.update({ ...last, shots: { ...last.shots, length: 0 } });
    mostAhead = Number.POSITIVE_INFINITY;
  });

  // The picture is up to a tick behind, so that there are two views to blend.
  const draw = () => {
    const share = Math.min((performance.now() - arrived) / tickMilliseconds, mostAhead);
    const view = interpolate(before, controls.view, share);
    camera.update(view);
    controls.draw(view, painter.draw(view, camera, { tick: before.tick + share, selected: controls.selected }));
    panel.draw(view);
    requestAnimationFrame(draw);
  };
  draw();
}

/**
 * Saves the page's recording, for `kbot-replay diff` to compare with the host's.
 * @param {Match} match
 * @param {Desync} desync
 */
function reportDesync(match, { tick, changes, hostRecording }) {
  const own = link("This page's recording", match.recording(), `desync-${tick}-page.rep`);
  const hosts = hostRecording ? [link("The host's", hostRecording, `desync-${tick}-host.rep`)] : [];
  const where = changes.length > 0 ? `, in ${changes[0].path}` : "";
  notify(`Desync at tick ${tick}${where}. The match goes on from the host's state.`, own, ...hosts);
  own.click();
}

/**
 * @param {Match} match
 * @param {Outcome} outcome
 */
function reportEnd(match, { winner, error }) {
  let text = error ? `The match has stopped: ${error.message}.` : "The match has ended with no winner.";
  if (winner !== undefined && winner >= 0) {
    text = winner === match.game.teams[match.side] ? "Victory!" : `Team ${winner} has won.`;
  }
  const again = Object.assign(document.createElement("a"), { href: location.href, textContent: "Play again" });
  notify(text, link("Save the replay", match.recording(), "match.rep"), again);
}

try {
  const query = new URLSearchParams(location.search);
  const host = new URL("/", location.href.replace(/^http/, "ws"));
  host.searchParams.set("match", query.get("match") ?? "default");
  sessionStorage.token ??= crypto.getRandomValues(new Uint32Array(4)).join("-"); // a reload takes the same seat
  play(await join(host, { name: "browser", token: sessionStorage.token, pokes: query.getAll("poke") }));
} catch (error) {
  notify(`Cannot play: ${/** @type {Error} */ (error).message}.`);
} finally {
  element("loading").remove();
}
