// Every face that the user has turned down, here or by a command, and a way to take it back.

import * as api from "../api.js";
import { $, actionButton, button, el, nameOf, paged, refill, setText } from "../dom.js";
import { takeBack } from "../verdicts.js";
import { count, sentence } from "../words.js";

const sections = new Map(); // by whom the faces are not
let rounds = 0;

export const tab = "people";
export const picturesFromFolder = true;

export async function draw() {
  const round = ++rounds;
  const { rejections = [], error } = await api.rejections().catch((error) => ({ error }));
  if (round !== rounds) return; // a later answer may have come first
  const total = `${count(rejections.length, "face")}. Every command obeys what you said.`;
  const none = error ? sentence(error.message) : "You have turned down no face.";
  setText($("#rejected-count"), rejections.length ? total : none);
  const byName = Map.groupBy(rejections.reverse(), (each) => each.name);
  refill($("#rejected"), [...byName].map(([name, faces]) => {
    if (!sections.has(name)) sections.set(name, section(name));
    return sections.get(name)(faces);
  }));
}

function section(name) {
  const title = name ? ["Not ", nameOf(name)] : ["Set aside"];
  const [all, list] = [actionButton({}), el("ul", { className: "tiles" })];
  const more = button({ className: "more" }, "Show more");
  const showTiles = paged(list, more, 24);
  const element = el("section", { className: "sheet" },
    el("div", { className: "heading" }, el("h2", {}, ...title), all), list, more);
  return (faces) => {
    all.textContent = `Take back all ${faces.length.toLocaleString("en")}`;
    all.hidden = faces.length < 2;
    all.onclick = () => takeBack(faces, [name]);
    showTiles(faces, (face) => tile(face, name));
    return element;
  };
}

/** The model keeps no picture of such a face, so it has one only if its photo is in the folder. */
function tile(face, name) {
  const file = face.path?.split("/").at(-1) ?? "A photo";
  const onclick = () => takeBack([face], [name]);
  return el("li", { className: "card tile" },
    face.id && el("img", { loading: "lazy", alt: "", src: api.folder.faceUrl(face.id) }),
    el("p", { className: "quiet file", title: face.path ?? "" }, el("bdi", {}, file)),
    actionButton({ ariaLabel: `Take back ${file}`, onclick }, "Take back"));
}
