// The learner gives each behaviour a lasting number, so its place, key and colour are the same on every device.

import { $, fill, html } from "./dom.js";

const COLOURS = 8; // --colour-0 and on, in base.css

let numbers = new Map();

/** Equal for names that the learner takes for one behaviour. */
export const behaviourKey = (name) => name.normalize("NFKC").trim().toUpperCase().toLowerCase();

/** Also offers the names to every field that takes one. */
export function setNames(names) {
  numbers = new Map(names.map(({ name, number }) => [behaviourKey(name), number]));
  fill($("#names"), names.map(({ name }) => html("option", { value: name })));
}

export const numberOf = (name) => numbers.get(behaviourKey(name)) ?? Infinity;

export const inOrder = (names) => [...names].sort((one, other) => numberOf(one) - numberOf(other) || 0);

export const colourClass = (number) => `colour-${number % COLOURS}`;

export const behaviourColour = (name) => (numberOf(name) < Infinity ? colourClass(numberOf(name)) : "colour-none");
