// Making elements and words. Strings only ever become text nodes, so names cannot be markup.

export const $ = (selector) => document.querySelector(selector);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

/** A name, kept from reordering the words around it if it runs right to left. */
export const nameOf = (name) => el("bdi", {}, name);

export const figure = (src, alt, ...caption) =>
  el("figure", {}, el("img", { src, alt }), el("figcaption", {}, ...caption));

/** `kind` is "good", "warning" or "error". */
export const message = (kind, ...content) => el("p", { className: `message ${kind}` }, ...content);

/** Screen readers repeat a live region whenever it is written, so write only what is new. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export const distance = (value) => value.toFixed(value >= 1000 ? 0 : 3);

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
