// Taking photos by button, by paste, or by a drop anywhere on the view.

// Otherwise the browser would leave the page to show the file.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => hasFiles(event) && event.preventDefault());
}

/** Call `onPhotos` with the files that the user gives while `zone` is on show. */
export function acceptPhotos(zone, onPhotos) {
  const input = zone.querySelector("input");
  const take = (files) => zone.offsetParent && files.length && onPhotos([...files]);

  zone.querySelector("[data-choose]").onclick = () => input.click();
  input.onchange = () => {
    take(input.files);
    input.value = ""; // so that the same file can be chosen again
  };
  addEventListener("paste", (event) => take(event.clipboardData.files));
  addEventListener("dragover", (event) => zone.classList.toggle("over", hasFiles(event)));
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    zone.classList.remove("over");
    take(event.dataTransfer.files);
  });
}

function hasFiles(event) {
  return event.dataTransfer.types.includes("Files");
}
