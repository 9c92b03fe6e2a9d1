// Shows one screen at a time, and keeps a press that was aimed at the last screen from reaching the new one.

const SETTLE_MS = 350; // nobody takes in a new round faster
const [DOUBLE_MS, DOUBLE_PX] = [600, 40]; // the two halves of a slow double click, or of a double tap

let current; // the screen's id
let shownAt = 0; // when the latest screen or round appeared
let arrivedAt = 0; // when the screen appeared, or a stray press last hit it
let aimed = null; // the latest press that was meant for the screen that it hit
let stray = false;

export function show(screen) {
  shownAt = performance.now();
  if (screen === current) return;
  [current, arrivedAt] = [screen, shownAt];
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== screen;
  stray = true; // a press that is still held
  scrollTo(0, 0);
}

export const elapsed = () => Math.round(performance.now() - shownAt);

/** Whether a click on Next or Continue can be a reply to what is shown. Enter clicks them too. */
export const deliberate = (click) => elapsed() >= SETTLE_MS && click.detail !== 2;

function judge({ x, y }) {
  const now = performance.now();
  const repeats = aimed && aimed.screen !== current && Math.hypot(x - aimed.x, y - aimed.y) < DOUBLE_PX;
  stray = repeats && now - arrivedAt < DOUBLE_MS;
  if (stray) arrivedAt = now; // an impatient hand clicks more than twice
  else aimed = { x, y, screen: current };
}

function filter(event) {
  if (event.type === "pointerdown") judge(event);
  const byKeyboard = event.type === "click" && !event.detail;
  const guarded = stray && performance.now() - arrivedAt < DOUBLE_MS;
  if (!guarded || byKeyboard || event.target.closest("#next, #continue")) return; // those two ask `deliberate`
  event.preventDefault();
  event.stopPropagation();
}

for (const type of ["pointerdown", "mousedown", "click"]) addEventListener(type, filter, { capture: true });
