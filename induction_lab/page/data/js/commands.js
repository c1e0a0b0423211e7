// Sending a command, and telling the operator what became of it.

import { send } from "./connection.js";
import { $, setText } from "./dom.js";
import { sentence } from "./words.js";

const GOOD_NEWS_MS = 2500; // bad news stays until it is dismissed, or the next command works

const notice = $("#notice");
let timer;

function dismiss() {
  clearTimeout(timer);
  notice.hidden = true;
}

export function announce(text, tone) {
  dismiss();
  notice.hidden = false;
  notice.dataset.tone = tone;
  setText($("p", notice), text);
  if (tone === "good") timer = setTimeout(dismiss, GOOD_NEWS_MS);
}

export async function command(name, value) {
  const { success, message } = await send(name, value);
  if (success) dismiss();
  else announce(`${sentence(message)}.`, "bad");
}

/** Always sent, even when the page has lost its frames or the agent seems idle. */
export async function stop() {
  announce("Stopping…", "warn");
  const { success, message } = await send("stop");
  if (success) announce("The agent confirms Stop.", "good");
  else announce(`Stop is NOT confirmed: ${message}. If the arm is moving, use its emergency stop.`, "bad");
}

$("button", notice).addEventListener("click", dismiss);
