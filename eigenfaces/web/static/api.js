// The server's routes. A failure is thrown as a Failure, whose message is fit to show.

const PATIENCE_MS = 8000; // for the status: a suspended server would keep it waiting for ever

/** `outages` counts the requests that got no answer. `action` is the id of what the user is doing. */
export const server = { command: "eigenfaces serve", uploadLimit: Infinity, outages: 0, action: "" };

class Failure extends Error {
  constructor(message, { status = 400, notices = [] } = {}) {
    super(message);
    Object.assign(this, { status, notices, unanswered: status === null });
  }
}

const address = (route, query = {}) => `/api/${route}?${encode(query)}`;

async function call(route, query, options = {}, read = (response) => response.json()) {
  const silence = () => {
    server.outages++;
    throw new Failure("the server did not answer", { status: null });
  };
  const response = await fetch(address(route, query), options).catch(silence);
  if (response.ok) return read(response).catch(silence);
  const [answer, { status }] = [await response.json().catch(() => ({})), response];
  throw new Failure(answer.error ?? `The server answered ${status}.`, { ...answer, status });
}

/** Change something. A failure means that nothing was saved, unless it is `unsure`. */
async function save(route, query, body) {
  await status();
  const id = `${server.action}.${crypto.randomUUID()}`;
  try {
    return await call(route, query, { method: "POST", body, headers: { "X-Change": id } });
  } catch (error) {
    if (!error.unanswered) throw error;
    return call("outcome", { id }).catch((again) => {
      throw again.status === 404 ? error : Object.assign(again, { unsure: again.unanswered });
    });
  }
}

const encode = (fields) =>
  new URLSearchParams(Object.entries(fields).flatMap(([key, values]) =>
    [values ?? []].flat().map((value) => [key, value])));

const post = (route, fields = {}) => save(route, {}, encode(fields));

const upload = async (route, query, photo) =>
  call(route, query, { method: "POST", body: await formOf([photo]) });

// Other fields go in the query, since a multipart form would change the line breaks in a name.
async function formOf(photos) {
  const body = new FormData();
  for (const photo of photos) {
    if (photo.size > server.uploadLimit) {
      const limit = `${server.uploadLimit / 1e6} MB`;
      throw new Failure(`${photo.name} is over ${limit}; save a smaller copy`);
    }
    // Left to fetch, a vanished file would look like a dead server.
    await photo.arrayBuffer().catch(() => {
      throw new Failure(`${photo.name} cannot be read; choose it again`);
    });
    body.append("photo", photo, photo.name);
  }
  return body;
}

export async function status() {
  const answer = await call("status", {}, { signal: AbortSignal.timeout(PATIENCE_MS) });
  Object.assign(server, { command: answer.command, uploadLimit: answer.upload_limit });
  return answer;
}

export const gallery = () => call("gallery");
export const rejections = () => call("rejections");
export const preview = (photo) => upload("preview", {}, photo);
export const recognize = (photo, options) =>
  upload("recognize", { explain: 1, allow_missing: 1, ...options }, photo);

export const enroll = async (fields, photos) => save("enroll", fields, await formOf(photos));
export const reject = (fields) => post("reject", fields);
export const unreject = (fields) => post("unreject", fields);
export const undo = (action) => post("undo", { action });
export const remove = (name, ids) => post("remove", { name, photo: ids });
export const confirm = (id) => post("confirm", { id });
export const move = (id, name) => post("move", { id, name });
export const rename = (old, to, merge) => post("rename", { old, new: to, merge: Number(merge) });
export const refit = (options) => post("refit", options);

/** The server's folder. Its faces go by their ids. */
export const folder = {
  groups: () => call("folder/groups"),
  find: (name) => call("folder/find", { name }),
  photo: async ({ id, path }) =>
    new File([await call("folder/photo", { face: id }, {}, (answer) => answer.blob())], path),
  tagPlan: () => call("folder/tags"),
  read: () => post("folder/read"),
  split: (id) => post("folder/split", { face: id }),
  enroll: (fields) => post("folder/enroll", fields),
  tag: (version) => save("folder/tags", { version }),
  faceUrl: (id) => address("folder/face.png", { face: id }),
  downloadUrl: (file, name) => address(`folder/${file}`, { name }),
};

const picture = (model, route, query) =>
  address(`${route}.png`, { ...query, version: model.version });

export const faceUrl = (model, index) => picture(model, `faces/${index}`);
export const eigenfaceUrl = (model, index) => picture(model, `eigenfaces/${index}`);
export const mixUrl = (model, query) => picture(model, "mix", query);
