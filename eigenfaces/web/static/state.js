// The page's copy of the model, kept in step with the file on disk.

import * as api from "./api.js";
import { pause } from "./dom.js";
import { sentence } from "./words.js";

const POLL_MS = 1500;
const READING_POLL_MS = 300;

/**
 * `model` is the answer of /api/gallery, or null while nobody is enrolled. Each of its `photos`
 * also has its `index` and its `name`. `photosOf` finds them by name, and `photoById` by id.
 * `edition` changes with the model and after an outage: whenever answers may be out of date.
 * `rejections` counts the faces that the user has turned down, whether or not anyone is enrolled.
 * `version`, `work`, `undo` and `folder` are as in /api/status.
 * `unusable` says that there is a model file, and it cannot be read.
 */
export const state = { model: null, edition: null, rejections: 0, trouble: "", unusable: false };

const claims = new Map();
let listener;
let lastRefresh = Promise.resolve();

/** Call `onUpdate` after every look at the server. */
export async function follow(onUpdate) {
  listener = onUpdate;
  document.addEventListener("visibilitychange", refresh);
  await refresh();
  for (;;) {
    await pause(state.folder?.work ? READING_POLL_MS : POLL_MS);
    if (!document.hidden) await refresh();
  }
}

/** Look at the server. One look at a time, so that a slow answer cannot overwrite a newer one. */
export function refresh() {
  lastRefresh = lastRefresh.then(fetchState).then(dropFalseClaims).then(listener)
    .catch(reportError);
  return lastRefresh;
}

/** Keep a message on the page only as long as `holds()`. Returns the message. */
export function whileTrue(holds, element) {
  claims.set(element, holds);
  return element;
}

function dropFalseClaims() {
  for (const [element, holds] of claims) {
    if (element.isConnected && holds()) continue;
    element.remove();
    claims.delete(element);
  }
}

async function fetchState() {
  try {
    let { version, work, error, undo, folder } = await api.status();
    const edition = () => `${version ?? error} ${api.server.outages}`;
    if (edition() !== state.edition) {
      const gallery = version && (await api.gallery());
      version &&= gallery.version; // it may be newer, and must not be drawn twice
      state.model = gallery && byPerson(gallery);
      state.rejections = gallery?.rejections ?? 0;
    }
    Object.assign(state, { edition: edition(), version, work, undo, folder });
    Object.assign(state, { trouble: error ?? "", unusable: Boolean(error) });
  } catch (error) {
    const advice = `The server is not answering. If it has stopped, run: ${api.server.command}`;
    state.trouble = error.unanswered ? advice : sentence(error.message);
  }
}

function byPerson(model) {
  if (!model.people) return null;
  const photosOf = new Map(model.names.map((name) => [name, []]));
  const photos = model.owners.map((person, index) =>
    ({ ...model.photos[index], index, name: model.names[person] }));
  for (const photo of photos) photosOf.get(photo.name).push(photo);
  const photoById = new Map(photos.filter(({ id }) => id).map((photo) => [photo.id, photo]));
  return { ...model, photos, photosOf, photoById };
}
