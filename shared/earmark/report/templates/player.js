// The position in the recording. It works without audio too, as for a transcript file.
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const data = JSON.parse($("#timeline-data").textContent);
const audio = $("audio");

function clock(ms) {
  const seconds = Math.floor(ms / 1000);
  const two = (value) => String(value % 60).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}:${two(seconds)}` : `${Math.floor(minutes / 60)}:${two(minutes)}:${two(seconds)}`;
}

/** The place of the last of some sorted numbers that is at most `value`, or -1. */
function lastUpTo(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const player = {
  ms: 0,
  /** Each is called with the position, and whether the user jumped there. */
  watchers: [],
  report(ms, jumped) {
    this.ms = ms;
    for (const watcher of this.watchers) watcher(ms, jumped);
  },
  seek(ms) {
    this.report(clamp(Math.round(ms), 0, data.duration), true);
    if (audio) audio.currentTime = this.ms / 1000;
  },
  toggle() {
    if (audio?.paused) audio.play().catch(() => {}); // A pause may interrupt it; faults arrive as "error".
    else audio?.pause();
  },
};

player.watchers.push((ms) => {
  if ($("#now").textContent !== clock(ms)) $("#now").textContent = clock(ms);
});

if (audio) {
  let frame;
  const tick = () => {
    cancelAnimationFrame(frame);
    if (!audio.seeking) player.report(Math.min(Math.round(audio.currentTime * 1000), data.duration), false);
    $("#play").ariaLabel = audio.paused ? "Play" : "Pause";
    if (!audio.paused) frame = requestAnimationFrame(tick);
  };
  for (const event of ["play", "pause", "seeked"]) audio.addEventListener(event, tick);
  audio.onerror = () => ($("#no-audio").hidden = false);
  if (audio.error) audio.onerror();
  $("#play").onclick = () => player.toggle();
  $("#speed").onchange = (event) => (audio.playbackRate = Number(event.target.value));
  for (const button of $$("[data-skip]")) button.onclick = () => player.seek(player.ms + Number(button.dataset.skip));
}

function goToMoment(hash) {
  const seconds = /^#t=(\d+(\.\d+)?)$/.exec(hash)?.[1];
  if (seconds) player.seek(seconds * 1000);
}

addEventListener("hashchange", () => goToMoment(location.hash));
addEventListener("load", () => goToMoment(location.hash));
addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#t="]');
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.replaceState(null, "", link.hash);
  goToMoment(link.hash);
});
