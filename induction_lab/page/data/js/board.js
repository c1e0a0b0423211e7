// The sorter's board from above: y runs to the right and x towards the viewer.

import { fill, svg } from "./dom.js";
import { colourClass } from "./palette.js";

const CELL = 50;
const AXIS = 18; // room for the numbers along the edges
const LIFT = 4; // by which each piece of a stack is drawn above the one under it
const DEGREES = 36; // orientations are tenths of a turn, anticlockwise

/** The corners of a shape whose distance from its centre cycles through `radii`. */
const radial = (corners, radii) =>
  Array.from({ length: corners }, (_, corner) => {
    const [angle, radius] = [(2 * Math.PI * corner) / corners, radii[corner % radii.length]];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)].map((value) => value.toFixed(1));
  });

const OUTLINES = new Map([
  ["square", "M-12,-12 H12 V12 H-12 Z"],
  ["triangle", `M${radial(3, [17]).join(" ")} Z`],
  ["cross", "M-5,-15 H5 V-5 H15 V5 H5 V15 H-5 V5 H-15 V-5 H-5 Z"],
  ["star", `M${radial(10, [17, 8]).join(" ")} Z`],
  ["bar", "M-16,-7 H16 V7 H-16 Z"],
  ["circle", "M-14,0 a14,14 0 1 0 28,0 a14,14 0 1 0 -28,0 Z"],
]);
const OTHER_OUTLINE = `M${radial(6, [15]).join(" ")} Z`;

const centre = ([x, y]) => [(y + 0.5) * CELL, (x + 0.5) * CELL];

function drawShape({ kind, orientation }, [left, top], classes, title, size = 1) {
  const transform = `translate(${left} ${top}) rotate(${-DEGREES * orientation}) scale(${size})`;
  const d = OUTLINES.get(kind) ?? OTHER_OUTLINE;
  return svg("path", { class: classes, d, transform }, svg("title", {}, `${title}, turned ${orientation}/10`));
}

/** With the number at the end of its name, or else its initial. Discs have their sizes, and blocks their colours. */
function drawPiece(piece, pieces, colour, game) {
  const [left, level] = [centre(piece.cell)[0], piece.cell[2]];
  const top = centre(piece.cell)[1] - (game === "hanoi" ? 0 : LIFT * Math.max(level - 1, 0));
  const size = game === "hanoi" ? 0.5 + (1.1 * (pieces.indexOf(piece) + 0.5)) / pieces.length : 1;
  const shape = drawShape(piece, [left, top], `piece ${colour}`, `${piece.name} at ${piece.cell}`, size);
  if (game === "stacking") shape.style.fill = piece.name.split("_")[0]; // ignored unless it names a colour
  const tag = piece.name.match(/\d{1,3}$/)?.[0] ?? piece.name[0];
  return svg("g", {}, shape, svg("text", { class: "tag", x: left, y: top }, tag));
}

function drawBadge(cell, side, classes, text) {
  const [left, top] = centre(cell);
  const transform = `translate(${left + 16 * side} ${top + 16})`;
  return svg("g", { class: classes, transform }, svg("circle", { r: 7 }), svg("text", {}, text));
}

/** A tick where a piece is in the hole, and the number of pieces where there are several. */
function drawBadges(pieces) {
  const stacks = new Map();
  for (const { cell } of pieces) {
    const column = `${cell.slice(0, 2)}`;
    stacks.set(column, [...(stacks.get(column) ?? []), cell]);
  }
  return [...stacks.values()].flatMap((cells) => [
    cells.some((cell) => cell[2] === 0) && drawBadge(cells[0], -1, "mark home", "✓"),
    cells.length > 1 && drawBadge(cells[0], 1, "mark", cells.length),
  ]);
}

function drawGrid([rows, columns]) {
  const range = (length) => [...Array(length).keys()];
  const cell = (x, y) => svg("rect", { x: y * CELL + 1, y: x * CELL + 1, width: CELL - 2, height: CELL - 2, rx: 5 });
  return svg(
    "g",
    { class: "grid" },
    range(rows).flatMap((x) => range(columns).map((y) => cell(x, y))),
    range(rows).map((x) => svg("text", { x: -AXIS / 2, y: (x + 0.5) * CELL }, x ? x : "x0")),
    range(columns).map((y) => svg("text", { x: (y + 0.5) * CELL, y: -AXIS / 2 }, y ? y : "y0")),
  );
}

function drawAttempt({ action, move, legal }) {
  const [[x1, y1], [x2, y2]] = [centre(move), centre(action === "turn" ? move : move.slice(3))];
  return svg(
    "g",
    { class: "attempt", "data-tone": legal ? "good" : "bad" },
    svg("line", { x1, y1, x2, y2 }),
    svg("circle", { cx: x1, cy: y1, r: 3 }),
    svg("rect", { x: x2 - CELL / 2 + 1, y: y2 - CELL / 2 + 1, width: CELL - 2, height: CELL - 2, rx: 5 }),
  );
}

export function columnAt(element, { clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(element.getScreenCTM().inverse());
  return [Math.floor(y / CELL), Math.floor(x / CELL)];
}

/** From the top down. */
export function describeColumn({ holes, pieces }, column) {
  const here = ({ cell }) => cell[0] === column[0] && cell[1] === column[1];
  const things = [
    ...pieces.filter(here).toSorted((one, other) => other.cell[2] - one.cell[2]),
    ...holes.filter(here).map((hole) => ({ ...hole, name: `a ${hole.kind} hole` })),
  ];
  const names = things.map(({ name, orientation }) => `${name} (turned ${orientation})`);
  return `At ${column.join(", ")}: ${names.join(", over ") || "nothing"}.`;
}

/** The move that waits for a step, on a board that has just been drawn. Its ends are in cells, with fractions. */
export function drawNextMove(element, { from, to }) {
  const [[x1, y1], [x2, y2]] = [centre(from), centre(to)];
  const parts = [svg("line", { x1, y1, x2, y2 }), svg("circle", { cx: x2, cy: y2, r: 6 })];
  element.append(svg("g", { class: "attempt next", "data-tone": "warn" }, parts));
}

export function drawBoard(element, { shape, holes, pieces }, game, attempt) {
  const kinds = [...new Set([...OUTLINES.keys(), ...pieces.map(({ kind }) => kind)])];
  const upwards = pieces.toSorted((one, other) => one.cell[2] - other.cell[2]);
  const home = pieces.filter(({ cell }) => cell[2] === 0).length;
  element.setAttribute("viewBox", `${-AXIS} ${-AXIS} ${shape[1] * CELL + AXIS} ${shape[0] * CELL + AXIS}`);
  element.setAttribute("aria-label", holes.length ? `The board: ${home} of ${pieces.length} pieces are in a hole` : "The board");
  fill(element, [
    drawGrid(shape),
    svg("g", {}, holes.map((hole) => drawShape(hole, centre(hole.cell), "hole", `${hole.kind} hole`))),
    svg("g", {}, upwards.map((piece) => drawPiece(piece, pieces, colourClass(kinds.indexOf(piece.kind)), game))),
    attempt && game === "sorter" ? drawAttempt(attempt) : svg("g"),
    svg("g", {}, drawBadges(pieces)),
  ]);
}
