// The agent's three panels: the board with its controls, the last attempts, and the rules.

import { drawBoard } from "./board.js";
import { command } from "./commands.js";
import { $, fill, html, onConfirmed, setText } from "./dom.js";
import { count, sentence } from "./words.js";

const BUSY = ["exploring", "solving", "stopping"];
const TONES = {
  exploring: "active",
  solving: "active",
  stopping: "warn",
  learned: "good",
  solved: "good",
  stuck: "warn",
  paused: "warn",
  fault: "bad",
};
const WORLDS = { grid: "simulated grid", ros2_control: "arm", grbl: "gantry" };

let hasArm = true;

function showLeftOver(pieces) {
  $("#left-over").hidden = !pieces.length;
  setText($("#left-over summary"), `Why ${count(pieces.length, "piece")} cannot go in`);
  fill($("#left-over ul"), pieces.map(({ piece, why }) => html("li", {}, html("b", {}, `${piece}: `), why)));
}

export function showSorter({ progress, board }) {
  const { state, message, world, strategy, rules, recent, solution } = progress;
  const busy = BUSY.includes(state);
  hasArm = world !== "grid";
  setText($("#sorter .aside"), `${WORLDS[world] ?? world} · ${strategy}`);
  setText($("#agent-state"), sentence(state));
  $("#agent-state").dataset.tone = TONES[state] ?? "plain";
  setText($("#agent-message"), sentence(message.replace(new RegExp(`^${state}([:;] |$)`), "")));

  $("#board").toggleAttribute("hidden", !board);
  $("#board-unseen").hidden = Boolean(board);
  if (board) drawBoard($("#board"), board, busy && recent.at(-1));
  showLeftOver(solution?.left ?? []);

  $("#start").disabled = state === "exploring" || state === "stopping";
  $("#solve").disabled = state === "solving" || state === "stopping" || !rules.length;
  $("#reshuffle").disabled = busy;
  $("#reshuffle").hidden = hasArm;
}

function attemptRow({ number, piece, move, legal, predicted }) {
  const surprise = predicted != null && predicted !== legal;
  return html(
    "tr",
    {},
    html("td", {}, number),
    html("td", {}, piece ?? "none"),
    html("td", {}, `${move.slice(0, 3)} → ${move.slice(3)}`),
    html(
      "td",
      {},
      html("span", { class: "outcome", "data-tone": legal ? "good" : "plain" }, legal ? "✓ legal" : "✗ illegal"),
      surprise && html("span", { class: "surprise", title: "The rules had predicted the opposite" }, "surprise"),
    ),
  );
}

export function showAttempts({ progress }) {
  const figures = {
    attempts: progress.attempts,
    legal: progress.legal,
    surprises: progress.surprises,
    "since a surprise": progress.since_surprise,
  };
  const figure = ([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value.toLocaleString("en")));
  const none = html("tr", {}, html("td", { colspan: 4 }, "None since the agent's node started."));
  fill($("#tally"), Object.entries(figures).map(figure));
  fill($("#attempts tbody"), progress.recent.length ? progress.recent.toReversed().map(attemptRow) : [none]);
}

/** A clause comes with one goal a line; here they flow, and break only between goals. */
function ruleItem({ english, prolog }) {
  const goals = prolog.split("\n").flatMap((line) => [html("span", {}, line.trim()), " "]);
  const unbrokenCells = english.replace(/\([^()]{1,16}\)/g, (cell) => cell.replaceAll(" ", "\u00a0"));
  return html("li", {}, html("p", {}, unbrokenCells), html("pre", {}, goals));
}

export function showRules({ progress: { rules } }) {
  fill($("#rules ol"), rules.map(ruleItem));
  setText($("#rules .aside"), rules.length ? count(rules.length, "rule") : "");
  $("#no-rules").hidden = rules.length > 0;
}

for (const name of ["start", "solve", "reshuffle"]) {
  onConfirmed($(`#${name}`), () => hasArm && "Move the arm?", () => command(name));
}
