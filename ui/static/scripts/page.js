// What every page has.

import "./check.js";
import "./review.js";
import "./sign_in.js";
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

// Gradio's accordion does not tell a screen reader whether it is open.
for (const kind of ["focusin", "click"]) {
  addEventListener(kind, ({ target }) => {
    const label = target.closest?.(".label-wrap");
    if (label) setTimeout(() => (label.ariaExpanded = label.matches(".open")));
  });
}

// Tabs with the class `in-address` keep their id in the address, where events, Back and Reload find it.
const tabButton = (id) => document.querySelector(`.in-address [role=tab]${id ? `[data-tab-id="${CSS.escape(id)}"]` : ""}`);
const addressedTab = () => tabButton(new URLSearchParams(location.search).get("tab")) ?? tabButton();
addEventListener("popstate", () => addressedTab()?.click());
addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("a[data-tab]")) {
    event.preventDefault();
    tabButton(target.dataset.tab).focus();
    tabButton(target.dataset.tab).click();
  } else if (target.matches(".in-address [role=tab]") && target !== addressedTab()) {
    const address = new URL(location);
    address.searchParams.set("tab", target.dataset.tabId);
    history.pushState(null, "", address);
  }
}, true);
