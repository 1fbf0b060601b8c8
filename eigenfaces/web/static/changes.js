// Changing the model: one action at a time, with its progress, and then one report.

import * as api from "./api.js";
import { $, actionButton, el, pause } from "./dom.js";
import { clearReports, newDoubts, otherNotices, report } from "./report.js";
import { refresh, state, whileTrue } from "./state.js";
import { sentence } from "./words.js";

const POLL_MS = 200;

let pending = 0;
let queue = Promise.resolve();
let lastFocused = "";

// The second click of a double one would land on whatever the first has put in its place.
addEventListener("click", (event) => {
  if (!event.target.closest(".action") || !(pending || event.detail > 1)) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
addEventListener("beforeunload", (event) => (pending || $(".unsaved p")) && event.preventDefault());
addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
  const isTyping = event.target.closest("dialog, input:not([type]), input[type=search]");
  if (isUndo && !isTyping) ($("#undo") ?? $("#undo-last:not([hidden])"))?.click();
});
$("#undo-last").onclick = () => undo(state.undo, ["the last change."]);
// Undo is pressed from outside the view, and then goes. The keyboard returns to where it was.
$("main").addEventListener("focusin", ({ target }) => (lastFocused = target.id));
// A view may be redrawn while an action is under way, and its new buttons must wait too.
new MutationObserver(() => markBusy(0)).observe(document.body, { childList: true, subtree: true });

/** Resolves once no action is under way or waiting. */
export async function settled() {
  while (pending) await queue;
}

/**
 * Carry out an action on the people named in `about`, and report on it.
 * `send` makes the requests, and resolves to what `report` takes, with the server's `notices`.
 * If it fails, the report says that `subject`, a list of strings and nodes, was not saved, for as
 * long as it `isUnsaved()`. It can be undone unless it `isFinal`, as a removal is: the server then
 * keeps no earlier model. Resolves to whether it succeeded.
 */
export function change(action) {
  markBusy(+1);
  queue = queue.then(() => run(action)).catch(reportError).finally(() => markBusy(-1));
  return queue;
}

async function run(action) {
  const { about = [], subject, send, isUnsaved, retry = () => change(action) } = action;
  const [before, id] = [state.model, crypto.randomUUID()];
  api.server.action = action.isFinal ? "" : id;
  clearReports();
  const { error, words = [], notices, ...outcome } = await showingProgress(
    send().catch((error) => ({ error })));
  if (state.undo === id) {
    const onclick = () => undo(id, [...button.previousSibling.childNodes]);
    const button = actionButton({ id: "undo", ariaKeyShortcuts: "Control+Z", onclick }, "Undo");
    outcome.undo = whileTrue(() => state.undo === id, button);
  }
  if (error) {
    const { unsaved = subject, verb = "was" } = outcome;
    const fate = error.unsure ? " may not have been saved. " : ` ${verb} not saved. `;
    words.push(...unsaved.map(copy), fate, sentence(error.message));
    Object.assign(outcome, { kind: "error" }, error.status !== 400 && { retry, holds: isUnsaved });
  }
  const findings = [...newDoubts(before), ...otherNotices(notices)];
  if (words.length) report(about, { ...outcome, words, findings });
  return !error;
}

const copy = (word) => word.cloneNode?.(true) ?? word;

async function undo(id, what) {
  const words = ["Undone: ", ...what];
  const send = async () => ({ notices: (await api.undo(id)).notices, words });
  const isInView = $("main").contains(document.activeElement);
  if (!isInView) document.getElementById(lastFocused)?.focus({ preventScroll: true });
  await change({ subject: ["Undoing"], send, isFinal: true, isUnsaved: () => state.undo === id });
  if (document.activeElement === document.body) {
    $("main > section:not([hidden]) h1")?.focus({ preventScroll: true });
  }
}

async function showingProgress(work) {
  const step = el("p", {}, "Saving…");
  const bar = el("progress", { ariaLabel: "Progress" });
  const panel = el("div", { className: "working" }, step, bar);
  $("#outcome").prepend(panel);
  while (!(await Promise.race([work, pause(POLL_MS)]))) {
    await refresh();
    if (!state.work) continue;
    const { task, done, total } = state.work;
    step.textContent = `${task}…`;
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
  }
  await refresh();
  panel.remove();
  return work;
}

/** Not `disabled`, which would take the keyboard's focus away. */
function markBusy(step) {
  pending += step;
  document.body.classList.toggle("busy", pending > 0);
  for (const each of document.querySelectorAll("button.action")) each.ariaDisabled = pending > 0;
}
