// Talks to the server.

import { ensureKey, forgetOthers, key } from "./keys.js";
import { participant } from "./link.js";

const [SLOW_MS, PATIENCE_MS, RETRY_MS] = [3000, 15000, 1000];

/** Every request may be repeated safely, so this tries until the server answers. */
async function ask(path, body) {
  const offline = document.getElementById("offline");
  const slow = setTimeout(() => (offline.hidden = false), SLOW_MS);
  for (;;) {
    try {
      const response = await fetch(`api/${path}`, {
        method: body ? "POST" : "GET",
        headers: { "Content-Type": "application/json", "Study-Key": key ?? "" },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(PATIENCE_MS),
      });
      if (response.status < 500) {
        const answer = await response.json();
        clearTimeout(slow);
        offline.hidden = true;
        return { ...answer, status: response.status };
      }
    } catch (error) {
      console.warn(error);
    }
    offline.hidden = false;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export const outline = () => ask("study");
export const begin = (step) => ask("begin", { step });
export const check = (step, rectangles) => ask("check", { step, rectangles });
export const move = (step, rectangles, milliseconds) => ask("move", { step, rectangles, milliseconds });

/** The run that this browser has begun, or null. */
export async function resume() {
  const view = key && (await ask("run"));
  return view?.status === 200 ? view : null;
}

export async function join() {
  ensureKey();
  const answer = await ask("join", { participant });
  if (answer.status === 200) forgetOthers();
  return answer;
}
