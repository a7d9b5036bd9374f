// <oracy-pile>: recordings made elsewhere. The teacher checks whose each is, and then they are sent.

import { call } from "./api.js";
import { listen } from "./sound.js";
import { Upload } from "./upload.js";

class Pile extends HTMLElement {
  rows = [];
  sending = false;

  connectedCallback() {
    [this.input, this.button, this.status] = ["input", ".action", "[role=status]"].map((part) => this.querySelector(part));
    this.route = this.getAttribute("route");
    this.input.onchange = () => this.reporting(() => this.match([...this.input.files]));
    this.button.onclick = () => this.reporting(() => this.send());
    addEventListener("beforeunload", (event) => this.sending && event.preventDefault());
  }

  async reporting(work) {
    const problem = this.querySelector(".problem");
    problem.textContent = "";
    await work().catch((error) => (problem.textContent = error.message));
  }

  async match(files) {
    files.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    const { html } = await call("POST", `${this.route}/match`, { files: files.map(({ name }) => name) });
    this.querySelector("[data-part=matches]").innerHTML = html;
    this.rows = [...this.querySelectorAll("li")].map((row, n) => {
      const [learner, position] = row.querySelectorAll("select");
      row.querySelector("button").onclick = ({ target }) => this.reporting(() => listen(target, files[n]));
      return { row, file: files[n], learner, position };
    });
    this.button.hidden = !files.length;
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
        answering.set(learner, Array(Number(this.getAttribute("prompts"))).fill(null));
        attempts.push({ learner, answers: answering.get(learner) });
      }
      const answers = answering.get(learner);
      if (answers[position]) throw new Error(`${answers[position].file.name} and ${one.file.name} are for the same answer. Change one.`);
      answers[position] = one;
    }
    return attempts;
  }

  async send() {
    if (this.sending) return;
    const attempts = this.attempts();
    this.sending = this.input.disabled = true;
    try {
      for (const [n, { learner, answers }] of attempts.entries()) {
        this.status.textContent = `Sending ${n + 1} of ${attempts.length}…`;
        const recordings = [];
        for (const one of answers) recordings.push(one && (await this.saved(one)));
        await call("POST", `${this.route}/hand-ins`, { learner, recordings });
        answers.forEach((one) => one && (one.row.classList.add("done"), (one.row.inert = true)));
      }
    } finally {
      this.sending = this.input.disabled = false;
      this.status.textContent = "";
    }
    location.reload();
  }

  async saved(one) {
    try {
      return await (one.upload ??= Upload.of(one.file)).save();
    } catch (error) {
      throw new Error(`${one.file.name}: ${error.message}`);
    }
  }
}

customElements.define("oracy-pile", Pile);
