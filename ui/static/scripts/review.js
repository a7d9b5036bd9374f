// <oracy-review>: the review page's keys and focus. A key presses one of Gradio's own components.
// Events go one at a time, so that no reply can overtake another. See `ui/pages/teacher/review/layout.py`.

import { trigger } from "./api.js";
import "./player.js";

const SKIP_SECONDS = 3;
const GUARD_MS = 400; // a double press must not mark the next learner unheard
const KEYS = { A: "#accept", X: "#level [value=none]", O: "#overrule", N: "#skip", P: "#previous" };
const [COMMENT, PERCENT, LEVEL] = ["#comment textarea", "#marking [type=number]", "#level input:not([value=percent])"];

const find = (selector) => document.querySelector(selector);
const focus = (element) => element?.focus({ preventScroll: true });

customElements.define("oracy-review", class extends HTMLElement {
  waiting = null; // "stays" or "moves", while an event has no reply
  held = []; // what was pressed meanwhile
  typed = new Set(); // the ids of the parts with unsaved input

  connectedCallback() {
    const on = (kind, listener) => addEventListener(kind, (event) => this.isConnected && listener(event), true);
    on("keydown", (event) => this.key(event));
    on("click", (event) => this.clicked(event));
    on("input", ({ target }) => this.changed(target));
    on("focusin", () => this.nameKeys());
    on("opened", () => this.opened());
    on("beforeunload", (event) => (this.typed.size || Number(this.getAttribute("drafts"))) && event.preventDefault());
    if (this.player) this.opened();
    this.poll();
  }

  get player() {
    return find("oracy-player");
  }

  // The field is always on the page, but only a reading takes a percentage.
  get percent() {
    return find("#level [value=percent]") && find(PERCENT);
  }

  get refusal() {
    return find("#refused p")?.textContent ?? "";
  }

  opened() {
    this.typed.clear();
    this.held = [];
    find("#attempt").scrollIntoView({ block: "start" });
    focus(this.player);
  }

  // Gradio's components have no option for this.
  nameKeys() {
    document.querySelectorAll(LEVEL).forEach((input, n) => (input.ariaKeyShortcuts = n + 1));
    for (const [key, selector] of Object.entries({ ...KEYS, C: COMMENT })) find(selector)?.setAttribute("aria-keyshortcuts", key);
  }

  send(work) {
    if (this.waiting === "stays") this.held.push(() => this.send(work));
    else if (!this.waiting) (this.waiting = "stays"), work();
  }

  // Gradio calls this after each event.
  answered() {
    const { held, then, read } = this;
    [this.waiting, this.held, this.then, this.read] = [null, [], null, ""];
    if (["", read].includes(this.refusal)) then?.(), held.forEach((press) => press()); // a refusal must be read first
    if (find("#end") && !this.ended) this.typed.clear(), find("#end").focus();
    this.ended = Boolean(find("#end"));
    this.poll();
  }

  poll() {
    clearTimeout(this.timer);
    const ms = Number(this.getAttribute("poll"));
    if (ms) this.timer = setTimeout(() => this.waiting || this.send(() => ((this.read = this.refusal), trigger(this, "tick"))), ms);
  }

  // A percentage and No mark undo each other. A Gradio event would do it too late for the next key.
  changed(field) {
    const { percent } = this;
    if (field.matches("#marking *, #correct textarea")) this.typed.add(field.closest("#marking, #correct").id);
    if (field === percent && percent.value) find("#level [value=percent]").click();
    if (field.matches(KEYS.X) && percent) (percent.value = ""), percent.dispatchEvent(new Event("input", { bubbles: true }));
  }

  clicked(event) {
    const control = event.target.closest("button, input");
    const kind = control?.closest(".moves") ? "moves" : control?.closest(".stays") && "stays";
    if (control?.matches(".said")) return this.pick(control);
    if (control?.matches("[data-voice]")) return this.chooseVoice({ ...control.dataset });
    if (control?.matches(LEVEL)) focus(this.player); // so that Enter saves it
    if (event.detail && event.target.closest("#profile summary")) focus(this.player);
    if (!kind || control.matches("[type=radio][aria-checked=true]")) return;
    const early = control.matches(".final") && performance.now() - this.player?.opened < GUARD_MS;
    if (this.waiting || early) {
      event.preventDefault(), event.stopPropagation();
      if (this.waiting === "stays" && !early) this.held.push(() => control.click()), (this.waiting = kind);
      return;
    }
    this.waiting = kind;
    if (control.matches("#correct button")) this.then = () => this.typed.delete("correct");
    const word = control.matches("#unpick") && find(".picked");
    if (word) word.classList.remove("picked");
    if (kind === "stays" && !control.matches("#correct input")) focus(word || this.player);
  }

  // After the last criterion, none is open.
  nextCriterion() {
    const all = [...document.querySelectorAll("#profile details")];
    const next = all[all.findIndex(({ open }) => open) + 1];
    all.forEach((one) => (one.open = one === next));
  }

  chooseVoice(chosen) {
    focus(this.player);
    this.send(() => trigger(this.player, "edit", chosen));
  }

  pick(button) {
    const word = this.player.pick(button);
    if (!word) find("#unpick")?.click();
    focus(this.player);
    if (word) this.send(() => ((this.then = () => this.focusLabels()), trigger(button, "select", { word })));
  }

  // The row, and not a label, which Space and Enter would press. Tab reaches those.
  focusLabels(frames = 60) {
    const row = find("#labels:has(input)");
    if (document.activeElement !== this.player) return;
    if (row?.checkVisibility()) (row.tabIndex = -1), focus(row);
    else if (frames) requestAnimationFrame(() => this.focusLabels(frames - 1));
  }

  key(event) {
    const { key, target, ctrlKey, metaKey } = event;
    const { player, percent } = this;
    if (event.altKey || event.isComposing) return;
    const press = (selector) => event.repeat || find(selector)?.click();
    let keys = {};
    if (target.matches("[type=radio], [type=checkbox]")) keys.Enter = () => event.repeat || target.click();
    if (player && target.matches("textarea, select, [type=number], [type=text]")) {
      const chosen = find(`${LEVEL}:checked`) || percent?.value;
      keys.Escape = () => focus(player);
      if (target.matches(`${COMMENT}, ${PERCENT}`) && !event.shiftKey) keys.Enter = () => press(chosen || !find(KEYS.A) ? "#save" : KEYS.A);
      if (target === percent) Object.assign(keys, { C: () => find(COMMENT).focus(), X: () => press(KEYS.X) });
    } else if (player && !ctrlKey && !metaKey) {
      const words = target.matches(".said") && [...target.parentElement.querySelectorAll(".said")];
      const arrow = (step) => () => (words ? words[words.indexOf(target) + step]?.focus() : player.skip(step * SKIP_SECONDS));
      for (const [name, selector] of Object.entries(KEYS)) keys[name] = () => press(selector);
      Object.assign(keys, {
        C: () => find(COMMENT).focus(),
        E: () => this.nextCriterion(),
        "+": () => player.faster(1),
        "=": () => player.faster(1),
        "-": () => player.faster(-1),
        Escape: () => (find(".picked") && find("#unpick") ? press("#unpick") : focus(player)),
        ArrowLeft: arrow(-1),
        ArrowRight: arrow(1),
      });
      // These have their own Enter and Space.
      if (!target.matches("button, a, summary, audio, input")) Object.assign(keys, { " ": () => player.toggle(), Enter: () => press("#save") });
      if (/^\d$/.test(key) && percent && this.waiting !== "moves") return percent.focus(), percent.select(); // and the digit is typed there
      if (/^[1-9]$/.test(key)) keys[key] = () => press(`#level label:nth-child(${key}) input`);
    }
    // Anything typed now was meant for neither the learner who is going nor the one who is coming.
    if (this.waiting === "moves" && !ctrlKey && !metaKey && (key.length === 1 || key in keys)) return event.preventDefault();
    const action = keys[key.length === 1 ? key.toUpperCase() : key];
    if (action) event.preventDefault(), action();
  }
});
