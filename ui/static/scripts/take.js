// One recording in the making. It is saved as it goes, and stops by itself when its time is up.

import { HEARD } from "./microphone.js";
import { Upload } from "./upload.js";

const TICK_MS = 80;

export class Take {
  upload = null;
  loudest = 0;
  unsaved = ""; // why, while the last save has failed

  // `onTick` gets the seconds left and the microphone's peak. `finished` gives this take.
  constructor(microphone, seconds, place, onTick) {
    let stopping = false;
    const stop = microphone.record((chunk) => {
      this.upload ??= new Upload("recording", chunk.type, place);
      this.upload.add(chunk);
      this.upload.ended = stopping;
      // A failure is tried again with the next chunk, and at the end.
      this.upload.save().then(() => (this.unsaved = ""), ({ message }) => (this.unsaved = message));
    });
    const end = performance.now() + 1000 * seconds;
    const tick = () => {
      const [left, peak] = [(end - performance.now()) / 1000, microphone.peak];
      this.loudest = Math.max(this.loudest, peak);
      if (left <= 0 || microphone.ended) this.stop();
      else onTick(left, peak);
    };
    const timer = setInterval(tick, TICK_MS);
    this.finished = new Promise((resolve) => (this.stop = resolve)).then(async () => {
      clearInterval(timer);
      const cutOff = microphone.ended;
      stopping = true;
      await stop();
      if (cutOff) this.problem = "The microphone stopped. Listen to what was recorded, or record again.";
      else if (!this.upload) this.problem = "That was too short. Record again.";
      else if (this.loudest < HEARD) this.problem = "We heard almost nothing. Check your microphone, and record again.";
      return this;
    });
  }
}
