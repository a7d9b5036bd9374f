// <oracy-answer> records or uploads one answer; <oracy-send> hands in the task's answers.
// Gradio redraws and reuses these elements, so each answer's state lives outside them.

import { Upload, call } from "./upload.js";

const MAX_SECONDS = 595; // the engine refuses more than ten minutes
const answers = new Map();
const redraw = () => document.querySelectorAll("oracy-answer").forEach((element) => element.draw());

class Answer {
  upload = null;
  recorder = null;
  finished = Promise.resolve();
  problem = "";

  static of(task, position) {
    const key = `oracy:${task}:${position}`;
    if (!answers.has(key)) answers.set(key, new Answer(key));
    return answers.get(key);
  }

  constructor(key) {
    this.key = key;
    // What was saved but not sent comes back after a reload.
    const id = localStorage.getItem(key);
    if (id) this.upload = Object.assign(new Upload("Your recording", ""), { id });
    this.note = id ? "Saved earlier, and not sent yet." : "";
  }

  async record() {
    await Promise.all([...answers.values()].map((answer) => answer.stop()));
    // The models judge the voice as it is, not after a filter made for phone calls.
    const audio = { noiseSuppression: false, echoCancellation: false };
    const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
      throw new Error(
        error.name === "NotAllowedError"
          ? "The microphone is blocked. Allow it in the address bar, or upload a file."
          : "We could not use a microphone. Plug one in, or upload a file.",
      );
    });
    const recorder = (this.recorder = new MediaRecorder(stream));
    const started = Date.now();
    let upload;
    const tick = () => {
      const seconds = Math.floor((Date.now() - started) / 1000);
      this.note = `Recording ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
      if (seconds >= MAX_SECONDS) this.stop();
      redraw();
    };
    recorder.ondataavailable = ({ data }) => {
      upload ??= this.upload = new Upload("recording", data.type);
      upload.add(data);
      this.save().catch(() => {}); // shown already, and tried again with the next chunk
      tick();
    };
    this.finished = new Promise((resolve) => {
      recorder.onstop = () => {
        stream.getTracks().forEach((track) => track.stop());
        this.recorder = null;
        this.note = this.note.replace("Recording", "Recorded");
        redraw();
        resolve();
      };
    });
    recorder.start(1000);
    tick();
  }

  stop() {
    if (this.recorder?.state === "recording") this.recorder.stop();
    return this.finished;
  }

  async choose(file) {
    await this.stop();
    this.upload = new Upload(file.name, file.type, file.size);
    this.upload.add(file);
    this.note = file.name;
    redraw();
    await this.save();
  }

  async save() {
    const upload = this.upload;
    if (!upload) return null;
    await this.reporting(() => upload.save());
    if (upload === this.upload) localStorage.setItem(this.key, upload.id);
    return upload.id;
  }

  async reporting(work) {
    try {
      await work();
      this.problem = "";
    } catch (error) {
      this.problem = error.message;
      throw error;
    } finally {
      redraw();
    }
  }

  async discard() {
    await this.stop();
    await this.save().catch(() => {});
    localStorage.removeItem(this.key);
    answers.delete(this.key);
    redraw();
  }
}

// Draws its own content, and again whenever Gradio empties it or gives it another task.
class Control extends HTMLElement {
  connectedCallback() {
    this.watcher ??= new MutationObserver(() => this.draw());
    this.watcher.observe(this, { attributes: true, childList: true });
    this.draw();
  }

  draw() {
    if (!this.firstChild) this.build();
  }
}

class AnswerControl extends Control {
  get answer() {
    return Answer.of(this.getAttribute("task"), this.getAttribute("position"));
  }

  build() {
    this.innerHTML = `
      <button class="action record"></button>
      <button class="action upload">Upload a file</button>
      <button class="action remove">Remove</button>
      <input type="file" accept="audio/*,video/*,.opus,.webm,.m4a" hidden>
      <span class="note"></span>
      <span class="problem" role="alert"></span>
      <audio controls aria-label="Your recording"></audio>`;
    const [record, upload, remove, input] = this.children;
    record.onclick = async () => {
      const answer = this.answer;
      record.disabled = true;
      await answer.reporting(() => (answer.recorder ? answer.stop() : answer.record())).catch(() => {});
      record.disabled = false;
      record.focus();
    };
    upload.onclick = () => input.click();
    remove.onclick = () => this.answer.discard();
    input.onchange = async () => {
      if (input.files.length) await this.answer.choose(input.files[0]).catch(() => {});
      input.value = "";
    };
  }

  draw() {
    super.draw();
    const { recorder, upload, note, problem } = this.answer;
    const [record, , remove, , noteLine, problemLine, player] = this.children;
    record.textContent = recorder ? "Stop" : upload ? "Record again" : "Record";
    record.classList.toggle("live", Boolean(recorder));
    remove.hidden = !upload || Boolean(recorder);
    noteLine.textContent = upload && !recorder && !upload.saved && !problem ? "Saving…" : note;
    problemLine.textContent = problem;
    player.hidden = Boolean(recorder) || !upload?.saved;
    if (player.hidden) player.pause();
    else if (!player.src.endsWith(upload.id)) player.src = `/oracy/recordings/${upload.id}`;
  }

  disconnectedCallback() {
    this.answer.stop();
  }

  static observedAttributes = ["task"];

  attributeChangedCallback(_, before, after) {
    if (before && before !== after) Answer.of(before, this.getAttribute("position")).stop();
  }
}

class SendControl extends Control {
  build() {
    this.innerHTML = `<button class="action main">Send</button><span class="problem" role="alert"></span>`;
    const [button, problem] = this.children;
    button.onclick = async () => {
      const task = this.getAttribute("task");
      const own = Array.from({ length: this.getAttribute("answers") }, (_, n) => Answer.of(task, n));
      button.disabled = true;
      problem.textContent = "";
      try {
        const recordings = await Promise.all(own.map((answer) => answer.stop().then(() => answer.save())));
        const { id } = await call("POST", "attempts", { task, recordings });
        await Promise.all(own.map((answer) => answer.discard()));
        location.assign(`/result?attempt=${id}`);
      } catch (error) {
        problem.textContent = error.message;
      }
      button.disabled = false;
    };
  }
}

addEventListener("beforeunload", (event) => {
  const unsaved = (answer) => answer.recorder || (answer.upload && !answer.upload.saved);
  if ([...answers.values()].some(unsaved)) event.preventDefault();
});
customElements.define("oracy-answer", AnswerControl);
customElements.define("oracy-send", SendControl);
