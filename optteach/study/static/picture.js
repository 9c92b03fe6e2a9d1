// Draws the grid in SVG, in units of one cell. A rectangle is [top, left, bottom, right], inclusive,
// and a labelled cell is [row, column, inside].

const MARGIN = 0.4; // room to grab an edge that lies on the border

export function draw(parent, tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

export function drawBox(parent, [top, left, bottom, right], style, inset = 0) {
  const [width, height] = [right - left + 1 - 2 * inset, bottom - top + 1 - 2 * inset];
  return draw(parent, "rect", { class: style, x: left + inset, y: top + inset, width, height, rx: 0.06 });
}

export const boxOf = ([row, col]) => [row, col, row, col];

export function drawGrid(svg, size) {
  svg.replaceChildren();
  svg.setAttribute("viewBox", `${-MARGIN} ${-MARGIN} ${size + 2 * MARGIN} ${size + 2 * MARGIN}`);
  drawBox(svg, [0, 0, size - 1, size - 1], "ground");
  const lines = Array.from({ length: size - 1 }, (_, i) => `M0 ${i + 1}H${size}M${i + 1} 0V${size}`);
  draw(svg, "path", { class: "lines", d: lines.join("") });
}

export function drawCell(parent, [row, col, inside]) {
  if (inside) return draw(parent, "circle", { class: "green", cx: col + 0.5, cy: row + 0.5, r: 0.29 });
  return draw(parent, "path", { class: "blue", d: `M${col + 0.3} ${row + 0.3}l.4 .4m0 -.4l-.4 .4` });
}

/** A grid that cannot be edited. */
export function drawStill(svg, size, { cells, rectangles, target = [] }) {
  drawGrid(svg, size);
  for (const rectangle of rectangles) drawBox(svg, rectangle, "shape");
  for (const rectangle of target) drawBox(svg, rectangle, "target");
  for (const cell of cells) drawCell(svg, cell);
}

/** A sign of the legend. */
export function drawMark(svg) {
  svg.setAttribute("viewBox", "0 0 1 1");
  svg.setAttribute("aria-hidden", "true");
  if (svg.dataset.mark === "orange") drawBox(svg, [0, 0, 0, 0], "shape", 0.16);
  else drawCell(svg, [0, 0, svg.dataset.mark === "green"]);
}
