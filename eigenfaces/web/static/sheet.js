// A contact sheet: faces of the folder under a heading, to be looked over and acted on together.

import { folder } from "./api.js";
import { $, actionButton, button, el, nameOf, paged, refill, setText } from "./dom.js";
import { openFace } from "./recognise/view.js";
import { count } from "./words.js";

const PAGE_SIZE = 24;

/**
 * Returns its `element`, and `show({ faces, title, remark, label, actions, folded })`. A face has an `id`
 * and a `path`, and may have a `note`; unless it `isFixed`, it has a box that may be `ticked`.
 * `onTick` takes a face and its new state. Without it, ticks are only a selection, and start empty.
 * `onAct` takes all the ticked faces, on show or not, and `label` words its button for them.
 * `actions` are more such buttons, as [verb, act, name]. A `folded` sheet hides its faces at first.
 */
export function sheet({ id, className = "known", onTick, onAct }) {
  const [tiles, selected] = [new Map(), new Set()];
  const heading = el("h2", { id, tabIndex: -1 });
  const list = el("ol", { className: "tiles" });
  const more = button({ id: `${id}-more`, className: "more" }, "Show more");
  const act = actionButton({ id: `${id}-act`, className: "small primary" });
  const others = el("span", { className: "chips" });
  const unfold = button({ id: `${id}-unfold`, className: "link" });
  const next = button({ id: `${id}-next`, className: "link next" }, "Next ↓");
  const body = el("div", {}, list, more);
  const element = el("section", { className: `sheet ${className} ${onTick ? "" : "picking"}` },
    el("div", { className: "heading" }, heading, act, others, unfold, next), body);
  const showTiles = paged(list, more, PAGE_SIZE);
  let shown = { faces: [] };
  let isUnfolded = false;

  const isTicked = (face) => !face.isFixed && (onTick ? face.ticked : selected.has(face.id));
  act.onclick = () => onAct(shown.faces.filter(isTicked));
  unfold.onclick = () => {
    isUnfolded = !isUnfolded;
    show(shown);
  };
  next.onclick = () => {
    const following = $(`.sheet:has(#${id}) ~ .sheet:not([hidden]) h2`);
    following.scrollIntoView();
    following.focus();
  };

  /** The faces are shown again after every change, and a tile that is replaced loses its click. */
  function tile(face) {
    const looks = JSON.stringify([face.isFixed, face.note]);
    if (tiles.get(face.id)?.looks !== looks) tiles.set(face.id, { looks, tile: draw(face) });
    const { tile } = tiles.get(face.id);
    const box = tile.querySelector("input");
    if (box) box.checked = isTicked(face);
    return tile;
  }

  function draw({ id: faceId, path, note, isFixed }) {
    const current = () => shown.faces.find((face) => face.id === faceId);
    const onchange = ({ target: { checked } }) => {
      if (onTick) return onTick(current(), checked);
      selected[checked ? "add" : "delete"](faceId);
      show(shown);
    };
    const onclick = () => openFace(current());
    return el("li", {},
      button({ className: "card tile", id: `${id}-${faceId}`, onclick, title: path },
        el("img", { src: folder.faceUrl(faceId), alt: "", loading: "lazy" }),
        note && el("strong", {}, note.words, note.name && nameOf(note.name)),
        el("span", { className: "quiet file" }, el("bdi", {}, path.split("/").at(-1)))),
      !isFixed && el("input",
        { type: "checkbox", id: `${id}-${faceId}-tick`, ariaLabel: `Include ${path}`, onchange }));
  }

  function show(contents) {
    shown = contents;
    const { faces, title, remark, label, actions = [], folded } = contents;
    const hadFocus = element.contains(document.activeElement);
    const { length } = faces.filter(isTicked);
    element.ariaLabel = title;
    element.hidden = !faces.length;
    heading.replaceChildren(nameOf(title), " ",
      el("span", { className: "quiet" }, faces.length.toLocaleString("en"), ...(remark || [])));
    act.hidden = !length;
    if (length) {
      const isAll = faces.every((face) => face.isFixed || isTicked(face));
      setText(act, label(length.toLocaleString("en"), isAll));
    }
    const buttons = actions.filter((each) => each && (onTick || length)).map(([verb, act, name]) =>
      actionButton({ id: `${id}-${verb}`, onclick: () => act(shown.faces.filter(isTicked)) },
        verb, name && " ", name && nameOf(name)));
    if (others.textContent !== buttons.map((each) => each.textContent).join("")) {
      refill(others, buttons);
    }
    unfold.hidden = !folded;
    unfold.ariaExpanded = isUnfolded;
    setText(unfold, `${isUnfolded ? "Hide" : "Show"} ${count(faces.length, "face")}`);
    body.hidden = Boolean(folded) && !isUnfolded;
    showTiles(body.hidden ? [] : faces, tile);
    const focused = document.activeElement;
    if (hadFocus && !(focused.id && focused.checkVisibility())) heading.focus({ preventScroll: true });
  }
  return { element, show };
}

/** Redraw the sheets in `list`. The one in use, or else the next, keeps its place and the focus. */
export function keepingPlace(list, redraw) {
  const before = [...list.children].filter((each) => !each.hidden);
  const focused = before.findIndex((each) => each.contains(document.activeElement));
  const at = focused >= 0 ? focused : before.findIndex((x) => x.getBoundingClientRect().bottom > 0);
  const top = before[at]?.getBoundingClientRect().top;
  redraw();
  const isShown = (each) => each.isConnected && !each.hidden;
  const heir = before.slice(at).find(isShown) ?? before.findLast(isShown);
  if (at < 0 || !heir || !list.offsetParent) return;
  // A sheet that has shrunk away above the window is brought back into it.
  const isOutOfSight = top + heir.offsetHeight < 100 || (heir !== before[at] && top < 0);
  scrollBy(0, heir.getBoundingClientRect().top - (isOutOfSight ? 16 : top));
  if (focused >= 0 && !heir.contains(document.activeElement)) {
    heir.querySelector("h2").focus({ preventScroll: true });
  }
}
