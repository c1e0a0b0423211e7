// Numbers and messages as people read them.

export const RATE = 5; // readings a second

export const percent = (share) => `${Math.round(100 * share)}%`;

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function clock(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export const timeOfDay = (milliseconds) => new Date(milliseconds).toLocaleTimeString([], { hourCycle: "h23" });

export const dayAndTime = (milliseconds) =>
  new Date(milliseconds).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/** Where a node says to call a service, the page has a button. */
export const withButtons = (text) => text.replace(/\bcall start\b/g, "press Start");

/** Nodes write in lower case. A leading name such as robot1 or sensor_2 keeps its spelling. */
export const sentence = (text) =>
  withButtons(text).replace(/^[a-z](?=[a-z]*([ :;,]|$))/, (first) => first.toUpperCase());

/** Why a node's panels are empty. */
export function absence(lab, name) {
  const { state } = lab.health.find(({ node }) => node === name);
  if (state === "running") return `Waiting for ${name}.`;
  return state === "silent" ? `${name} has stopped answering.` : `${name} is not running.`;
}
