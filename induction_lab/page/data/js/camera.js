// The camera's picture, and what board_camera found in it. A lab without that node has no such card.

import { $, fill, html, setNote, setText } from "./dom.js";
import { sentence } from "./words.js";

let drawn = null;

async function draw(picture) {
  const canvas = $("#camera canvas");
  canvas.hidden = !picture;
  if (picture === drawn) return;
  drawn = picture;
  if (!picture) return;
  const bytes = Uint8Array.from(atob(picture), (letter) => letter.charCodeAt(0));
  const bitmap = await createImageBitmap(new Blob([bytes])).catch(() => null);
  if (bitmap && picture === drawn) {
    [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
  }
  bitmap?.close();
}

const findingItem = ([name, { cell, orientation, trouble }]) =>
  cell
    ? html("li", {}, html("b", {}, name), ` is at (${cell.join(", ")}), with orientation ${orientation}.`)
    : html("li", { class: "note", "data-tone": "warn" }, `${trouble}.`);

export function showCamera({ camera, picture, health }) {
  $("#camera").hidden = !health.some(({ node }) => node === "board_camera");
  draw(camera && picture);
  const trouble = camera ? camera.trouble : "no frames come from the camera";
  setNote($("#camera-trouble"), trouble && `${sentence(trouble)}.`);
  const height = camera?.camera?.[2].toFixed(2);
  setText($("#camera .aside"), height ? `${height} m above the board, noise ${(camera.noise * 1000).toFixed(1)} mm` : "");
  fill($("#camera ul"), Object.entries(camera?.pieces ?? {}).map(findingItem));
}
