// Taking photos and folders of them by button, by paste, or by a drop anywhere on the view.

import { warn } from "./report.js";

const IMAGE = /\.(jpe?g|jpe|jfif|mpo|png|p[bgpn]m|bmp|gif|tiff?|webp|avif|hei[cf]|hif)$/i;
const HIDDEN = /\/(\.|@eaDir\/|[#@$]recycle\b)/i; // where systems keep thumbnails and rubbish
const natural = new Intl.Collator("en", { numeric: true });

// A picture of the page's own that is dragged by a slip of the mouse would come back as a photo.
addEventListener("dragstart", (event) => event.preventDefault());

// Otherwise the browser would leave the page to show the file.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => hasFiles(event) && event.preventDefault());
}

/**
 * Call `onPhotos` with the files that the user gives while `zone` is on show. A folder gives its
 * images, each named by its path.
 */
export function acceptPhotos(zone, onPhotos) {
  const input = zone.querySelector("input");
  const take = (loose, inFolders) => {
    if (!zone.offsetParent) return;
    const images = inFolders?.filter(({ name }) => !HIDDEN.test(name) && IMAGE.test(name)) ?? [];
    images.sort((a, b) => natural.compare(a.name, b.name));
    if (loose.length + images.length) onPhotos([...loose, ...images]);
    else if (inFolders) warn("That folder holds no photos.");
  };

  zone.querySelector("[data-choose]").onclick = () => input.click();
  input.onchange = () => {
    take([...input.files]);
    input.value = ""; // so that the same file can be chosen again
  };
  addEventListener("paste", (event) => take(event.clipboardData.files));
  addEventListener("dragover", (event) => zone.classList.toggle("over", hasFiles(event)));
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", async (event) => {
    zone.classList.remove("over");
    if (!zone.offsetParent || !hasFiles(event)) return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const { true: folders = [], false: loose = [] } =
      Object.groupBy(items, (item) => Boolean(item.webkitGetAsEntry()?.isDirectory));
    take(loose.map((item) => item.getAsFile()),
      await filesUnder(folders.map((item) => item.webkitGetAsEntry())));
  });
}

export const hasFiles = (event) => event.dataTransfer.types.includes("Files");

// Making thousands of new files would stall the page.
const called = (path, file) => Object.defineProperty(file, "name", { value: path });

async function filesUnder(entries) {
  const files = await Promise.all(entries.map(async (entry) => {
    if (entry.isDirectory) return filesUnder(await entriesOf(entry.createReader()));
    // One that cannot be opened is kept, empty, so that it is reported in its turn.
    const file = await new Promise((done) => entry.file(done, () => done(new File([], ""))));
    return called(entry.fullPath.slice(1), file);
  }));
  return files.flat();
}

/** A reader gives a hundred at a time. */
async function entriesOf(reader) {
  const some = await new Promise((done, fail) => reader.readEntries(done, fail));
  return some.length ? [...some, ...(await entriesOf(reader))] : [];
}
