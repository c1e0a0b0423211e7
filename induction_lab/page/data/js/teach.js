// Labelling and Learn. What is shown as recording is what the learner reports.

import { announce, command, request } from "./commands.js";
import { $, fill, html, keyed, onConfirmed, setNote, setText } from "./dom.js";
import { behaviourColour, behaviourKey } from "./palette.js";
import { clock, count, percent, sentence } from "./words.js";

const KEYS = 9;
const SETTLE_MS = 1500; // a press this soon after a button has changed was meant for what it showed before

let latest = null;
let changedAt = new Map(); // when each label was last seen to open or end
let shownOpen = null;
let endedHere = false; // with End label, so that a press of the same label is a new beginning

const sameBehaviour = (one, other) => other != null && behaviourKey(one) === behaviourKey(other);

/** A double click, or two people who press together, count as one press. */
function toggleLabel(name) {
  const open = sameBehaviour(name, latest.windows.open);
  if (performance.now() - (changedAt.get(name) ?? -Infinity) > SETTLE_MS) command("label", open ? "" : name);
  else if (!open) announce(`${name} has just been ended. Press again for a new window.`, "good");
}

function noteChange(open) {
  if (open === shownOpen) return;
  changedAt = new Map([open, endedHere ? null : shownOpen].map((name) => [name, performance.now()]));
  [shownOpen, endedHere] = [open, false];
}

function createLabel({ name, number }) {
  const key = number < KEYS ? String(number + 1) : "";
  const button = html(
    "button",
    { class: `label ${behaviourColour(name)}`, title: name, "aria-keyshortcuts": key },
    html("kbd", { "aria-hidden": true }, key),
    html("bdi", {}, name),
    html("span", { class: "amount" }),
  );
  const remove = html("button", { class: "quiet remove", "aria-label": `Remove ${name}` }, "✕");
  button.addEventListener("click", (event) => event.detail < 2 && toggleLabel(name));
  remove.addEventListener("click", () => request("rename", { name, to: null }));
  return html("li", {}, button, remove);
}

function showLabels({ windows, model }) {
  const minutes = new Map(Object.entries(windows.minutes));
  const open = windows.windows.find(({ id }) => id === windows.open_id);
  const progress = windows.arriving ? `● ${clock(open?.seconds ?? 0)}` : "no readings";
  const keys = windows.names.map((entry) => JSON.stringify(entry));
  keyed($("#labels"), keys, (key) => createLabel(JSON.parse(key))).forEach((item, index) => {
    const { name } = windows.names[index];
    const recording = sameBehaviour(name, windows.open);
    const total = `${(minutes.get(name) ?? 0).toFixed(1)} min`;
    $(".label", item).setAttribute("aria-pressed", recording);
    setText($(".amount", item), recording ? `${progress} · ${total}` : total);
    $(".remove", item).hidden = minutes.has(name) || model.behaviours.some((known) => sameBehaviour(name, known));
  });
  $("#end-label").disabled = windows.open == null && !windows.stopped;
  setNote($("#label-note"), windows.stopped && `${sentence(windows.stopped)}.`);
  noteChange(windows.open);
}

function outcome({ learning, stale, accuracy, untested, behaviours }, stored) {
  if (learning) return ["Recognition goes on meanwhile."];
  if (stale) return [stored ? "The windows have changed: press Learn." : "No windows are left, but the model remains."];
  if (accuracy == null) return [behaviours.length ? `Knows ${count(behaviours.length, "behaviour")}.` : "No model yet."];
  const unscored = untested.length ? `, not counting ${untested.join(", ")} (too few windows)` : "";
  return [html("strong", {}, percent(accuracy)), ` cross-validated accuracy${unscored}`];
}

function remarks({ message, failed, learning, stale, notes }) {
  if (failed) return message;
  return learning || stale ? "" : notes.join("; ");
}

function showLearning({ model, windows }) {
  $("#learn").disabled = model.learning || !(windows.count || model.stale);
  $("#clear-model").hidden = Boolean(windows.count) || !model.behaviours.length;
  setText($("#learn span"), model.learning ? "Learning…" : "Learn");
  fill($("#accuracy"), [html("span", {}, outcome(model, windows.count))]);
  setNote($("#learn-note"), sentence(remarks(model)));
  $("#learn-note").dataset.tone = model.failed ? "bad" : "plain";
}

export function showTeaching(lab) {
  latest = lab;
  showLabels(lab);
  showLearning(lab);
}

/** The top bar's word on the open label. */
export function showRecording({ windows }) {
  const { open, arriving, stopped } = windows ?? {};
  const text = arriving ? `Recording ${open}` : `No readings for ${open}`;
  setNote($("#recording"), open ? text : stopped && "Not recording");
  $("#recording").dataset.tone = open && arriving ? "recording" : "warn";
}

/** Keys press the buttons, so they do nothing while those are disabled or hidden. */
export function onTeachingKey(key) {
  const button = [...$("#teach").querySelectorAll("[aria-keyshortcuts]")].find(
    (candidate) => candidate.getAttribute("aria-keyshortcuts") === key.toUpperCase(),
  );
  if (button?.offsetParent) button.click();
}

// The field keeps the focus, so that the next name is typed into it and is not taken for keys.
$("#add-label").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = $("#add-label input");
  request("add_name", { name: input.value });
  input.value = "";
});
$("#end-label").addEventListener("click", () => {
  endedHere = shownOpen != null;
  command("label", "");
});
$("#learn").addEventListener("click", () => command("learn"));
onConfirmed($("#clear-model"), () => "Clear it?", () => request("clear_model"));
