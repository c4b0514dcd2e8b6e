// Asking the server, and telling the user what came of it.
function tell(text, ...more) {
  $("#notice").replaceChildren(text, ...more);
}
$("#notice").onclick = () => tell("");

const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The server's JSON. A refusal is thrown with its message. */
async function send(method, address, json) {
  const sent = json && { body: JSON.stringify(json), headers: { "Content-Type": "application/json" } };
  const response = await fetch(address, { method, ...sent }).catch(() => null);
  if (!response) throw new Error("The server does not answer.");
  if (response.status === 401) throw new Error("You are logged out. Reload the page to log in.");
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new Error(sentence(answer?.error?.message ?? `the server answered ${response.status}`));
  return answer;
}

/** Whether a dialog is closed by its "yes". */
function answered(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** Buttons say what they send, and what to ask first. `sent` is called with the answer. */
function sendFromButtons(sent) {
  addEventListener("click", async (event) => {
    event.target.closest("[data-close]")?.closest("dialog").close();
    const button = event.target.closest("[data-send]");
    if (!button) return;
    const { ask, yes, send: request } = button.dataset;
    $("#question p").textContent = ask;
    $("#question .danger").textContent = yes;
    if (ask && !(await answered($("#question")))) return;
    await send(...request.split(" ")).then(sent, (error) => tell(error.message));
  });
}
