// The waveform and the lanes. Their heights are those of the names beside them.
const timeline = (() => {
  const CLOSEST_MS = 5000;
  const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 18000, 36000];
  const track = $("#track");
  const canvas = $("#track canvas");
  const pen = canvas.getContext("2d");
  const peaks = Uint8Array.from(atob(data.peaks), (character) => character.charCodeAt(0));
  const loudest = peaks.reduce((a, b) => Math.max(a, b), 64);
  const whole = Math.max(data.duration, 1);
  const view = { start: 0, length: whole };
  let marks = [];
  let width = 0;

  const xOf = (ms) => ((ms - view.start) / view.length) * width;
  const msAt = (x) => view.start + (x / width) * view.length;
  const pointed = (event) => clamp(event.clientX - track.getBoundingClientRect().left, 0, width);

  function band(name) {
    const box = name.getBoundingClientRect();
    return { top: box.top - track.getBoundingClientRect().top, height: box.height };
  }

  function drawRuler(colour) {
    const step = 1000 * (TICK_SECONDS.find((seconds) => (seconds * 1000 * width) / view.length >= 70) ?? whole);
    pen.fillStyle = colour("quiet");
    for (let ms = Math.ceil(view.start / step) * step; ms < view.start + view.length; ms += step) {
      pen.fillRect(Math.round(xOf(ms)), 4, 1, 12);
      if (xOf(ms) + pen.measureText(clock(ms)).width + 4 < width) pen.fillText(clock(ms), xOf(ms) + 4, 10);
    }
  }

  function drawWave({ top, height }, colour) {
    pen.fillStyle = colour("waveform");
    for (let x = 0; x < width; x += 2) {
      const first = Math.floor(msAt(x) / data.peakMs);
      const part = peaks.subarray(first, Math.max(first + 1, Math.floor(msAt(x + 2) / data.peakMs)));
      const tall = (peak) => Math.max(1, (peak / loudest) * height);
      const highest = tall(part.reduce((a, b) => Math.max(a, b), 0));
      const mean = tall(part.reduce((a, b) => a + b, 0) / (part.length || 1));
      for (const [size, opacity] of [[highest, 0.4], [mean, 1]]) {
        pen.globalAlpha = opacity;
        pen.fillRect(x, top + (height - size) / 2, 1.5, size);
      }
    }
  }

  function drawLane(lane, { top, height }, colour) {
    const inset = lane.kind === "thin" ? 3 : 0;
    for (const [start, end, text, name] of lane.blocks) {
      const [left, right] = [Math.max(xOf(start), 0), Math.min(xOf(end), width)];
      if (right < left) continue;
      pen.fillStyle = colour(name);
      pen.fillRect(left, top + inset, Math.max(right - left - (right - left > 6), 0.5), height - 2 * inset);
      if (inset || name === "silence" || right - left < 40) continue;
      const letters = [...text];
      let shown = text;
      while (letters.length && pen.measureText(shown).width > right - left - 10) {
        letters.pop();
        shown = `${letters.join("")}…`;
      }
      pen.fillStyle = colour("ink");
      pen.fillText(shown, left + 5, top + height / 2 + 1);
    }
  }

  function draw() {
    const style = getComputedStyle(track);
    const known = {};
    const colour = (name) => (known[name] ??= style.getPropertyValue(`--${name}`));
    width = track.clientWidth;
    canvas.width = width * devicePixelRatio;
    canvas.height = track.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${style.fontFamily}`;
    pen.textBaseline = "middle";
    drawRuler(colour);
    if (audio) drawWave(band($(".wave")), colour);
    $$("[data-lane]").forEach((name, n) => drawLane(data.lanes[n], band(name), colour));
    pen.fillStyle = colour("warn");
    for (const ms of marks) pen.fillRect(xOf(ms) - 1, 14, 2, audio ? 50 : 10);
    $("#zoom-out").disabled = view.length >= whole;
    $("#zoom-in").disabled = view.length <= CLOSEST_MS;
    placePlayhead();
  }

  function placePlayhead() {
    const x = xOf(player.ms);
    $("#playhead").hidden = x < 0 || x > width;
    $("#playhead").style.transform = `translateX(${x}px)`;
  }

  function show(start, length) {
    Object.assign(view, { length, start: clamp(start, 0, whole - length) });
    draw();
  }

  /** Keeps the moment `ms` at `share` of the width. */
  function zoom(factor, ms = player.ms, share = 0.5) {
    const length = clamp(view.length / factor, Math.min(CLOSEST_MS, whole), whole);
    show(ms - share * length, length);
  }

  function describe(event) {
    const [x, y] = [pointed(event), event.clientY - track.getBoundingClientRect().top];
    const lane = data.lanes[$$("[data-lane]").map(band).findIndex((each) => y >= each.top && y < each.top + each.height)];
    const block = lane?.blocks.find(([start, end]) => start <= msAt(x) && msAt(x) < end);
    const tip = $("#tip");
    tip.textContent = block ? `${clock(msAt(x))} · ${block[2]}` : clock(msAt(x));
    tip.hidden = false;
    tip.style.left = `${clamp(x - tip.offsetWidth / 2, 0, width - tip.offsetWidth)}px`;
  }

  track.onpointerdown = (event) => {
    if (event.pointerType === "mouse" && event.button === 0) track.setPointerCapture(event.pointerId);
  };
  track.onpointermove = (event) => {
    describe(event);
    if (track.hasPointerCapture(event.pointerId)) player.seek(msAt(pointed(event)));
  };
  track.onclick = (event) => player.seek(msAt(pointed(event)));
  track.onpointerleave = () => ($("#tip").hidden = true);
  track.onwheel = (event) => {
    const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
    if (event.ctrlKey) zoom(Math.exp(-event.deltaY / 200), msAt(pointed(event)), pointed(event) / width);
    else if (sideways) show(msAt(sideways), view.length);
    else return;
    event.preventDefault();
  };
  $("#zoom-in").onclick = () => zoom(2);
  $("#zoom-out").onclick = () => zoom(0.5);
  new ResizeObserver(draw).observe(track);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);

  player.watchers.push((ms, jumped) => {
    const outside = ms < view.start || ms > view.start + view.length;
    if (outside && (jumped || !$("#playhead").hidden)) show(ms - view.length / 10, view.length);
    placePlayhead();
    track.ariaValueNow = Math.floor(ms / 1000);
    track.ariaValueText = clock(ms);
  });

  return {
    zoom,
    mark(moments) {
      marks = moments;
      draw();
    },
  };
})();
