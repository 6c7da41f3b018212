// The control bar of a reel: collects shots as they arrive and paces them.

import { reels, refreshCharts } from "./shared.js";
import { unpack } from "./wire.js";

const ICONS = {
  Play: "M7 4v16l13-8z",
  Pause: "M6 4h4v16H6zM14 4h4v16h-4z",
  Back: "M6 5h2.5v14H6zM19 5v14l-9.5-7z",
  Step: "M15.5 5H18v14h-2.5zM5 5v14l9.5-7z",
  Stop: "M6 6h12v12H6z",
};
const SPEEDS = [0.25, 0.5, 1, 2, 4];

const BAR = `
  <button class="mv-play"></button><button></button><button></button><button></button>
  <input type="range" aria-label="Frame" min="0" step="1">
  <select aria-label="Speed">${SPEEDS.map((s) => `<option value="${s}">${s}×</option>`).join("")}</select>
  <nav class="mv-chapters" aria-label="Stages"></nav>
  <span class="mv-caption"></span>`;

function label(button, name) {
  if (button.title === name) return;
  button.title = button.ariaLabel = name;
  button.innerHTML = `<svg viewBox="0 0 24 24"><path d="${ICONS[name]}"/></svg>`;
}

class Player {
  constructor(parent) {
    this.bar = Object.assign(document.createElement("div"), { className: "mv-player", innerHTML: BAR });
    parent.append(this.bar);
    [this.play, this.back, this.step, this.stop, this.slider, this.speed, this.chapters, this.caption] =
      this.bar.children;
    label(this.back, "Back");
    label(this.step, "Step");
    label(this.stop, "Stop");
    this.play.onclick = () => this.toggle();
    this.back.onclick = () => this.seek(this.position - 1);
    this.step.onclick = () => this.stepOn();
    this.stop.onclick = () => {
      this.tell("stop");
      this.seek(this.position);
    };
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    this.chapters.onclick = ({ target }) => {
      const last = this.reel.shots.findLastIndex((shot) => shot.chapter === target.name);
      if (last >= 0) this.seek(last);
    };
    this.speed.onchange = () => (this.reel.speed = Number(this.speed.value));
  }

  get last() {
    return this.reel.shots.length - 1;
  }

  // The reel's index may be ahead of the shots, while they are stepped to or drawn anew.
  get position() {
    return Math.min(this.reel.index, this.last);
  }

  update(host) {
    const { key, id, story, start, shots, paused } = host.data;
    this.host = host;
    let reel = reels.get(key);
    if (reel?.story !== story) {
      const speed = reel?.speed ?? 1;
      reel = { story, speed, index: 0, progress: 1, playing: !paused };
      reels.set(key, reel);
    }
    if (reel.id !== id) Object.assign(reel, { id, shots: [] });
    this.reel = reel;
    const have = reel.shots.length;
    this.behind = start > have;
    if (this.behind) host.setTriggerValue("resend", { id, have });
    else for (const shot of unpack(shots).slice(have - start)) reel.shots.push(shot);
    if (this.complete) reel.index = Math.max(this.position, 0);
    this.show();
    this.run();
  }

  get complete() {
    return !this.host.data.live && !this.behind;
  }

  tell(command) {
    if (this.host.data.working) this.host.setTriggerValue("command", command);
  }

  toggle() {
    const { reel } = this;
    Object.assign(reel, { playing: !reel.playing, progress: 1 });
    if (this.last >= 0) {
      reel.index = reel.playing && this.complete && this.position === this.last ? 0 : this.position;
    }
    this.tell(reel.playing ? "resume" : "pause");
    this.show();
    this.run();
  }

  stepOn() {
    const next = this.position + 1;
    if (next > this.last) this.tell("step");
    else if (this.reel.playing) this.tell("pause");
    this.seek(next);
  }

  seek(index) {
    Object.assign(this.reel, { index: Math.max(index, 0), progress: 1, playing: false });
    this.show();
  }

  run() {
    if (this.ticking || !this.reel.playing) return;
    this.ticking = true;
    this.tickedAt = performance.now();
    requestAnimationFrame((now) => this.tick(now));
  }

  tick(now) {
    const { reel } = this;
    this.ticking = reel.playing && this.bar.isConnected;
    if (!this.ticking) return;
    const beats = (Math.max(now - this.tickedAt, 0) / 1000) * this.host.data.fps * reel.speed;
    this.tickedAt = now;
    const shot = reel.shots[reel.index];
    if (shot) reel.progress += beats / shot.beats;
    if (shot && reel.progress < 1 + (reel.index < this.last ? shot.rest / shot.beats : 0)) refreshCharts();
    else if (reel.index < this.last) {
      // A slow machine slows the film down. Frames are skipped only above normal speed.
      reel.progress = Math.max(reel.progress - shot.rest / shot.beats, 1);
      let due = Math.min(Math.floor(reel.progress), Math.ceil(reel.speed));
      if (reel.shots.slice(reel.index + 1, reel.index + due).some((next) => next.rest)) due = 1;
      reel.index = Math.min(reel.index + due, this.last);
      reel.progress = Math.min(((reel.progress - due) * shot.beats) / reel.shots[reel.index].beats, 0.5);
      this.show();
    } else if (this.complete) this.seek(this.last);
    else {
      reel.progress = Math.min(reel.progress, 1 + (shot ? shot.rest / shot.beats : 0));
      refreshCharts();
    }
    requestAnimationFrame((later) => this.tick(later));
  }

  show() {
    const { reel, position, last } = this;
    const { live, working, note } = this.host.data;
    label(this.play, reel.playing ? "Pause" : "Play");
    this.back.disabled = position <= 0;
    this.step.disabled = position >= last && !live;
    this.stop.disabled = !working;
    this.slider.max = Math.max(last, 0);
    this.slider.value = position;
    this.speed.value = reel.speed;
    const shot = reel.shots[position]?.caption;
    const parts = position >= last ? [note, shot] : [shot];
    this.caption.title = this.caption.textContent = parts.filter(Boolean).join(" · ") || (live ? "Starting…" : "");
    this.caption.classList.toggle("mv-working", live && reel.playing);
    this.showChapters();
    const { complete } = this;
    Object.assign(this.bar.dataset, { frame: position, frames: last + 1, complete, ended: complete && position === last });
    refreshCharts();
  }

  showChapters() {
    const { shots } = this.reel;
    const names = this.host.data.chapters;
    if (this.chapters.children.length !== names.length) {
      const buttons = names.map((name) => Object.assign(document.createElement("button"), { name, textContent: name }));
      this.chapters.replaceChildren(...buttons);
    }
    const reached = names.indexOf(shots.at(-1)?.chapter);
    [...this.chapters.children].forEach((button, i) => {
      button.disabled = !shots.some((shot) => shot.chapter === button.name);
      button.hidden = button.disabled && i < reached; // this film has no such chapter
      button.ariaCurrent = button.name === shots[this.position]?.chapter ? "step" : null;
    });
  }
}

export default function (host) {
  (host.parentElement.mvPlayer ??= new Player(host.parentElement)).update(host);
}
