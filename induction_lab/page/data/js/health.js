// Each node with its devices, in the nodes' own words, and a summary for the top bar.

import { $, fill, html, setNote } from "./dom.js";
import { clock, count, sentence, withButtons } from "./words.js";

const TITLES = new Map([
  ["sensor_bridge", "Sensors"],
  ["mdl_learner", "Learner"],
  ["cospal_agent", "Agent and arm"],
]);
const LEVELS = [
  { tone: "good", sign: "✓", name: "Fine" },
  { tone: "warn", sign: "!", name: "Warning" },
  { tone: "bad", sign: "✗", name: "Fault" },
];
const ABSENT = { tone: "plain", sign: "–", name: "Absent" };

function statusesOf({ node, state, statuses, seconds }) {
  // While all is well with the learner's model and windows, Teach says more of them.
  if (node === "mdl_learner" && statuses) return statuses.filter(({ part, level }) => level || part === "tokens");
  if (state === "running") return statuses;
  if (state === "absent") return [{ message: `${node} is not running` }];
  return [{ level: 2, message: `${node} has not answered for ${clock(seconds)}; look at its log` }];
}

function statusItem({ part, level, message }) {
  const { tone, sign, name } = LEVELS[level] ?? ABSENT;
  const title = sentence((part ?? "").replaceAll("_", " "));
  const needsTitle = part && !message.startsWith(`${part} `);
  return html(
    "li",
    {},
    html("span", { class: "sign", "data-tone": tone, role: "img", "aria-label": name }, sign),
    html("span", {}, needsTitle ? [html("b", {}, `${title}: `), withButtons(message)] : sentence(message)),
  );
}

const nodeGroup = (node) =>
  html("div", {}, html("h3", {}, TITLES.get(node.node) ?? node.node), html("ul", {}, statusesOf(node).map(statusItem)));

function summary(nodes) {
  const levels = nodes.flatMap(statusesOf).map(({ level }) => level);
  const [warnings, faults] = [1, 2].map((level) => levels.filter((other) => other === level).length);
  const absent = nodes.filter(({ state }) => state === "absent").length;
  if (faults) return [count(faults, "fault"), "bad"];
  if (warnings) return [count(warnings, "warning"), "warn"];
  return absent ? [`${count(absent, "node")} absent`, "plain"] : ["All healthy", "good"];
}

export function showHealth({ health }) {
  // Other nodes, such as a simulator or a replay, appear only while they report trouble.
  const nodes = health.filter((node) => TITLES.has(node.node) || node.statuses?.some(({ level }) => level));
  const [text, tone] = summary(nodes);
  fill($("#health .content"), nodes.map(nodeGroup));
  setNote($("#health-summary"), text);
  $("#health-summary").dataset.tone = tone;
}
