// The form that enrols a person, from files or the camera.

import { Camera } from "../camera.js";
import { change } from "../changes.js";
import { isAlike, meantName, typedName } from "../dialogs.js";
import { $, nameOf } from "../dom.js";
import { acceptPhotos } from "../dropzone.js";
import { enrol } from "../enrolment.js";
import { report, warn } from "../report.js";
import { addPhotos, keepFor, loadPreviews, takeOut, tray } from "./tray.js";

const [form, nameField] = [$("#enrol"), $("#enrol-name")];
let listener;
let shots = 0;

export const camera = new Camera($("#booth"), $("#enrol-camera"), $("#booth-error"));
acceptPhotos($("#enrol-drop"), addPhotos);
$("#booth-shoot").onclick = async () => addPhotos([await camera.photo(`camera ${++shots}.jpg`)]);
form.onsubmit = async (event) => {
  event.preventDefault();
  const [typed, unnamed] = [typedName(nameField), [...tray].filter((item) => !item.name)];
  if (!typed && (unnamed.length || !tray.size)) {
    nameField.focus();
    return warn("Type a name first.");
  }
  if (!tray.size) {
    const words = ["Choose photos, or take some with the camera."];
    return report([], { kind: "warning", words, holds: () => !tray.size });
  }
  const name = unnamed.length ? await meantName(nameField) : typed;
  if (name === null) return;
  const byName = Map.groupBy(tray, (item) => item.name ?? name);
  await Promise.all([...byName].map(([each, items]) => save(each, items)));
};

async function save(name, given) {
  const attempt = Symbol();
  for (const item of given) item.attempt = attempt;
  await change({
    about: [name],
    subject: ["The name ", nameOf(name)],
    send: () => submit(name, given),
    retry: () => save(name, given),
    isUnsaved: () => given.some((item) => tray.has(item) && item.attempt === attempt),
  });
  if (!given.some((item) => item.id)) return;
  listener(name);
  // The form stays open meanwhile, and may hold the next person by now.
  if (tray.size || !isAlike(typedName(nameField), name)) return;
  nameField.value = "";
  camera.stop();
}

/** `onName` is called with the name of each person who has been given photos. */
export function onEnrolled(onName) {
  listener = onName;
}

/** Go to the form, made ready for more photos of someone who is enrolled. */
export function addTo(name) {
  const typed = typedName(nameField);
  if (typed && typed !== name) keepFor(typed, [...tray]);
  nameField.value = name;
  addEventListener("hashchange", () => $("#enrol-drop [data-choose]").focus(), { once: true });
  location.hash = "#people";
}

async function submit(name, given) {
  await loadPreviews(); // one of them may yet ask which face
  const items = given.filter((item) => tray.has(item));
  if (!items.length) return {};
  if (items.some((item) => item.row.querySelector(":invalid"))) {
    form.reportValidity();
    return {};
  }
  for (const item of items) item.row.inert = true;
  const outcome = await enrol(name, items, (item, id) => takeOut(Object.assign(item, { id })));
  for (const item of items) item.row.inert = false;
  if (outcome.error && outcome.error.status !== 400) keepFor(name, items);
  return outcome;
}
