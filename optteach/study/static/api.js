// Talks to the server. A run belongs to a secret key that this browser makes up; the participant id only labels it.

const link = new URLSearchParams(location.search);
const ID_PARAMETERS = ["participant", "PROLIFIC_PID", "workerId"];
const SLOT = `optteach-study:${location.pathname}`;
const [PATIENCE_MS, RETRY_MS] = [15000, 1000];

export const participant = ID_PARAMETERS.map((name) => link.get(name)?.trim()).find(Boolean) ?? null;

// A tab keeps its own run. The browser keeps only the latest, so on a shared computer an old link opens nothing.
function eachStorage(use) {
  return ["sessionStorage", "localStorage"].map((name) => {
    try {
      return use(window[name]);
    } catch {
      return null; // blocked by the browser's settings: the run then lasts as long as the page
    }
  });
}

let key = eachStorage((storage) => JSON.parse(storage.getItem(SLOT))).find((run) => run?.participant === participant)?.key;

/** Every request may be repeated safely, so this tries until the server answers. */
async function ask(path, body) {
  const offline = document.getElementById("offline");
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
export const check = (step, rectangles) => ask("check", { step, rectangles });
export const move = (step, rectangles, milliseconds) => ask("move", { step, rectangles, milliseconds });

/** The run that this browser has begun, or null. */
export async function resume() {
  const view = key && (await ask("run"));
  return view?.status === 200 ? view : null;
}

export function join() {
  key = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
  eachStorage((storage) => storage.setItem(SLOT, JSON.stringify({ participant, key })));
  return ask("join", { participant });
}

export function forget() {
  eachStorage((storage) => storage.removeItem(SLOT));
}
