// What every page has.

import "./check.js";
import "./forms.js";
import "./pile.js";
import "./plot.js";
import "./review.js";
import "./roster.js";
import "./sound.js";
import "./task.js";
import "./word.js";

document.cookie = `oracy_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=strict`;

customElements.define("oracy-page", class extends HTMLElement {
  connectedCallback() {
    document.documentElement.lang = "en"; // Gradio puts the browser's language there
    setTimeout(() => (document.title = `${document.querySelector("h1")?.textContent ?? "Practice"} · Oracy`), 100);
  }
});

addEventListener("click", ({ target }) => target.matches("[data-print]") && print());
// The Back button must not bring back a page as it was: its person or its data may be gone.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
