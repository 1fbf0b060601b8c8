// Drawing matches: boxes on the photo, and a card that gives the reasons for each.

import { distance, el, figure, message, nameOf } from "./dom.js";

const MOST_NAMED_BOXES = 6; // in a crowd, only the known keep their label

export const titleOf = (face) =>
  face.name ?? (face.status === "unknown" ? "Unknown" : "Not a face");

/** Boxes for a picture of this (height, width), placed in shares of it so that they scale. */
export function boxes(faces, [height, width]) {
  return faces.map((face, index) => {
    const [x, y, w, h] = face.box;
    const named = face.status === "known" || faces.length <= MOST_NAMED_BOXES;
    const label = el("span", {}, faces.length > 1 && `${index + 1} `, named && nameOf(titleOf(face)));
    const box = el("div", { className: `box ${face.status}` }, label);
    box.classList.toggle("at-top", y < 0.1 * height);
    const shares = { x: x / width, y: y / height, w: w / width, h: h / height };
    for (const [key, share] of Object.entries(shares)) {
      box.style.setProperty(`--${key}`, `${100 * share}%`);
    }
    return box;
  });
}

export function cards(faces) {
  if (!faces.length) {
    return [message("", "No face was found. Well-lit faces that look at the camera work best.")];
  }
  return faces.map((face, index) => card(face, faces.length > 1 && `${index + 1}`));
}

function card(face, number) {
  const { explanation } = face;
  return el("section", { className: `face ${face.status}` },
    el("header", {},
      el("h2", {}, number && el("span", { className: "number" }, number), nameOf(titleOf(face))),
      el("p", { className: "quiet" }, reason(face))),
    el("div", { className: "trio" },
      figure(explanation.face, "The face as it was framed", "Face"),
      figure(explanation.reconstruction, "The face rebuilt from the eigenfaces", "Rebuilt"),
      figure(explanation.residual, "What the eigenfaces cannot rebuild", "Residual")),
    nearest(face));
}

function reason(face) {
  if (face.status === "not_a_face") return "This looks too little like a face to be given a name.";
  const measured = `Distance ${distance(face.distance)}`;
  if (face.threshold === null) return `${measured}. This model has no threshold.`;
  const relation = face.status === "known" ? "is under" : "is not under";
  return `${measured} ${relation} the threshold, ${distance(face.threshold)}.`;
}

function nearest({ candidates, threshold, explanation }) {
  const longest = 1.15 * Math.max(candidates.at(-1).distance, threshold ?? 0) || 1;
  const rows = candidates.map((candidate, place) => {
    const bar = el("span", { className: "bar" });
    bar.style.setProperty("--length", `${(100 * candidate.distance) / longest}%`);
    bar.classList.toggle("within", candidate.distance < (threshold ?? Infinity));
    return el("li", {},
      el("img", { src: explanation.neighbours[place], alt: "" }),
      nameOf(candidate.name),
      el("span", { className: "value" }, distance(candidate.distance)),
      bar);
  });
  const list = el("ol", { ariaLabel: "Nearest people" }, ...rows);
  const key = el("p", { className: "key" }, "Nearest people");
  if (threshold !== null) {
    list.style.setProperty("--threshold", `${(100 * threshold) / longest}%`);
    key.append(el("span", {}, "threshold"));
  }
  return el("div", { className: "nearest" }, list, key);
}
