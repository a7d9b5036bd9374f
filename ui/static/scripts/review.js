// <oracy-review>: the queue, one attempt at a time on the desk, by keyboard or by pointer.

import { call, request, sleep } from "./api.js";
import { Player } from "./player.js";

const SKIP_SECONDS = 3;
const POLL_MS = 1000;
const END_POLL_MS = 3000; // it reads all the teacher's hand-ins
const GUARD_MS = 400; // a double press must not mark the next learner unheard
const CHANGED = 412;

class Review extends HTMLElement {
  drafts = new Map(); // by attempt: the mark and comment not yet saved
  busy = false;
  turn = 0;

  connectedCallback() {
    this.desk = this.part("desk");
    this.onclick = ({ target }) => {
      const button = target.closest("[data-do], [data-open], .said");
      if (button?.matches(".said")) this.pick(button);
      else if (button) this.reporting(() => this[button.dataset.do ?? "jump"](button));
    };
    this.oninput = ({ target }) => {
      if (target === this.part("comment")) this.note({ comment: target.value });
      if (target === this.part("percent")) this.note({ value: target.value || undefined });
    };
    addEventListener("keydown", (event) => this.key(event));
    addEventListener("beforeunload", (event) => (this.drafts.size || this.typed.length) && event.preventDefault());
    if (this.queue.length || Number(this.dataset.beingScored)) this.reporting(() => this.go(0));
  }

  get queue() {
    return [...this.querySelectorAll("#queue [data-open]")];
  }

  part(name) {
    return this.querySelector(`[data-part=${name}]`);
  }

  async reporting(work) {
    if (this.busy) return;
    this.busy = true;
    try {
      await work();
    } catch (error) {
      if (error.status === CHANGED) await this.draw().then(() => (this.part("record").open = true), () => {});
      if (!this.part("problem")) this.desk.innerHTML = '<p class="problem" role="alert" data-part="problem"></p>';
      this.part("problem").textContent = error.message;
    }
    this.busy = false;
  }

  key(event) {
    const { key, target } = event;
    if (!this.attempt || event.altKey || event.isComposing) return;
    const press = (selector) => event.repeat || this.desk.querySelector(selector)?.click();
    const marking = target === this.part("comment") || target === this.part("percent");
    const own = target.matches("button, a, summary, audio"); // these have their own Enter and Space
    let keys = {};
    if (target.matches("textarea, input, select")) {
      keys = { Escape: () => this.desk.focus({ preventScroll: true }) };
      if (marking && !event.shiftKey) keys.Enter = () => press(this.draft.value ? "[data-do=save]" : ".action.main, [data-do=save]");
      if (target === this.part("percent")) Object.assign(keys, { c: () => this.part("comment").focus(), x: () => press("[value=none]") });
    } else if (!event.ctrlKey && !event.metaKey) {
      const word = (step) => target[step]?.focus();
      keys = {
        a: () => press("[data-do=accept]"),
        x: () => press("[value=none]"),
        n: () => press("[data-do=next]"),
        p: () => press("[data-do=previous]"),
        c: () => this.part("comment")?.focus(),
        "+": () => this.player.faster(1),
        "=": () => this.player.faster(1),
        "-": () => this.player.faster(-1),
        Escape: () => this.unpick(),
        ArrowLeft: () => (target.matches(".said") ? word("previousElementSibling") : this.player.skip(-SKIP_SECONDS)),
        ArrowRight: () => (target.matches(".said") ? word("nextElementSibling") : this.player.skip(SKIP_SECONDS)),
        ...(own ? {} : { " ": () => this.player.toggle(), Enter: () => press("[data-do=save]") }),
      };
      if (/^\d$/.test(key)) {
        if (this.part("percent")) return this.part("percent").focus(), this.part("percent").select(); // and the digit is typed there
        keys[key] = () => press(`[aria-keyshortcuts="${key}"]`);
      }
    }
    const action = keys[key.length === 1 ? key.toLowerCase() : key];
    if (action) (event.preventDefault(), action());
  }

  get typed() {
    return [...this.querySelectorAll(".correct textarea")].filter((box) => box.value !== box.defaultValue);
  }

  checkTranscripts() {
    if (!this.typed.length) return;
    this.typed[0].closest("details").open = true;
    this.typed[0].scrollIntoView({ block: "nearest" });
    throw new Error("You have changed the transcript. Score it again, or cancel that change.");
  }

  async go(place) {
    this.checkTranscripts();
    this.place = Math.min(Math.max(place, 0), this.queue.length);
    if (this.place < this.queue.length) await this.open(this.queue[this.place].dataset.open);
    else await this.end();
  }

  // Only the server knows if all is done: a mark, or a learner, can bring another attempt.
  async end() {
    this.turn++;
    this.player?.pause();
    this.attempt = null;
    this.desk.replaceChildren();
    const { assignment, class: class_id } = this.dataset;
    const attempts = this.queue.map(({ dataset }) => dataset.open);
    const { html, waiting, scoring } = await call("POST", "review", { assignment, class_id, attempts });
    this.querySelector("#queue").insertAdjacentHTML("beforeend", html);
    this.part("queue").hidden = !this.queue.length;
    if (this.place < this.queue.length) return this.go(this.place);
    const skipped = waiting ? `That is the end. You skipped ${waiting}.` : "";
    const coming = scoring ? `${scoring} more ${scoring > 1 ? "are" : "is"} being scored, and will open here.` : "";
    this.part("left").textContent = `${skipped} ${coming}`.trim() || "All done. Nothing is waiting for you.";
    if (this.part("end").hidden) (this.part("end").hidden = false), this.part("end").focus();
    if (scoring) this.lookLater();
  }

  lookLater() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if (this.busy) this.lookLater();
      else if (!this.attempt) this.reporting(() => this.end().catch(() => this.lookLater()));
    }, END_POLL_MS);
  }

  async open(attempt) {
    this.player?.pause();
    this.attempt = attempt;
    this.desk.replaceChildren();
    this.part("end").hidden = true;
    await this.draw();
    this.opened = performance.now();
    this.scrollIntoView({ block: "start" });
    this.player.play();
  }

  async draw() {
    const turn = ++this.turn;
    const fetched = async () => (await request("GET", `review/${this.attempt}`)).text();
    this.fill(await fetched());
    const watch = async () => {
      while (this.querySelector("[data-scoring]")) {
        await sleep(POLL_MS);
        const html = turn === this.turn && (await fetched().catch(() => "")); // the app may be restarting
        if (turn !== this.turn) return;
        if (html && !this.busy && !new DOMParser().parseFromString(html, "text/html").querySelector("[data-scoring]")) this.fill(html);
      }
    };
    watch();
  }

  // The sound, the scroll and the typing go on where they were.
  fill(html) {
    const was = this.desk.firstChild && this.player;
    const [typing, scrolled] = [document.activeElement === this.part("comment"), this.querySelector(".answers")?.scrollTop];
    const { currentTime, paused } = was?.current ?? {};
    const typed = this.typed.map((box) => [box.closest(".answer").dataset.number, box.value]);
    this.desk.innerHTML = html;
    for (const [number, value] of typed) {
      const box = this.querySelector(`[data-number="${number}"] textarea`);
      if (box) [box.value, box.closest("details").open] = [value, true];
    }
    this.player = new Player(this.desk);
    if (was?.current) {
      this.player.current = this.player.players[was.players.indexOf(was.current)];
      if (this.player.current) this.player.current.currentTime = currentTime;
      if (!paused) this.player.play();
    }
    this.querySelector(".answers").scrollTop = scrolled ?? 0;
    this.part("place").textContent = `${this.place + 1} of ${this.queue.length}`;
    const value = this.querySelector("[data-do=choose][aria-pressed=true]")?.value ?? (this.part("percent")?.value || undefined);
    this.saved = { value, comment: this.part("comment").value };
    this.part("comment").value = this.draft.comment;
    this.note({});
    (typing ? this.part("comment") : this.desk).focus({ preventScroll: true });
  }

  get draft() {
    return { ...this.saved, ...this.drafts.get(this.attempt) };
  }

  note(change) {
    if (Object.keys(change).length) this.drafts.set(this.attempt, { ...this.drafts.get(this.attempt), ...change });
    const [{ value }, percent] = [this.draft, this.part("percent")];
    this.querySelectorAll("[data-do=choose]").forEach((button) => (button.ariaPressed = button.value === value));
    if (percent && percent !== document.activeElement) percent.value = value === "none" ? "" : (value ?? "");
    const [accept, save] = ["accept", "save"].map((name) => this.querySelector(`[data-do=${name}]`));
    accept?.classList.toggle("main", !value);
    save.classList.toggle("main", Boolean(value) || !accept);
  }

  post(path, body) {
    const seen = Number(this.querySelector("[data-seen]").dataset.seen);
    return call("POST", `review/${this.attempt}/${path}`, { seen, ...body });
  }

  async finish(path, body, outcome) {
    if (performance.now() - this.opened < GUARD_MS) return;
    if (path !== "delete") this.checkTranscripts();
    await this.post(path, body);
    this.querySelectorAll(".correct textarea").forEach((box) => (box.value = box.defaultValue));
    this.drafts.delete(this.attempt);
    this.querySelector(`#queue [data-open="${this.attempt}"]`)?.classList.add("done");
    this.part("said").textContent = `${this.querySelector("#learner").firstChild.textContent.trim()}: ${outcome}`;
    await this.next();
  }

  pick(word) {
    const answer = word.closest(".answer");
    if (word.dataset.start) this.player.play(answer.querySelector("audio"), Math.max(word.dataset.start - 0.1, 0));
    const bar = this.part("relabel");
    this.querySelector(".picked")?.classList.remove("picked");
    bar.hidden = !word.dataset.label;
    if (bar.hidden) return this.desk.focus({ preventScroll: true });
    word.classList.add("picked");
    this.part("word").textContent = word.textContent;
    bar.querySelectorAll("[data-do=label]").forEach((button) => (button.ariaPressed = button.value === word.dataset.label));
    bar.focus({ preventScroll: true }); // not a label, which Space and Enter would press; Tab reaches those
  }

  // Each `data-do` names one of the methods from here on.

  jump({ dataset }) {
    this.checkTranscripts();
    const place = this.queue.findIndex((button) => button.dataset.open === dataset.open);
    return place < 0 ? this.open(dataset.open) : this.go(place);
  }

  // Past any that a colleague has marked since this queue was drawn.
  async next() {
    await this.go(this.place + 1);
    const entry = this.queue[this.place];
    if (!entry || entry.matches(".done") || !this.querySelector("[data-marked]")) return;
    entry.classList.add("done");
    this.part("said").textContent = `Passed over ${entry.textContent}, who has just been marked.`;
    await this.next();
  }

  previous() {
    return this.go(this.place - 1);
  }

  choose({ value }) {
    this.note({ value });
    this.desk.focus({ preventScroll: true }); // so that Enter saves it
  }

  accept({ value }) {
    return this.finish("accept", { value: Number(value), comment: this.draft.comment }, "accepted");
  }

  save() {
    const { value, comment } = this.draft;
    if (!value) throw new Error("Choose your mark first.");
    return this.finish("mark", { value: value === "none" ? null : Number(value), comment }, "marked");
  }

  erase() {
    return this.finish("delete", {}, "deleted");
  }

  retry() {
    return this.post("retry").then(() => this.draw());
  }

  discard(button) {
    const fold = button.closest("details");
    const box = fold.querySelector("textarea");
    [box.value, fold.open, this.part("problem").textContent] = [box.defaultValue, false, ""];
    this.desk.focus({ preventScroll: true });
  }

  async correct(button, text = button.closest("details").querySelector("textarea").value) {
    if (this.typed.some((box) => !button.closest("details").contains(box))) throw new Error("Correct one answer at a time. Cancel your other change first.");
    await this.post(`answers/${button.closest(".answer").dataset.number}/transcript`, { text });
    this.discard(button);
    await this.draw();
  }

  uncorrect(button) {
    return this.correct(button, null);
  }

  async label({ value }) {
    const word = this.querySelector(".picked");
    const { number } = word.closest(".answer").dataset;
    await this.post(`answers/${number}/words/${word.value}`, { label: value });
    await this.draw();
  }

  unpick() {
    const word = this.querySelector(".picked");
    word?.classList.remove("picked");
    if (this.part("relabel")) this.part("relabel").hidden = true;
    (word ?? this.desk).focus({ preventScroll: true });
  }
}

customElements.define("oracy-review", Review);
