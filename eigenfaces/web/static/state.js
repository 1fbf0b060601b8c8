// The page's copy of the model, kept in step with the file on disk.

import * as api from "./api.js";
import { el, pause } from "./dom.js";

const POLL_MS = 1500;
const BUSY_POLL_MS = 200;

/** `model` is the answer of /api/gallery, with `facesOf`: each person's face numbers. */
export const state = { model: null, path: "", work: null, trouble: "" };

let listener;
let lastRefresh = Promise.resolve();

/** Call `onUpdate` after every look at the server. */
export async function follow(onUpdate) {
  listener = onUpdate;
  document.addEventListener("visibilitychange", refresh);
  await refresh();
  for (;;) {
    await pause(POLL_MS);
    if (!document.hidden) await refresh();
  }
}

/** Wait for a change to the model, showing its progress in `outcome`. Returns its answer. */
export async function showingProgress(change, outcome) {
  const [label, bar] = [el("span", {}, "Starting…"), el("progress", { ariaLabel: "Progress" })];
  outcome.replaceChildren(el("div", { className: "working" }, label, bar));
  const ended = change.then(() => true, () => true);
  while (!(await Promise.race([ended, pause(BUSY_POLL_MS)]))) {
    await refresh();
    if (!state.work) continue;
    const { task, done, total } = state.work;
    label.textContent = `${task}…`;
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
  }
  await refresh();
  return change;
}

// One at a time, so that a slow answer cannot overwrite a newer one.
function refresh() {
  lastRefresh = lastRefresh.then(fetchState).then(listener).catch(reportError);
  return lastRefresh;
}

async function fetchState() {
  try {
    const { model: path, version, work, error } = await api.status();
    if (!version) state.model = null;
    else if (version !== state.model?.version) state.model = withFaces(await api.gallery());
    Object.assign(state, { path, work, trouble: error ?? "" });
  } catch (error) {
    state.trouble = error.message;
  }
}

function withFaces(model) {
  const facesOf = model.names.map(() => []);
  model.owners.forEach((person, face) => facesOf[person].push(face));
  return { ...model, facesOf };
}
