// A page that waits for more has <oracy-pulse>, which the server keeps changing. If that stops, as when
// the app is restarted or the network drops, the page is loaded again once Oracy answers.

const SILENT_MS = 12_000; // over twice the time between two beats
const CHECK_MS = 1000;

let [beat, heardAt, touched] = [null, 0, false];

addEventListener("input", () => (touched = true));

const inUse = () => touched || document.querySelector("dialog[open]") || [...document.querySelectorAll("audio")].some(({ paused }) => !paused);
const answers = () => fetch("/oracy/static/icon.svg", { cache: "no-store" }).then(({ ok }) => ok, () => false);

async function check() {
  const pulse = document.querySelector("oracy-pulse");
  const now = pulse?.getAttribute("beat");
  if (now !== beat) [beat, heardAt] = [now, performance.now()];
  const lost = Boolean(pulse) && performance.now() > heardAt + SILENT_MS;
  if (pulse) pulse.firstElementChild.hidden = !lost;
  if (lost && !inUse() && (await answers())) return location.reload();
  setTimeout(check, CHECK_MS);
}

check();
