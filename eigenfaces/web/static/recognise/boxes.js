// Boxes on a picture, each with a label that covers no face and no other label.

import { el, nameOf } from "../dom.js";
import { kindOf, titleOf } from "../words.js";

// Classes of a label, best first. A wrapped one has a line for each word. A cut one ends in "…",
// and so does a short one, which is no wider than its box.
const SIDES = ["above", "above end", "above middle", "below", "below end", "below middle"];
const FORMS = ["", " wrapped", " wrapped tiny", " cut tiny"];
const PLACES = [
  ...FORMS.flatMap((form) => SIDES.map((side) => side + form)),
  "above short tiny", "below short tiny", "inside short tiny",
];
const MOST_COVERED = 0.2; // of the height of a label's own box, which is then only hair
const MOST_NAMED_BOXES = 6; // in a crowd, the unknown have only their number

/** An empty layer to lay over a picture. */
export function boxLayer() {
  const layer = el("div", { className: "boxes" });
  new ResizeObserver(() => placeLabels(layer)).observe(layer);
  return layer;
}

/** Draw the faces of a picture of this (height, width). `onPick` takes a clicked face. */
export function drawBoxes(layer, faces, [height, width], onPick) {
  const boxes = faces.map((face, index) => {
    const named = kindOf(face) !== "unknown" || faces.length <= MOST_NAMED_BOXES;
    const number = faces.length > 1 && el("b", {}, `${index + 1} `);
    const label = el("span", {}, number, named && nameOf(titleOf(face)));
    const box = el("div", { className: `box action ${kindOf(face)}`, title: titleOf(face) }, label);
    box.classList.toggle("marked", Boolean(face.marked));
    box.onclick = () => onPick?.(face);
    const [x, y, w, h] = face.box;
    const shares = { x: x / width, y: y / height, w: w / width, h: h / height };
    for (const [key, share] of Object.entries(shares)) {
      box.style.setProperty(`--${key}`, `${100 * share}%`);
    }
    return box;
  });
  layer.replaceChildren(...boxes);
  placeLabels(layer);
}

function placeLabels(layer) {
  const edges = layer.getBoundingClientRect();
  const taken = new Map([...layer.children].map((box) => [box, box.getBoundingClientRect()]));
  for (const box of layer.children) {
    const label = box.firstChild;
    const isClear = (place) => {
      label.className = place;
      const area = label.getBoundingClientRect();
      const isFree = [...taken].every(([owner, other]) =>
        apart(area, other) || (owner === box && area.height < MOST_COVERED * other.height));
      // Above or below someone else's head, it would be read as theirs.
      const misleads = [...layer.children].some((other) =>
        other !== box && !place.includes("short") && !apart(area, withHeadroom(taken.get(other))));
      const isWhole = /cut|short/.test(place) || label.scrollWidth <= label.clientWidth;
      return isFree && isWhole && !misleads && holds(edges, area);
    };
    label.className = PLACES.find(isClear) ?? "no-room"; // the face's card has its name
    taken.set(label, label.getBoundingClientRect());
  }
}

const withHeadroom = ({ x, y, width, height }) => new DOMRect(x, y - height, width, 3 * height);

const holds = (outer, inner) =>
  outer.left <= inner.left && inner.right <= outer.right &&
  outer.top <= inner.top && inner.bottom <= outer.bottom;

const apart = (a, b) =>
  a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top;
