// A run belongs to a secret key that this browser makes up; the participant id only labels it.
// Each tab keeps its own key, and the browser keeps a copy for other tabs and later visits.

import { participant } from "./link.js";

const SLOT = `optteach-study:${location.pathname}`;
const mine = (run) => run.participant === participant;

/** Give `use` each storage with the runs in it. A storage may hold one run, or a list of them. */
function eachStorage(use) {
  return ["sessionStorage", "localStorage"].map((name) => {
    try {
      return use(window[name], [].concat(JSON.parse(window[name].getItem(SLOT)) ?? []));
    } catch {
      return null; // blocked by the browser's settings: the run then lasts as long as the page
    }
  });
}

const change = (edit) => eachStorage((storage, runs) => storage.setItem(SLOT, JSON.stringify(edit(runs))));
const stored = () => eachStorage((_, runs) => runs.find(mine)?.key).find(Boolean);

export let key = stored();

/** Take the key that another tab has made meanwhile, or else make one. No other key is touched. */
export function ensureKey() {
  const digits = (byte) => byte.toString(16).padStart(2, "0");
  key = stored() ?? key ?? Array.from(crypto.getRandomValues(new Uint8Array(16)), digits).join("");
  change((runs) => (runs.some(mine) ? runs : [...runs, { participant, key }]));
}

/** Once the server has taken a new id, an earlier person's link opens nothing on a shared computer. */
export const forgetOthers = () => participant && change((runs) => runs.filter(mine));

export const forget = () => change((runs) => runs.filter((run) => !mine(run)));
