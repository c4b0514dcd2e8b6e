{% include "phonetics/map.js" %}

// Links with `data-until` play their stretch and stop. A term's button plays all of its links in turn.
if (audio) {
  const BETWEEN_MS = 350;
  let [sounding, waiting, timer] = [null, [], 0];
  const stop = () => {
    clearTimeout(timer);
    sounding?.classList.remove("sounding");
    [sounding, waiting] = [null, []];
  };
  const play = ([link, ...rest]) => {
    player.seek(1000 * link.hash.slice("#t=".length));
    [sounding, waiting] = [link, rest];
    link.classList.add("sounding");
    if (audio.paused) player.toggle();
  };
  player.watchers.push((ms, jumped) => {
    if (jumped) return stop();
    if (!sounding || ms < Math.min(sounding.dataset.until, data.duration)) return;
    const rest = waiting;
    stop();
    audio.pause();
    if (rest.length) timer = setTimeout(play, BETWEEN_MS, rest);
  });
  addEventListener("click", (event) => {
    const link = event.target.closest("a[data-until]");
    if (link && event.defaultPrevented) play([link]);
    if (event.target.matches("#terms button")) play([...event.target.parentNode.querySelectorAll("a")]);
  });
}

if ($("#prosody")) {
  const [SCALE, NONE, STEPS_SHOWN, RANGE] = [25, -128, 200, 3];
  const { channels, pauses, stressed } = JSON.parse($("#prosody-data").textContent);
  const canvas = $("#prosody canvas");
  const pen = canvas.getContext("2d");
  const bytes = (text) => Int8Array.from(atob(text), (character) => character.charCodeAt(0));
  const contours = channels.map(({ pitch, intensity, envelope, mfcc }) => [pitch, intensity, envelope, ...mfcc].map(bytes));
  const stepMs = channels[0].step_ms;
  const lengthMs = Math.min(STEPS_SHOWN * stepMs, data.duration);
  const startMs = () => Math.min(Math.floor(player.ms / lengthMs) * lengthMs, data.duration - lengthMs);
  const pauseStarts = pauses.map(([start]) => start);

  function draw() {
    const { clientWidth: width, clientHeight: height } = canvas;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    const colour = (name) => (pen.fillStyle = pen.strokeStyle = style.getPropertyValue(`--${name}`));
    const [from, lane] = [startMs(), (height - 16) / 4];
    const xOf = (ms) => ((ms - from) / lengthMs) * width;
    const steps = Array.from({ length: STEPS_SHOWN + 1 }, (_, n) => Math.floor(from / stepMs) + n);
    const rows = contours[$("#prosody select")?.selectedIndex ?? 0];
    const known = (row, step) => (row[step] ?? NONE) !== NONE;

    colour("aside");
    for (let n = Math.max(0, lastUpTo(pauseStarts, from)); pauses[n]?.[0] < from + lengthMs; n++) {
      pen.fillRect(xOf(pauses[n][0]), 0, xOf(pauses[n][1]) - xOf(pauses[n][0]), 3 * lane);
    }
    rows.slice(0, 3).forEach((row, n) => {
      colour("rule");
      pen.fillRect(0, (n + 0.5) * lane, width, 1);
      colour(`c${n}`);
      Object.assign(pen, { lineWidth: 1.5, lineCap: "round", lineJoin: "round" });
      pen.beginPath();
      for (const step of steps.filter((step) => known(row, step))) {
        const point = [xOf((step + 0.5) * stepMs), (n + 0.5 - clamp(row[step] / SCALE, -RANGE, RANGE) / RANGE / 2.1) * lane];
        if (!known(row, step - 1)) pen.moveTo(point[0] - 0.5, point[1]);
        pen.lineTo(...point);
      }
      pen.stroke();
    });
    for (const [sign, name] of [[1, "c4"], [-1, "c0"]]) {
      colour(name);
      rows.slice(3).forEach((row, n, all) => {
        const tall = (lane - 14) / all.length;
        for (const step of steps.filter((step) => known(row, step) && sign * row[step] > 0)) {
          pen.globalAlpha = Math.min(1, Math.abs(row[step]) / SCALE / 2.5);
          pen.fillRect(xOf(step * stepMs), 4 * lane - (n + 1) * tall, (stepMs / lengthMs) * width, tall);
        }
      });
    }
    Object.assign(pen, { globalAlpha: 1, font: `11px ${style.fontFamily}` });
    colour("quiet");
    ["Pitch", "Intensity", "Envelope", "MFCC 1–12"].forEach((name, n) => pen.fillText(name, 5, n * lane + 11));
    pen.fillText(clock(from), 5, height - 4);
    pen.textAlign = "right";
    pen.fillText(clock(from + lengthMs), width - 5, height - 4);
    colour("ink");
    pen.fillRect(xOf(player.ms), 0, 1, 4 * lane);
  }

  let visible = false;
  new IntersectionObserver((entries) => (visible = entries.at(-1).isIntersecting) && draw()).observe(canvas);
  new ResizeObserver(draw).observe(canvas);
  player.watchers.push(() => visible && draw());
  $("#prosody select")?.addEventListener("change", draw);
  canvas.onclick = (event) => player.seek(startMs() + (event.offsetX / canvas.clientWidth) * lengthMs);
  $("#emphasis input")?.addEventListener("change", () => {
    const starts = new Set(stressed);
    for (const word of $$("[data-t]")) word.classList.toggle("stressed", starts.has(Number(word.dataset.t)));
  });
}
