// The photos that wait to be enrolled. Where one shows several faces, it asks which.

import * as api from "../api.js";
import { $, button, el, failure, nameOf } from "../dom.js";
import { count } from "../words.js";

/** Items as `enrol` takes them, each with its `row`, and a `name` if it has been given one. */
export const tray = new Set();

let loading = Promise.resolve();
let questions = 0;

addEventListener("beforeunload", (event) => tray.size && event.preventDefault());

export function addPhotos(photos) {
  for (const photo of photos) {
    const item = { photo };
    const leaveOut = button({ className: "cross", ariaLabel: `Leave out ${photo.name}` }, "×");
    leaveOut.onclick = () => {
      takeOut(item);
      $("#enrol-submit").focus();
    };
    item.row = el("li", { title: photo.name }, el("span", {}, nameOf(photo.name)), leaveOut);
    tray.add(item);
    $("#tray").append(item.row);
  }
  labelButton();
  loadPreviews();
}

/** Whatever the form says later, these photos are this person's, unless they are another's by now. */
export function keepFor(name, items) {
  for (const item of items.filter((each) => !each.name)) {
    item.name = name;
    item.row.append(el("p", { className: "owner" }, "Waits for ", nameOf(name)));
  }
}

export function takeOut(item) {
  item.row.remove();
  tray.delete(item);
  labelButton();
}

/** Show each photo that is not shown yet. Resolves when all have been tried. */
export function loadPreviews() {
  loading = loading.then(async () => {
    for (const item of tray) if (!item.picture && !item.fault) await loadPreview(item);
  });
  return loading;
}

async function loadPreview(item) {
  try {
    const { faces } = await api.recognize(item.photo);
    item.picture = (await api.preview(item.photo)).image;
    item.row.firstChild.replaceWith(el("img", { src: item.picture, alt: item.photo.name }));
    if (faces.length > 1) item.row.append(whichFace(item, faces));
  } catch (error) {
    if (![400, 413].includes(error.status)) return; // not the photo's fault: it is tried again
    const reason = failure(error, item.photo);
    item.fault = reason.textContent;
    item.row.firstChild.replaceWith(reason);
    labelButton();
  }
}

function whichFace(item, faces) {
  const name = `face-${++questions}`;
  const onchange = ({ target }) => (item.number = Number(target.value));
  const choices = faces.map((face, index) =>
    el("label", {},
      el("input", { type: "radio", name, value: index + 1, required: true, onchange }),
      el("img", { src: face.explanation.face, alt: `Face ${index + 1}` })));
  return el("fieldset", {}, el("legend", {}, "Which face?"), ...choices);
}

function labelButton() {
  const { length } = [...tray].filter((item) => !item.fault);
  $("#enrol-submit").textContent = length ? `Enrol ${count(length, "photo")}` : "Enrol";
}
