// An attempt's recordings, played one after another, with the transcript following.

const SPEED = "oracy:speed";

export class Player {
  constructor(desk) {
    this.players = [...desk.querySelectorAll("audio")];
    this.current = this.players[0];
    this.speed = desk.querySelector("[data-part=speed]");
    this.speed.value = localStorage.getItem(SPEED) ?? "1";
    this.speed.onchange = () => this.faster(0);
    this.faster(0);
    this.players.forEach((player, n) => {
      player.onplay = () => ((this.current = player), this.follow(player));
      player.onended = () => (this.players[n + 1] ? this.play(this.players[n + 1], 0) : (this.current = this.players[0]));
    });
  }

  faster(steps) {
    const { selectedIndex, length } = this.speed;
    this.speed.selectedIndex = Math.min(Math.max(selectedIndex + steps, 0), length - 1);
    localStorage.setItem(SPEED, this.speed.value);
    this.players.forEach((player) => (player.playbackRate = player.defaultPlaybackRate = Number(this.speed.value)));
  }

  play(player = this.current, from = null) {
    if (player && from !== null) player.currentTime = from;
    player?.play().catch(() => {}); // a browser may wait for a first key
  }

  toggle() {
    if (this.current?.paused) this.play();
    else this.pause();
  }

  pause() {
    this.current?.pause();
  }

  skip(seconds) {
    if (this.current) this.current.currentTime += seconds;
  }

  follow(player) {
    const [words, box] = [[...player.parentElement.querySelectorAll("[data-start]")], player.closest(".answers")];
    let last;
    const step = () => {
      const word = player.ended ? undefined : words.findLast(({ dataset }) => dataset.start <= player.currentTime);
      if (word !== last) {
        box.querySelector(".now")?.classList.remove("now");
        word?.classList.add("now");
        // Only the transcript scrolls: the page must not move under a teacher who is typing.
        const top = word && word.getBoundingClientRect().top - box.getBoundingClientRect().top;
        if (top < 0 || top > 0.8 * box.clientHeight) box.scrollBy({ top: top - 0.3 * box.clientHeight, behavior: "smooth" });
        last = word;
      }
      if (!player.paused && player.isConnected) requestAnimationFrame(step);
    };
    step();
  }
}
