// Following, seeking and searching in the transcript.
const transcript = (() => {
  const pane = $("#transcript");
  const follow = $("#follow");
  const startOf = (element) => Number(element.dataset.t ?? element.dataset.start);

  /** Elements in order of time, of which one is current. */
  function sequence(elements) {
    const items = elements.toSorted((a, b) => startOf(a) - startOf(b));
    const starts = items.map(startOf);
    return {
      items,
      starts,
      current: undefined,
      moveTo(ms) {
        const item = items[lastUpTo(starts, ms)];
        if (item === this.current) return false;
        this.current?.classList.remove("current");
        item?.classList.add("current");
        this.current = item;
        return true;
      },
    };
  }

  /** Seeks to the next or the previous of some moments, going round at the ends. */
  function step(moments, forward) {
    const leeway = audio && !audio.paused ? 1000 : 1; // or playback would undo each step back
    const place = forward ? lastUpTo(moments, player.ms) + 1 : lastUpTo(moments, player.ms - leeway);
    if (moments.length) player.seek(moments.at(place % moments.length));
  }

  let inText, words, doubts, haystack;
  const passages = sequence($$(".passage"));
  const chapters = sequence($$("#transcript h3"));
  const chapterLinks = $$("#chapters > ol > li > a");
  let found = sequence([]);

  function reveal() {
    const inPassage = words.current && startOf(words.current) >= startOf(passages.current ?? words.current);
    const target = (inPassage ? words.current : passages.current) ?? pane.firstElementChild;
    const box = target.getBoundingClientRect();
    const top = Math.max($(".tools").getBoundingClientRect().bottom, 0);
    if (box.top < top + 8 || box.bottom > innerHeight - 64) target.scrollIntoView({ block: "center" });
  }

  player.watchers.push((ms, jumped) => {
    const moved = [words.moveTo(ms), passages.moveTo(ms)].includes(true);
    if (chapters.moveTo(ms)) {
      const place = lastUpTo(chapters.starts, ms);
      chapterLinks.forEach((link, n) => (link.ariaCurrent = n === place ? "true" : null));
      $("#playing").dir = chapters.current?.dir ?? "ltr";
      $("#playing").textContent = chapters.current?.firstElementChild.textContent ?? "";
    }
    if (jumped) follow.checked = true;
    if (follow.checked && (moved || jumped)) reveal();
    if (jumped) countMatches();
  });

  pane.onclick = (event) => {
    if (event.target.dataset.t && getSelection().isCollapsed) player.seek(startOf(event.target));
  };
  follow.onchange = () => follow.checked && reveal();

  // Scrolling the transcript by hand means that the user is reading elsewhere.
  const letGo = (event) => {
    const pageScrolls = getComputedStyle(pane).overflowY === "visible";
    if (audio && !audio.paused && (pageScrolls || pane.contains(event.target))) follow.checked = false;
  };
  for (const event of ["wheel", "touchmove"]) addEventListener(event, letGo, { passive: true });
  addEventListener("keydown", (event) => /^(Page|Arrow(Up|Down)|Home|End)/.test(event.key) && letGo(event));
  pane.onpointerdown = (event) => event.target === pane && letGo(event);

  /** Marks runs of words, here and on the timeline. */
  function mark(runs) {
    for (const word of $$(".found")) word.classList.remove("found");
    for (const word of runs.flat()) word.classList.add("found");
    found = sequence(runs.filter((run) => run.length).map((run) => run[0]));
    timeline.mark(found.starts);
    countMatches();
  }

  function countMatches() {
    const [count, place] = [found.starts.length, lastUpTo(found.starts, player.ms)];
    const text = found.starts[place] === player.ms ? `${place + 1} of ${count}` : `${count} found`;
    $("#matches").value = count || $("#search").value.trim() ? text : "";
  }

  // Search ignores case, punctuation, Latin accents, and Hebrew and Arabic vowel signs.
  const IGNORED = /[\p{P}\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/gu;
  const fold = (text) => text.normalize("NFKD").toLowerCase().replace(IGNORED, "");

  function matchesOf(query) {
    if (!haystack) {
      haystack = { text: "", offsets: [] };
      for (const word of inText) {
        haystack.offsets.push(haystack.text.length);
        haystack.text += fold(word.textContent) + (word.nextSibling?.dataset ? "" : " ");
      }
    }
    const { text, offsets } = haystack;
    const needle = fold(query).trim().replace(/\s+/g, " ");
    const runs = [];
    for (let at = needle ? text.indexOf(needle) : -1; at >= 0; ) {
      const last = lastUpTo(offsets, at + needle.length - 1);
      runs.push(inText.slice(lastUpTo(offsets, at), last + 1));
      at = text.indexOf(needle, offsets[last + 1] ?? text.length);
    }
    return runs;
  }

  function chooseKeyword(chip) {
    for (const each of $$(".chip")) each.ariaPressed = each === chip;
    for (const dot of $$("g[data-keyword]")) dot.classList.toggle("chosen", dot.dataset.keyword === chip?.dataset.keyword);
    const mentions = (chip?.dataset.mentions.match(/\S+/g) ?? []).map((pair) => pair.split("-").map(Number));
    const link = ([start]) => element("a", { className: "time", href: `#t=${start / 1000}`, text: clock(start) });
    $("#mentions")?.replaceChildren(...mentions.map(link));
    return mentions.map(([start, end]) =>
      words.items.slice(lastUpTo(words.starts, start - 1) + 1, lastUpTo(words.starts, Math.max(start, end - 1)) + 1),
    );
  }

  for (const keyword of $$("[data-keyword]")) {
    keyword.onclick = () => {
      const chip = $(`.chip[data-keyword="${keyword.dataset.keyword}"]`);
      $("#search").value = "";
      mark(chooseKeyword(chip.ariaPressed === "true" ? null : chip));
    };
  }
  $("#search").oninput = (event) => {
    chooseKeyword(null);
    mark(matchesOf(event.target.value));
  };
  $("#search").onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) step(found.starts, !event.shiftKey);
    if (event.key === "Escape") pane.focus({ preventScroll: true });
  };

  /** Takes in the words of the page, again after each correction. */
  function read() {
    words?.current?.classList.remove("current");
    inText = $$("[data-t]");
    [words, doubts, haystack] = [sequence(inText), sequence($$("#transcript .doubtful")), undefined];
    $("#next-doubt").hidden = !doubts.items.length;
    $("#next-doubt span").textContent = `${doubts.items.length.toLocaleString("en")} doubtful`;
  }
  read();
  $("#next-doubt").onclick = () => step(doubts.starts, true);

  return {
    step,
    read,
    passages: passages.starts,
    chapters: chapters.starts,
    get doubts() {
      return doubts.starts;
    },
  };
})();
