// <oracy-answer> records or uploads one answer; <oracy-send> hands in the task's answers.
// Gradio redraws and reuses these elements, so each answer's state lives outside them.

import { Upload, call } from "./upload.js";

const MAX_SECONDS = 595; // the engine refuses more than ten minutes
const answers = new Map();
const redraw = () => document.querySelectorAll("oracy-answer").forEach((element) => element.draw());

class Answer {
  upload = null;
  earlier = null;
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
    if (id) this.check(this.upload).catch(() => {});
  }

  async check(upload) {
    const { status } = await fetch(`/oracy/recordings/${upload.id}`, { headers: { Range: "bytes=0-0" } });
    if (status === 404 && upload === this.upload) this.discard();
  }

  // A new take, or none. The one that it replaces can be brought back.
  replace(upload, note) {
    if (this.upload) this.earlier = [this.upload, this.note];
    [this.upload, this.note, this.problem] = [upload, note, ""];
    if (!upload) localStorage.removeItem(this.key);
    redraw();
  }

  undo() {
    const [upload, note] = this.earlier;
    this.earlier = null;
    this.replace(upload, note);
    return this.save();
  }

  async record(stillShown) {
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
    if (!stillShown()) return stream.getTracks().forEach((track) => track.stop());
    this.replace(null, "");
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
    if (!file.size) throw new Error("That file is empty. Choose another.");
    await this.stop();
    const upload = new Upload(file.name, file.type, file.size);
    upload.add(file);
    this.replace(upload, file.name);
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

  discard() {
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
      <button class="action undo">Use the earlier take</button>
      <input type="file" accept="audio/*,video/*,.opus,.webm,.m4a" hidden>
      <span class="note"></span>
      <span class="problem" role="alert"></span>
      <audio controls aria-label="Your recording"></audio>`;
    const [record, upload, remove, undo, input] = this.children;
    record.onclick = async () => {
      const answer = this.answer;
      record.disabled = true;
      const shown = () => this.isConnected && this.answer === answer;
      await answer.reporting(() => (answer.recorder ? answer.stop() : answer.record(shown))).catch(() => {});
      record.disabled = false;
      record.focus();
    };
    upload.onclick = () => input.click();
    remove.onclick = () => this.answer.replace(null, "");
    undo.onclick = () => this.answer.undo().catch(() => {});
    input.onchange = async () => {
      const [answer, file] = [this.answer, input.files[0]];
      if (file) await answer.reporting(() => answer.choose(file)).catch(() => {});
      input.value = "";
    };
  }

  draw() {
    super.draw();
    const { recorder, upload, earlier, note, problem } = this.answer;
    const [record, , remove, undo, , noteLine, problemLine, player] = this.children;
    record.textContent = recorder ? "Stop" : upload ? "Record again" : "Record";
    record.classList.toggle("live", Boolean(recorder));
    // Controls keep their room while they are of no use, so that Send never moves under a finger.
    remove.hidden = player.hidden = !upload && !recorder;
    undo.hidden = !earlier;
    remove.disabled = undo.disabled = Boolean(recorder);
    noteLine.textContent = upload && !recorder && !upload.saved && !problem ? "Saving…" : note;
    problemLine.textContent = problem;
    const playable = !recorder && upload?.saved;
    player.style.visibility = playable ? "visible" : "hidden";
    if (!playable) player.pause();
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
        own.forEach((answer) => answer.discard());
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
