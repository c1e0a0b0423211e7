// What the model knows of each behaviour, in its own sentences and examples; and renaming, merging or dropping one.

import { ask, command, request } from "./commands.js";
import { $, html, keyed, onConfirmed, setText } from "./dom.js";
import { nameForm } from "./fields.js";
import { picture } from "./floor.js";
import { behaviourColour, inOrder } from "./palette.js";
import { count, sentence } from "./words.js";

const DRAWING_PATIENCE_MS = 60_000;

let lab = null;
let asking = Promise.resolve(); // about one behaviour at a time, since each holds the learner up for a moment
let drawn = null; // the digest of the model whose automata are shown

async function showAutomata(name, button) {
  const { digest } = lab.model;
  button.disabled = true;
  const { data } = await command("automata", name, DRAWING_PATIENCE_MS);
  button.disabled = false;
  if (!data) return;
  const image = $("#automata img");
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(new Blob([data], { type: "image/svg+xml" }));
  image.alt = `The automata of ${name}`;
  drawn = digest;
  draw();
  $("#automata").scrollIntoView({ block: "nearest" });
}

function createBehaviour(name) {
  const [excerpts, sentences] = [html("div", { class: "excerpts" }), html("ul", { class: "sentences" })];
  const drop = html("button", { class: "quiet" }, "Drop");
  onConfirmed(drop, () => "With its windows?", () => request("rename", { name, to: null }));
  const automata = html("button", { class: "quiet" }, "Automata");
  automata.addEventListener("click", () => showAutomata(name, automata));
  asking = asking.then(async () => {
    const known = excerpts.isConnected ? await ask("behaviour", { name }) : null;
    excerpts.append(...(known?.excerpts ?? []).map((tracks) => picture(lab.room, tracks)));
    sentences.append(...(known?.sentences ?? []).map((text) => html("li", {}, sentence(text))));
  });
  return html(
    "li",
    { class: `group ${behaviourColour(name)}` },
    html("h3", {}, html("bdi", {}, name), automata, drop),
    excerpts,
    sentences,
    nameForm("Other name", "Rename", (to) => request("rename", { name, to })),
  );
}

function draw() {
  const { behaviours, digest } = lab.model;
  const keys = $("#known").open ? inOrder(behaviours).map((name) => JSON.stringify([name, digest])) : [];
  keyed($("#known > ul"), keys, (key) => createBehaviour(JSON.parse(key)[0]));
  setText($("#known summary"), `${count(behaviours.length, "behaviour")} learned`);
  $("#automata").hidden = drawn !== digest;
  $("#known").hidden = !behaviours.length;
}

export function showKnown(newest) {
  lab = newest;
  draw();
}

$("#known").addEventListener("toggle", draw);
