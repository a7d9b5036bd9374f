// What every page has: its title, and forms that call a route.

import { call } from "./api.js";
import "./check.js";
import "./plot.js";
import "./sound.js";
import "./task.js";
import "./word.js";

customElements.define("oracy-page", class extends HTMLElement {
  connectedCallback() {
    document.documentElement.lang = "en"; // Gradio puts the browser's language there
    setTimeout(() => (document.title = `${document.querySelector("h1")?.textContent ?? "Practice"} · Oracy`), 100);
  }
});

addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.call) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = true;
  try {
    const { go } = await call("POST", form.dataset.call, Object.fromEntries(new FormData(form)));
    if (go) location.assign(go);
    else location.reload();
  } catch (error) {
    form.querySelector(".problem").textContent = error.message;
    form.ariaBusy = null;
  }
});

addEventListener("click", ({ target }) => target.matches("[data-print]") && print());
// The Back button must not bring back a page as it was: its person or its data may be gone.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
