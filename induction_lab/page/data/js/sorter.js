// The agent's three panels: the board with its controls, the last attempts, and the rules.

import { columnAt, describeColumn, drawBoard } from "./board.js";
import { command } from "./commands.js";
import { $, fill, html, onConfirmed, setText } from "./dom.js";
import { showStepping } from "./stepping.js";
import { count, sentence } from "./words.js";

const BUSY = ["rehearsing", "exploring", "solving", "stopping"];
const TONES = {
  rehearsing: "active",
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
let shownBoard, picked;

/** A phone has no tooltips, so a tap names what is in a column. */
function showPick() {
  $("#board-pick").hidden = !shownBoard;
  setText($("#board-pick"), shownBoard && picked ? describeColumn(shownBoard, picked) : "Tap a cell to see what is there.");
}

function showLeftOver(pieces) {
  $("#left-over").hidden = !pieces.length;
  setText($("#left-over summary"), `Why ${count(pieces.length, "piece")} cannot go in`);
  fill($("#left-over ul"), pieces.map(({ piece, why }) => html("li", {}, html("b", {}, `${piece}: `), why)));
}

export function showSorter({ progress, board }) {
  const { state, message, world, game = "sorter", strategy, rules, recent, solution, facts } = progress;
  const busy = BUSY.includes(state);
  hasArm = world !== "grid";
  setText($("#game-name"), game === "sorter" ? "Shape sorter" : sentence(game));
  setText($("#sorter .aside"), facts ? strategy : `${WORLDS[world] ?? world} · ${strategy}`);
  setText($("#agent-state"), sentence(state));
  $("#agent-state").dataset.tone = TONES[state] ?? "plain";
  setText($("#agent-message"), sentence(message.replace(new RegExp(`^${state}([:;] |$)`), "")));

  $("#board").toggleAttribute("hidden", !board);
  $("#board-unseen").hidden = Boolean(board || facts);
  if (board) drawBoard($("#board"), board, game, busy && recent.at(-1));
  shownBoard = board;
  showPick();
  $("#facts").hidden = !facts;
  fill($("#facts"), (facts ?? []).map((fact) => html("li", {}, fact)));
  showLeftOver(solution?.left ?? []);

  $("#start").disabled = busy && state !== "solving";
  $("#solve").disabled = state === "solving" || state === "stopping" || !rules.length;
  $("#reshuffle").disabled = busy;
  $("#reshuffle").hidden = hasArm;
  showStepping(progress, busy);
}

function describeAction({ action = "move", move }) {
  const onCells = move.every(Number.isInteger);
  if (onCells && action === "move" && move.length === 6) return `${move.slice(0, 3)} → ${move.slice(3)}`;
  if (onCells && action === "turn" && move.length === 4) return `${move.slice(0, 3)} ↻ ${move[3]}`;
  return [action, ...move.map((thing) => thing?.repr ?? thing)].join(" ");
}

function attemptRow(attempt) {
  const { number, piece, legal, predicted } = attempt;
  const surprise = predicted != null && predicted !== legal;
  return html(
    "tr",
    {},
    html("td", {}, number),
    html("td", {}, piece ?? "none"),
    html("td", { class: "action" }, describeAction(attempt)),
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
  const none = html("tr", {}, html("td", { colspan: 4 }, "None yet."));
  $("#attempts table").classList.toggle("no-pieces", Boolean(progress.facts));
  fill($("#tally"), Object.entries(figures).map(figure));
  fill($("#attempts tbody"), progress.recent.length ? progress.recent.toReversed().map(attemptRow) : [none]);
}

/** A clause comes with one goal a line; here they flow, and break only between goals. */
function ruleItem({ english, prolog }) {
  const goals = prolog.split("\n").flatMap((line) => [html("span", {}, line.trim()), " "]);
  return html("li", {}, html("p", {}, english), html("pre", {}, goals));
}

export function showRules({ progress: { rules, sentences = [] } }) {
  fill($("#sentences"), sentences.map((text) => html("li", {}, text)));
  $("#clauses").hidden = !rules.length;
  fill($("#rules ol"), rules.map(ruleItem));
  setText($("#rules .aside"), rules.length ? count(rules.length, "rule") : "");
  $("#no-rules").hidden = rules.length > 0;
}

$("#board").addEventListener("click", (event) => {
  picked = columnAt($("#board"), event);
  showPick();
});

for (const name of ["start", "solve", "reshuffle"]) {
  onConfirmed($(`#${name}`), () => hasArm && "Move the arm?", () => command(name));
}
