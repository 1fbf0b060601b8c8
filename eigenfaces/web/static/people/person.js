// One person's view: all their photos, and the ways to put mistakes right.

import { faceUrl } from "../api.js";
import { askName, confirmed } from "../dialogs.js";
import { $, actionButton, el, nameOf, paged } from "../dom.js";
import * as edits from "../edits.js";
import { state } from "../state.js";
import { count } from "../words.js";
import { addTo } from "./enrol.js";

const FINAL = "This cannot be undone. Your photo files are not touched.";

const showTiles = paged($("#photos"), $("#photos-more"), 60);
let name;

export const tab = "people";

$("#person-add").onclick = () => addTo(name);
$("#person-rename").onclick = () => rename(name);
$("#person-remove").onclick = () => removePerson(name);

export function draw(model, subject) {
  name = subject;
  const photos = model?.photosOf.get(name) ?? [];
  const doubtful = photos.filter((photo) => photo.doubt);
  const toCheck = doubtful.length ? `, ${doubtful.length} to check` : "";
  $("#person-view h1").replaceChildren(nameOf(name));
  $("#person-count").textContent = photos.length
    ? `${count(photos.length, "photo")}${toCheck}`
    : "Nobody of this name is enrolled now.";
  $("#person-actions").hidden = !photos.length || !model.has_faces;
  showTiles([...new Set([...doubtful, ...photos])], (photo) => tile(model, photo));
}

function tile(model, photo) {
  const { id, index, path = "", doubt } = photo;
  const [src, file] = [faceUrl(model, index), path.split(/[\\/]/).at(-1)];
  const action = (verb, act) => {
    const onclick = () => act(photo, src);
    return actionButton({ id: `${verb}-${id}`, ariaLabel: `${verb} ${file}`, onclick }, verb);
  };
  const buttons = [action("Move", move), action("Remove", removePhoto)];
  if (doubt) buttons.unshift(action("Confirm", edits.confirmPhoto));
  return el("li", { className: doubt ? "card tile doubtful" : "card tile" },
    el("img", { loading: "lazy", alt: "", src }),
    el("p", { className: "quiet file", title: path }, nameOf(file)),
    doubt && el("p", { className: "doubt" }, doubt),
    id && el("div", { className: "actions" }, ...buttons));
}

const isOnly = (photo) => state.model.photosOf.get(photo.name).length === 1;

async function move(photo, picture) {
  const to = await askName({
    title: ["Whose photo is this?"],
    text: isOnly(photo) && "It is their only photo, so they will no longer be enrolled.",
    action: "Move",
    picture,
    suggestions: photo.looks_like ? [photo.looks_like] : [],
  });
  if (to && to !== photo.name) await edits.move(photo, to);
}

async function removePhoto(photo, picture) {
  const text = isOnly(photo) ? `It is their only photo, so they go too. ${FINAL}` : FINAL;
  const question = { title: ["Remove this photo?"], text, action: "Remove", picture };
  if (await confirmed(question)) await edits.removePhotos(photo.name, [photo.id]);
}

async function removePerson(who) {
  const text = `All their photos are deleted from the model. ${FINAL}`;
  const question = { title: ["Remove ", nameOf(who), "?"], text, action: "Remove" };
  if (await confirmed(question)) await edits.removePerson(who);
}

async function rename(old) {
  const title = ["Rename ", nameOf(old), ", or merge with someone"];
  const to = await askName({ title, action: "Rename", value: old, renamed: old });
  if (!to || to === old) return;
  const merge = state.model.photosOf.has(to);
  const question = {
    title: ["Merge ", nameOf(old), " into ", nameOf(to), "?"],
    text: "That name is taken. If they are one person, all the photos can be filed under it.",
    action: "Merge",
  };
  if (!merge || (await confirmed(question))) await edits.rename(old, to, { merge });
}
