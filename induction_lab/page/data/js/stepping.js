// An arm's rehearsal and single-step mode: the move that is waiting, and the buttons that allow it.

import { drawNextMove } from "./board.js";
import { command } from "./commands.js";
import { $, onConfirmed, setText } from "./dom.js";

/** `single_step` is in the agent's progress only when it has an arm. */
export function showStepping({ single_step: isOn, next_move: move }, busy) {
  $("#rehearse").hidden = $("#stepping").hidden = isOn === undefined;
  $("#rehearse").disabled = busy;
  setText($("#step"), isOn ? "Step" : "Single-step");
  $("#step").disabled = Boolean(isOn && !move);
  $("#resume").hidden = !isOn;
  setText($("#next-move"), move ? `Next: ${move.text}.` : "");
  if (move?.to) drawNextMove($("#board"), move);
}

onConfirmed($("#rehearse"), () => "Move the arm?", () => command("rehearse"));
onConfirmed($("#resume"), () => "Move without waiting?", () => command("resume"));
$("#step").addEventListener("click", () => command("step"));
