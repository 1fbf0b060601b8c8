// The People view: everyone in the gallery, beside the form that enrols more.

import { faceUrl } from "../api.js";
import { $, el, longestWord, nameOf, paged } from "../dom.js";
import { state } from "../state.js";
import { count } from "../words.js";
import { camera, onEnrolled } from "./enrol.js";
import { drawHealth } from "./health.js";
import { addressOf } from "../links.js";
import { loadPreviews } from "./tray.js";

const THUMBNAILS = 3;
const LETTERS_IN_A_TILE = 14;

const ORDERS = {
  name: () => 0, // the model keeps them so
  photos: ([, a], [, b]) => a.length - b.length,
  doubts: ([, a], [, b]) => doubtsIn(b) - doubtsIn(a),
};
const showTiles = paged($("#gallery"), $("#people-more"), 60);
const doubtsIn = (photos) => photos.filter((photo) => photo.doubt).length;
const folded = (text) => text.normalize().toLowerCase();

export const keepsPlace = true;

$("#people-filter").oninput = $("#people-order").onchange = () => list(state.model);
onEnrolled((name) => list(state.model, name));

export function draw(model) {
  $("#people-tools").hidden = !model;
  $("#people-count").textContent = count(model?.people ?? 0, "person", "people");
  $("#people-rejected").hidden = !state.rejections;
  $("#people-rejected").textContent = `${count(state.rejections, "face")} that you turned down`;
  drawHealth(model);
  list(model);
  loadPreviews();
}

export const leave = () => camera.stop();

/** Someone who is `justEnrolled` comes first, whatever was being sought. */
function list(model, justEnrolled) {
  if (justEnrolled) $("#people-filter").value = "";
  const sought = folded($("#people-filter").value.trim());
  const found = [...(model?.photosOf ?? [])]
    .filter(([name]) => folded(name).includes(sought))
    .sort(ORDERS[$("#people-order").value])
    .sort(([a], [b]) => (b === justEnrolled) - (a === justEnrolled));
  showTiles(found, ([name, photos]) => tile(model, name, photos));
  $("#gallery-empty").hidden = found.length > 0;
  $("#gallery-empty").textContent = model
    ? "Nobody has such a name."
    : "Nobody is enrolled yet. One photo is enough to start.";
}

function tile(model, name, photos) {
  const thumbnails = photos.slice(0, THUMBNAILS)
    .map(({ index }) => el("img", { loading: "lazy", alt: "", src: faceUrl(model, index) }));
  const doubts = doubtsIn(photos);
  return el("li", { className: longestWord(name) > LETTERS_IN_A_TILE ? "wide" : "" },
    el("a", { className: "card tile", href: addressOf(name), id: `person-${name}` },
      el("div", { className: "thumbnails" }, ...thumbnails),
      el("h3", {}, nameOf(name)),
      el("p", { className: "quiet" }, count(photos.length, "photo")),
      doubts > 0 && el("p", { className: "flag" }, `${doubts} to check`)));
}
