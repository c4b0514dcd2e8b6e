// Corrections show at once. The summary, chapters and exports follow when their job has ended.
(() => {
  const address = $(".actions").dataset.address;
  const moment = () => `#t=${player.ms / 1000}`;
  let newest;

  function reload() {
    history.replaceState(null, "", moment());
    location.reload();
  }

  /** With `reloading`, the page is read again at the end unless the user is busy with it. */
  async function follow(job, reloading) {
    newest = job.id;
    tell("Saved. Updating exports and search…");
    while (!job.ended_at && job.id === newest) job = await send("GET", `/v1/jobs/${job.id}?wait=30`);
    if (job.id !== newest || job.status === "cancelled") return;
    if (job.error) return tell(`The edit is kept, but its job failed: ${job.error}`);
    if (reloading && !$("dialog[open]") && audio?.paused !== false) return reload();
    tell("Exports and search are up to date. ", element("button", { textContent: "Reload", onclick: reload }));
  }

  /** A dialog's form is sent until the server takes it or the user gives up, so no typing is lost. */
  async function sent(dialog, path, json) {
    dialog.querySelector(".cause")?.remove();
    while (await answered(dialog)) {
      try {
        return await send("POST", `${address}/${path}`, json(dialog.querySelector("form").elements));
      } catch (error) {
        dialog.querySelector(".cause")?.remove();
        dialog.querySelector("footer").before(element("p", { className: "cause", role: "alert", textContent: error.message }));
      }
    }
  }

  function lineOf(word) {
    while (!word.dataset.line) word = word.previousElementSibling;
    const [start_ms, end_ms, channel] = word.dataset.line.split(" ").map(Number);
    const words = [word];
    while ((word = word.nextElementSibling) && !word.dataset.line) words.push(word);
    const range = new Range();
    range.setStartBefore(words[0]);
    range.setEndAfter(words.at(-1));
    return { words, range, anchor: { start_ms, end_ms, channel } };
  }

  /** Until the page is read again, the new words borrow the times of the old. */
  function rewrite({ words, range }, text) {
    const fresh = (text.match(/\S+/g) ?? []).map((textContent, n, all) => {
      const word = element("span", { textContent });
      Object.assign(word.dataset, n ? { t: words[Math.floor((n * words.length) / all.length)].dataset.t } : words[0].dataset);
      return word;
    });
    words[0].before(...fresh.flatMap((word, n) => (n ? [" ", word] : word)));
    range.setStartBefore(words[0]);
    range.deleteContents();
    transcript.read();
    player.report(player.ms, false);
  }

  let stopAt;
  player.watchers.push((ms) => ms >= stopAt && $("#correcting").open && audio.pause());

  async function correct(word = $("[data-t].current") ?? $("[data-t]")) {
    if (!word) return;
    const [line, field] = [lineOf(word), $("#correcting textarea")];
    const was = line.range.toString();
    const before = line.range.cloneRange();
    before.setEndBefore(word);
    audio?.pause();
    Object.assign(field, { value: was, lang: word.parentElement.lang });
    field.setSelectionRange(before.toString().length, before.toString().length + word.textContent.length);
    $("#correcting h3 span").textContent = clock(line.anchor.start_ms);
    if (audio) {
      stopAt = line.anchor.end_ms;
      $("#replay").onclick = () => {
        player.seek(line.anchor.start_ms);
        if (audio.paused) player.toggle();
      };
    }
    const job = await sent($("#correcting"), "corrections", ({ text }) => ({ ...line.anchor, text: text.value }));
    if (!job) return;
    rewrite(line, field.value);
    await follow(job, false);
  }

  async function rename(passage = $(".passage.current")) {
    if (!$("#rename")) return;
    const fields = $("#renaming form").elements;
    fields.speaker.value = passage?.querySelector(".who b")?.textContent ?? fields.speaker.options[0].value;
    fields.name.value = "";
    const job = await sent($("#renaming"), "renamings", ({ speaker, name }) => ({ speaker: speaker.value, name: name.value }));
    if (job) await follow(job, true);
  }

  async function copyLink() {
    history.replaceState(null, "", moment());
    await navigator.clipboard?.writeText(location.href); // Browsers offer it to secure origins only.
    tell(navigator.clipboard ? `Copied a link to ${clock(player.ms)}.` : "The address bar has the link.");
  }

  addEventListener("unhandledrejection", (event) => tell(event.reason.message));
  $("#correcting textarea").onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    $(event.shiftKey ? "#replay" : "#correcting .primary")?.click();
  };
  $("#transcript").ondblclick = (event) => event.target.dataset.t && correct(event.target);
  $("#transcript").addEventListener("click", (event) => event.target.closest(".who b") && rename(event.target.closest(".passage")));
  Object.assign(shortcuts, { e: () => correct(), r: () => rename(), l: copyLink });
  for (const [id, key] of [["#correct", "e"], ["#rename", "r"], ["#copy-link", "l"]]) $(id)?.addEventListener("click", shortcuts[key]);
  $("#keys dl").append($("#more-keys").content);
  sendFromButtons((job) => (job ? follow(job, true) : location.assign("/")));
})();
