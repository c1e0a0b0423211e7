// Groups of recent stretches that look like one behaviour and have no name: a name teaches one.

import { ask, request } from "./commands.js";
import { $, html, keyed, setText } from "./dom.js";
import { nameForm } from "./fields.js";
import { picture } from "./floor.js";
import { clock, count, sentence } from "./words.js";

function createGroup(group) {
  const drop = html("button", { class: "quiet" }, "Drop");
  drop.addEventListener("click", () => request("dismiss", { group }));
  return html(
    "li",
    { class: "group" },
    html("h3", {}, html("span"), drop),
    html("div", { class: "excerpts" }),
    html("p", { class: "hint" }),
    nameForm("Name this behaviour", "Teach", (label) => request("teach", { group, label })),
  );
}

async function showExcerpts(element, room, spans) {
  if (element.dataset.spans === String(spans)) return;
  element.dataset.spans = spans;
  const replies = await Promise.all(spans.map(([start, end]) => ask("tracks", { start, end })));
  if (element.dataset.spans !== String(spans)) return;
  element.replaceChildren(...replies.map((reply) => picture(room, reply?.tracks)));
}

function hint({ groups, discovering, message }) {
  if (discovering) return "Looking for behaviours in the recent readings…";
  if (message) return `${sentence(message)}.`;
  if (groups.length) return "Give two groups one name to merge them, or a known name to add to that behaviour.";
  return "What is unlike all that was taught appears here. Discover searches all recent readings without a label.";
}

export function showUnnamed({ recent, room }) {
  keyed($("#groups"), recent.groups.map(({ id }) => id), createGroup).forEach((item, index) => {
    const { kind, spans, seconds, excerpts, sentence: words } = recent.groups[index];
    setText($("h3 span", item), `${sentence(kind)} · ${count(spans.length, "time")} · ${clock(seconds)}`);
    setText($(".hint", item), sentence(words));
    showExcerpts($(".excerpts", item), room, excerpts);
  });
  setText($("#unnamed-hint"), hint(recent));
  $("#discover").disabled = recent.discovering;
}

$("#discover").addEventListener("click", () => request("discover"));
