// The Recognise view: photos, and the live camera.

import { folder } from "../api.js";
import { $, setText } from "../dom.js";
import { acceptPhotos } from "../dropzone.js";
import { refit } from "../edits.js";
import { warn } from "../report.js";
import { state } from "../state.js";
import { count, kindOf, sentence } from "../words.js";
import { drawFpir, fpir, onFpirChange } from "./fpir.js";
import { liveCamera } from "./live.js";
import { Probe } from "./probe.js";

let probes = [];
let rounds = 0;

const camera = liveCamera(() => list([]));
acceptPhotos($("#probe-drop"), recognise);
onFpirChange(identify);
$("#live-freeze").onclick = async () => {
  recognise([await camera.photo("Camera frame")]);
  $("#live-toggle").focus();
};
$("#probe-advice button").onclick = () =>
  refit({ recipe: "robust" }, "The model now uses the robust recipe.");

/** Answers from an older model would mislead, so the photos on show are asked about again. */
export function draw(model) {
  drawFpir(model);
  for (const probe of probes) probe.show();
  identify();
}

export const leave = () => camera.stop();

/** Come here from another view, with one face of the folder marked and a way back. */
export async function openFace(face) {
  const photo = await folder.photo(face).catch((error) => warn(sentence(error.message)));
  if (!photo) return;
  list([new Probe(photo, face.box)]);
  Object.assign($("#probe-back"), { href: location.hash, hidden: false });
  location.hash = "#recognise";
}

function recognise(photos) {
  camera.stop();
  list(photos.map((photo) => new Probe(photo)));
}

function list(newProbes) {
  probes = newProbes;
  $("#results").replaceChildren(...probes.map((probe) => probe.element));
  $("#probe-back").hidden = true;
  identify();
}

async function identify() {
  const round = ++rounds;
  const isWanted = () => round === rounds;
  advise();
  for (const [index, probe] of probes.entries()) {
    setText($("#probe-status"), `Looking at photo ${index + 1} of ${probes.length}…`);
    await probe.identify(fpir, isWanted);
    if (!isWanted()) return;
    advise();
  }
  summarise();
}

/** The classic recipe is the wrong tool for everyday photos. */
function advise() {
  const isEveryday = camera.stream || probes.some((probe) => probe.isScene);
  $("#probe-advice").hidden = !(isEveryday && state.model?.recipe === "classic");
  $("#probe-advice button").hidden = !state.model?.has_faces;
}

function summarise() {
  const read = probes.map((probe) => probe.faces).filter(Boolean);
  const kinds = read.flat().map(kindOf);
  const tally = Object.entries({ known: "named", probably: "to confirm", unknown: "unknown" })
    .map(([kind, words]) => [kinds.filter((each) => each === kind).length, words])
    .filter(([number]) => number)
    .map((part) => `, ${part.join(" ")}`)
    .join("");
  const failed = probes.length - read.length;
  const sentences = [
    read.length && `${count(kinds.length, "face")} in ${count(read.length, "photo")}${tally}.`,
    failed && `${count(failed, "photo")} failed.`,
  ];
  setText($("#probe-status"), sentences.filter(Boolean).join(" "));
}
