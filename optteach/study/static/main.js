// The screens of the study, in the order welcome, task, pause, finish. The server says which round comes next.

import * as api from "./api.js";
import { Editor, describe } from "./editor.js";
import { forget } from "./keys.js";
import { mayRun, offerWayIn, participant } from "./link.js";
import { drawMark, drawStill } from "./picture.js";
import { deliberate, elapsed, show } from "./screens.js";
import * as status from "./status.js";

const TOOL_KEYS = { a: "add", delete: "delete", backspace: "delete", m: "merge", u: "undo" };
const PRACTICE_ROUNDS = 3;
// The page does not say that every target is one rectangle, since the learner of the model does not know it either.
const COMING = {
  elicitation: "Next come short puzzles. Each shows several clues at once, and you update the rectangle as you see fit.",
  teaching: "The next game hides a shape of one or two rectangles. You get a clue each round, until your guess matches it exactly.",
};

const $ = (selector) => document.querySelector(selector);
const primaryButton = () => [...document.querySelectorAll(".panel > .primary")].find((button) => button.offsetParent);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const clue = ([row, col, inside]) => `${inside ? "green circle" : "blue cross"} at ${describe([row, col, row, col])}`;

const study = await api.outline();
const editor = new Editor($("#board"), study.grid, { changed, refused: status.hint });
let view; // the server's last word on the run
let judged; // the guess that the verdict on the page is about, if there is one
let checking = false;

const guess = () => JSON.stringify([view.step, editor.rectangles]);

function judge(problem) {
  judged = guess();
  editor.warn(problem);
  status.verdict(problem);
  $("#next").setAttribute("aria-disabled", Boolean(problem));
  if (view.task.kind === "practice") $("#prompt").textContent = advice(problem);
}

/** What the practice says. It goes by the board as it is, whatever the person has done to it. */
function advice(problem) {
  const untouched = judged === JSON.stringify([view.step, view.task.rectangles]);
  if (!problem) return untouched ? "This clue fits already. You may change your guess or keep it." : "That fits. Press Next.";
  if (!problem.cells.length) return "Your guess is one rectangle, or two that do not touch.";
  const [, , inside] = view.task.cells.find(([row, col]) => `${[row, col]}` === `${problem.cells.at(-1)}`);
  if (inside) return "Try it: drag an edge of a rectangle until it covers the green circle.";
  return `Drag the rectangle or its edge off the blue cross${editor.rectangles.length > 1 ? ", or delete that rectangle" : ""}.`;
}

function changed() {
  for (const [tool, obstacle] of Object.entries(editor.obstacles)) $(`#${tool}`).setAttribute("aria-disabled", !!obstacle);
  if (editor.locked || judged === guess()) return;
  judged = null;
  status.waiting("Checking…");
  check();
}

/** Ask about the guess on the board, with one request under way at a time. */
async function check() {
  if (checking) return;
  checking = true;
  while (!judged && !editor.locked) {
    const asked = guess();
    const answer = await api.check(view.step, editor.rectangles);
    if (asked !== guess() || editor.locked) continue;
    if (answer.status === 200) judge(answer.problem);
    else await catchUp();
  }
  checking = false;
}

/** Wait for the request that a button has made. The button shows that it is busy. */
async function sending(button, request) {
  button.setAttribute("aria-busy", true);
  const answer = await request;
  button.removeAttribute("aria-busy");
  return answer;
}

async function submit() {
  editor.locked = true;
  status.waiting(judged ? "Sending your answer…" : "Checking and sending your answer…");
  const answer = await sending($("#next"), api.move(view.step, editor.rectangles, elapsed()));
  if (answer.status === 200) return enter(answer);
  if (!answer.problem) return catchUp();
  editor.locked = false;
  judge(answer.problem);
}

async function leavePause() {
  const answer = await sending($("#continue"), api.begin(view.step));
  if (answer.status === 200) enter(answer);
  else await catchUp();
}

/** The run has gone on in another tab, or the server no longer knows it. */
async function catchUp() {
  editor.locked = true;
  const latest = await api.resume();
  if (latest) enter(latest);
  else location.reload();
}

function enter(latest) {
  view = latest;
  editor.locked = true; // until a round is on the board
  const percent = Math.round(100 * view.progress);
  $("#progress").setAttribute("aria-valuenow", percent);
  $("#progress div").style.width = `${percent}%`;
  if (!view.task) showFinish();
  else if (view.ended) showPause();
  else showTask();
}

function showWelcome() {
  const cells = [[0, 1, true], [2, 2, true], [5, 4, true], [0, 4, false], [4, 1, false]];
  drawStill($("#welcome .board"), 6, { cells, rectangles: [[0, 0, 2, 2], [3, 4, 5, 5]] });
  const parts = [[study.elicitation, "short puzzle"], [study.teaching, "game"]].filter(([number]) => number);
  $("#outline").textContent = `After a quick practice you get ${parts.map((part) => count(...part)).join(" and ")}.`;
  $("#privacy").hidden = study.demo;
  if (!mayRun) offerWayIn();
  show("welcome");
}

function showTask() {
  const { kind, number, round, cells, rectangles, problem } = view.task;
  const newest = kind === "elicitation" ? null : cells.at(-1);
  const [stage, title, prompt] = {
    practice: ["Practice", `Round ${round} of ${PRACTICE_ROUNDS}`, ""],
    elicitation: ["Short puzzles", `Puzzle ${number} of ${study.elicitation}`, "Make your guess fit: green circles inside, blue crosses outside. It may fit already."],
    teaching: [`Game ${number} of ${study.teaching} · up to ${count(study.cap, "clue")}`, `Clue ${round}`, "Find the hidden shape. Make your guess fit the clues; the newest is on yellow."],
  }[kind];
  $("#stage").textContent = stage;
  $("#title").textContent = title;
  $("#prompt").textContent = prompt;
  $("#cells").textContent = `Clues: ${cells.map(clue).join("; ")}.`;
  $("#spoken").textContent = `${title}. ${newest ? `New: ${clue(newest)}.` : $("#cells").textContent}`;
  $("#task").dataset.step = view.step;
  show("task");
  editor.load(rectangles, cells, newest);
  editor.locked = false;
  judge(problem);
  editor.focus();
}

function showPause() {
  const { kind, number, found, examples } = view.ended;
  const [stage, title, verdict] = {
    practice: ["Practice", "That is all there is to it", ""],
    elicitation: ["Short puzzles", "All puzzles done", ""],
    teaching: found
      ? [`Game ${number} of ${study.teaching}`, "You found it", `It took ${count(examples, "clue")}.`]
      : [`Game ${number} of ${study.teaching}`, "Out of clues", "The dashed outline shows the hidden shape."],
  }[kind];
  $("#pause .eyebrow").textContent = stage;
  $("#pause h1").textContent = title;
  $("#verdict").textContent = verdict;
  $("#verdict").hidden = !verdict;
  $("#coming").textContent = COMING[view.task.kind];
  drawStill($("#pause .board"), study.grid, view.ended);
  show("pause");
  $("#pause h1").focus();
}

function showFinish() {
  $("#code").textContent = view.code;
  $("#completion").hidden = study.demo;
  Object.assign($("#return"), { hidden: !view.completion_url, href: view.completion_url ?? "" });
  $("#debrief").hidden = !view.results.length;
  if (view.comparison) $("#debrief").textContent = view.comparison;
  $("#again").hidden = participant !== null;
  $("#results").replaceChildren();
  for (const result of view.results) {
    const figure = $("#result").content.cloneNode(true);
    drawStill(figure.querySelector("svg"), study.grid, result);
    figure.querySelector("b").textContent = `${result.found ? "Found with" : "Not found in"} ${count(result.examples, "clue")}`;
    figure.querySelector("span").textContent = result.method;
    figure.querySelector("code").textContent = result.teacher;
    $("#results").append(figure);
  }
  show("finish");
  $("#finish h1").focus();
}

$("#start").addEventListener("click", async ({ currentTarget: button }) => {
  if (button.hasAttribute("aria-busy")) return;
  const answer = await sending(button, api.join());
  if (answer.status === 200) enter(answer);
  else Object.assign($("#welcome-problem"), { hidden: false, textContent: answer.error });
});
$("#next").addEventListener("click", (click) => deliberate(click) && !editor.locked && submit());
$("#continue").addEventListener("click", (click) => deliberate(click) && !click.target.hasAttribute("aria-busy") && leavePause());
for (const tool of new Set(Object.values(TOOL_KEYS))) $(`#${tool}`).addEventListener("click", () => editor.use(tool));
$("#copy").hidden = !navigator.clipboard; // browsers offer it only over HTTPS and on loopback
$("#copy").addEventListener("click", async () => {
  await navigator.clipboard.writeText(view.code);
  $("#copy").textContent = "Copied";
});
$("#again").addEventListener("click", () => {
  forget();
  location.reload();
});

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const key = event.key.toLowerCase();
  if (key === "enter") {
    if (event.repeat) event.preventDefault(); // a held key must not answer round after round
    else if (!event.target.closest("button, a, input")) primaryButton()?.click();
  } else if (!$("#task").hidden) {
    if (Object.hasOwn(TOOL_KEYS, key)) {
      if (!event.repeat) editor.use(TOOL_KEYS[key]);
    } else if (key === " " && !event.target.closest("button")) editor.chooseOther();
    else if (!editor.nudge(event)) return;
    event.preventDefault();
  }
});

document.querySelectorAll(".mark").forEach(drawMark);
$("#simulated").hidden = !study.simulated;
const begun = mayRun && (await api.resume());
if (begun) enter(begun);
else showWelcome();
