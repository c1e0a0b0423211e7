// The stored windows, a page at a time: finding, seeing, relabelling, trimming, discarding and restoring them.

import { request } from "./commands.js";
import { $, html, keyed, setText } from "./dom.js";
import { latestOnly, nameForm, stretchPicker } from "./fields.js";
import { picture } from "./floor.js";
import { behaviourColour } from "./palette.js";
import { clock, count, dayAndTime, sentence } from "./words.js";

let room = null;
let page = 0;
let fetched = ""; // what the list was last fetched for

function quiet(caption, action) {
  const button = html("button", { class: "quiet" }, caption);
  button.addEventListener("click", (event) => event.detail < 2 && action());
  return button;
}

function trimming({ id, start, end, length }) {
  const chosen = { start, end };
  const trim = (part) => request("trim", { window: id, ...part });
  return [
    stretchPicker({ room, window: id, chosen, bounds: { start: 0, end: length } }),
    quiet("Keep this part", () => trim(chosen)),
    end - start < length && quiet("Keep all", () => trim({ start: 0, end: length })),
  ];
}

function createTile(window) {
  const { id, label, started, seconds, start, end, length, discarded, doubt, tracks } = window;
  const editor = html("div", { class: "editor" });
  const edit = (name, build) =>
    quiet(name, () => {
      editor.dataset.open = editor.dataset.open === name ? "" : name;
      editor.replaceChildren(...(editor.dataset.open ? build().filter(Boolean) : []));
      $("input", editor)?.focus();
    });
  const relabelling = () => [nameForm("Behaviour", "Save", (name) => request("relabel", { window: id, label: name }))];
  const actions = discarded
    ? [quiet("Restore", () => request("restore", { window: id }))]
    : [edit("Relabel", relabelling), edit("Trim", () => trimming(window)), quiet("Discard", () => request("discard", { window: id }))];
  const state = [discarded && "discarded", end - start < length && "trimmed"].filter(Boolean);
  return html(
    "li",
    { class: `tile ${behaviourColour(label)} ${doubt ? "doubted" : ""}`, "aria-label": `Window ${id}` },
    picture(room, tracks),
    html(
      "div",
      {},
      html("h3", {}, html("span", { class: "number" }, `#${id}`), " ", html("bdi", {}, label)),
      html("p", { class: "hint" }, [dayAndTime(1000 * started), clock(seconds), ...state].join(" · ")),
      html("p", { class: "actions" }, actions),
    ),
    doubt && html("p", { class: "note", "data-tone": "warn" }, `${sentence(doubt)}.`),
    editor,
  );
}

const fetchPage = latestOnly((found) => {
  page = found.page;
  keyed($("#windows"), found.windows.map((window) => JSON.stringify(window)), (key) => createTile(JSON.parse(key)));
  setText($("#window-pages span"), found.count ? `Page ${page + 1} of ${found.pages}` : "No such window");
  $("#newer").disabled = page === 0;
  $("#older").disabled = page + 1 >= found.pages;
});

function refresh(to = page) {
  if ($("#stored").open) fetchPage("windows", { show: $("#window-kind").value, search: $("#window-search").value, page: to });
}

export function showStored(lab) {
  const { windows, model } = lab;
  room = lab.room;
  setText($("#stored summary span"), `${count(windows.count, "window")} stored`);
  setText($("#doubted"), `${model.doubted.length} doubted`);
  $("#doubted").hidden = !model.doubted.length;
  const current = JSON.stringify([lab.recent?.began, windows.revision, model.doubted, room]);
  if (current !== fetched) refresh();
  fetched = current;
}

$("#stored").addEventListener("toggle", () => refresh());
$("#doubted").addEventListener("click", (event) => {
  event.preventDefault();
  [$("#stored").open, $("#window-kind").value, $("#window-search").value] = [true, "doubted", ""];
  refresh(0);
});
for (const filter of [$("#window-kind"), $("#window-search")]) filter.addEventListener("input", () => refresh(0));
$("#newer").addEventListener("click", () => refresh(page - 1));
$("#older").addEventListener("click", () => refresh(page + 1));
