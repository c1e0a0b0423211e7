// Draws each frame on the panels, and empties them all when the frames stop.

import { reviewNotice, stop } from "./commands.js";
import { hasToken, setToken, watch } from "./connection.js";
import { $, setNote, setText } from "./dom.js";
import { showBehaviour } from "./behaviour.js";
import { showCamera } from "./camera.js";
import { showHealth } from "./health.js";
import { showKnown } from "./known.js";
import { setNames } from "./palette.js";
import { showRecent } from "./recent.js";
import { showRoom } from "./room.js";
import { showAttempts, showRules, showSorter } from "./sorter.js";
import { showStored } from "./stored.js";
import { onTeachingKey, showRecording, showTeaching } from "./teach.js";
import { showUnnamed } from "./unnamed.js";
import { absence, timeOfDay } from "./words.js";

// A panel is drawn when a part that it `follows` has changed, and only while those that it `needs` are live.
// Otherwise it says what became of its node.
const OF_LEARNER = { node: "mdl_learner", needs: ["windows", "model", "recent"] };
const OF_AGENT = { node: "cospal_agent", needs: ["progress"] };
const both = (...shows) => (lab) => shows.forEach((show) => show(lab));
const PANELS = [
  { id: "room", show: showRoom, follows: ["time"] },
  { id: "teach", show: showTeaching, ...OF_LEARNER },
  { id: "behaviour", show: showBehaviour, follows: ["time"], ...OF_LEARNER },
  { id: "recent", show: both(showRecent, showUnnamed), ...OF_LEARNER },
  { id: "review", show: both(showStored, showKnown), ...OF_LEARNER },
  { id: "camera", show: showCamera, follows: ["camera", "picture", "health"] },
  { id: "sorter", show: showSorter, follows: ["progress", "board"], ...OF_AGENT },
  { id: "attempts", show: showAttempts, follows: ["progress"], ...OF_AGENT },
  { id: "rules", show: showRules, follows: ["progress"], ...OF_AGENT },
  { id: "health", show: showHealth, follows: ["health"] },
];

let lastFrameAt = null;

function setAbsence(id, why) {
  setNote($(`#${id} .absent`), why);
  $(`#${id}`).classList.toggle("empty", Boolean(why));
}

function setConnection(text, tone, explanation) {
  setText($("#connection"), text);
  $("#connection").dataset.tone = tone;
  setNote($("#offline"), explanation);
}

function draw({ id, show, needs = [], follows = needs, node }, lab, changed) {
  if (!needs.every((part) => lab[part])) return setAbsence(id, absence(lab, node));
  if (!follows.some((part) => part in changed)) return;
  try {
    setAbsence(id, "");
    show(lab);
  } catch (error) {
    setAbsence(id, `The data for this panel cannot be read (${error.message}).`);
  }
}

function onFrame(lab, changed) {
  lastFrameAt = Date.now();
  const room = lab.namespace === "/" ? "" : lab.namespace;
  setText($("#namespace"), room);
  setText($("title"), `${room} Induction Lab`.trim());
  setConnection("Live", "good", "");
  if (changed.windows) setNames(changed.windows.names ?? []);
  showRecording(lab);
  reviewNotice(lab);
  $("main").hidden = false;
  for (const panel of PANELS) draw(panel, lab, changed);
}

function explain(why) {
  if (why === "full") return "Too many pages are open on this lab. Close one. Stop still works from here.";
  const since = lastFrameAt ? ` since ${timeOfDay(lastFrameAt)}` : "";
  return `No connection to lab_page${since}; trying again. The arm may be moving, and a label may be open.`;
}

function onLoss(why) {
  for (const { id } of PANELS) setAbsence(id, "No connection.");
  $("#health-summary").hidden = $("#recording").hidden = true;
  setText($("title"), "Offline: Induction Lab");
  if (why !== "token") return setConnection("Offline", "bad", explain(why));
  setConnection("Locked", "warn", hasToken() && "That token is wrong.");
  $("main").hidden = true;
  $("#sign-in").hidden = false;
  $("#sign-in input").select();
}

$("#sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken($("#sign-in input").value.trim());
  $("#sign-in").hidden = true;
  watch(onFrame, onLoss);
});

for (const button of [$("#stop"), $("#stop-here")]) button.addEventListener("click", stop);

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.isComposing) return;
  if (event.key === "Escape") stop();
  else if (!(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select"))) onTeachingKey(event.key);
});

for (const { id } of PANELS) setAbsence(id, "Connecting…");
watch(onFrame, onLoss);
