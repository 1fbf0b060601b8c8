// The two questions that the page asks: "which of these?" and "what name?".

import { $, button, el, nameOf } from "./dom.js";
import { state } from "./state.js";

/** What `askName` gives for "Nobody I know". */
export const STRANGER = Symbol("stranger");

const alike = new Intl.Collator("en", { sensitivity: "base", ignorePunctuation: true });
export const isAlike = (one, other) => !alike.compare(one, other);

/** Resolves to the `value` of one of `choices`, or null. `title` is a list of strings and nodes. */
export async function choose({ title, text, picture, choices }) {
  const buttons = choices.map(({ label, className = "primary" }, value) =>
    el("button", { className, value }, ...label));
  $("#choosing .actions").replaceChildren($("#choosing [data-cancel]"), ...buttons);
  return choices[await ask($("#choosing"), title, text, picture)]?.value ?? null;
}

/** Resolves to whether the user agrees to an `action` that cannot be undone. */
export const confirmed = ({ action, ...question }) =>
  choose({ ...question, choices: [{ label: [action], className: "danger", value: true }] });

/** Resolves to a name, `STRANGER` or null. Each of `suggestions` is a name that one click gives. */
export async function askName(question) {
  const { title, text, action, picture, value = "", suggestions = [], mayBeStranger } = question;
  const [dialog, input] = [$("#naming"), $("#naming input")];
  const pick = (name) => {
    input.value = name;
    dialog.close("yes");
  };
  const chips = suggestions.map((name) => button({ onclick: () => pick(name) }, nameOf(name)));
  $("#suggestions").replaceChildren(
    ...(chips.length ? [el("span", { className: "quiet" }, "Nearest:"), ...chips] : []));
  $("#stranger").hidden = !mayBeStranger;
  $("#stranger").onclick = () => dialog.close("stranger");
  $("#naming .primary").textContent = action;
  $("#naming-error").textContent = "";
  $("#naming form").onsubmit = (event) => {
    if (input.value.trim()) return;
    event.preventDefault();
    $("#naming-error").textContent = "Type a name first.";
    input.focus();
  };
  input.value = value;
  input.select();
  const answer = await ask(dialog, title, text, picture);
  if (answer === "stranger") return STRANGER;
  return answer === "yes" ? meantName(input, question.renamed) : null;
}

/** What was typed, without stray spaces, unless someone's name has just those. */
export function typedName(input) {
  const typed = input.value.normalize();
  return state.model?.photosOf.has(typed) ? typed : typed.trim();
}

/** The same, but if only case, accents or punctuation part it from a name in use, ask. */
export async function meantName(input, except) {
  const [typed, names] = [typedName(input), state.model?.names ?? []];
  const similar = names.find((name) => name !== except && isAlike(name, typed));
  if (!similar || names.includes(typed)) return typed;
  return choose({
    title: ["Do you mean ", nameOf(similar), "?"],
    text: "Someone of nearly that name is enrolled already.",
    choices: [
      { label: ["No, ", nameOf(typed), " is someone else"], className: "", value: typed },
      { label: ["Yes, ", nameOf(similar)], value: similar },
    ],
  });
}

function ask(dialog, title, text, picture) {
  const face = picture && el("img", { src: picture, alt: "" });
  dialog.querySelector("h2").replaceChildren(face ?? "", el("span", {}, ...title));
  dialog.querySelector("p").textContent = text || "";
  dialog.querySelector("[data-cancel]").onclick = () => dialog.close();
  dialog.returnValue = "no"; // Escape leaves it as it was
  dialog.showModal();
  return new Promise((done) => (dialog.onclose = () => done(dialog.returnValue)));
}
