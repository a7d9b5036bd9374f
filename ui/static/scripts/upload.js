// Saves one recording on the server, a chunk at a time and in order.

import { call } from "./api.js";

const CHUNK_BYTES = 4_000_000;
const NOT_SOUND = 415;

export class Upload {
  id = null;
  ended = false; // no more will be added, so the server can listen to the end before it is sent
  refusal = null; // the server's, of a file that cannot be scored; it has not kept it
  #unsent = []; // a chunk leaves only once the server has it, so a failed save can be taken up again
  #offset = 0;
  #turn = Promise.resolve();

  // `place` is the slot, position and task where it waits until it is sent.
  constructor(name, mediaType, place = {}) {
    this.about = { name: name.slice(-300), media_type: mediaType, ...place };
  }

  static of(file, place) {
    if (!file.size) throw new Error("That file is empty. Choose another.");
    const upload = new Upload(file.name, file.type, { ...place, size: file.size });
    upload.add(file);
    upload.ended = true;
    return upload;
  }

  static saved(id) {
    return Object.assign(new Upload("", ""), { id });
  }

  get saved() {
    return this.id !== null && this.#unsent.length === 0;
  }

  add(blob) {
    for (let start = 0; start < blob.size; start += CHUNK_BYTES) {
      this.#unsent.push(blob.slice(start, start + CHUNK_BYTES));
    }
  }

  // Gives its id.
  save() {
    this.#turn = this.#turn.catch(() => {}).then(async () => {
      if (this.refusal) throw this.refusal;
      this.id ??= (await call("POST", "recordings", this.about)).id;
      while (this.#unsent.length) {
        const last = this.ended && this.#unsent.length === 1;
        await call("PUT", `recordings/${this.id}?offset=${this.#offset}&last=${last}`, this.#unsent[0]).catch((error) => {
          throw error.status === NOT_SOUND ? (this.refusal = error) : error;
        });
        this.#offset += this.#unsent.shift().size;
      }
      return this.id;
    });
    return this.#turn;
  }
}
