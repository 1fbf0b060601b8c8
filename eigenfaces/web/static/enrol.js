// The form that enrols a person, from files or the camera.

import { adviseOnRecipe } from "./advice.js";
import * as api from "./api.js";
import { Camera } from "./camera.js";
import { $, count, el, message, nameOf } from "./dom.js";
import { acceptPhotos } from "./dropzone.js";
import { showingProgress, state } from "./state.js";

const outcome = $("#enrol-outcome");
const tray = new Map(); // each photo that waits to be enrolled, and its tile
let shots = 0;
let busy = false;

const advise = () => adviseOnRecipe($("#enrol-advice"), state.model);

export const camera = new Camera($("#booth"), $("#enrol-camera"), {
  onStart() {
    outcome.replaceChildren();
    advise();
  },
  onError: (reason) => outcome.replaceChildren(message("error", reason)),
});
acceptPhotos($("#enrol-drop"), addPhotos);
$("#booth-shoot").onclick = async () => addPhotos([await camera.photo(`camera ${++shots}.jpg`)]);
$("#enrol").onsubmit = (event) => {
  event.preventDefault();
  if (!busy) submit();
};

/** Make the form ready for more photos of someone who is enrolled. */
export function addTo(name) {
  $("#enrol-name").value = name;
  $("#enrol-drop [data-choose]").focus();
}

async function addPhotos(photos) {
  if (!busy) outcome.replaceChildren();
  for (const photo of photos) {
    const drop = el("button", { type: "button", ariaLabel: `Leave out ${photo.name}` }, "×");
    drop.onclick = () => {
      takeOut(photo);
      $("#enrol-submit").focus();
    };
    tray.set(photo, el("li", { title: photo.name }, drop));
    $("#tray").append(tray.get(photo));
  }
  labelButton();
  for (const photo of photos) {
    try {
      const { image, shape } = await api.preview(photo);
      // A picture much larger than the model's faces is a photo, and not a ready-made crop.
      if (shape[1] > 2 * state.model?.shape[1]) advise();
      tray.get(photo)?.prepend(el("img", { src: image, alt: photo.name }));
    } catch (error) {
      takeOut(photo);
      outcome.append(message("error", "Left out: ", error.message));
    }
  }
}

function takeOut(photo) {
  tray.get(photo)?.remove();
  tray.delete(photo);
  labelButton();
}

function labelButton() {
  $("#enrol-submit").textContent = tray.size ? `Enrol ${count(tray.size, "photo")}` : "Enrol";
}

async function submit() {
  const typed = $("#enrol-name").value;
  const name = state.model?.names.includes(typed) ? typed : typed.trim();
  const photos = [...tray.keys()];
  if (!photos.length) {
    outcome.replaceChildren(message("error", "Choose photos, or take some with the camera."));
    return;
  }
  // Not `disabled`, which would take the keyboard's focus away.
  busy = $("#enrol-submit").ariaDisabled = true;
  try {
    const answer = await showingProgress(api.enroll(name, photos), outcome);
    outcome.replaceChildren(...report(name, answer));
    photos.forEach(takeOut);
    $("#enrol-name").value = "";
    camera.stop();
  } catch (error) {
    outcome.replaceChildren(message("error", error.message));
  }
  busy = $("#enrol-submit").ariaDisabled = false;
}

function report(name, { added, skipped, looks_like: double }) {
  const lines = [
    added
      ? message("good", `Enrolled ${count(added, "photo")} of `, nameOf(name), ".")
      : message("warning", "Nothing new was enrolled."),
    ...skipped.map(({ reason }) => message("warning", `Skipped: ${reason}.`)),
  ];
  if (double) {
    const cure = ", who is already enrolled. If they are one person, remove one of the names.";
    lines.push(message("warning", nameOf(name), " looks like ", nameOf(double), cure));
  }
  return lines;
}
