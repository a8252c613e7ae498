// A press counts only on a pane that has been there, in a window that had the focus, for long enough
// to be seen. So a press that was meant for something else cannot decide it. A click that accepts
// must also hit something that has stood still.

const STILL_MS = 600;
const LOOK_MS = 50;

/** @param {MouseEvent | KeyboardEvent} event A key can click too. */
function isByPointer(event) {
  return event instanceof MouseEvent && event.detail > 0;
}

export class Steady {
  #element;
  #tell;
  #place = "";
  #appeared = performance.now();
  #moved = performance.now();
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
    addEventListener("focus", () => this.appear(), { signal });
    document.addEventListener("visibilitychange", () => this.appear(), options);
    addEventListener("pointerdown", () => (this.#pressed = performance.now()), options);
  }

  /** There is something new to see before anything is pressed. */
  appear() {
    this.#appeared = performance.now();
    this.#tell(false);
  }

  /** Something else now lies under the pointer. */
  move() {
    this.#moved = performance.now();
    this.#tell(false);
  }

  /**
   * A click is judged by when it began, so holding the button down does not wait the delay out. A press
   * that comes too early starts the delay again, so a run of presses does not either.
   * @param {MouseEvent | KeyboardEvent} event
   * @param {boolean} accepts
   */
  allows(event, accepts) {
    this.#look();
    const at = isByPointer(event) ? this.#pressed : event.timeStamp;
    if (at - this.#appeared < STILL_MS) {
      this.appear();
      return false;
    }
    return !accepts || !isByPointer(event) || at - this.#moved >= STILL_MS;
  }

  #look() {
    const { x, y, width, height } = this.#element.getBoundingClientRect();
    const place = [x, y, width, height].map(Math.round).join();
    if (place !== this.#place) this.#moved = performance.now();
    this.#place = place;
    this.#tell(performance.now() - Math.max(this.#appeared, this.#moved) >= STILL_MS);
  }
}
