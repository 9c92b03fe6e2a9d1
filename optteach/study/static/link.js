// What the link says about the visitor, and the page that stands in for the study in a frame or a preview.

const link = new URLSearchParams(location.search);
const ID_PARAMETERS = ["participant", "PROLIFIC_PID", "workerId"];
const [assignment, turk] = [link.get("assignmentId"), link.get("turkSubmitTo")];
const preview = assignment === "ASSIGNMENT_ID_NOT_AVAILABLE"; // Mechanical Turk, before the task is accepted

export const participant = ID_PARAMETERS.map((name) => link.get(name)?.trim()).find(Boolean) ?? null;

/** Browsers block or wall off a frame's storage, so a run begun there could not be resumed. */
export const mayRun = !preview && window.self === window.top;

/** Put what this visitor can do in the place of Start. */
export function offerWayIn() {
  const $ = (id) => document.getElementById(id);
  $("start").hidden = true;
  $(preview ? "preview" : "framed").hidden = false;
  $("new-tab").href = $("address").textContent = location.href;
  if (assignment && turk?.startsWith("https://")) {
    Object.assign($("hand-in"), { hidden: false, action: `${turk.replace(/\/$/, "")}/mturk/externalSubmit` });
    $("hand-in").elements.assignmentId.value = assignment;
  }
}
