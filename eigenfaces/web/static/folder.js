// What Groups and Find share: the server's folder, how far it is read, and writing its tags.

import * as api from "./api.js";
import { change, settled } from "./changes.js";
import { choose } from "./dialogs.js";
import { $, message, refill, setText } from "./dom.js";
import { hasFiles } from "./dropzone.js";
import { warn } from "./report.js";
import { state } from "./state.js";
import { count, sentence } from "./words.js";

$("#folder-read").onclick = () =>
  change({ subject: ["The request"], send: () => api.folder.read().then(() => ({})) });
$("#folder-tag").onclick = writeTags;
addEventListener("drop", (event) => {
  if (!hasFiles(event) || $("#folder").hidden) return;
  warn("Nothing was added. To sort other photos, put them in the folder that is served.");
});

export const isRead = () => Boolean(state.folder && !state.folder.work && !state.folder.error);

/** The panel above a view that works on the folder. */
export function showFolder(isWanted) {
  const { folder } = state;
  $("#folder").hidden = !isWanted;
  [$("#folder-none").hidden, $("#folder-bar").hidden] = [Boolean(folder), !folder];
  setText($("#folder-command"), `${api.server.command} FOLDER`);
  if (!folder) return;
  const { task, done, total } = folder.work ?? {};
  const steps = total ? `: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}` : "";
  setText($("#folder-path"), folder.path);
  setText($("#folder-error"), folder.error ? sentence(folder.error) : "");
  setText($("#folder-work p"), `${task}${steps}…`);
  if (total) $("#folder-work progress").value = done / total;
  else $("#folder-work progress").removeAttribute("value");
  $("#folder-work").hidden = !folder.work;
  $("#folder-read").hidden = Boolean(folder.work);
  $("#folder-tag").hidden = !isRead() || !state.version;
  if (folder.work) $("#folder-notices").hidden = true;
}

/**
 * Returns a function that asks with `request` and calls `show` with the answer, or with null if
 * there is none to be had. A large folder takes a while, so only the latest question waits.
 */
export function loader(status, request, show) {
  let [round, asking] = [0, Promise.resolve()];
  const load = async (own) => {
    await settled();
    if (own !== round) return;
    const answer = await (isRead() ? request() : Promise.resolve(null)).catch((error) => ({ error }));
    await settled(); // an answer from before a tick that is being saved would take it back
    if (own !== round) return;
    status.ariaBusy = null;
    if (answer?.error) return setText(status, sentence(answer.error.message));
    setText(status, "");
    if (answer?.notices) showNotices(answer.notices);
    show(answer || null);
  };
  return () => {
    status.ariaBusy = "true";
    const own = ++round;
    asking = asking.then(() => load(own)).catch(reportError);
  };
}

function showNotices(notices) {
  $("#folder-notices").hidden = !notices.length;
  setText($("#folder-notices summary"), `${count(notices.length, "notice")} from reading it`);
  refill($("#folder-notices div"), notices.map((text) => message("warning", sentence(text))));
}

/** What a tile says of a face that the model has, or that the user has said is not `name`. */
export function noteOn({ enrolled, rejected }, name) {
  if (enrolled) return enrolled === name ? { words: "Enrolled" } : { words: "Is ", name: enrolled };
  return rejected.some((each) => each && each !== name) && { words: "Not ", name: rejected.find(Boolean) };
}

async function writeTags() {
  let plan;
  const ask = async () => {
    plan = await api.folder.tagPlan();
    return plan.changes ? {} : { words: [sentence(plan.summary)], notices: plan.notices };
  };
  await change({ subject: ["The list of tags"], send: ask, retry: writeTags });
  const question = plan?.changes && {
    title: ["Write the tags?"],
    text: `${sentence(plan.summary)} They go into sidecar files, and no photo is changed. ` +
      "This has no Undo, but writing again brings them up to date with the gallery.",
    choices: [{ label: ["Write the tags"], value: true }],
  };
  if (!question || !(await choose(question))) return;
  const send = async () => {
    const { summary, notices } = await api.folder.tag(plan.version);
    return { words: [sentence(summary)], notices };
  };
  await change({ subject: ["The list of tags"], send, retry: writeTags });
}
