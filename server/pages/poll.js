// Keeps a view current.
import { Refusal } from "./api.js";
import { fill } from "./dom.js";
import { problem } from "./widgets.js";

const PAUSE_MILLISECONDS = 3000;

/**
 * Ends early when the tab is shown or hidden.
 * @param {number} milliseconds
 */
function pause(milliseconds) {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, milliseconds);
    function wake() {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", wake);
      resolve(null);
    }
    document.addEventListener("visibilitychange", wake);
  });
}

/**
 * Repeats a step until it gives false, is refused, or the reader leaves. It outlasts a restart of
 * the server, and rests while the tab is hidden.
 * @param {AbortSignal} signal
 * @param {Element} trouble shows why the last step failed
 * @param {() => Promise<boolean>} step
 * @param {number} milliseconds between steps that succeed
 */
export async function poll(signal, trouble, step, milliseconds = PAUSE_MILLISECONDS) {
  while (!signal.aborted) {
    try {
      const again = await step();
      fill(trouble);
      if (!again) return;
      await pause(milliseconds);
    } catch (error) {
      if (!signal.aborted) fill(trouble, problem(error));
      if (error instanceof Refusal) return;
      await pause(PAUSE_MILLISECONDS);
    }
    while (document.hidden && !signal.aborted) await pause(PAUSE_MILLISECONDS);
  }
}
