// Shows the view that the address names, and redraws it when what it shows changes.

import { $, setText } from "./dom.js";
import * as find from "./find/view.js";
import { showFolder } from "./folder.js";
import * as groups from "./groups/view.js";
import * as person from "./people/person.js";
import * as rejected from "./people/rejected.js";
import * as people from "./people/view.js";
import * as recognise from "./recognise/view.js";
import * as space from "./space/view.js";
import { follow, state } from "./state.js";
import { count } from "./words.js";

// A view is a <section id="NAME-view"> and a module with draw(model, subject). The module may have
// `needsPeople`, `usesFolder`, `picturesFromFolder`, `tab` if it has no tab of its own, `keepsPlace`
// if the user comes back to where they left it, and leave() if it holds something that must be let
// go, like the camera.
const VIEWS = { recognise, people, person, rejected, groups, find, space };
const drawnFor = new Map();
const places = new Map();
let shownEdition = null;
let shownView = null;

function render() {
  const { model, edition, folder, trouble, unusable } = state;
  setText($("#trouble"), trouble);
  $("#undo-last").hidden = !state.undo;
  if (edition === null) return;
  if (edition !== shownEdition) showModel(model, unusable);
  shownEdition = edition;

  const [[asked, subject = ""] = []] = new URLSearchParams(location.hash.slice(1));
  const current = Object.hasOwn(VIEWS, asked) ? asked : "recognise";
  const usable = !unusable && (Boolean(model) || !VIEWS[current].needsPeople);
  shownView = VIEWS[current];
  $("#nobody").hidden = usable || Boolean(trouble);
  showFolder(usable && shownView.usesFolder);
  for (const link of $("nav").children) {
    link.ariaCurrent = link.hash === `#${VIEWS[current].tab ?? current}` ? "page" : null;
  }
  for (const [name, view] of Object.entries(VIEWS)) {
    const shown = usable && name === current;
    $(`#${name}-view`).hidden = !shown;
    const followsFolder = view.usesFolder || view.picturesFromFolder;
    const contents = `${edition} ${followsFolder && folder?.edition} ${subject}`;
    if (!shown) view.leave?.();
    else if (drawnFor.get(view) !== contents) {
      drawnFor.set(view, contents);
      view.draw(model, subject);
    }
  }
}

function showModel(model, unusable) {
  const { people: size, faces, recipe } = model ?? {};
  $("#summary").hidden = unusable;
  $("#summary").textContent = model
    ? `${count(size, "person", "people")} · ${count(faces, "photo")} · ${recipe}`
    : "Nobody is enrolled yet";
  $("#known-names").replaceChildren(...(model?.names ?? []).map((name) => new Option("", name)));
}

history.replaceState(null, "", `/${location.hash}`); // the token is in a cookie by now
history.scrollRestoration = "manual";
addEventListener("hashchange", () => {
  const focused = document.activeElement.closest(".tile")?.id;
  if (shownView?.keepsPlace) places.set(shownView, { top: scrollY, focused });
  const left = shownView;
  render();
  if (shownView === left && shownView.keepsPlace) return;
  const place = places.get(shownView);
  // The link that was followed may be hidden now.
  const target = document.getElementById(place?.focused) ?? $("main > section:not([hidden]) h1");
  target?.focus({ preventScroll: true });
  scrollTo(0, place?.top ?? 0);
});
follow(render);
