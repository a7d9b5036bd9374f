// A form with `data-call` posts its fields to that route, and shows a refusal in itself.
// The reply goes in its <output>, if it has one.
// With the class `stay` it keeps the page that was asked for.

import { call } from "./api.js";

async function fields(form, button) {
  const found = button?.name ? { [button.name]: button.value } : {};
  for (const field of form.querySelectorAll("input[name], select[name], textarea[name]")) {
    const { name, type, value } = field;
    if ("list" in field.dataset) (found[name] ??= []).push(value);
    else if (type === "checkbox") found[name] = field.checked;
    else if (type === "radio") field.checked && (found[name] = value);
    else if (type === "number") found[name] = value ? Number(value) : null;
    else if (type === "datetime-local") found[name] = value ? new Date(value).toISOString() : null;
    else if (type === "file") value && (found[name] = (await call("PUT", field.dataset.put, field.files[0])).id);
    else found[name] = value;
  }
  return found;
}

function show(html) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "oracy reply" });
  dialog.setAttribute("aria-labelledby", "dialog-name");
  dialog.append(Object.assign(document.createElement("div"), { innerHTML: html }));
  dialog.onclick = ({ target }) => target.matches("[data-close]") && dialog.close();
  dialog.onclose = () => location.reload();
  document.body.append(dialog);
  dialog.showModal();
}

addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.call) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const problem = form.querySelector(":scope > .problem");
  const output = form.querySelector("output");
  [form.ariaBusy, problem.textContent] = [true, ""];
  if (output) output.textContent = "Working it out…";
  try {
    const { go, html } = await call("POST", form.dataset.call, await fields(form, event.submitter));
    const stay = form.matches(".stay") && !["/", "/sign-in", "/people"].includes(location.pathname);
    if (output) [output.innerHTML, form.ariaBusy] = [html, null];
    else if (html) show(html);
    else if (go && !stay) location.assign(go);
    else location.reload();
  } catch (error) {
    problem.textContent = error.message;
    output?.replaceChildren();
    form.ariaBusy = null;
  }
});

addEventListener("change", ({ target }) => {
  if (!target.matches("[data-preview]")) return;
  target.form.querySelector("[data-part=preview]").textContent = target.selectedOptions[0].dataset.text ?? "";
});
