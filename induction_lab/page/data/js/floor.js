// The floor as every picture draws it, seen from above with the near wall at the bottom, and tracks on it.

import { svg } from "./dom.js";
import { colourClass } from "./palette.js";

const SIZE = 400; // drawing units along the room's longer side
const MARGIN = 2;

const clamp = (value, high) => Math.min(Math.max(value, 0), high);

/** The room in drawing units. A point outside it is drawn at the wall. */
export function planOf(room) {
  const scale = SIZE / Math.max(room.width, room.depth);
  const [width, height] = [room.width * scale, room.depth * scale];
  const cell = { width: width / room.columns, height: height / room.rows };
  const [left, near] = room.origin;
  return {
    width,
    height,
    cell,
    viewBox: `${-MARGIN} ${-MARGIN} ${width + 2 * MARGIN} ${height + 2 * MARGIN}`,
    corner: (section) => [(section % room.columns) * cell.width, Math.floor(section / room.columns) * cell.height],
    point: ([x, y]) => [clamp((x - left) * scale, width), clamp(height - (y - near) * scale, height)],
  };
}

export function drawZones(room, named) {
  const plan = planOf(room);
  return Object.entries(room.zones).map(([name, corners]) => {
    const points = corners.map(plan.point);
    const [x, y] = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
    return svg("g", { class: "zone" }, svg("polygon", { points: points.join(" ") }), named && svg("text", { x, y }, name));
  });
}

function drawTrack(plan, track, robot) {
  const path = track.map((place, n) => (place ? `${track[n - 1] ? "L" : "M"}${plan.point(place)}` : "")).join("");
  const last = track.findLast(Boolean);
  const [cx, cy] = last ? plan.point(last) : [];
  return svg("g", { class: colourClass(robot) }, svg("path", { d: path }), last && svg("circle", { cx, cy, r: 9 }));
}

/** A small picture of each robot's track, with a dot where it ends. */
export function picture(room, tracks = []) {
  const plan = planOf(room);
  return svg(
    "svg",
    { class: "tracks", viewBox: plan.viewBox, role: "img", "aria-label": "The robots' tracks" },
    svg("rect", { width: plan.width, height: plan.height }),
    drawZones(room, false),
    tracks.map((track, robot) => drawTrack(plan, track, robot)),
  );
}
