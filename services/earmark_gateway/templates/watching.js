// Keeping jobs and lists up to date. The server renders them; changed parts are swapped in.
const watcher = (() => {
  const [BUSY_MS, IDLE_MS, LISTS_MS] = [700, 4000, 3000];
  const served = new Map($$("[data-fresh]").map((part) => [part.id, part.innerHTML]));
  const watching = $("#activity, [data-live]");
  /** The recordings that this page uploaded, whose failures it shows. */
  const own = [];
  let [timer, turn, open, stale, listedAt] = [0, 0, [], false, 0];

  async function fetched(address) {
    const response = await fetch(address);
    if (!response.ok || response.redirected) throw new Error("no page");
    return new DOMParser().parseFromString(await response.text(), "text/html");
  }

  function swap(part, fresh) {
    if (served.get(part.id) === fresh.innerHTML) return;
    served.set(part.id, fresh.innerHTML);
    const focused = part.contains(document.activeElement) && document.activeElement.id;
    part.replaceChildren(...fresh.childNodes);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  async function refresh() {
    const page = await fetched(location.href);
    for (const part of $$("[data-fresh]")) {
      const fresh = page.getElementById(part.id);
      const inUse = part.querySelector("input:focus, [aria-pressed=true]");
      if (!fresh) return location.reload();
      if (!inUse) swap(part, fresh);
    }
    [stale, listedAt] = [false, Date.now()];
  }

  async function update(mine) {
    if (!$("#activity")) return refresh();
    const page = await fetched(`/activity?${new URLSearchParams(own.slice(-50).map((key) => ["own", key]))}`);
    if (mine !== turn) return;
    swap($("#activity"), page.body);
    const now = $$("[data-open]").map((job) => job.dataset.open);
    stale ||= open.some((id) => !now.includes(id));
    open = now;
    if (stale && (!now.length || Date.now() > listedAt + LISTS_MS)) await refresh();
  }

  /** Looks now, and then again and again. `changed` says that the lists are out of date. */
  async function look(changed) {
    const mine = ++turn;
    clearTimeout(timer);
    stale ||= changed;
    if (!document.hidden) await update(mine).catch(() => {}); // The next look may find the server again.
    if (mine === turn && watching) timer = setTimeout(look, $("[data-open]") ? BUSY_MS : IDLE_MS, false);
  }

  if (watching) look(false);
  return { look, own };
})();
