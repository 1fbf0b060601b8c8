// What the user says of faces. The model keeps it all, so it holds in every view and command.

import * as api from "./api.js";
import { change } from "./changes.js";
import { nameOf } from "./dom.js";
import { edit } from "./edits.js";
import { asking, besideSkips, enrol } from "./enrolment.js";
import { state } from "./state.js";
import { count } from "./words.js";

const ticks = new Map(); // by a face's id, those that are still being saved

/** A face of the folder goes by its `id`, and one of an upload by its `key`. */
const fieldsFor = (faces) => ({
  face: faces.filter(({ id }) => id).map(({ id }) => id),
  key: faces.filter(({ id }) => !id).map(({ key }) => key),
  path: faces.filter(({ id }) => !id).map(({ path }) => path ?? ""),
});

const these = ({ length }) => (length > 1 ? `These ${count(length, "face")} are` : "This is");

/** Enrol a face of an uploaded photo. */
export const nameFace = (face, name) =>
  change({ about: [name], subject: ["The name ", nameOf(name)], send: () => enrol(name, [face]) });

/** Enrol faces of the folder. `others` were unticked beside them, and so are not this person. */
export function nameFaces(faces, name, others = []) {
  const fields = { name, face: faces.map(({ id }) => id), other: others.map(({ id }) => id) };
  const send = async () => {
    const answer = await asking(name, (more) => api.folder.enroll({ ...fields, ...more }));
    if (!answer) return { kind: "warning", words: ["Nothing was enrolled."] };
    const { length } = answer.skipped;
    const skips = length ? `, and skipped ${count(length, "copy", "copies")}` : "";
    const words = [`Enrolled ${count(answer.added, "photo")} of `, nameOf(name), `${skips}.`];
    return { words, notices: besideSkips(answer) };
  };
  return change({ about: [name], subject: ["The name ", nameOf(name)], send });
}

/** The faces are not this person or, with no name, nobody to be named. */
export const refuse = (faces, name) => edit({
  about: name ? [name] : [],
  subject: ["Your answer"],
  async request() {
    const enrolled = faces.map((face) => state.model?.photoById.get(face.enrolled?.id));
    for (const photo of enrolled.filter(Boolean)) await api.remove(photo.name, photo.id);
    return api.reject({ ...fieldsFor(faces), name });
  },
  words: name
    ? [these(faces), " not ", nameOf(name), "."]
    : [these(faces), " set aside, and will not be named."],
});

/** Forget that the faces are not these people, among whom null stands for anyone. */
export const takeBack = (faces, names) => edit({
  subject: ["Your answer"],
  async request() {
    const forget = (name) => api.unreject({ ...fieldsFor(faces), name });
    return (await Promise.all(names.map(forget))).at(-1) ?? {};
  },
  words: [`Took back what you said of ${count(faces.length, "face")}.`],
});

const denials = (face, name) => face.rejected.filter((each) => [null, name].includes(each));

/** Whether a face of the folder may be `name`. A tick shows at once, while it is being saved. */
export const isTicked = (face, name) => ticks.get(face.id)?.ticked ?? !denials(face, name).length;

/** Tick or untick a face under this name, or under none. `redraw` shows the result. */
export async function tick(face, ticked, name, redraw) {
  const own = { ticked };
  ticks.set(face.id, own);
  redraw();
  const names = [...new Set([...denials(face, name), name])];
  const isSaved = await (ticked ? takeBack([face], names) : refuse([face], name));
  const others = face.rejected.filter((each) => !names.includes(each));
  if (isSaved) face.rejected = ticked ? others : [...others, name];
  if (ticks.get(face.id) === own) ticks.delete(face.id);
  redraw();
}
