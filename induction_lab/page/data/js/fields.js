// Controls that several panels share: a field for a behaviour's name, and a choice of a stretch of readings.

import { ask } from "./commands.js";
import { $, html, setText } from "./dom.js";
import { picture } from "./floor.js";
import { clock, RATE } from "./words.js";

const LEEWAY = 60 * RATE; // readings by which a stretch can at least be widened at each end

/** A name, typed or picked from those in use. `submit` resolves to whether it was taken. */
export function nameForm(prompt, caption, submit) {
  const text = { "aria-label": prompt, placeholder: prompt, list: "names", maxlength: 200, dir: "auto" };
  const input = html("input", { ...text, autocomplete: "off", autocapitalize: "none", required: "" });
  const button = html("button", {}, caption);
  const form = html("form", { class: "field" }, input, button);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    if (await submit(input.value)) input.value = "";
    button.disabled = false;
  });
  return form;
}

/** The newest of several requests wins, in whichever order the replies come. */
export function latestOnly(show) {
  let newest = 0;
  return async (action, values) => {
    const mine = ++newest;
    const data = await ask(action, values);
    if (data && mine === newest) show(data);
  };
}

/**
 * Two sliders for the ends of a stretch, beside a picture of it. `chosen` is changed in place.
 * The sliders reach about as far again on each side, within `bounds`, so that they are fine enough.
 */
export function stretchPicker({ room, window, chosen, bounds, onChange = () => {} }) {
  const leeway = Math.max(LEEWAY, chosen.end - chosen.start);
  const range = { min: Math.max(bounds.start, chosen.start - leeway), max: Math.min(bounds.end, chosen.end + leeway) };
  const slider = (end) => html("input", { type: "range", ...range, value: chosen[end] });
  const [from, to, length] = [slider("start"), slider("end"), html("output")];
  const sliders = html("div", {}, html("label", {}, "From", from), html("label", {}, "To", to), length);
  const element = html("div", { class: "picker" }, picture(room), sliders);
  const fetchTracks = latestOnly(({ tracks }) => $("svg", element).replaceWith(picture(room, tracks)));
  const redraw = () => fetchTracks("tracks", { window, ...chosen });

  function update() {
    [chosen.start, chosen.end] = [from.valueAsNumber, to.valueAsNumber].sort((one, other) => one - other);
    setText(length, `${clock((chosen.end - chosen.start) / RATE)} long`);
    onChange();
  }

  element.addEventListener("input", update);
  element.addEventListener("change", redraw);
  update();
  redraw();
  return element;
}
