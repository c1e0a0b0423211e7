// Sending a command, and telling the operator what became of it.

import { send } from "./connection.js";
import { $, setText } from "./dom.js";
import { sentence } from "./words.js";

const SHOWN_MS = { good: 2500, bad: 8000 }; // a refusal is about one press, and is soon out of date
const STILL = ["idle", "stopped", "paused", "fault", "learned", "solved", "stuck"]; // states of the agent

const notice = $("#notice");
let timer;
let stopFailedAt = null; // while that is on show; nothing replaces it

function dismiss() {
  clearTimeout(timer);
  notice.hidden = true;
  stopFailedAt = null;
}

export function announce(text, tone) {
  if (stopFailedAt) return;
  dismiss();
  notice.hidden = false;
  notice.dataset.tone = tone;
  setText($("p", notice), text);
  if (tone in SHOWN_MS) timer = setTimeout(dismiss, SHOWN_MS[tone]);
}

export async function command(name, value, patience) {
  const reply = await send(name, value, patience);
  if (!reply.success) announce(`${sentence(reply.message)}.`, "bad");
  else if (!stopFailedAt) dismiss();
  return reply;
}

/** Have the learner do something, and say what came of it. Resolves to whether it was done. */
export async function request(action, values) {
  const { success, message } = await command("request", { action, ...values });
  if (success && message) announce(`${sentence(message)}.`, "good");
  return success;
}

/** Resolves to what the learner knows, or to null. */
export async function ask(action, values) {
  const { success, message, data } = await send("request", { action, ...values });
  if (!success) announce(`${sentence(message)}.`, "bad");
  return data ?? null;
}

/** Always sent, even when the page has lost its frames or the agent seems idle. */
export async function stop() {
  dismiss();
  announce("Stopping…", "warn");
  const { success, message } = await send("stop");
  dismiss();
  if (success) return announce("The agent confirms Stop.", "good");
  announce(`Stop is NOT confirmed: ${message}. If the arm is moving, use its emergency stop.`, "bad");
  clearTimeout(timer);
  stopFailedAt = Date.now();
}

/** A Stop that was not confirmed stays on show until the agent reports that it is still. */
export function reviewNotice({ progress }) {
  if (stopFailedAt && Date.now() - stopFailedAt > SHOWN_MS.bad && STILL.includes(progress?.state)) dismiss();
}

$("button", notice).addEventListener("click", dismiss);
