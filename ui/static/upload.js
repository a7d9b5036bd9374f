// Saves one recording on the server, a chunk at a time and in order.

const CHUNK_BYTES = 4_000_000;

export async function call(method, path, body) {
  const raw = body instanceof Blob;
  const response = await fetch(`/oracy/${path}`, {
    method,
    headers: raw ? {} : { "Content-Type": "application/json" },
    body: raw ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error("Oracy is not answering. Start it again, then press Send on this page.");
  });
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(reply.message ?? "That could not be saved. Please try again.");
  return reply;
}

export class Upload {
  id = null;
  #unsent = []; // a chunk leaves only once the server has it, so a failed save can be taken up again
  #offset = 0;
  #turn = Promise.resolve();

  constructor(name, mediaType, size = 0) {
    this.about = { name: name.slice(-300), media_type: mediaType, size };
  }

  get saved() {
    return this.id !== null && this.#unsent.length === 0;
  }

  add(blob) {
    for (let start = 0; start < blob.size; start += CHUNK_BYTES) {
      this.#unsent.push(blob.slice(start, start + CHUNK_BYTES));
    }
  }

  save() {
    this.#turn = this.#turn.catch(() => {}).then(async () => {
      this.id ??= (await call("POST", "recordings", this.about)).id;
      while (this.#unsent.length) {
        await call("PUT", `recordings/${this.id}?offset=${this.#offset}`, this.#unsent[0]);
        this.#offset += this.#unsent.shift().size;
      }
    });
    return this.#turn;
  }
}
