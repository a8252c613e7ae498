// Decide: one pane at a time. Others queue below it, so that a new one moves nothing.

/** @import { Answer, Pane, Pulse, Verdict, View } from "../types.js" */
import { ask } from "../api.js";
import { count, el, fill, problem, toast } from "../dom.js";
import { Judging } from "../judging.js";
import { offerNotifications } from "../notify.js";
import { drawPane } from "../pane.js";
import { onHistory, onPulse } from "../pulse.js";
import { entryRow, latestEntries } from "./transcript.js";

const LATELY = 4;

/** Where the owner was when they opened a pane themselves. @type {{pane: string, hash: string} | undefined} */
let errand;

/** @param {string} pane */
export function confirmOnPane(pane) {
  errand = { pane, hash: location.hash };
  location.hash = `#/decide/${pane}`;
}

/** @type {View} */
export async function decide(root, { argument, signal }) {
  const [stage, queue, lately] = [
    el("div"),
    el("section", "stack tight"),
    el("section", "stack tight"),
  ];
  fill(root, stage, queue, lately);
  /** The panes that are known to be over, though the pulse may still list them. */
  const over = new Set();
  /** @type {Pulse | undefined} */
  let pulse;
  /** The pane on the stage, or "" if none waits. @type {string | undefined} */
  let current;
  let onStage = new AbortController();
  let wasListed = false;
  signal.addEventListener("abort", () => onStage.abort());

  /** @param {string} id */
  const put = async (id) => {
    onStage.abort();
    const { signal: mine } = (onStage = new AbortController());
    [current, wasListed] = [id, false];
    if (!id) return void fill(stage, calm());
    try {
      /** @type {Pane} */
      const pane = await ask("pane", { id }, mine);
      if (!pane.open) return end(id);
      const drawn = drawPane(pane, true);
      if (pane.when_it_runs) drawn.body.append(el("p", "soft small", pane.when_it_runs));
      void new Judging(pane, drawn, (answer) => send(pane, answer), mine);
      const hadFocus =
        stage.contains(document.activeElement) || document.activeElement?.contains(stage);
      fill(stage, drawn.element);
      scrollTo(0, 0);
      if (hadFocus) drawn.element.focus({ preventScroll: true });
    } catch (error) {
      if (!mine.aborted) fill(stage, el("div", "stack", el("h1", "", "Decide"), problem(error)));
    }
  };

  /**
   * @param {Pane} pane
   * @param {Answer} answer
   */
  const send = async ({ id, digest, kind, when_it_runs }, answer) => {
    await ask("decide", { id, digest, answer });
    const said = outcome(answer, kind === "keep");
    const next = when_it_runs && said.startsWith("accepted") ? ` ${when_it_runs}` : "";
    toast(`${id}: ${said}.${next}`);
    end(id);
  };

  /** @param {string} id */
  const end = (id) => {
    // The pulse can tell of an answer before the reply to it comes.
    if (over.has(id)) return;
    over.add(id);
    if (signal.aborted) return;
    if (errand?.pane === id) {
      location.replace(errand.hash);
      errand = undefined;
      return;
    }
    if (id === argument) history.replaceState(null, "", "#/decide");
    arrange();
  };

  const arrange = () => {
    if (!pulse) return;
    const open = pulse.panes.filter(({ id }) => !over.has(id));
    const isListed = open.some(({ id }) => id === current);
    if (current && wasListed && !isListed && !over.has(current)) return end(current);
    if (current === undefined || over.has(current) || (!current && open.length > 0))
      void put(open[0]?.id ?? "");
    wasListed ||= open.some(({ id }) => id === current);
    const others = open.filter(({ id }) => id !== current);
    const rows = others.map(({ id, headline }) =>
      el("li", "", el("a", { href: `#/decide/${id}` }, headline, el("span", "soft small", id))),
    );
    fill(
      queue,
      rows.length > 0 && [
        el("h2", "caption", `${count(rows.length, "more pane")} waiting`),
        el("ul", "card list queue", rows),
      ],
    );
  };

  const tellLately = async () => {
    const entries = await latestEntries(LATELY, signal);
    fill(
      lately,
      entries.length > 0 && [
        el("h2", "caption", "Lately"),
        el("ul", "card list", entries.map(entryRow)),
      ],
    );
  };

  if (argument) void put(argument);
  onPulse((news) => {
    if (news.state.trouble) {
      if (current === undefined) fill(stage, el("h1", "", "Decide"));
      return;
    }
    pulse = news;
    arrange();
  }, signal);
  onHistory(tellLately, signal);
}

function calm() {
  const words = "When your agent wants to use something that you did not type, it appears here.";
  return el(
    "div",
    "card empty",
    el("h1", "", "Nothing waits for you"),
    el("p", "", words),
    offerNotifications(),
  );
}

/**
 * @param {Answer} answer
 * @param {boolean} isReview
 */
function outcome(answer, isReview) {
  if (answer === "dismiss") return "dismissed";
  if ("all" in answer)
    return {
      accept: "accepted",
      once: isReview ? "left for later" : "accepted once",
      reject: "rejected",
    }[answer.all];
  /** @param {Verdict} verdict */
  const given = (verdict) => answer.each.filter((each) => each === verdict).length;
  if (isReview)
    return `${given("accept")} accepted, ${given("reject")} rejected, ${given("once")} left for later`;
  return answer.each.includes("reject") ? "declined" : "accepted";
}
