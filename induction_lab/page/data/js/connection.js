// The link to lab_page: frames come on a WebSocket, and commands go out apart from it, so none waits for a frame.

const HISTORY_SECONDS = 300;
const FRAME_PATIENCE_MS = 2500; // frames come five times a second
const COMMAND_PATIENCE_MS = 6500; // longer than lab_page can take to refuse a late command, or to give up on the agent
const RETRY_MS = 1000;
const MAX_TOKEN_LENGTH = 200; // one more character is enough for lab_page to refuse it as wrong
const CLOSE_CODES = { 4001: "token", 4002: "full" };

let seen = 0; // the time of the newest frame, by which lab_page knows a command that was held up

// Not a cookie, which the browser would also send to every other port of the machine.
const token = () => sessionStorage.getItem("token") ?? "";
export const setToken = (text) => sessionStorage.setItem("token", text.slice(0, MAX_TOKEN_LENGTH + 1));
export const hasToken = () => token() !== "";

/**
 * Follow the lab until the link fails, and then try again.
 * `onFrame(lab, changed)` gets all that is known, and the parts that are new.
 * `onLoss(why)` gets "lost", "full" or "token", which ends the tries.
 */
export function watch(onFrame, onLoss) {
  const socket = new WebSocket(new URL("api/view", location.href).href.replace(/^http/, "ws"));
  const lab = { history: [] };
  let askedAt, watchdog;

  function expectFrame() {
    askedAt = Date.now();
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, FRAME_PATIENCE_MS, "lost");
  }

  function lose(why) {
    clearTimeout(watchdog);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    onLoss(why);
    if (why !== "token") setTimeout(watch, RETRY_MS, onFrame, onLoss);
  }

  expectFrame();
  socket.onopen = () => socket.send(token());
  socket.onclose = ({ code }) => lose(CLOSE_CODES[code] ?? "lost");
  socket.onmessage = ({ data }) => {
    // Timers stand still while a laptop sleeps, so a frame from before that may come ahead of the watchdog.
    if (Date.now() - askedAt > FRAME_PATIENCE_MS) return lose("lost");
    const { changed, samples } = JSON.parse(data);
    Object.assign(lab, changed);
    seen = lab.time;
    lab.history = [...lab.history, ...samples].filter(([time]) => lab.time - time <= HISTORY_SECONDS);
    expectFrame();
    socket.send("next");
    onFrame(lab, changed);
  };
}

/** Resolves to {success, message, data}, whatever happens. */
export async function send(command, value = null, patience = COMMAND_PATIENCE_MS) {
  try {
    const response = await fetch(`api/${command}?seen=${seen}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" },
      body: JSON.stringify(value),
      signal: AbortSignal.timeout(patience),
    });
    return await response.json();
  } catch {
    return { success: false, message: "lab_page did not answer" };
  }
}
