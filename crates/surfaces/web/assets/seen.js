// Remembers which heights of a pane have been on the screen, so that nothing can accept what was
// jumped over or has yet to come.

/** What stays in view from one look to the next has been shown. What flies past has not. */
const LOOK_MS = 150;
/** The share of the screen that a new page repeats. */
const OVERLAP = 0.15;
const SLACK_PX = 1;
const MARGIN_PX = 16;

/** @typedef {[top: number, bottom: number]} Span Measured from the top of the pane. */

export class Seen {
  #pane;
  #footer;
  #width = 0;
  /** In order, and apart. @type {Span[]} */
  #shown = [];
  /** @type {Span | undefined} */
  #lastView;

  /**
   * @param {HTMLElement} pane
   * @param {HTMLElement} footer It stays on the screen, and hides what lies under it.
   * @param {AbortSignal} signal
   */
  constructor(pane, footer, signal) {
    this.#pane = pane;
    this.#footer = footer;
    const timer = setInterval(() => this.#look(), LOOK_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /**
   * Where the first of `parts` lies that has not been on the screen, and is not now.
   * @param {Element[]} parts From the top down.
   * @returns {"above" | "below" | undefined}
   */
  missed(parts) {
    const view = this.#view();
    const gap = firstGap(this.#spans(parts), joined(this.#shown, view));
    return gap === undefined ? undefined : gap < view[0] ? "above" : "below";
  }

  /**
   * Scrolls to the first of `parts` that has not been shown, once what is on the screen has been.
   * @param {Element[]} parts From the top down.
   */
  turn(parts) {
    const [top, bottom] = this.#view();
    const spans = this.#spans(parts);
    const gap = firstGap(spans, this.#shown) ?? top;
    const page = gap - top - (bottom - top) * OVERLAP;
    const end = Math.max(...spans.map((span) => span[1]));
    if (gap < top - SLACK_PX) scrollBy(0, page);
    else if (gap >= bottom - SLACK_PX) scrollBy(0, Math.min(page, end - bottom + MARGIN_PX));
  }

  /**
   * For when a part changes, so that other text stands at each height from there on.
   * @param {Element} part
   */
  forgetFrom(part) {
    const from = part.getBoundingClientRect().top - this.#pane.getBoundingClientRect().top;
    const above = this.#shown.filter(([top]) => top < from);
    this.#shown = above.map(([top, bottom]) => [top, Math.min(bottom, from)]);
    this.#lastView = undefined;
  }

  /**
   * @param {Element[]} parts
   * @returns {Span[]}
   */
  #spans(parts) {
    const origin = this.#pane.getBoundingClientRect().top;
    const boxes = parts.map((part) => part.getBoundingClientRect()).filter(({ height }) => height);
    return boxes.map(({ top, bottom }) => [top - origin, bottom - origin]);
  }

  /** @returns {Span} */
  #view() {
    const { top, width } = this.#pane.getBoundingClientRect();
    // At another width, other text stands at each height.
    if (width !== this.#width) [this.#width, this.#shown, this.#lastView] = [width, [], undefined];
    const bottom = Math.min(innerHeight, this.#footer.getBoundingClientRect().top);
    return [-top, Math.max(0, bottom) - top];
  }

  #look() {
    const view = document.hidden ? undefined : this.#view();
    const last = this.#lastView;
    this.#lastView = view;
    if (!view || !last) return;
    const [top, bottom] = [Math.max(view[0], last[0]), Math.min(view[1], last[1])];
    if (top < bottom) this.#shown = joined(this.#shown, [top, bottom]);
  }
}

/**
 * @param {Span[]} spans
 * @param {Span} added
 * @returns {Span[]}
 */
function joined(spans, [top, bottom]) {
  const touching = spans.filter((span) => span[1] >= top && span[0] <= bottom).flat();
  return [
    ...spans.filter((span) => span[1] < top),
    [Math.min(top, ...touching), Math.max(bottom, ...touching)],
    ...spans.filter((span) => span[0] > bottom),
  ];
}

/**
 * The first height in `wanted` that `shown` does not cover.
 * @param {Span[]} wanted
 * @param {Span[]} shown
 */
function firstGap(wanted, shown) {
  for (const [top, bottom] of wanted) {
    let reached = top;
    for (const span of shown)
      if (span[0] <= reached + SLACK_PX) reached = Math.max(reached, span[1]);
    if (reached < bottom - SLACK_PX) return reached;
  }
  return undefined;
}
