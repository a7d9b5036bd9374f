// <oracy-roster>: a file or typed names. Shows who would be added, and again after each choice.

import { call } from "./api.js";

const MAX_BYTES = 3_000_000; // more than the server takes, so that it refuses what was cut
// What a choice makes meaningless: another sheet has other columns, and other columns other rows.
const ROWS = ["keep", "leave"];
const RESETS = { sheet: ["heading_row", "uses", ...ROWS], heading_row: ["uses", ...ROWS], uses: ROWS, encoding: [] };

class Roster extends HTMLElement {
  choices = {};
  asked = 0;

  connectedCallback() {
    const parts = ["[data-part=source]", "[data-part=preview]", ".problem", "[role=status]"];
    [this.source, this.preview, this.problem, this.status] = parts.map((part) => this.querySelector(part));
    const check = this.querySelector("[data-part=check]");
    if (check) [this.source.oninput, check.onclick] = [() => this.clear(), () => this.start(new Blob([this.source.value]), true)];
    else {
      // The teacher may put the file right and choose it again, which must count as a change.
      this.source.onclick = () => (this.source.value = "");
      this.source.onchange = () => this.open(this.source.files[0]);
    }
    this.preview.onchange = ({ target }) => this.choose(target);
    // Until the new preview comes, the button would add the old one's names.
    this.preview.addEventListener("submit", (event) => {
      if (!this.preview.ariaBusy) return;
      event.preventDefault();
      event.stopPropagation();
    });
  }

  clear() {
    this.asked++;
    this.preview.replaceChildren();
    [this.preview.ariaBusy, this.problem.textContent, this.status.textContent] = [null, "", ""];
  }

  // A copy, since a browser will not send a file that has been saved again since it was chosen.
  async open(file) {
    this.start(file && new Blob([await file.slice(0, MAX_BYTES).arrayBuffer()]), false);
  }

  start(content, typed) {
    this.clear();
    [this.content, this.choices] = [content, { typed }];
    if (content) this.show();
  }

  choose({ name, type, value, checked }) {
    if (type === "checkbox") {
      // A row that was passed over and is ticked off again goes back to its own reason.
      const [to, from] = checked ? ROWS : ROWS.toReversed();
      const undone = this.choices[from]?.includes(value);
      if (undone) this.choices[from] = this.choices[from].filter((place) => place !== value);
      else (this.choices[to] ??= []).push(value);
    } else {
      RESETS[name].forEach((other) => delete this.choices[other]);
      const uses = [...this.preview.querySelectorAll("[name=uses]")].map((select) => select.value);
      this.choices[name] = name === "uses" ? uses : value;
    }
    this.show();
  }

  async show() {
    const asked = ++this.asked;
    [this.preview.ariaBusy, this.problem.textContent] = [true, ""];
    const query = new URLSearchParams({ choices: JSON.stringify(this.choices) });
    const reply = await call("PUT", `${this.getAttribute("route")}/roster-preview?${query}`, this.content).catch((error) => ({ error }));
    if (asked !== this.asked) return;
    if (reply.error) {
      this.clear();
      this.problem.textContent = reply.error.message;
      return;
    }
    const [open, key] = [this.preview.querySelector("details")?.open, this.preview.querySelector(":focus")?.dataset.key];
    [this.preview.innerHTML, this.preview.ariaBusy] = [reply.html, null];
    if (open) this.preview.querySelector("details")?.setAttribute("open", "");
    if (key) this.preview.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
    this.status.textContent = this.preview.querySelector("[data-part=outcome]").textContent;
  }
}

customElements.define("oracy-roster", Roster);
