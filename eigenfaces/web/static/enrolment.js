// Enrolling any number of photos under one name, as one action with one summary.

import * as api from "./api.js";
import { choose } from "./dialogs.js";
import { nameOf } from "./dom.js";
import { beside } from "./report.js";
import { count } from "./words.js";

const MOST_IN_A_PART = 200;

/**
 * Send an enrolment with `request`, which takes more fields. If the server doubts that the faces are
 * this person, ask the user, and resolve to null on a no. Requests that share `said` ask only once.
 */
export async function asking(name, request, said = {}) {
  const answer = await request({ sure: said.yes ? 1 : 0 });
  if (said.yes || !answer.doubt) return answer;
  said.yes = await choose({
    title: ["Is this really ", nameOf(name), "?"],
    text: answer.doubt,
    choices: [{ label: ["Yes, it is ", nameOf(name)], value: true }],
  });
  return said.yes && request({ sure: 1 });
}

/** An enrolment's notices, less those of skipped photos, which its summary counts. */
export function besideSkips({ notices, skipped }) {
  const paths = new Set(skipped.map(({ path }) => path));
  return notices.filter(({ path }) => !paths.has(path));
}

/**
 * Enrol `items`, and resolve to an outcome for `change`.
 * Each has a `photo`, and may have its face's `number`, a `picture` to show, and a known `fault`.
 * `onSettled` takes each that needs no second try, with its new id unless it was skipped.
 */
export async function enrol(name, items, onSettled = () => {}) {
  const [ids, details, notices, said] = [[], [], [], {}];
  const skip = (item, reason) => {
    details.push(beside(item.picture, "Skipped: ", reason));
    onSettled(item);
  };
  for (const item of items) if (item.fault) skip(item, item.fault);

  let error;
  try {
    for (const part of inParts(items.filter((item) => !item.fault))) {
      const answer = await send(name, part, said);
      if (!answer) break;
      for (const item of part) {
        const [added, skipped] = [answer.photos, answer.skipped]
          .map((list) => list.find(({ path }) => path === item.photo.name));
        if (!added) skip(item, skipped?.reason ?? `${item.photo.name} has no face to enrol`);
        else {
          ids.push(added.id);
          onSettled(item, added.id);
        }
      }
      notices.push(...besideSkips(answer));
    }
  } catch (failure) {
    error = failure;
  }

  const left = items.length - ids.length - details.length;
  const skips = details.length ? `, and skipped ${details.length}` : "";
  const enrolled = [`Enrolled ${count(ids.length, "photo")} of `, nameOf(name), `${skips}.`];
  const unsaved = [` ${count(left, "photo")} of `, nameOf(name)];
  const none = error ? [] : ["No photo of ", nameOf(name), " was enrolled."];
  return {
    kind: ids.length ? "good" : "error",
    words: ids.length ? enrolled : none,
    unsaved,
    verb: left === 1 ? "was" : "were",
    details,
    notices,
    error,
  };
}

/** A part with no usable face is refused, but to the user those photos were only skipped. */
async function send(name, part, said) {
  const [photos, face] = [part.map((item) => item.photo), part[0].number];
  try {
    return await asking(name, (more) => api.enroll({ name, face, ...more }, photos), said);
  } catch (error) {
    if (error.status !== 400 || !error.notices.length) throw error;
    const skipped = error.notices.map(({ path, message }) =>
      ({ path, reason: message.replace(/^skipped: /, "") }));
    return { photos: [], skipped: skipped.reverse(), notices: [] };
  }
}

/** A request has a size limit, takes one face number, and tells its photos apart by name. */
function inParts(items) {
  const [parts, mostBytes] = [[], api.server.uploadLimit / 2];
  for (const item of items) {
    const hasRoom = (part) =>
      part.length < MOST_IN_A_PART &&
      part[0].number === item.number &&
      part.every(({ photo }) => photo.name !== item.photo.name) &&
      part.reduce((sum, { photo }) => sum + photo.size, item.photo.size) < mostBytes;
    const part = parts.find(hasRoom);
    if (part) part.push(item);
    else parts.push([item]);
  }
  return parts;
}
