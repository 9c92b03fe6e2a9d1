// The screens of the study, in the order welcome, task, pause, finish. The server says which round comes next.

import * as api from "./api.js";
import { Editor, describe } from "./editor.js";
import { drawMark, drawStill } from "./picture.js";

const SETTLE_MS = 350; // a double click must not answer the next round unseen
const TOOL_KEYS = { a: "add", delete: "delete", backspace: "delete", m: "merge", u: "undo" };
const PRACTICE = [
  "Try it: drag the bottom edge of the larger rectangle down over the green circle.",
  "Now a blue cross. Drag that rectangle away from it, or press Delete.",
  "Sometimes a clue fits already. Then you may change your guess or keep it.",
];
// The page does not say that every target is one rectangle, since the learner of the model does not know it either.
const COMING = {
  elicitation: "Next come short puzzles. Each shows several clues at once, and you update the rectangle as you see fit.",
  teaching: "The next game hides a shape of one or two rectangles. You get a clue each round, until your guess matches it exactly.",
};

const $ = (selector) => document.querySelector(selector);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const clue = ([row, col, inside]) => `${inside ? "green circle" : "blue cross"} at ${describe([row, col, row, col])}`;

const study = await api.outline();
const editor = new Editor($("#board"), study.grid, { changed, refused: (why) => say(why, "wrong") });
let view; // the server's last word on the run
let shownAt = 0;
let asked; // the guess that the server was last asked about
let checking = false;

function show(screen) {
  const arriving = $(`#${screen}`).hidden;
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== screen;
  if (arriving) scrollTo(0, 0);
  shownAt = performance.now();
}

const settled = () => performance.now() - shownAt >= SETTLE_MS;

function say(text, mood) {
  $("#status").textContent = text;
  $("#status").className = `status ${mood}`;
}

function judge(problem) {
  editor.warn(problem);
  if (problem) say(problem.message, "wrong");
  else say("✓ Your guess fits every clue.", "fits");
  $("#next").setAttribute("aria-disabled", Boolean(problem));
}

function changed() {
  for (const [tool, obstacle] of Object.entries(editor.obstacles)) $(`#${tool}`).setAttribute("aria-disabled", !!obstacle);
  check();
}

/** Ask about the guess on the board, with one request under way at a time. */
async function check() {
  const guess = () => JSON.stringify([view.step, editor.rectangles]);
  if (checking) return;
  checking = true;
  while (view.task && asked !== guess()) {
    const mine = (asked = guess());
    const answer = await api.check(view.step, editor.rectangles);
    if (mine !== guess() || editor.locked) continue;
    if (answer.status === 200) judge(answer.problem);
    else await catchUp();
  }
  checking = false;
}

async function submit() {
  if (editor.locked || !settled()) return;
  editor.locked = true;
  const answer = await api.move(view.step, editor.rectangles, Math.round(performance.now() - shownAt));
  editor.locked = false;
  if (answer.status === 200) enter(answer);
  else if (answer.problem) judge(answer.problem);
  else await catchUp();
}

/** The run has gone on in another tab, or the server no longer knows it. */
async function catchUp() {
  const latest = await api.resume();
  if (latest) enter(latest);
  else location.reload();
}

function enter(latest) {
  view = latest;
  const percent = Math.round(100 * view.progress);
  $("#progress").setAttribute("aria-valuenow", percent);
  $("#progress div").style.width = `${percent}%`;
  if (!view.task) showFinish();
  else if (view.ended && (view.ended.kind === "teaching" || view.ended.kind !== view.task.kind)) showPause();
  else showTask();
}

function showWelcome() {
  const cells = [[0, 1, true], [2, 2, true], [5, 4, true], [0, 4, false], [4, 1, false]];
  drawStill($("#welcome .board"), 6, { cells, rectangles: [[0, 0, 2, 2], [3, 4, 5, 5]] });
  const parts = [[study.elicitation, "short puzzle"], [study.teaching, "game"]].filter(([number]) => number);
  $("#outline").textContent = `After a quick practice you get ${parts.map((part) => count(...part)).join(" and ")}.`;
  $("#privacy").hidden = study.demo;
  show("welcome");
}

function showTask() {
  const { kind, number, round, cells, rectangles, problem } = view.task;
  const newest = kind === "elicitation" ? null : cells.at(-1);
  const [stage, title, prompt] = {
    practice: ["Practice", `Round ${round} of ${PRACTICE.length}`, PRACTICE[round - 1]],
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
  asked = JSON.stringify([view.step, rectangles]);
  editor.load(rectangles, cells, newest);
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
  $("#debrief").hidden = !view.results.length;
  $("#again").hidden = api.participant !== null;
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
  button.disabled = true;
  const answer = await api.join();
  button.disabled = false;
  if (answer.status === 200) enter(answer);
  else Object.assign($("#welcome-problem"), { hidden: false, textContent: answer.error });
});
$("#next").addEventListener("click", submit);
$("#continue").addEventListener("click", () => settled() && showTask());
for (const tool of new Set(Object.values(TOOL_KEYS))) $(`#${tool}`).addEventListener("click", () => editor.use(tool));
$("#copy").hidden = !navigator.clipboard; // browsers offer it only over HTTPS and on loopback
$("#copy").addEventListener("click", async () => {
  await navigator.clipboard.writeText(view.code);
  $("#copy").textContent = "Copied";
});
$("#again").addEventListener("click", () => {
  api.forget();
  location.reload();
});

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const key = event.key.toLowerCase();
  if (key === "enter") {
    if (event.repeat) event.preventDefault(); // a held key must not answer round after round
    else if (!event.target.closest("button")) $("section:not([hidden]) .primary")?.click();
  } else if (!$("#task").hidden) {
    if (Object.hasOwn(TOOL_KEYS, key)) {
      if (!event.repeat) editor.use(TOOL_KEYS[key]);
    } else if (!editor.nudge(event)) return;
    event.preventDefault();
  }
});

document.querySelectorAll(".mark").forEach(drawMark);
$("#simulated").hidden = !study.simulated;
const begun = await api.resume();
if (begun) enter(begun);
else showWelcome();
