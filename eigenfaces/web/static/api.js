// The server's routes. A failure is thrown as an Error whose message is fit to show.

let uploadLimit = Infinity;

async function call(route, options) {
  const response = await fetch(`/api/${route}`, options).catch(() => {
    throw new Error("The server is not answering. Start it again with: eigenfaces serve");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? `The server answered ${response.status}.`);
  return answer;
}

async function upload(route, photos, fields = {}) {
  if (photos.reduce((total, photo) => total + photo.size, 0) > uploadLimit) {
    const limit = `${uploadLimit / 1e6} MB`;
    throw new Error(`At most ${limit} can be sent at once. Choose fewer or smaller photos.`);
  }
  const body = new FormData();
  for (const [key, value] of Object.entries(fields)) body.append(key, value);
  for (const photo of photos) {
    // Left to fetch, a folder or a vanished file would look like a dead server.
    const content = await photo.arrayBuffer().catch(() => {
      throw new Error(`${photo.name} cannot be read. If it is a folder, choose the photos in it.`);
    });
    body.append("photo", new Blob([content]), photo.name);
  }
  return call(route, { method: "POST", body });
}

export async function status() {
  const answer = await call("status");
  uploadLimit = answer.upload_limit;
  return answer;
}

export const gallery = () => call("gallery");
export const recognize = (photo) => upload("recognize?explain=1", [photo]);
export const preview = (photo) => upload("preview", [photo]);
export const enroll = (name, photos) => upload("enroll", photos, { name });
export const remove = (name) =>
  call("remove", { method: "POST", body: new URLSearchParams({ name }) });

const picture = (model, route, query) =>
  `/api/${route}.png?${new URLSearchParams({ ...query, version: model.version })}`;

export const faceUrl = (model, index) => picture(model, `faces/${index}`);
export const eigenfaceUrl = (model, index) => picture(model, `eigenfaces/${index}`);
export const mixUrl = (model, query) => picture(model, "mix", query);
