// The Face space view: building a face from eigenfaces, the map, and the eigenfaces themselves.

import * as api from "./api.js";
import { $, count, el, figure, percent } from "./dom.js";
import { drawMap } from "./map.js";

const SLIDERS = 6;
const PAGE = 24; // pictures of eigenfaces, the mean face among them
const MEAN = "mean";

const [person, photo, rebuild] = [$("#start-person"), $("#start-photo"), $("#rebuild")];
const sliders = () => [...$("#sliders").querySelectorAll("input")];

let model;
let markOnMap;
let wantedMix;

person.onchange = () => start(person.value === MEAN ? null : model.facesOf[person.value][0]);
photo.onchange = () => start(Number(photo.value));
rebuild.oninput = mix;
$("#sliders").oninput = mix;
$("#mixed").onload = $("#mixed").onerror = loadMix;
$("#eigenfaces-more").onclick = showMoreEigenfaces;
$("#mix-reset").onclick = () => {
  for (const slider of sliders()) slider.value = 0;
  rebuild.value = rebuild.max;
  mix();
};

export function draw(newModel) {
  model = newModel;
  $("#space-view").style.setProperty("--face-aspect", model.shape[1] / model.shape[0]);
  person.replaceChildren(new Option("The mean face", MEAN));
  model.names.forEach((name, index) => person.append(new Option(name, index)));
  rebuild.max = model.components;
  rebuild.value = model.components;
  $("#sliders").replaceChildren(...model.explained.slice(0, SLIDERS).map((_, i) => slider(i)));
  $("#eigenfaces").replaceChildren(figure(api.mixUrl(model), "The mean face", "Mean"));
  showMoreEigenfaces();
  markOnMap = drawMap($("#map"), model, start);
  $("#map-caption").textContent =
    `The map shows ${Math.min(2, model.dimensions)} of the ${count(model.dimensions, "dimension")} ` +
    "in which faces are matched, so faces that touch here may still be far apart.";
  start(0);
}

/** Start from this enrolled face, or from the mean face if it is null. */
function start(face) {
  const fromMean = face === null;
  const faces = fromMean ? [] : model.facesOf[model.owners[face]];
  person.value = fromMean ? MEAN : model.owners[face];
  photo.replaceChildren(...faces.map((each, place) => new Option(place + 1, each)));
  photo.value = face;
  photo.disabled = rebuild.disabled = fromMean;
  $("#original").src = fromMean ? api.mixUrl(model) : api.faceUrl(model, face);
  markOnMap(face);
  mix();
}

function mix() {
  const components = rebuild.valueAsNumber;
  const held = model.explained.slice(0, components).reduce((sum, share) => sum + share, 0);
  $("#rebuild-label").textContent = rebuild.disabled
    ? "The mean face has nothing to rebuild"
    : `From ${count(components, "eigenface")}: ${percent(held)} of the variance`;
  for (const { valueAsNumber: amount, nextElementSibling: readout } of sliders()) {
    readout.textContent = `${amount > 0 ? "+" : ""}${amount.toFixed(1)}`;
  }
  const add = sliders().map((each) => each.value);
  const face = person.value === MEAN ? {} : { face: photo.value };
  wantedMix = api.mixUrl(model, { ...face, components, add });
  if ($("#mixed").complete) loadMix();
}

// A drag outruns the server, so only the latest position is fetched, once the last has arrived.
function loadMix() {
  if ($("#mixed").getAttribute("src") !== wantedMix) $("#mixed").src = wantedMix;
}

function slider(index) {
  const ariaLabel = `Add eigenface ${index + 1}`;
  return el("label", {},
    el("strong", { className: "value" }, `${index + 1}`),
    el("img", { src: api.eigenfaceUrl(model, index), alt: "" }),
    el("input", { type: "range", min: -3, max: 3, step: 0.1, value: 0, ariaLabel }),
    el("span", { className: "value" }));
}

function showMoreEigenfaces() {
  const shown = $("#eigenfaces").children.length - 1;
  const end = Math.min(shown ? shown + PAGE : PAGE - 1, model.components);
  for (let index = shown; index < end; index++) {
    const caption = [el("strong", {}, `${index + 1}`), ` ${percent(model.explained[index])}`];
    const url = api.eigenfaceUrl(model, index);
    $("#eigenfaces").append(figure(url, `Eigenface ${index + 1}`, ...caption));
  }
  $("#eigenfaces-more").hidden = end === model.components;
}
