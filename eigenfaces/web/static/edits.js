// The corrections that the page can make to the gallery, and what it says of each.

import * as api from "./api.js";
import { change } from "./changes.js";
import { nameOf } from "./dom.js";
import { addressOf } from "./links.js";
import { state } from "./state.js";
import { count } from "./words.js";

/** `request` is sent as an action. If it succeeds, the page says `words`. */
export function edit({ about, subject, request, words, isFinal }) {
  const send = async () => ({ notices: (await request()).notices, words: [...words] });
  return change({ about, subject, send, isFinal });
}

const areAllOf = (name, ids) => state.model.photosOf.get(name)?.every(({ id }) => ids.includes(id));

const farewell = (name, ids) =>
  areAllOf(name, ids) ? [" ", nameOf(name), " has no other photo, and is no longer enrolled."] : [];

/** A request after which a person's own view is dead goes on to `address`. */
function leaving(name, address, request) {
  return async () => {
    const answer = await request();
    const isGone = !answer.names.includes(name);
    if (isGone && location.hash === addressOf(name)) location.replace(address);
    return answer;
  };
}

export const move = ({ id, name }, to) => edit({
  about: [name, to],
  subject: ["The name ", nameOf(to)],
  request: leaving(name, addressOf(to), () => api.move(id, to)),
  words: ["Moved the photo to ", nameOf(to), ".", ...farewell(name, [id])],
});

export const confirmPhoto = ({ id, name }) => edit({
  about: [name],
  subject: ["The confirmation"],
  request: () => api.confirm(id),
  words: ["Confirmed that the photo shows ", nameOf(name), "."],
});

export const removePhotos = (name, ids) => edit({
  about: [name],
  subject: ["The removal"],
  request: leaving(name, "#people", () => api.remove(name, ids)),
  words: [`Removed ${count(ids.length, "photo")} of `, nameOf(name), ".", ...farewell(name, ids)],
  isFinal: true,
});

export const removePerson = (name) => edit({
  about: [name],
  subject: ["The removal of ", nameOf(name)],
  request: leaving(name, "#people", () => api.remove(name)),
  words: ["Removed ", nameOf(name), "."],
  isFinal: true,
});

export const rename = (old, to, { merge }) => edit({
  about: [old, to],
  subject: ["The name ", nameOf(to)],
  request: leaving(old, addressOf(to), () => api.rename(old, to, merge)),
  words: [merge ? "Merged " : "Renamed ", nameOf(old), merge ? " into " : " to ", nameOf(to), "."],
});

export const refit = (options, text) => edit({
  subject: ["The setting"],
  request: () => api.refit(options),
  words: [text],
});
