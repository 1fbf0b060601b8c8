// Numbers and matches, in words.

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;

export const distance = (value) => value.toFixed(value >= 1000 ? 0 : 3);

/** 0.023 is "about 1 stranger in 43". */
export function strangers(rate) {
  if (rate < 0.001) return "fewer than 1 stranger in 1,000";
  if (rate > 0.5) return "most strangers";
  const many = Math.round(1 / rate).toLocaleString("en", { maximumSignificantDigits: 2 });
  return `about 1 stranger in ${many}`;
}

export const capital = (text) => text[0].toUpperCase() + text.slice(1);

/** A message of the library's, as a sentence. It may start with a name, which keeps its case. */
export const sentence = (text) => `${text.replace(/^the /, "The ").replace(/\.$/, "")}.`;

/** A match's status, with "probably" set apart from "unknown". It is also a class in the CSS. */
export const kindOf = (face) => (face.probably ? "probably" : face.status);

export const titleOf = (face) =>
  ({
    known: face.name,
    probably: `Probably ${face.probably}`,
    unknown: "Unknown",
    not_a_face: "Not a face",
  })[kindOf(face)];
