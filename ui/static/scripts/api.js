// Calls to the routes under /oracy. A refusal becomes an error with the server's own words.

export async function request(method, path, body, signal) {
  const raw = body instanceof Blob;
  const headers = raw ? {} : { "Content-Type": "application/json" };
  const person = document.querySelector("oracy-page")?.getAttribute("person");
  if (person) headers["X-Oracy-Person"] = person;
  const keepalive = method === "POST" && body === undefined; // so that a reload does not cancel it
  const response = await fetch(`/oracy/${path}`, { method, headers, signal, keepalive, body: raw ? body : JSON.stringify(body) }).catch(() => {
    throw new Error("Oracy is not answering. Check that it is running and that you are connected, then try again on this page.");
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  throw Object.assign(new Error(reply.message ?? "That did not work. Please try again."), { status: response.status });
}

export async function call(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? {} : response.json();
}

// Triggers a Gradio event on the `interactive` component that holds the element.
export function trigger(element, name, data = {}) {
  element.dispatchEvent(new CustomEvent("oracy", { bubbles: true, detail: [name, data] }));
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
