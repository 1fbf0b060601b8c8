// What the last action did, at the foot of the window. Each line stays only while it is true.

import { faceUrl } from "./api.js";
import { $, actionButton, el, message, nameOf } from "./dom.js";
import { addressOf } from "./links.js";
import { state, whileTrue } from "./state.js";
import { sentence } from "./words.js";

const reports = $("#outcome");

$("#dismiss").onclick = () => forget(".report");
addEventListener("hashchange", () => forget(".report:not(.unsaved, :has(#undo))"));
// The page scrolls clear of the report, so that it never hides a control for good.
new ResizeObserver(() => document.documentElement.style.setProperty(
  "--report-height", `${reports.offsetHeight}px`)).observe(reports);

function forget(selector) {
  for (const each of reports.querySelectorAll(selector)) each.remove();
}

/** Make way for the next action. What others failed to save stays, until it is dealt with. */
export const clearReports = () => forget(".report:not(.unsaved)");

/**
 * Report on an action that concerned the people named in `about`.
 * `words` are its one summary and `details` are lines beneath it, which stay while it `holds`: by
 * default, until those people's photos change. `findings` are lines that know when to leave.
 */
export function report(about, outcome) {
  const { kind = "good", words, details = [], findings = [], undo, retry } = outcome;
  const { holds = retry ? () => true : unchanged(about) } = outcome;
  const again = () => {
    lines.remove();
    retry();
  };
  const summary = message(`${kind} summary`, el("span", {}, ...words), undo,
    retry && actionButton({ onclick: again }, "Try again"));
  const lines = el("div", { className: retry ? "report unsaved" : "report" },
    ...[summary, ...details].map((line) => whileTrue(holds, line)), ...findings);
  clearReports();
  reports.prepend(lines);
}

export const warn = (...words) => report([], { kind: "warning", words });

/** A test that these people still have just the photos that they have now. */
function unchanged(names) {
  const idsOf = (name) => state.model?.photosOf.get(name)?.map((photo) => photo.id);
  const signature = () => (names.length ? JSON.stringify(names.map(idsOf)) : state.model?.version);
  const now = signature();
  return () => signature() === now;
}

export const beside = (src, ...words) =>
  message("warning notice", src && el("img", { src, alt: "" }), el("span", {}, ...words));

/** A line for each photo that is doubted now, and was not in the model `before`. */
export function newDoubts(before) {
  const isAsIn = (model, { id, name, doubt }) => {
    const photo = model?.photoById.get(id);
    return photo?.name === name && Boolean(photo.doubt) === Boolean(doubt);
  };
  const doubted = state.model?.photos.filter((photo) => photo.doubt && !isAsIn(before, photo));
  return (doubted ?? []).map((photo) => {
    const link = el("a", { href: addressOf(photo.name) },
      "Check this photo of ", nameOf(photo.name));
    const line = beside(faceUrl(state.model, photo.index), link, ". ", photo.doubt,
      " It gives nobody a name until it is moved or confirmed.");
    return whileTrue(() => isAsIn(state.model, photo), line);
  });
}

/** The library's notices, but for those of doubted photos. They speak of this model only. */
export function otherNotices(notices = []) {
  const doubted = new Set(state.model?.photos.filter((each) => each.doubt).map(({ path }) => path));
  const texts = notices.filter(({ path }) => !doubted.has(path)).map((notice) => notice.message);
  return [...new Set(texts)]
    .map((text) => whileTrue(unchanged([]), message("warning", sentence(text))));
}
