const shortcuts = {
  " ": () => player.toggle(),
  k: () => player.toggle(),
  arrowleft: (shift) => player.seek(player.ms - (shift ? 30_000 : 5000)),
  arrowright: (shift) => player.seek(player.ms + (shift ? 30_000 : 5000)),
  ",": () => transcript.step(transcript.passages, false),
  ".": () => transcript.step(transcript.passages, true),
  "[": () => transcript.step(transcript.chapters, false),
  "]": () => transcript.step(transcript.chapters, true),
  d: (shift) => transcript.step(transcript.doubts, !shift),
  "/": () => $("#search").focus(),
  "+": () => timeline.zoom(2),
  "=": () => timeline.zoom(2),
  "-": () => timeline.zoom(0.5),
  "?": () => $("#keys").togglePopover(),
};

addEventListener("keydown", (event) => {
  const action = shortcuts[event.key?.toLowerCase()];
  const typing = event.target.matches("select, input[type=search], dialog, dialog *");
  const pressing = event.key === " " && (!audio || event.target.matches("button, input, summary"));
  const browsers = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (!action || typing || pressing || browsers) return;
  event.preventDefault();
  action(event.shiftKey);
});
