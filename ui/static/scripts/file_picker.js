// The elements behind `file_picker` in pickers.py. Each sends its files to our routes.

import { call, trigger } from "./api.js";
import { listen } from "./sound.js";
import { Upload } from "./upload.js";

export class FilePicker extends HTMLElement {
  pageId = encodeURIComponent(new URLSearchParams(location.search).get("id"));
  sending = false;

  connectedCallback() {
    const parts = ["input", "[data-part=preview]", ".problem", "[role=status]"];
    [this.input, this.preview, this.problem, this.status] = parts.map((part) => this.querySelector(part));
    this.input.onchange = () => this.reporting(() => this.open([...this.input.files]));
    if (this.input.files.length) this.input.onchange(); // chosen while this script was loading
  }

  // Its Gradio button was pressed. What `send` gives is the data of the `submit` event.
  press() {
    if (this.sending) return;
    const warn = (event) => event.preventDefault();
    this.sending = this.input.disabled = true;
    addEventListener("beforeunload", warn);
    this.reporting(async () => {
      const data = await this.send();
      if (data) trigger(this, "submit", data);
    }).finally(() => {
      this.sending = this.input.disabled = false;
      removeEventListener("beforeunload", warn);
    });
  }

  clear() {
    this.preview.replaceChildren();
    [this.preview.ariaBusy, this.problem.textContent, this.status.textContent] = [null, "", ""];
  }

  reset() {
    this.input.value = "";
    this.clear();
  }

  async reporting(work) {
    this.problem.textContent = "";
    await work().catch((error) => (this.problem.textContent = error.message));
  }
}

// A task's picture. The event gets its id, which is empty if none was chosen.
class PicturePicker extends FilePicker {
  async open() {}

  async send() {
    const [file] = this.input.files;
    return { picture: file ? (await call("PUT", "task-pictures", file)).id : "" };
  }
}

// Recordings made elsewhere. The teacher checks whose each is, and then they are handed in.
class RecordingsPicker extends FilePicker {
  route = `assignments/${this.pageId}`;

  async open(files) {
    this.clear();
    if (!files.length) return;
    files.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    const { html } = await call("POST", `${this.route}/match`, { files: files.map(({ name }) => name) });
    this.preview.innerHTML = html;
    this.rows = [...this.querySelectorAll("li")].map((row, n) => {
      const [learner, position] = row.querySelectorAll("select");
      row.querySelector("button").onclick = ({ target }) => this.reporting(() => listen(target, files[n]));
      return { row, file: files[n], learner, position };
    });
    this.status.textContent = `${this.rows.filter(({ learner }) => learner.value).length} of ${files.length} matched.`;
  }

  // A file of the whole task is an attempt. A learner's single answers make one together.
  attempts() {
    const [attempts, answering] = [[], new Map()];
    for (const one of this.rows.filter(({ row }) => !row.matches(".done"))) {
      const [learner, position] = [one.learner.value, one.position?.value ?? "all"];
      if (!learner) throw (one.learner.focus(), new Error(`Choose a learner for ${one.file.name}, or leave it out.`));
      if (learner === "nobody") continue;
      if (!position) throw (one.position.focus(), new Error(`Choose what ${one.file.name} answers.`));
      if (position === "all") {
        attempts.push({ learner, answers: [one] });
        continue;
      }
      if (!answering.has(learner)) {
        answering.set(learner, Array(Number(this.preview.firstElementChild.dataset.prompts)).fill(null));
        attempts.push({ learner, answers: answering.get(learner) });
      }
      const answers = answering.get(learner);
      if (answers[position]) throw new Error(`${answers[position].file.name} and ${one.file.name} are for the same answer. Change one.`);
      answers[position] = one;
    }
    return attempts;
  }

  async send() {
    const attempts = this.attempts();
    try {
      for (const [n, { learner, answers }] of attempts.entries()) {
        this.status.textContent = `Sending ${n + 1} of ${attempts.length}…`;
        const recordings = [];
        for (const one of answers) recordings.push(one && (await this.saved(one)));
        await call("POST", `${this.route}/hand-ins`, { learner, recordings });
        answers.forEach((one) => one && (one.row.classList.add("done"), (one.row.inert = true)));
      }
    } finally {
      this.status.textContent = "";
    }
    this.reset();
    return {};
  }

  async saved(one) {
    try {
      return await (one.upload ??= Upload.of(one.file)).save();
    } catch (error) {
      throw new Error(`${one.file.name}: ${error.message}`);
    }
  }
}

customElements.define("oracy-picture-picker", PicturePicker);
customElements.define("oracy-recordings-picker", RecordingsPicker);
