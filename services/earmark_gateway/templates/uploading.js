// Files that are dropped or chosen go up one at a time.
if ($("#adding")) {
  const MOST_SHOWN = 3;
  const COMPANIONS = /^image\/|pdf|json|xml|html|csv|zip|msword|excel/;
  const waiting = [];
  const row = element("li", { className: "job" });

  async function offer(files) {
    if (!files.length) return;
    const names = files.slice(0, MOST_SHOWN).map((file) => file.name).join(", ");
    $("#adding-title").textContent = files.length === 1 ? "Index 1 file" : `Index ${files.length.toLocaleString("en")} files`;
    $("#adding-names").textContent = files.length > MOST_SHOWN ? `${names}, …` : names;
    if (!(await answered($("#adding")))) return;
    const fields = [...new FormData($("#adding form"))];
    const idle = !waiting.length;
    for (const file of files) waiting.push({ file, fields });
    if (idle) await work();
  }

  async function work() {
    $("#uploads").prepend(row);
    for (; waiting.length; waiting.shift()) {
      const { file, fields } = waiting[0];
      try {
        const job = await upload(file, fields);
        watcher.own.push(job.key);
        if (job.status === "done") tell(`${file.name} is in the library already.`);
        await watcher.look(true);
      } catch (error) {
        const refused = $("#uploads").appendChild(element("li", { className: "job failed" }));
        refused.append(element("b", { textContent: file.name }), element("p", { className: "cause", textContent: error.message }));
      }
    }
    row.remove();
  }

  function upload(file, fields) {
    const limit = Number($("#chooser").dataset.limit);
    if (file.size > limit) throw new Error(`An upload is limited to ${limit / 1e9} GB.`);
    const [form, request] = [new FormData(), new XMLHttpRequest()];
    for (const field of [...fields, ["file", file]]) form.append(...field);
    const [line, bar] = [element("div", { className: "line" }), element("progress", { ariaLabel: "Upload" })];
    const state = waiting.length > 1 ? `uploading, ${waiting.length - 1} to follow` : "uploading";
    const stop = element("button", { textContent: "Stop", onclick: () => waiting.splice(1) && request.abort() });
    line.append(element("b", { className: "name", textContent: file.name }), element("span", { className: "state", textContent: state }), stop);
    row.replaceChildren(line, bar);
    return new Promise((resolve, reject) => {
      request.open("POST", "/v1/recordings");
      request.responseType = "json";
      request.upload.onprogress = (event) => (bar.value = event.loaded / (event.total || 1));
      request.onloadend = () => {
        if (request.status === 202) resolve(request.response);
        else reject(new Error(sentence(request.response?.error?.message ?? "the upload was broken off.")));
      };
      request.send(form);
    });
  }

  /** The files in what was dropped, without the hidden files, pictures and documents that folders hold. */
  async function filesIn(entry) {
    if (entry.name.startsWith(".")) return [];
    if (entry.isFile) return [await new Promise((...settle) => entry.file(...settle))];
    const [reader, found] = [entry.createReader(), []];
    for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) found.push(...batch);
    return (await Promise.all(found.map(filesIn))).flat().filter((file) => !COMPANIONS.test(file.type));
  }

  $("#add").onclick = () => $("#chooser").click();
  $("#chooser").onchange = (event) => {
    offer([...event.target.files]);
    event.target.value = "";
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
  addEventListener("drop", async (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => (item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : item.getAsFile()));
    offer((await Promise.all(found)).flat());
  });
  addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());
}
