// A behaviour keeps its place, its key and its colour for as long as the page is open.

const COLOURS = 8; // --colour-0 and on, in base.css

const seen = new Map();

/** Equal for names that the learner takes for one behaviour. */
export const behaviourKey = (name) => name.trim().toUpperCase().toLowerCase().normalize("NFC");

function rank(name) {
  const key = behaviourKey(name);
  if (!seen.has(key)) seen.set(key, seen.size);
  return seen.get(key);
}

/** One name for each behaviour, the first spelling given, in the order in which the page met them. */
export function inOrder(names) {
  const byRank = [];
  for (const name of names) byRank[rank(name)] ??= name;
  return byRank.flat();
}

export const colourClass = (number) => `colour-${number % COLOURS}`;

export const behaviourColour = (name) => colourClass(rank(name));
