// Remembers which heights of a pane have been on the screen, so that a key cannot accept what was
// jumped over.

/** What stays in view from one look to the next has been shown. What flies past has not. */
const LOOK_MS = 150;
/** The share of the screen that a new page repeats. */
const OVERLAP = 0.15;
const SLACK_PX = 1;
const MARGIN_PX = 24;

/** @typedef {[top: number, bottom: number]} Span Measured from the top of the content. */

export class Seen {
  #content;
  #width = 0;
  /** In order, and apart. @type {Span[]} */
  #shown = [];
  /** @type {Span | undefined} */
  #lastView;

  /**
   * @param {HTMLElement} content
   * @param {AbortSignal} signal
   */
  constructor(content, signal) {
    this.#content = content;
    const timer = setInterval(() => this.#look(), LOOK_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /**
   * Whether all of `parts` has been on the screen, or is now. If not, it turns to the first that has not.
   * @param {Element[]} parts From the top down.
   */
  reach(parts) {
    const view = this.#view();
    const [top, bottom] = view;
    const spans = parts.map((part) => {
      const box = part.getBoundingClientRect();
      return /** @type {Span} */ ([top + box.top, top + box.bottom]);
    });
    if (firstGap(spans, joined(this.#shown, view)) === undefined) return true;
    const gap = firstGap(spans, this.#shown) ?? top;
    const page = gap - top - innerHeight * OVERLAP;
    const end = spans[spans.length - 1][1];
    if (gap < top - SLACK_PX) scrollBy(0, page);
    else if (gap >= bottom - SLACK_PX) scrollBy(0, Math.min(page, end - bottom + MARGIN_PX));
    return false;
  }

  /** @returns {Span} */
  #view() {
    const { top, width } = this.#content.getBoundingClientRect();
    // At another width, other text stands at each height.
    if (width !== this.#width) [this.#width, this.#shown, this.#lastView] = [width, [], undefined];
    return [-top, innerHeight - top];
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
