{% include "dom.js" %}

{% include "requests.js" %}

{% include "watching.js" %}

{% include "uploading.js" %}

sendFromButtons((job) => (!job && $("#unfinished") ? location.assign("/") : watcher.look(true)));

const dropEmpty = ({ formData }) => [...formData].forEach(([name, value]) => value || formData.delete(name));
addEventListener("formdata", dropEmpty);

// One hit is heard at a time.
const audio = document.body.appendChild(element("audio"));
audio.onpause = () => audio.paused && $$(".listen").forEach((button) => (button.ariaPressed = false));
audio.onerror = () => {
  tell("This recording has no audio that can be played.");
  audio.pause();
};
addEventListener("click", (event) => {
  const button = event.target.closest(".listen");
  if (!button) return;
  if (button.ariaPressed === "true") return audio.pause();
  for (const each of $$(".listen")) each.ariaPressed = each === button;
  audio.src = `${button.dataset.audio}#t=${button.dataset.at}`;
  audio.play().catch(() => {}); // Another hit may interrupt it; faults arrive as "error".
});

function stepThroughItems(step) {
  const items = $$("[data-item]");
  const place = items.findIndex((item) => item.closest("li").contains(document.activeElement));
  items[Math.max(place + step, 0)]?.focus();
}

const shortcuts = {
  "/": () => $("#ask").select(),
  a: () => $("#add")?.click(),
  j: () => stepThroughItems(1),
  k: () => stepThroughItems(-1),
  p: () => document.activeElement.closest(".hit")?.querySelector(".listen")?.click(),
};
addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select, dialog, dialog *");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !shortcuts[event.key]) return;
  event.preventDefault();
  shortcuts[event.key]();
});
