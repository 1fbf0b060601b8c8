// The Groups view: the faces of the folder, sorted by person, to be named a group at a time.

import * as api from "../api.js";
import { askName } from "../dialogs.js";
import { $, nameOf, paged, setText } from "../dom.js";
import { edit } from "../edits.js";
import { loader, noteOn } from "../folder.js";
import { keepingPlace, sheet } from "../sheet.js";
import { state } from "../state.js";
import { isTicked, nameFaces, refuse, tick } from "../verdicts.js";
import { count } from "../words.js";

const showSheets = paged($("#grouped"), $("#groups-more"), 20);
const rest = sheet({ id: "no-group", className: "unknown", onAct: (faces) => askWho(faces) });
const sheets = new Map(); // by a group's id
const weeded = new Map(); // whom a group was offered as, which unticking must not change midway
let groups = [];
let ungrouped = [];
let finishedBefore = null; // the ids of those that go last; the rest keep their places

$("#ungrouped").append(rest.element);
show();

export const usesFolder = true;
export const keepsPlace = true;
export const draw = loader($("#groups-status"), api.folder.groups, (answer) => {
  ({ groups, ungrouped } = answer ?? { groups: [], ungrouped: [] });
  if (answer) {
    finishedBefore ??= new Set(groups.filter(isFinished).map(({ id }) => id));
    groups.sort((a, b) => finishedBefore.has(a.id) - finishedBefore.has(b.id));
    setText($("#groups-status"), summary(answer));
  }
  keepingPlace($("#grouped"), show);
});

function summary({ photos, faces }) {
  if (!photos) return "The folder holds no photos that can be read.";
  if (!faces) return `No face was found in ${count(photos, "photo")}.`;
  const left = groups.filter((group) => !isFinished(group)).length;
  return `${count(groups.length, "group")} in ${count(photos, "photo")}, and ` +
    `${count(ungrouped.length, "face")} in none. ${count(left, "group")} left to name.`;
}

/** Whom the group is, or is offered as. */
const personOf = (group) =>
  group.name ?? state.model?.names.find((name) => name === weeded.get(group.id)) ?? group.guess;

const isFinished = (group) => !openIn(group).length || (group.dismissed && !weeded.has(group.id));

function openIn(group) {
  return group.faces.filter((face) => !face.enrolled && isTicked(face, personOf(group)));
}

function show() {
  const isFixed = (face) => Boolean(face.enrolled) || state.model?.has_faces === false;
  const label = (number, isAll) => (isAll ? `Name these ${number}` : `Name the ${number} ticked`);
  showSheets(groups, (group) => {
    const [{ id, name }, person] = [group, personOf(group)];
    const now = () => groups.find((each) => each.id === id);
    if (!sheets.has(id)) sheets.set(id, groupSheet(id, now));
    sheets.get(id).show({
      faces: group.faces.map((face) => Object.assign(face,
        { ticked: isTicked(face, person), isFixed: isFixed(face), note: noteOn(face, person) })),
      title: name ?? `Group ${group.number}`,
      remark: !name && person ? [" · is this ", nameOf(person), "?"] : group.dismissed &&
        isFinished(group) && [" · dismissed"],
      label,
      folded: isFinished(group),
      actions: !isFinished(group) ? [
        person && ["Not", () => refuseAll(now(), personOf(now())), person],
        group.faces.length > 1 && ["Split", () => split(id)],
        ["Dismiss", () => refuseAll(now(), null)],
      ] : [],
    });
    return sheets.get(id).element;
  });
  const faces = ungrouped.map((face) => ({ ...face, isFixed: isFixed(face), note: noteOn(face) }));
  rest.show({ faces, title: "In no group", label, folded: groups.length > 0 });
}

function groupSheet(id, now) {
  return sheet({
    id: `group-${id}`,
    onTick(face, ticked) {
      weeded.set(id, personOf(now()));
      tick(face, ticked, personOf(now()), show);
    },
    onAct: (faces) => askWho(faces, now()),
  });
}

function refuseAll(group, name) {
  refuse(group.faces.filter((face) => !face.enrolled), name);
  weeded.delete(group.id);
}

async function askWho(faces, group) {
  const name = await askName({
    title: ["Who is this?"],
    action: `Enrol ${count(faces.length, "photo")}`,
    picture: api.folder.faceUrl(faces.at(-1).id),
    value: (group && personOf(group)) ?? "",
  });
  const unticked = group?.faces.filter((face) => !face.isFixed && !face.ticked);
  // A no to this name holds, unless it is all that the user could mean.
  const allowed = faces.filter((face) => !group || !face.rejected.includes(name));
  const typicalFirst = (allowed.length ? allowed : faces).toReversed();
  if (name) nameFaces(typicalFirst, name, unticked);
}

function split(id) {
  const words = ["Split the group in two. Parts that get the same name are one person again."];
  edit({ subject: ["The split"], request: () => api.folder.split(id), words });
}
