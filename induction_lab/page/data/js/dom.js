// Building elements. Strings become text nodes and never markup, so a label stays text.

export const $ = (selector, within = document) => within.querySelector(selector);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Leaves unchanged text alone, or a screen reader would announce it at every frame. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** An element that is there only while it has something to say. */
export function setNote(element, text) {
  setText(element, text || "");
  element.hidden = !text;
}

/** Replace the children that differ; a selection in the others survives. */
export function fill(parent, children) {
  children.forEach((child, index) => {
    const old = parent.children[index];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (parent.children.length > children.length) parent.lastElementChild.remove();
}

const keyedChildren = new WeakMap();

/** One lasting child for each key, so that focus, clicks and transitions survive. Returns them in order. */
export function keyed(parent, keys, create) {
  const before = keyedChildren.get(parent) ?? new Map();
  const after = new Map(keys.map((key) => [key, before.get(key) ?? create(key)]));
  keyedChildren.set(parent, after);
  for (const [key, child] of before) if (!after.has(key)) child.remove();
  [...after.values()].forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
  return keys.map((key) => after.get(key));
}

const DOUBLE_CLICK_MS = 400;
const CONFIRM_MS = 5000;

/** Run `action` on a second press; in between, the button asks `question()`. With no question, at once. */
export function onConfirmed(button, question, action) {
  let askedAt, timer, caption;
  const reset = () => {
    clearTimeout(timer);
    if (button.classList.contains("asking")) button.textContent = caption;
    button.classList.remove("asking");
  };
  button.addEventListener("blur", reset);
  button.addEventListener("keydown", (event) => event.key === "Enter" && event.repeat && event.preventDefault());
  button.addEventListener("click", (event) => {
    const asking = button.classList.contains("asking");
    if (question() && !asking) {
      [askedAt, timer, caption] = [event.timeStamp, setTimeout(reset, CONFIRM_MS), button.textContent];
      button.textContent = question();
      button.classList.add("asking");
    } else if (!asking || event.timeStamp - askedAt > DOUBLE_CLICK_MS) {
      reset();
      action();
    }
  });
}
