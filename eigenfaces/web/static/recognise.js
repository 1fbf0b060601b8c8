// The Recognise view: photos and the live camera.

import { adviseOnRecipe } from "./advice.js";
import * as api from "./api.js";
import { Camera } from "./camera.js";
import { $, count, el, message, nameOf, pause, setText } from "./dom.js";
import { acceptPhotos } from "./dropzone.js";
import { boxes, cards, titleOf } from "./matches.js";
import { state } from "./state.js";

const FRAME_MS = 150; // at least, so that the camera leaves the processor some rest

let photos = [];

const camera = new Camera($("#live"), $("#live-toggle"), {
  onStart: watch,
  onError: (reason) => setText($("#probe-error"), reason),
});
acceptPhotos($("#probe-drop"), recognise);
$("#live-freeze").onclick = async () => {
  recognise([await camera.photo("Camera frame")]);
  $("#live-toggle").focus();
};

/** Answers from an older model would mislead, so the photos on show are asked about again. */
export function draw() {
  if (photos.length) recognise([...photos]);
}

export const leave = () => camera.stop();

function startAfresh(newPhotos) {
  photos = newPhotos;
  $("#results").replaceChildren();
  $("#probe-advice").hidden = true;
  setText($("#probe-error"), "");
  say("");
}

async function recognise(batch) {
  camera.stop();
  startAfresh(batch);
  const found = [];
  for (const [index, photo] of batch.entries()) {
    say(`Looking at photo ${index + 1} of ${batch.length}…`);
    const { faces, cutOut, element } = await examine(photo);
    if (photos !== batch) return;
    found.push(...faces);
    $("#results").append(element);
    if (cutOut) adviseOnRecipe($("#probe-advice"), state.model);
  }
  const known = found.filter((face) => face.status === "known").length;
  say(`${count(found.length, "face")} in ${count(batch.length, "photo")}, ${known} known.`);
}

async function examine(photo) {
  try {
    const { faces } = await api.recognize(photo);
    const { image, shape } = await api.preview(photo);
    const stage = el("div", { className: "stage" },
      el("img", { src: image, alt: "The photo" }),
      el("div", { className: "boxes" }, ...boxes(faces, shape)));
    stage.style.setProperty("--aspect", shape[1] / shape[0]);
    stage.style.setProperty("--width", `${shape[1]}px`);
    const element = el("article", { className: "card result" },
      el("figure", {}, stage, el("figcaption", {}, nameOf(photo.name))),
      el("div", { className: "faces" }, ...cards(faces)));
    return { faces, element, cutOut: faces.some((face) => face.box[2] < shape[1]) };
  } catch (error) {
    return { faces: [], element: message("error", error.message) };
  }
}

async function watch() {
  const { stream } = camera;
  startAfresh([]);
  adviseOnRecipe($("#probe-advice"), state.model);
  $("#live .boxes").replaceChildren();
  $("#live .faces").replaceChildren(message("", "Looking for a face…"));
  try {
    while (camera.stream === stream) {
      const rested = pause(FRAME_MS);
      if (!document.hidden) await showFrame(stream);
      await rested;
    }
  } catch (error) {
    if (camera.stream !== stream) return;
    camera.stop();
    setText($("#probe-error"), error.message);
  }
  if (!photos.length && !camera.stream) say("");
}

async function showFrame(stream) {
  const { faces } = await api.recognize(await camera.photo("the camera's frame"));
  const drawn = cards(faces);
  // Pictures that arrive after their card would flicker.
  const pictures = drawn.flatMap((card) => [...card.querySelectorAll("img")]);
  await Promise.allSettled(pictures.map((picture) => picture.decode()));
  if (camera.stream !== stream) return;
  $("#live .boxes").replaceChildren(...boxes(faces, camera.shape));
  $("#live .faces").replaceChildren(...drawn);
  say(`In view: ${faces.map(titleOf).join(", ") || "nobody"}.`);
}

function say(text) {
  setText($("#probe-status"), text);
  $("#steps").hidden = Boolean(text);
}
