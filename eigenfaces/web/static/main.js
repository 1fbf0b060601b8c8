// Shows the view that the address names, and redraws it when the model changes.

import { $, count, setText } from "./dom.js";
import * as people from "./people.js";
import * as recognise from "./recognise.js";
import * as space from "./space.js";
import { follow, state } from "./state.js";

// Each has draw(model), and leave() if it holds something that must be let go, like the camera.
const VIEWS = { recognise, people, space };
const drawnWith = new Map();

function render() {
  const { model, path, trouble } = state;
  const asked = location.hash.slice(1);
  const current = Object.hasOwn(VIEWS, asked) ? asked : "recognise";
  const usable = Boolean(model) || (current === "people" && !trouble);

  setText($("#trouble"), trouble);
  setText($("#model-path"), path);
  setText($("#summary"), model ? summary(model) : "");
  $("#no-model").hidden = usable || Boolean(trouble);
  for (const [name, view] of Object.entries(VIEWS)) {
    const shown = usable && name === current;
    $(`nav [href="#${name}"]`).ariaCurrent = name === current ? "page" : null;
    $(`#${name}-view`).hidden = !shown;
    if (!shown) view.leave?.();
    else if (drawnWith.get(view) !== model) {
      drawnWith.set(view, model);
      view.draw(model);
    }
  }
}

const summary = (model) =>
  `${count(model.people, "person", "people")} · ${count(model.faces, "face")} · ${model.recipe}`;

addEventListener("hashchange", render);
follow(render);
