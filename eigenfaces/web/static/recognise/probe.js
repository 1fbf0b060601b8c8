// One probe photo in the Recognise view, and putting names to its faces.

import * as api from "../api.js";
import { askName, STRANGER } from "../dialogs.js";
import { actionButton, el, failure, nameOf, refill } from "../dom.js";
import { move } from "../edits.js";
import { state } from "../state.js";
import { nameFace, refuse } from "../verdicts.js";
import { kindOf } from "../words.js";
import { boxLayer, drawBoxes } from "./boxes.js";
import { cards } from "./cards.js";

let made = 0;

export class Probe {
  element = el("div");
  #id = `probe-${++made}`;
  #matches = null;
  #preview = null;
  #layer = boxLayer();
  #typed = new Map(); // by a face's number, so that a name outlasts a failure to save it

  /** `marked` is the box of a face to point out. */
  constructor(photo, marked) {
    Object.assign(this, { photo, marked });
  }

  /** The faces on show, or undefined if there was an error. */
  get faces() {
    return this.#matches?.map((face, index) => {
      const { key, rejected, photo: id, face: picture } = face.explanation;
      const [{ photo, marked }, enrolled] = [this, state.model?.photoById.get(id)];
      const found = { photo, path: photo.name, number: index + 1, picture, key, rejected, enrolled };
      const filed = enrolled && { status: "known", name: enrolled.name, probably: null };
      return { ...face, ...found, ...filed, marked: String(face.box) === String(marked) };
    });
  }

  /** Whether a face was cut out of the photo, which is then no crop. */
  get isScene() {
    return this.#matches?.some((face) => face.box[2] < this.#preview.shape[1]);
  }

  /** Ask who is in the photo, and show the answer if it `isWanted()` by then. */
  async identify(far, isWanted) {
    try {
      const { faces: matches } = await api.recognize(this.photo, { far });
      this.#preview ??= await api.preview(this.photo);
      if (!isWanted()) return;
      this.#matches = matches;
      this.show();
    } catch (error) {
      if (!isWanted()) return;
      this.#matches = null;
      refill(this.element, [failure(error, this.photo)]);
    }
  }

  show() {
    const { faces } = this;
    if (!faces) return;
    const { image, shape } = this.#preview;
    const [height, width] = shape;
    const stage = el("div", { className: "stage" },
      el("img", { src: image, alt: "The photo", width, height }), this.#layer);
    stage.style.setProperty("--aspect", width / height);
    stage.style.setProperty("--width", `${width}px`);
    refill(this.element, [
      el("article", { className: "card result" },
        el("figure", {}, stage, el("figcaption", {}, nameOf(this.photo.name))),
        el("div", { className: "faces" }, ...cards(faces, (face) => this.#actions(face)))),
    ]);
    const onPick = (face) => this.#actions(face).length && this.#askWho(face);
    drawBoxes(this.#layer, faces, shape, onPick);
  }

  #actions(face) {
    if (state.model?.has_faces === false) return []; // an imported model cannot be changed
    const id = `${this.#id}-${face.number}`;
    const ask = { id, onclick: () => this.#askWho(face) };
    const yes = { id, className: "small primary", onclick: () => nameFace(face, face.probably) };
    const no = () => {
      document.getElementById(id).focus(); // this button is about to go
      refuse([face], face.probably);
    };
    return {
      known: [actionButton(ask, "Wrong name?")],
      probably: [
        actionButton(yes, "Yes, it’s them"),
        actionButton({ id: `${id}-no`, onclick: no }, "No"),
      ],
      unknown: [actionButton(ask, "Name this face")],
      not_a_face: [],
    }[kindOf(face)];
  }

  async #askWho(face) {
    const { number, enrolled } = face;
    const nearest = face.candidates.map((candidate) => candidate.name);
    const ruledOut = [face.name, ...face.rejected];
    const typed = this.#typed.get(number);
    const name = await askName({
      title: ["Who is this?"],
      text: enrolled && "It is enrolled. Another name moves it, and “Nobody I know” removes it.",
      action: "Save the name",
      picture: face.picture,
      value: typed === face.name ? "" : typed,
      suggestions: nearest.filter((each) => !ruledOut.includes(each)),
      mayBeStranger: !face.rejected.includes(null),
    });
    if (name === STRANGER) return refuse([face], null);
    if (!name || name === enrolled?.name) return;
    this.#typed.set(number, name);
    await (enrolled ? move(enrolled, name) : nameFace(face, name));
  }
}
