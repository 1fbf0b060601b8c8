// The People view: the gallery, and removing someone from it.

import * as api from "./api.js";
import { $, count, el, message, nameOf } from "./dom.js";
import { addTo, camera } from "./enrol.js";
import { showingProgress, state } from "./state.js";

const PAGE = 60;
const THUMBNAILS = 3;

let limit = PAGE;

$("#people-filter").oninput = () => {
  limit = PAGE;
  list(state.model);
};
$("#people-more").onclick = () => {
  limit += PAGE;
  list(state.model);
  $("#gallery").children[limit - PAGE].querySelector("button").focus();
};

export function draw(model) {
  const names = model?.names ?? [];
  $("#known-names").replaceChildren(...names.map((value) => el("option", { value })));
  $("#people-tools").hidden = !model;
  $("#people-count").textContent = `${count(names.length, "person", "people")} enrolled`;
  list(model);
}

export const leave = () => camera.stop();

function list(model) {
  const folded = (text) => text.normalize().toLowerCase();
  const sought = folded($("#people-filter").value.trim());
  const found = [...(model?.names ?? []).entries()]
    .filter(([, name]) => folded(name).includes(sought));
  const tiles = found.slice(0, limit).map(([person, name]) => tile(model, person, name));
  $("#gallery").replaceChildren(...tiles);
  $("#people-more").hidden = found.length <= limit;
  $("#gallery-empty").hidden = found.length > 0;
  $("#gallery-empty").textContent = model
    ? "Nobody has such a name."
    : "Nobody is enrolled yet. Two or more photos of one person start a model.";
}

function tile(model, person, name) {
  const faces = model.facesOf[person];
  const thumbnails = faces.slice(0, THUMBNAILS)
    .map((face) => el("img", { loading: "lazy", alt: "", src: api.faceUrl(model, face) }));
  const button = (text, ariaLabel, onclick) =>
    el("button", { type: "button", className: "small", ariaLabel, onclick }, text);
  return el("li", { className: "card person" },
    el("div", { className: "thumbnails" }, ...thumbnails),
    el("h3", {}, nameOf(name)),
    el("p", { className: "quiet" }, count(faces.length, "photo")),
    el("div", { className: "actions" },
      button("Add", `Add photos of ${name}`, () => addTo(name)),
      button("Remove", `Remove ${name}`, () => confirmRemoval(name))));
}

function confirmRemoval(name) {
  const dialog = $("#confirm");
  dialog.querySelector("bdi").textContent = name;
  dialog.returnValue = "keep"; // Escape leaves it as it was
  dialog.onclose = () => dialog.returnValue === "remove" && remove(name);
  dialog.showModal();
}

async function remove(name) {
  const outcome = $("#remove-outcome");
  $("#people-count").focus(); // the button that had the focus is about to go
  try {
    await showingProgress(api.remove(name), outcome);
    outcome.replaceChildren(message("good", "Removed ", nameOf(name), "."));
  } catch (error) {
    outcome.replaceChildren(message("error", error.message));
  }
}
