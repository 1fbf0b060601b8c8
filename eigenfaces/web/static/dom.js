// Making elements. Strings only ever become text nodes, so names cannot be markup.

export const $ = (selector) => document.querySelector(selector);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const longestWord = (name) => Math.max(1, ...name.split(/[\s-]/).map((word) => word.length));

/** A name that reorders no words around it if it runs right to left, and shrinks before it breaks. */
export function nameOf(name) {
  const element = el("bdi", {}, name);
  element.style.setProperty("--letters", longestWord(name));
  return element;
}

export const button = (properties, ...content) =>
  el("button", { type: "button", className: "small", ...properties }, ...content);

/** A button that changes something, and so waits its turn: see changes.js. */
export function actionButton(properties, ...content) {
  const element = button(properties, ...content);
  element.classList.add("action");
  return element;
}

export const figure = (src, alt, ...caption) =>
  el("figure", {}, el("img", { src, alt }), el("figcaption", {}, ...caption));

/** `kind` is "good", "warning" or "error". */
export const message = (kind, ...content) => el("p", { className: `message ${kind}` }, ...content);

/** An error, with the file that it is about. */
export function failure(error, photo) {
  const unnamed = photo && !error.message.includes(photo.name);
  const about = unnamed ? [nameOf(photo.name), ": "] : [];
  return message("error", ...about, error.message);
}

/** Screen readers repeat a live region whenever it is written, so write only what is new. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Replace the children. The keyboard's focus stays with the same `id`, or else on `parent`. */
export function refill(parent, children) {
  const wanted = children.filter(Boolean);
  const isInPlace = (child, index) => child === parent.children[index];
  if (wanted.length === parent.children.length && wanted.every(isInPlace)) return;
  const focused = document.activeElement;
  const hadFocus = parent.contains(focused);
  parent.replaceChildren(...wanted);
  if (!hadFocus) return;
  parent.tabIndex = -1;
  (document.getElementById(focused.id) ?? parent).focus({ preventScroll: true });
}

/** Fill `list` with a page of tiles, and a page more at each press of the button `more`. */
export function paged(list, more, pageSize) {
  let limit = pageSize;
  let items = [];
  let tile;
  const fill = () => {
    refill(list, items.slice(0, limit).map(tile));
    more.hidden = items.length <= limit;
  };
  more.onclick = () => {
    limit += pageSize;
    fill();
    list.children[limit - pageSize].querySelector("a, button")?.focus();
  };
  return (newItems, newTile) => {
    [items, tile] = [newItems, newTile];
    if (items.length <= pageSize) limit = pageSize;
    fill();
  };
}

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
