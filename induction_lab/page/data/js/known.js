// What the model knows of each behaviour, in its own sentences and examples; and renaming, merging or dropping one.

import { ask, request } from "./commands.js";
import { $, html, keyed, onConfirmed, setText } from "./dom.js";
import { nameForm } from "./fields.js";
import { picture } from "./floor.js";
import { behaviourColour, inOrder } from "./palette.js";
import { count, sentence } from "./words.js";

let lab = null;

function createBehaviour(name) {
  const [excerpts, sentences] = [html("div", { class: "excerpts" }), html("ul", { class: "sentences" })];
  const drop = html("button", { class: "quiet" }, "Drop");
  onConfirmed(drop, () => "With its windows?", () => request("rename", { name, to: null }));
  ask("behaviour", { name }).then((known) => {
    excerpts.append(...(known?.excerpts ?? []).map((tracks) => picture(lab.room, tracks)));
    sentences.append(...(known?.sentences ?? []).map((text) => html("li", {}, sentence(text))));
  });
  return html(
    "li",
    { class: `group ${behaviourColour(name)}` },
    html("h3", {}, html("bdi", {}, name), drop),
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
  $("#known").hidden = !behaviours.length;
}

export function showKnown(newest) {
  lab = newest;
  draw();
}

$("#known").addEventListener("toggle", draw);
