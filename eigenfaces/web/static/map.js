// The gallery as a scatter plot of its first two weights.

import { faceUrl } from "./api.js";

const SIDE = 400; // of the SVG's viewBox
const MARGIN = 30;
const THUMBNAIL = 30;
const MOST_THUMBNAILS = 12;

/** Draw the dots. Returns a function that shows a face and its person's others, or none. */
export function drawMap(svg, model, onPick) {
  // One scale for both axes, so that nearness on the map is nearness in weights.
  const reach = model.map.reduce((most, [x, y]) => Math.max(most, Math.abs(x), Math.abs(y)), 0);
  const scale = (SIDE / 2 - MARGIN) / (reach || 1);
  const places = model.map.map(([x, y]) => [SIDE / 2 + scale * x, SIDE / 2 - scale * y]);

  const pickable = (tag, face, attributes) => {
    const element = shape(tag, attributes, shape("title", {}, model.names[model.owners[face]]));
    element.onclick = () => onPick(face);
    return element;
  };
  const dots = shape("g");
  places.forEach(([cx, cy], face) => {
    const hue = (model.owners[face] * 137.5) % 360; // the golden angle keeps neighbours apart
    const r = places.length > 2000 ? 1.5 : 3.5;
    dots.append(pickable("circle", face, { cx, cy, r, fill: `hsl(${hue} 55% 52%)` }));
  });
  const axis = model.map_axes === "eigenfaces" ? "Eigenface" : "Matching axis";
  const thumbnails = shape("g");
  svg.replaceChildren(
    shape("path", { class: "axes", d: `M0 ${SIDE / 2}H${SIDE}M${SIDE / 2} 0V${SIDE}` }),
    shape("text", { x: SIDE - 6, y: SIDE / 2 - 6, "text-anchor": "end" }, `${axis} 1`),
    shape("text", { x: SIDE / 2 + 6, y: 16 }, `${axis} 2`),
    dots,
    thumbnails);

  const [height, width] = model.shape.map((side) => (THUMBNAIL * side) / Math.max(...model.shape));
  const frame = (face) =>
    ({ x: places[face][0] - width / 2, y: places[face][1] - height / 2, width, height });
  return (chosen) => {
    thumbnails.replaceChildren();
    if (chosen === null) return;
    const others = model.facesOf[model.owners[chosen]].filter((face) => face !== chosen);
    for (const face of [...others.slice(0, MOST_THUMBNAILS - 1), chosen]) {
      thumbnails.append(pickable("image", face, { ...frame(face), href: faceUrl(model, face) }));
    }
    thumbnails.append(shape("rect", { ...frame(chosen), class: "chosen" }));
  };
}

function shape(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}
