// A card for each face: the answer, what it means, and the pictures behind it.

import { el, figure, message, nameOf } from "../dom.js";
import { capital, distance, kindOf, strangers, titleOf } from "../words.js";

/** `actionsFor` takes a face, and gives the buttons of its card. */
export function cards(faces, actionsFor = () => []) {
  if (!faces.length) {
    return [message("", "No face was found. Well-lit faces that look at the camera work best.")];
  }
  const all = faces.map((face, index) =>
    card(face, faces.length > 1 && index + 1, actionsFor(face)));
  const isMarked = (each) => each.classList.contains("marked");
  return all.sort((a, b) => isMarked(b) - isMarked(a));
}

function card(face, number, actions) {
  const { explanation } = face;
  const badge = number && el("span", { className: "number" }, `${number}`);
  return el("section", { className: `face ${kindOf(face)} ${face.marked ? "marked" : ""}` },
    el("header", {},
      el("h2", {}, badge, nameOf(titleOf(face))),
      el("div", { className: "actions" }, ...actions),
      el("p", { className: "quiet" }, meaning(face))),
    el("div", { className: "trio" },
      figure(explanation.face, "The face as it was aligned", "Face"),
      figure(explanation.reconstruction, "The face rebuilt from the eigenfaces", "Rebuilt"),
      figure(explanation.residual, "What the eigenfaces cannot rebuild", "Residual")),
    face.candidates.length > 0 && nearest(face));
}

function meaning(face) {
  if (face.enrolled) {
    const [{ doubt }, filed] = [face.enrolled, "This face is enrolled under this name"];
    return doubt ? `${filed}, with a doubt. ${doubt}` : `${filed}.`;
  }
  const { rejected } = face.explanation;
  if (rejected.includes(null)) return "You said that this is nobody you know.";
  if (!face.name && rejected.length) return `You said that this is not ${rejected.join(" or ")}.`;
  if (face.status === "not_a_face") return "This looks too little like a face to be given a name.";
  if (!face.candidates.length) return "Nobody is enrolled yet. Name this face to start a gallery.";
  const verdict = {
    known: "Close enough to name.",
    probably: "Only a guess: too unsure to name.",
    unknown: "Not close enough to anyone to name.",
  }[kindOf(face)];
  if (face.stranger_rate === null) return verdict;
  return `${verdict} ${capital(strangers(face.stranger_rate))} would come this close.`;
}

function nearest({ candidates, threshold, explanation }) {
  const longest = 1.15 * Math.max(candidates.at(-1).distance, threshold ?? 0) || 1;
  const rows = candidates.map((candidate, place) => {
    const bar = el("span", { className: "bar" });
    bar.style.setProperty("--length", `${(100 * candidate.distance) / longest}%`);
    return el("li", {},
      el("img", { src: explanation.neighbours[place], alt: "" }),
      nameOf(candidate.name),
      el("span", { className: "value" }, distance(candidate.distance)),
      bar);
  });
  const list = el("ol", { ariaLabel: "Nearest people" }, ...rows);
  const key = el("p", { className: "key" }, "Distance to the nearest");
  if (threshold !== null) {
    list.style.setProperty("--threshold", `${(100 * threshold) / longest}%`);
    key.append(el("span", {}, `limit ${distance(threshold)}`));
  }
  return el("div", { className: "nearest" }, list, key);
}
