// The line under the board. It gives the verdict on the guess that is there now, or says why there is none.

const [FLICKER_MS, HINT_MS] = [120, 2500];
const line = document.getElementById("status");

let lasting = ["", ""];
let timer;

function write(text, mood) {
  line.textContent = text;
  line.className = `status ${mood}`;
}

function writeLasting(delay) {
  clearTimeout(timer);
  if (delay) timer = setTimeout(() => write(...lasting), delay);
  else write(...lasting);
}

export function verdict(problem) {
  lasting = problem ? [problem.message, "wrong"] : ["✓ Your guess fits every clue.", "fits"];
  writeLasting(0);
}

/** The last verdict no longer holds. A quick answer from the server replaces this before it shows. */
export function waiting(text) {
  if (text === lasting[0]) return;
  lasting = [text, "waiting"];
  writeLasting(FLICKER_MS);
}

/** A passing remark, which is no verdict. */
export function hint(text) {
  write(text, "hint");
  writeLasting(HINT_MS);
}
