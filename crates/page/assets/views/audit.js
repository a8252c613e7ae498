// The audit's last result, the alarms, and a button that runs it again.

/** @import { View } from "../types.js" */
import { Refused, ask, send } from "../api.js";
import { button, count, el, empty, fill, heading, problem, prose, sentence, time } from "../dom.js";

/**
 * @typedef {{time: number, passed: boolean, records: number, root: string, confirmed: number, decisions: number,
 *   bits: number, findings: string[], finding_count: number}} Result
 * @typedef {{time: number, message: string}} Alarm
 */

const REPAIR =
  "`permit audit repair` rebuilds the tables from the log, and clears the alarms. Run the audit again after it.";

/** @type {View} */
export async function audit(root, at) {
  /** @type {{last: Result | null, records: number | null, alarms: Alarm[], alarm_count: number}} */
  const { last, records, alarms, alarm_count } = await ask("audit", {}, at.signal);
  const stage = el("div", { role: "status" });
  const start = button("Run the audit", "main", async () => {
    const progress = el("progress", { max: "100", "aria-label": "Replaying the log" });
    fill(stage, el("div", "card padded stack tight", el("p", "", "Replaying the log…"), progress));
    try {
      await run((percent) => (progress.value = percent));
      await audit(root, at);
    } catch (error) {
      fill(stage, problem(error));
    }
  });
  const rows = alarms.map((alarm) =>
    el("li", "entry", time(alarm.time), el("p", "", sentence(alarm.message))),
  );
  fill(
    root,
    heading(
      "Audit",
      "Every block is checked against the signed log when it is read. The audit replays all of it.",
      start,
    ),
    fill(
      stage,
      last
        ? result(last, records)
        : empty(
            "Not run from this page yet",
            "It changes nothing, and your agent can go on meanwhile.",
          ),
    ),
    rows.length > 0 &&
      el(
        "section",
        "stack tight",
        el("h2", "caption", count(alarm_count, "alarm")),
        el("ul", "card list", rows),
        el("p", "soft small", prose(REPAIR)),
      ),
  );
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
 */
function result(last, records) {
  const since =
    records !== null && records > last.records
      ? ` ${count(records - last.records, "record")} came later.`
      : "";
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
  const verdict = el(
    "h2",
    last.passed ? "good" : "bad",
    `The store ${last.passed ? "equals" : "differs from"} its replayed log`,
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
    !last.passed && el("p", "", prose(REPAIR)),
  );
}
