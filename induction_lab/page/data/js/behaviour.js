// The present behaviour, and a lane for each behaviour with its probability over the last minutes.

import { $, html, keyed, setNote, setText, svg } from "./dom.js";
import { behaviourColour, inOrder } from "./palette.js";
import { percent, sentence } from "./words.js";

const GAP_SECONDS = 2.5; // samples come once a second; a longer pause is left blank

/** Unbroken stretches of [x, y], each from 0 to 1 across the lane. */
function stretchesOf(name, history, now, span) {
  const stretches = [];
  let last = -Infinity;
  for (const [time, probability] of history) {
    if (!Object.hasOwn(probability, name)) continue;
    if (time - last > GAP_SECONDS) stretches.push([]);
    stretches.at(-1).push([(1 - (now - time) / span).toFixed(4), (1 - probability[name]).toFixed(3)]);
    last = time;
  }
  return stretches;
}

function createLane(name) {
  const box = { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true };
  return html(
    "li",
    {},
    html("bdi", { title: name }, name),
    svg("svg", box, svg("path", { class: "area" }), svg("path", { class: "line" })),
    html("span", { class: "share" }),
  );
}

function drawLane(lane, stretches) {
  const area = (points) => `M${points[0][0]},1 L${points.join(" ")} V1 Z`;
  $(".area", lane).setAttribute("d", stretches.map(area).join(" "));
  $(".line", lane).setAttribute("d", stretches.map((points) => `M${points.join(" ")}`).join(" "));
}

function reasonFor(behaviour, model) {
  if (!model.behaviours.length && !model.failed) {
    return "Nothing has been learned yet. Record two behaviours or more under Teach and press Learn, or press Discover.";
  }
  return behaviour ? behaviour.reason && `${sentence(behaviour.reason)}.` : "No readings are arriving.";
}

export function showBehaviour({ time, history, behaviour, model }) {
  const probability = new Map(Object.entries(behaviour?.probability ?? {})); // a name may be `constructor`
  const known = probability.has(behaviour?.name);
  setText($("#current"), behaviour?.name ?? "unknown");
  $("#current").className = known ? behaviourColour(behaviour.name) : "unknown";
  setText($("#confidence"), known ? `${percent(probability.get(behaviour.name))} likely` : "");
  setText($("#reason"), reasonFor(behaviour, model));
  $("#reason").title = $("#reason").textContent; // it may be cut short, so that nothing below moves

  // The lanes span one minute at first, and widen as the history grows.
  const minutes = Math.max(1, Math.ceil((time - (history[0]?.[0] ?? time)) / 60));
  const now = Math.ceil(time); // so that they are painted once a second, rather than at every frame
  const names = inOrder(model.behaviours);
  keyed($("#lanes"), names, createLane).forEach((lane, index) => {
    const name = names[index];
    drawLane(lane, stretchesOf(name, history, now, 60 * minutes));
    lane.className = `${behaviourColour(name)} ${name === behaviour?.name ? "current" : ""}`;
    setText($(".share", lane), probability.has(name) ? percent(probability.get(name)) : "–");
  });
  setText($("#time-axis span"), `${minutes} min ago`);
  $("#time-axis").hidden = !names.length;
}
