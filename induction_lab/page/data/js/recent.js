// The timeline of recent readings, on which a stretch is chosen and labelled after it has happened.

import { request } from "./commands.js";
import { $, fill, svg, setText } from "./dom.js";
import { nameForm, stretchPicker } from "./fields.js";
import { behaviourColour } from "./palette.js";
import { clock, RATE } from "./words.js";

const SHORTEST_VIEW = 60 * RATE;
const DRAG_PIXELS = 4; // a shorter drag is a click
const ROWS = { answers: { y: 0, height: 6 }, labels: { y: 7, height: 3 } };

const strip = $("#timeline");
const [stretchLayer, marker] = [svg("g"), svg("rect", { class: "chosen", y: 0, height: 10, width: 0 })];
strip.append(stretchLayer, marker);

let lab = null;
let view = { start: 0, end: 1 }; // in readings
let chosen = null;
let began = null; // of the learner's run, in which the readings' numbers hold
let drag = null;

function drawMarker() {
  marker.setAttribute("x", chosen?.start ?? 0);
  marker.setAttribute("width", chosen ? chosen.end - chosen.start : 0);
}

function choose(span) {
  const { start, end } = lab.recent;
  chosen = span && { start: Math.max(start, span.start), end: Math.min(end, span.end) };
  if (chosen?.end <= chosen?.start) chosen = null;
  const picker = chosen && stretchPicker({ room: lab.room, chosen, bounds: { start, end }, onChange: drawMarker });
  $("#chosen .stretch").replaceChildren(picker || "");
  $("#chosen").hidden = !chosen;
  drawMarker();
}

function drawStretch(row, [start, end, name], said) {
  const colour = name === "unknown" ? "unknown" : behaviourColour(name);
  return svg("rect", { class: colour, x: start, width: end - start, ...row }, svg("title", {}, `${said} ${name}`));
}

function drawTimeline() {
  const { start, end, stretches, labelled } = lab.recent;
  const length = Math.max(SHORTEST_VIEW, Math.min(end - start, $("#reach").value * 60 * RATE));
  if (!drag) view = { start: end - length, end };
  const inView = ([, last]) => last > view.start;
  strip.setAttribute("viewBox", `${view.start} 0 ${view.end - view.start} 10`);
  fill(stretchLayer, [
    ...stretches.filter(inView).map((stretch) => drawStretch(ROWS.answers, stretch, "Recognised as")),
    ...labelled.filter(inView).map((stretch) => drawStretch(ROWS.labels, stretch, "Labelled")),
  ]);
  setText($("#timeline-axis span"), `−${clock(length / RATE)}`);
}

export function showRecent(newest) {
  lab = newest;
  if (began !== lab.recent.began) choose(null);
  began = lab.recent.began;
  drawTimeline();
}

function readingAt({ clientX }) {
  const { left, width } = strip.getBoundingClientRect();
  return Math.round(view.start + ((clientX - left) / width) * (view.end - view.start));
}

strip.addEventListener("pointerdown", (event) => {
  strip.setPointerCapture(event.pointerId);
  drag = { x: event.clientX, from: readingAt(event) };
});
strip.addEventListener("pointermove", (event) => {
  if (!drag || (!drag.moved && Math.abs(event.clientX - drag.x) < DRAG_PIXELS)) return;
  drag.moved = true;
  chosen = { start: Math.min(drag.from, readingAt(event)), end: Math.max(drag.from, readingAt(event)) };
  drawMarker();
});
strip.addEventListener("pointerup", () => {
  if (!drag) return;
  const under = lab.recent.stretches.find(([start, end]) => start <= drag.from && drag.from < end);
  choose(drag.moved ? chosen : under && { start: under[0], end: under[1] });
  drag = null;
});
strip.addEventListener("pointercancel", () => {
  drag = null;
  choose(null);
});

for (const button of document.querySelectorAll("[data-last]")) {
  button.addEventListener("click", () => {
    choose({ start: lab.recent.end - button.dataset.last * RATE, end: lab.recent.end });
    $("#chosen form input").focus();
  });
}
$("#reach").addEventListener("input", drawTimeline);
$("#chosen > button").addEventListener("click", () => choose(null));
$("#chosen .stretch").after(
  nameForm("What was this?", "Label", async (label) => {
    const stored = await request("label_recent", { label, ...chosen });
    if (stored) choose(null);
    return stored;
  }),
);
