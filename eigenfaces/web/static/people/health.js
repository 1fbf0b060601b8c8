// How well the gallery works, and what would make it better.

import { choose } from "../dialogs.js";
import { $, actionButton, el, nameOf, refill } from "../dom.js";
import { rename } from "../edits.js";
import { addressOf } from "../links.js";
import { capital, count, percent, strangers } from "../words.js";

const ENOUGH_PHOTOS = 5;
const MOST_LISTED = 8;

export function drawHealth(model) {
  $("#health").hidden = !model?.has_faces;
  if (!model?.has_faces) return;
  const people = [...model.photosOf].map(([name, photos]) =>
    ({ name, photos: photos.length, doubts: photos.filter((photo) => photo.doubt).length }));
  const doubted = people.filter((each) => each.doubts).sort((a, b) => b.doubts - a.doubts);
  const short = people.filter((each) => each.photos < ENOUGH_PHOTOS)
    .sort((a, b) => a.photos - b.photos);
  refill($("#health div"), [
    el("p", {}, performance(model)),
    ...model.duplicates.slice(0, MOST_LISTED).map(duplicate),
    listing("Photos to check", doubted, "doubts"),
    listing(`Need more photos (${ENOUGH_PHOTOS} or more work best)`, short, "photos"),
  ]);
}

function performance({ accuracy, refused, far }) {
  const mistakes = `${capital(strangers(far))} is expected to get a name by mistake.`;
  if (accuracy === null) {
    return `It can test itself once it has two people, and two photos of someone. ${mistakes}`;
  }
  const right = `the right person comes first for ${percent(accuracy, 0)} of them`;
  const unnamed = refused === null ? "" : `, and ${percent(refused, 0)} are too unsure to name`;
  return `In a test on its own photos, ${right}${unnamed}. ${mistakes}`;
}

function duplicate(names) {
  const [one, other] = names.map((name) => el("a", { href: addressOf(name) }, nameOf(name)));
  return el("p", { className: "chips duplicate" },
    el("strong", {}, one, " and ", other, " look like one person"),
    actionButton({ onclick: () => merge(names) }, "Merge them"));
}

async function merge(names) {
  const kept = await choose({
    title: ["Merge ", nameOf(names[0]), " and ", nameOf(names[1]), "?"],
    text: "All their photos are filed under the name that you keep.",
    choices: names.map((value) => ({ label: ["Keep ", nameOf(value)], value })),
  });
  if (kept) await rename(names.find((name) => name !== kept), kept, { merge: true });
}

function listing(title, people, number) {
  const links = people.slice(0, MOST_LISTED).map((person) =>
    el("a", { className: "chip", href: addressOf(person.name) },
      nameOf(person.name), el("span", { className: "quiet" }, ` (${person[number]})`)));
  const rest = people.length - links.length;
  return people.length > 0 && el("p", { className: `chips ${number}` },
    el("strong", {}, title), ...links,
    rest > 0 && el("span", { className: "quiet" }, `and ${count(rest, "other")}`));
}
