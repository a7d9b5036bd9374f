// The file picker for a roster, or for typed names. It shows who would be added, and again after each choice.

import { call, trigger } from "./api.js";
import { FilePicker } from "./file_picker.js";

const MAX_BYTES = 3_000_000; // more than the server takes, so that it refuses what was cut
// What a choice makes meaningless: another sheet has other columns, and other columns other rows.
const ROWS = ["keep", "leave"];
const RESETS = { sheet: ["heading_row", "uses", ...ROWS], heading_row: ["uses", ...ROWS], uses: ROWS, encoding: [] };

class RosterPicker extends FilePicker {
  choices = {};
  asked = 0;

  connectedCallback() {
    super.connectedCallback();
    // The teacher may put the file right and choose it again, which must count as a change.
    this.input.onclick = () => (this.input.value = "");
    this.preview.onchange = ({ target }) => this.choose(target);
  }

  clear() {
    this.asked++;
    super.clear();
  }

  // A copy, since a browser will not send a file that has been saved again since it was chosen.
  async open([file]) {
    this.start(file && new Blob([await file.slice(0, MAX_BYTES).arrayBuffer()]), false);
  }

  readText(text) {
    this.start(new Blob([text]), true);
  }

  buttonName() {
    return this.querySelector("[data-button]")?.dataset.button ?? "";
  }

  // Nothing until the new preview comes, or the button would add the old one's names.
  async send() {
    const shown = !this.preview.ariaBusy && this.querySelector("[data-learners]");
    return shown && { learners: JSON.parse(shown.dataset.learners) };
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
    const reply = await call("PUT", `classes/${this.pageId}/roster-preview?${query}`, this.content).catch((error) => ({ error }));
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
    trigger(this, "input");
  }
}

customElements.define("oracy-roster-picker", RosterPicker);
