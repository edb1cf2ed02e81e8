// Starts the page. Each part draws itself whenever the state in store.js changes, in the order of its import.

import { keepCamera } from "./map.js";
import "./header.js";
import "./keys.js";
import "./scrubber.js";
import "./search.js";
import { pause } from "./player.js";
import { watchProgress } from "./progress.js";
import { onChange, readURL } from "./store.js";

function follow() {
  pause();
  readURL();
  keepCamera();
}

onChange((tickView) => {
  document.body.dataset.tick = String(tickView.tick);
});
addEventListener("popstate", follow);
follow();
watchProgress();
