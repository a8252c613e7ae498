// The audit's last result, the alarms, and a button that runs it again.

/** @import { View } from "../types.js" */
import { Refused, ask, send } from "../api.js";
import {
  button,
  count,
  el,
  empty,
  fill,
  heading,
  oneAtATime,
  problem,
  prose,
  sentence,
  time,
} from "../dom.js";
import { onPulse } from "../pulse.js";

/**
 * @typedef {{time: number, passed: boolean, records: number, root: string, confirmed: number, decisions: number,
 *   bits: number, findings: string[], finding_count: number, size?: number | null, alarms?: number,
 *   losses?: string[]}} Result
 * @typedef {{time: number, message: string}} Alarm
 */

const REPAIR = "`permit audit repair` rebuilds the tables from the log and clears the alarms";

/** @type {View} */
export async function audit(root, { signal }) {
  const [stage, raised] = [el("div", { role: "status" }), el("section", "stack tight")];
  /** How many alarms are drawn. */
  let known = 0;

  /** True if an alarm has come since the last audit, which then says nothing of it. */
  const draw = async () => {
    /** @type {{last: Result | null, records: number | null, alarms: Alarm[], alarm_count: number}} */
    const { last, records, alarms, alarm_count } = await ask("audit", {}, signal);
    known = alarm_count;
    const rows = alarms.map((alarm) =>
      el("li", "entry", time(alarm.time), el("p", "", sentence(alarm.message))),
    );
    const unlisted = alarm_count > rows.length ? `, of which these are the latest` : "";
    fill(
      raised,
      rows.length > 0 && [
        el("h2", "bad", `${count(alarm_count, "alarm")}${unlisted}`),
        el("ul", "card list", rows),
      ],
    ).hidden = rows.length === 0;
    const isOutdated = alarm_count > 0 && last?.alarms !== alarm_count;
    const words = "An audit changes nothing, and your agent can go on meanwhile.";
    fill(
      stage,
      last && !isOutdated ? result(last, records, alarm_count > 0) : empty("No result yet", words),
    );
    return isOutdated;
  };

  const replay = oneAtATime(async () => {
    const progress = el("progress", { max: "100", "aria-label": "Replaying the log" });
    try {
      do {
        const words = el("p", "", "Replaying the log…");
        fill(stage, el("div", "card padded stack tight", words, progress));
        await run((percent) => (progress.value = percent));
      } while (await draw());
    } catch (error) {
      fill(stage, problem(error));
    }
  });
  // Only an audit can tell what a repair would lose, so an alarm starts one.
  const refresh = async () => void ((await draw()) && replay());

  fill(
    root,
    heading(
      "Audit",
      "Every block is checked against the signed log when it is read. The audit replays all of it.",
      button("Run the audit", "main", replay),
    ),
    raised,
    stage,
  );
  await refresh();
  onPulse(({ state, connected }) => {
    if (connected && state.alarms !== known) refresh().catch(() => {});
  }, signal);
}

/** @param {(percent: number) => void} tell */
async function run(tell) {
  const { body } = await send("run-audit");
  const reader = /** @type {ReadableStream<BufferSource>} */ (body)
    .pipeThrough(new TextDecoderStream())
    .getReader();
  for (let rest = ""; ;) {
    const { done, value } = await reader.read();
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    for (const news of lines.map((line) => JSON.parse(line))) {
      if (news.problem) throw new Refused(news.problem, 500);
      tell(news.percent);
    }
  }
}

/**
 * @param {Result} last
 * @param {number | null} records
 * @param {boolean} isAlarmed
 */
function result(last, records, isAlarmed) {
  const later = (records ?? 0) - (last.size ?? Infinity);
  const since = later > 0 ? ` ${count(later, "record")} came later.` : "";
  /** @type {[string, number][]} */
  const counts = [
    ["Records replayed", last.records],
    ["Readable blocks of untrusted origin", last.confirmed],
    ["Accepting decisions that back them", last.decisions],
    ["Bits released by rules", last.bits],
  ];
  const facts = counts.flatMap(([name, number]) => [
    el("dt", "", name),
    el("dd", "", number.toLocaleString("en")),
  ]);
  const unlisted = last.finding_count - last.findings.length;
  const isSound = last.passed && !isAlarmed;
  const verdict = el(
    "h2",
    isSound ? "good" : "bad",
    last.passed && isAlarmed
      ? "An alarm is up, though the audit found no difference"
      : `The store ${last.passed ? "equals" : "differs from"} its replayed log`,
  );
  return el(
    "section",
    "card padded stack",
    el("div", "", verdict, el("p", "soft small", "As of ", time(last.time), `.${since}`)),
    el(
      "ul",
      "bullets",
      last.findings.map((finding) => el("li", "", sentence(finding))),
      unlisted > 0 && el("li", "", `And ${unlisted} more.`),
    ),
    el("dl", "facts", facts, el("dt", "", "Root"), el("dd", "", el("code", "", last.root))),
    !isSound && repair(last.losses),
  );
}

/** @param {string[] | undefined} losses */
function repair(losses) {
  if (!losses) return el("p", "", "Run the audit again to see what a repair would lose.");
  return el(
    "div",
    "stack tight",
    el("h2", "", "What a repair would lose"),
    el("p", "", prose(`${REPAIR}${losses.length > 0 ? ", at this cost:" : ". It loses nothing."}`)),
    losses.length > 0 &&
      el(
        "ul",
        "bullets",
        losses.map((loss) => el("li", "", prose(loss))),
      ),
  );
}
