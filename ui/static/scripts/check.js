// <oracy-check>: while it is open, a level meter, a verdict, and the choice of microphone.

import { sleep } from "./api.js";
import { HEARD, chooseDevice, chosenDevice, devices, openMicrophone, showLevel } from "./microphone.js";

const CLEAR = 0.06;
const TOO_LOUD = 0.99;
const PATIENCE_MS = 5000;
const MEMORY = 40; // ticks over which the loudest moment is judged

class Check extends HTMLElement {
  #turn = 0;

  connectedCallback() {
    const [fold, list] = [this.querySelector("details"), this.querySelector("select")];
    fold.ontoggle = this.querySelector("button").onclick = () => this.listen(fold.open);
    list.onchange = () => (chooseDevice(list.value), this.listen(true));
    addEventListener("oracy-recording", () => (fold.open = false));
    if (fold.open) this.listen(true); // it was opened before this script came
  }

  async listen(wanted) {
    const turn = ++this.#turn;
    const [verdict, problem] = [this.querySelector("[data-part=verdict]"), this.querySelector(".problem")];
    const again = this.querySelector("button").parentElement;
    [verdict.textContent, problem.textContent, again.hidden] = ["", "", true];
    if (!wanted) return;
    let microphone;
    try {
      microphone = await openMicrophone().finally(() => this.offerDevices());
      const [began, peaks] = [performance.now(), []];
      let best = 0;
      while (turn === this.#turn) {
        if (microphone.ended) throw new Error("The microphone stopped. Check its cable.");
        peaks.push(microphone.peak);
        showLevel(this.querySelector(".meter"), peaks.at(-1));
        best = Math.max(best, peaks.at(-1));
        const text = judged(best, Math.max(...peaks.slice(-MEMORY)), performance.now() - began);
        if (verdict.textContent !== text) verdict.textContent = text;
        await sleep(80);
      }
    } catch (error) {
      [verdict.textContent, problem.textContent, again.hidden] = ["", error.message, false];
    } finally {
      microphone?.close();
    }
  }

  async offerDevices() {
    const [list, found] = [this.querySelector("select"), await devices().catch(() => [])];
    const named = [["", "The computer's usual one"], ...found.filter(([, name]) => name)];
    list.replaceChildren(...named.map(([id, name]) => new Option(name, id, false, id === chosenDevice())));
    list.closest("p").hidden = named.length < 2;
  }
}

function judged(best, lately, waited) {
  if (lately > TOO_LOUD) return "That is too loud. Sit a little further back.";
  if (best > CLEAR) return "✓ We can hear you well.";
  if (waited < PATIENCE_MS) return "Say a few words, and watch the bar move.";
  if (best > HEARD) return "You are very quiet. Move closer to the microphone.";
  return "We cannot hear you. Check that the microphone is not muted, or choose another.";
}

customElements.define("oracy-check", Check);
