// The floor plan, seen from above with the near wall at the bottom, and the robots on it.

import { $, fill, html, keyed, setNote, setText, svg } from "./dom.js";
import { colourClass } from "./palette.js";

const SIZE = 400; // drawing units along the room's longer side
const MARGIN = 2;
const RADIUS = 13;
const TRAIL_SECONDS = 10;

const [sectionLayer, trailLayer, robotLayer] = [svg("g"), svg("g"), svg("g")];
$("#floor").append(sectionLayer, trailLayer, robotLayer);

let trails = []; // {time, positions} of the last frames

const clamp = (value, high) => Math.min(Math.max(value, 0), high);

/** The room in drawing units. */
function planOf(room) {
  const scale = SIZE / Math.max(room.width, room.depth);
  const [width, height] = [room.width * scale, room.depth * scale];
  const cell = { width: width / room.columns, height: height / room.rows };
  return {
    width,
    height,
    cell,
    corner: (section) => [(section % room.columns) * cell.width, Math.floor(section / room.columns) * cell.height],
    point: ([x, y]) => [clamp(x * scale, width), clamp(height - y * scale, height)],
  };
}

function drawSection(plan, name, section, occupied) {
  const [x, y] = plan.corner(section);
  const size = Math.min(16, plan.cell.width / 2.5, plan.cell.height / 2.5);
  return svg(
    "g",
    { class: occupied ? "section occupied" : "section" },
    svg("rect", { x, y, ...plan.cell }),
    svg("text", { x: x + size / 2, y: y + size * 1.25, "font-size": size }, name),
  );
}

function drawTrail(plan, robot) {
  const known = trails.slice(trails.findLastIndex(({ positions }) => !positions[robot]) + 1);
  const points = known.map(({ positions }) => plan.point(positions[robot]));
  return svg("polyline", { class: `trail ${colourClass(robot)}`, points: points.join(" ") });
}

/** Where to draw a robot. With a section but no pose, as when tokens are replayed, it is in the middle. */
function placeOf(plan, robots, robot) {
  if (robots?.positions[robot]) return plan.point(robots.positions[robot]);
  if (robots?.sections[robot] == null) return null;
  const [x, y] = plan.corner(robots.sections[robot]);
  const together = [...robots.sections.keys()].filter((other) => robots.sections[other] === robots.sections[robot]);
  const sideways = RADIUS * (2 * together.indexOf(robot) + 1 - together.length);
  return [x + plan.cell.width / 2 + sideways, y + plan.cell.height / 2];
}

function drawRobots(plan, room, robots) {
  const placed = [...room.robots.keys()].filter((robot) => placeOf(plan, robots, robot));
  const create = (robot) =>
    svg("g", { class: `robot ${colourClass(robot)}` }, svg("circle", { r: RADIUS }), svg("text", {}, robot + 1));
  keyed(robotLayer, placed, create).forEach((marker, index) => {
    const [x, y] = placeOf(plan, robots, placed[index]);
    marker.style.transform = `translate(${x}px, ${y}px)`;
    marker.classList.toggle("roughly", !robots.positions[placed[index]]);
  });
}

function whereIs(room, robots, robot) {
  const section = robots?.sections[robot];
  if (section != null) return `in ${room.sections[section]}`;
  return robots?.positions[robot] ? "in view" : "not seen";
}

function trouble(robots) {
  if (!robots) return "No tokens are arriving.";
  return robots.token ? "" : "A robot's place is unknown, so nothing is recorded or recognised. See Health.";
}

export function showRoom({ time, room, robots }) {
  const plan = planOf(room);
  trails = trails.filter((past) => past.time < time && time - past.time < TRAIL_SECONDS);
  trails.push({ time, positions: robots?.positions ?? [] });
  const places = room.robots.map((_, robot) => whereIs(room, robots, robot));

  const floor = $("#floor");
  floor.setAttribute("viewBox", `${-MARGIN} ${-MARGIN} ${plan.width + 2 * MARGIN} ${plan.height + 2 * MARGIN}`);
  floor.setAttribute("aria-label", `Floor plan of ${room.columns} by ${room.rows} sections`);
  fill(sectionLayer, room.sections.map((name, n) => drawSection(plan, name, n, robots?.sections.includes(n))));
  fill(trailLayer, room.robots.map((_, robot) => drawTrail(plan, robot)));
  drawRobots(plan, room, robots);

  const badge = (robot) => html("span", { class: `badge ${colourClass(robot)}`, "aria-hidden": true }, robot + 1);
  fill($("#robots"), room.robots.map((name, n) => html("li", {}, badge(n), `${name} ${places[n]}`)));
  setText($("#room .aside"), `${room.width} × ${room.depth} m${robots?.token ? ` · token ${robots.token}` : ""}`);
  setNote($("#room-note"), trouble(robots));
}
