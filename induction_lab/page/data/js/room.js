// The floor plan, and the robots on it now.

import { $, fill, html, keyed, setNote, setText, svg } from "./dom.js";
import { drawZones, planOf } from "./floor.js";
import { colourClass } from "./palette.js";

const RADIUS = 13;
const TRAIL_SECONDS = 10;

const [sectionLayer, zoneLayer, trailLayer, robotLayer] = [svg("g"), svg("g"), svg("g"), svg("g")];
$("#floor").append(sectionLayer, zoneLayer, trailLayer, robotLayer);

let trails = []; // {time, positions} of the last frames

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
  if (section != null) return `in ${[room.sections[section], ...robots.zones[robot]].join(", ")}`;
  return robots?.positions[robot] ? "in view" : "not seen";
}

function trouble(robots) {
  if (!robots) return "No readings are arriving.";
  return robots.token ? "" : "A robot's place is unknown, so nothing is recorded or recognised. See Health.";
}

export function showRoom({ time, room, robots }) {
  const plan = planOf(room);
  trails = trails.filter((past) => past.time < time && time - past.time < TRAIL_SECONDS);
  trails.push({ time, positions: robots?.positions ?? [] });
  const places = room.robots.map((_, robot) => whereIs(room, robots, robot));

  const floor = $("#floor");
  floor.setAttribute("viewBox", plan.viewBox);
  floor.setAttribute("aria-label", `Floor plan of ${room.columns} by ${room.rows} sections`);
  fill(sectionLayer, room.sections.map((name, n) => drawSection(plan, name, n, robots?.sections.includes(n))));
  fill(zoneLayer, drawZones(room, true));
  fill(trailLayer, room.robots.map((_, robot) => drawTrail(plan, robot)));
  drawRobots(plan, room, robots);

  const badge = (robot) => html("span", { class: `badge ${colourClass(robot)}`, "aria-hidden": true }, robot + 1);
  fill($("#robots"), room.robots.map((name, n) => html("li", {}, badge(n), `${name} ${places[n]}`)));
  setText($("#room .aside"), `${room.width} × ${room.depth} ${room.unit}${robots?.token ? ` · token ${robots.token}` : ""}`);
  setNote($("#room-note"), trouble(robots));
}
