// Labelling, the stored windows, and Learn. What is shown as recording is what the learner reports.

import { announce, command } from "./commands.js";
import { $, fill, html, keyed, onConfirmed, setNote, setText } from "./dom.js";
import { behaviourColour, behaviourKey, inOrder } from "./palette.js";
import { clock, count, percent, sentence, timeOfDay } from "./words.js";

const KEYS = 9;

let added = []; // names typed here, which get a button before they have a window
let latest = null;

const sameBehaviour = (one, other) => other != null && behaviourKey(one) === behaviourKey(other);

function toggleLabel(name) {
  command("label", sameBehaviour(name, latest.windows.open) ? "" : name);
}

function createLabel(name) {
  const button = html(
    "button",
    { class: `label ${behaviourColour(name)}`, title: name },
    html("kbd", { "aria-hidden": true }),
    html("bdi", {}, name),
    html("span", { class: "amount" }),
  );
  button.addEventListener("click", () => toggleLabel(name));
  return html("li", {}, button);
}

function showLabels({ windows, model, robots }) {
  const minutes = new Map(Object.entries(windows.minutes));
  const names = inOrder([...minutes.keys(), ...model.behaviours, ...added]);
  const open = windows.windows.find(({ id }) => id === windows.open_id);
  const progress = robots?.token ? `● ${clock(open?.seconds ?? 0)}` : "no tokens";
  keyed($("#labels"), names, createLabel).forEach((item, index) => {
    const button = $("button", item);
    const recording = sameBehaviour(names[index], windows.open);
    const key = index < KEYS ? String(index + 1) : "";
    const total = `${(minutes.get(names[index]) ?? 0).toFixed(1)} min`;
    button.setAttribute("aria-pressed", recording);
    button.setAttribute("aria-keyshortcuts", key);
    setText($("kbd", button), key);
    setText($(".amount", button), recording ? `${progress} · ${total}` : total);
  });
  $("#end-label").disabled = windows.open == null;
}

function createWindow({ id, label, started }) {
  const discard = html("button", { class: "quiet", "aria-describedby": `window-${id}` }, "Discard");
  onConfirmed(discard, () => "For good?", () => command("discard", id));
  return html(
    "li",
    { class: behaviourColour(label) },
    html("bdi", { id: `window-${id}`, title: label }, label),
    html("time", { title: new Date(1000 * started).toLocaleString() }, timeOfDay(1000 * started)),
    html("span", { class: "amount" }),
    discard,
  );
}

function showWindows({ windows, count: total }) {
  // With its start, since the numbers begin again in another store.
  const listed = new Map(windows.toReversed().map((window) => [`${window.id} ${window.started}`, window]));
  const keys = [...listed.keys()];
  keyed($("#windows"), keys, (key) => createWindow(listed.get(key))).forEach((item, index) => {
    setText($(".amount", item), clock(listed.get(keys[index]).seconds));
  });
  const part = total > windows.length ? `, the newest ${windows.length} listed` : "";
  setText($("#stored summary"), `${count(total, "window")} stored${part}: review or discard`);
  $("#stored").hidden = !total;
}

function outcome({ learning, accuracy, behaviours }) {
  if (learning) return [html("span", {}, "Recognition goes on meanwhile.")];
  if (accuracy != null) return [html("strong", {}, percent(accuracy)), html("span", {}, "cross-validated accuracy")];
  return [html("span", {}, behaviours.length ? `Knows ${count(behaviours.length, "behaviour")}.` : "No model yet.")];
}

function remarks({ message, failed, learning, notes }) {
  if (failed) return message;
  return learning ? "" : notes.join("; ");
}

function showLearning({ model, windows }) {
  $("#learn").disabled = model.learning || !windows.count;
  setText($("#learn span"), model.learning ? "Learning…" : "Learn");
  fill($("#accuracy"), outcome(model));
  setNote($("#learn-note"), sentence(remarks(model)));
  $("#learn-note").dataset.tone = model.failed ? "bad" : "plain";
}

export function showTeaching(lab) {
  latest = lab;
  showLabels(lab);
  showWindows(lab.windows);
  showLearning(lab);
}

/** Keys press the buttons, so they do nothing while those are disabled or hidden. */
export function onTeachingKey(key) {
  const button = [...$("#teach").querySelectorAll("[aria-keyshortcuts]")].find(
    (candidate) => candidate.getAttribute("aria-keyshortcuts") === key.toUpperCase(),
  );
  if (button?.offsetParent) button.click();
}

$("#add-label").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = $("#add-label input");
  const name = input.value.trim();
  if (!name) return;
  if (behaviourKey(name) === "unknown") return announce("The name unknown is reserved.", "bad");
  added = [...added, name];
  input.value = "";
  showLabels(latest);
  [...$("#labels").querySelectorAll("button")].find(({ title }) => sameBehaviour(name, title)).focus();
});
$("#end-label").addEventListener("click", () => command("label", ""));
$("#learn").addEventListener("click", () => command("learn"));
