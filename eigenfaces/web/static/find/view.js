// The Find view: every face in the folder, ranked by likeness to one person.

import * as api from "../api.js";
import { $, setText } from "../dom.js";
import { isRead, loader, noteOn } from "../folder.js";
import { keepingPlace, sheet } from "../sheet.js";
import { state } from "../state.js";
import { isTicked, nameFaces, refuse, tick } from "../verdicts.js";
import { capital, count, sentence } from "../words.js";

// In the words of `eigenfaces find`, each with its colour.
const ANSWERS = { yes: "known", probably: "probably", "you said no": "unknown", unlikely: "unknown" };
const DOUBTFUL = ["probably", "unlikely"]; // mostly strangers in a large folder, so none starts ticked

const [sought, status] = [$("#find-name"), $("#find-status")];
const pinned = new Map(); // by id, the heading of a face that was ticked here, and stays under it
let name = null;
let sheets = [];
let faces = [];

export const needsPeople = true;
export const usesFolder = true;
export const keepsPlace = true;

// The person is in the address, so a reload keeps them.
sought.onchange = () => location.replace(`#${new URLSearchParams({ find: sought.value })}`);

export function draw(model, subject) {
  const choices = model.names.map((each) => new Option(each, each));
  const wanted = [subject, name].find((each) => model.photosOf.has(each)) ?? "";
  sought.replaceChildren(new Option("Choose a person", ""), ...choices);
  sought.value = wanted;
  sought.parentElement.hidden = !state.folder;
  if (wanted !== name) start(wanted);
  search();
}

function start(wanted) {
  [name, faces] = [wanted, []];
  pinned.clear();
  sheets = Object.entries(ANSWERS).map(([answer, className], at) => {
    const onTick = (face, ticked) => {
      pinned.set(face.id, answer);
      tick(face, ticked, name, show);
    };
    const onAct = (ticked) => {
      for (const face of ticked) pinned.delete(face.id);
      nameFaces(ticked, name);
    };
    const id = `found-${at}`;
    const ticking = !DOUBTFUL.includes(answer) && { onTick };
    return { answer, ...sheet({ id, className, onAct, ...ticking }) };
  });
  $("#found").replaceChildren(...sheets.map((each) => each.element));
  setText(status, name && isRead() ? "Searching…" : "");
  show();
}

const search = loader(status, async () => name && api.folder.find(name), (found) => {
  faces = found?.faces ?? [];
  $("#find-downloads").hidden = !faces.some((face) => face.answer === "yes");
  for (const link of $("#find-downloads").children) {
    link.href = api.folder.downloadUrl(link.dataset.file, name);
  }
  if (isRead()) setText(status, found ? summary(found) : "Choose whom to look for.");
  keepingPlace($("#found"), show);
});

function show() {
  const byAnswer = Map.groupBy(faces, (face) => pinned.get(face.id) ?? face.answer);
  const label = (number, isAll) => (isAll ? `Confirm all ${number}` : `Confirm the ${number} ticked`);
  const dress = (face) => Object.assign(face, {
    ticked: isTicked(face, name),
    isFixed: Boolean(face.enrolled) || !state.model?.has_faces,
    note: face.enrolled && noteOn(face, name),
  });
  if (!faces.length) $("#find-downloads").hidden = true;
  for (const { answer, show } of sheets) {
    // What is yet to be confirmed comes first.
    const own = (byAnswer.get(answer) ?? []).map(dress).sort((a, b) => a.isFixed - b.isFixed);
    const { length } = own.filter((face) => face.enrolled === name);
    const remark = length > 0 && [` · ${length.toLocaleString("en")} enrolled`];
    const actions = [answer === "probably" && ["Not", (ticked) => refuse(ticked, name), name]];
    show({ faces: own, title: capital(answer), remark, label, actions });
  }
}

function summary({ photos, expectation }) {
  if (!photos) return "The folder holds no photos that can be read.";
  if (!faces.length) return `No face was found in ${count(photos, "photo")}.`;
  const byAnswer = Map.groupBy(faces, (face) => face.answer);
  const tally = Object.keys(ANSWERS).filter((answer) => byAnswer.has(answer))
    .map((answer) => `${byAnswer.get(answer).length.toLocaleString("en")} ${answer}`);
  return `Searched ${count(faces.length, "face")} in ${count(photos, "photo")}: ` +
    `${tally.join(", ")}. ${expectation && sentence(capital(expectation))}`;
}
