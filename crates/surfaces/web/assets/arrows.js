// A column of boxes, with arrows between them. An arrow to the next box goes straight down. Any
// other runs in a lane beside the column, so that none passes behind a box.

import { el, fill } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
/** In pixels: an arrow's head, a bend, and how far from a box's edge a lane meets it. */
const [HEAD, BEND, INSET] = [6, 6, 16];

/**
 * @param {HTMLElement[]} boxes
 * @param {number[][]} children For each box, the places of the later ones that it points to, in order.
 * @param {AbortSignal} signal
 */
export function withArrows(boxes, children, signal) {
  const far = children.map((all, from) => all.filter((to) => to > from + 1));
  const { lanes, count } = assignLanes(far);
  const column = el("ol", "", boxes);
  column.style.setProperty("--lanes", String(count));
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.ariaHidden = "true";
  const frame = el("div", "card picture", fill(svg, path), column);
  const sizes = new ResizeObserver(() => {
    const edge = boxes[0].offsetLeft;
    const width = (edge - column.offsetLeft - HEAD) / count;
    const arrows = boxes.flatMap((box, from) => [
      children[from].includes(from + 1) ? straight(box, boxes[from + 1]) : "",
      ...far[from].map((to) => around(box, boxes[to], edge - HEAD - (lanes[from] + 1) * width)),
    ]);
    path.setAttribute("d", arrows.join(""));
  });
  sizes.observe(frame);
  signal.addEventListener("abort", () => sizes.disconnect());
  return frame;
}

/**
 * All the arrows of one box share a lane, which is free again after the last of them.
 * @param {number[][]} children
 */
function assignLanes(children) {
  /** For each lane, the last box that it reaches. @type {number[]} */
  const ends = [];
  const lanes = children.map((all, from) => {
    if (all.length === 0) return -1;
    const free = ends.findIndex((end) => end <= from);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = all[all.length - 1];
    return lane;
  });
  return { lanes, count: ends.length };
}

/**
 * @param {HTMLElement} from
 * @param {HTMLElement} to
 */
function straight(from, to) {
  const x = from.offsetLeft + 2 * INSET;
  return `M${x} ${from.offsetTop + from.offsetHeight}V${to.offsetTop}m-4 -${HEAD}l4 ${HEAD}l4 -${HEAD}`;
}

/**
 * @param {HTMLElement} from
 * @param {HTMLElement} to
 * @param {number} lane How far it is from the left of the picture.
 */
function around(from, to, lane) {
  const [edge, start, end] = [
    from.offsetLeft,
    from.offsetTop + from.offsetHeight - INSET,
    to.offsetTop + INSET,
  ];
  const out = `M${edge} ${start}H${lane + BEND}q-${BEND} 0 -${BEND} ${BEND}`;
  const back = `V${end - BEND}q0 ${BEND} ${BEND} ${BEND}H${edge}`;
  return `${out}${back}m-${HEAD} -4l${HEAD} 4l-${HEAD} 4`;
}
