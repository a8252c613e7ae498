// A press counts only on something that has stood still, in a window that had the focus, for long
// enough to be seen. So a click that was meant for something else cannot decide a pane.

const STILL_MS = 600;
const LOOK_MS = 50;

/** @param {MouseEvent | KeyboardEvent} event A key can click too. */
export function isByPointer(event) {
  return event instanceof MouseEvent && event.detail > 0;
}

export class Steady {
  #element;
  #tell;
  #place = "";
  #since = performance.now();
  /** When the pointer last went down. */
  #pressed = 0;

  /**
   * @param {HTMLElement} element
   * @param {(isSteady: boolean) => void} tell
   * @param {AbortSignal} signal
   */
  constructor(element, tell, signal) {
    this.#element = element;
    this.#tell = tell;
    const timer = setInterval(() => this.#look(), LOOK_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    const options = { signal, capture: true };
    addEventListener("focus", () => this.disturb(), { signal });
    document.addEventListener("visibilitychange", () => this.disturb(), options);
    addEventListener("pointerdown", () => (this.#pressed = performance.now()), options);
  }

  disturb() {
    this.#since = performance.now();
    this.#tell(false);
  }

  /**
   * A click is judged by when it began, so holding the button down does not wait the delay out.
   * @param {MouseEvent | KeyboardEvent} event
   */
  allows(event) {
    this.#look();
    return (isByPointer(event) ? this.#pressed : event.timeStamp) - this.#since >= STILL_MS;
  }

  #look() {
    const { x, y, width, height } = this.#element.getBoundingClientRect();
    const place = [x, y, width, height].map(Math.round).join();
    if (place !== this.#place) this.disturb();
    this.#place = place;
    this.#tell(performance.now() - this.#since >= STILL_MS);
  }
}
