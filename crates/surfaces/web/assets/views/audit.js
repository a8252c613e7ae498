// The audit's last result, the alarms, and a button that runs it again.

/** @import { AuditProgress, AuditState } from "../types.js" */
/** @import { View } from "./index.js" */
import { Refused, ask, send } from "../api.js";
import {
  button,
  count,
  el,
  empty,
  errorBox,
  fill,
  heading,
  oneAtATime,
  sentence,
  time,
} from "../dom.js";
import { drawReport } from "../report.js";
import { onUpdate } from "../updates.js";

/** @type {View} */
export async function audit(root, { signal }) {
  const [place, raised] = [el("div", { role: "status" }), el("section", "stack tight")];
  /** How many alarms are drawn. */
  let known = 0;

  /** True if an alarm has come since the last audit, which then says nothing of it. */
  const draw = async () => {
    const { last, alarms, alarm_count, is_outdated } = await ask("audit", {}, signal);
    known = alarm_count;
    const rows = alarms.map(([at, message]) =>
      el("li", "entry", time(at), el("p", "", sentence(message))),
    );
    const unlisted = alarm_count > rows.length ? `, of which these are the latest` : "";
    fill(
      raised,
      rows.length > 0 && [
        el("h2", "bad", `${count(alarm_count, "alarm")}${unlisted}`),
        el("ul", "card list", rows),
      ],
    ).hidden = rows.length === 0;
    const words = "An audit changes nothing, and your agent can go on meanwhile.";
    fill(place, last ? result(last) : empty("No result yet", words));
    return is_outdated;
  };

  const replay = oneAtATime(async () => {
    const progress = el("progress", { max: "100", "aria-label": "Replaying the log" });
    try {
      do {
        const words = el("p", "", "Replaying the log…");
        fill(place, el("div", "card padded stack tight", words, progress));
        await run((percent) => (progress.value = percent));
      } while (await draw());
    } catch (error) {
      fill(place, errorBox(error));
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
    place,
  );
  await refresh();
  onUpdate(({ state, connected }) => {
    if (connected && state.alarms !== known) refresh().catch(() => {});
  }, signal);
}

/** @param {(percent: number) => void} tell */
async function run(tell) {
  const { body } = await send("run-audit", {});
  const reader = /** @type {ReadableStream<BufferSource>} */ (body)
    .pipeThrough(new TextDecoderStream())
    .getReader();
  for (let rest = ""; ;) {
    const { done, value } = await reader.read();
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      /** @type {AuditProgress} */
      const progress = JSON.parse(line);
      if ("error" in progress) throw new Refused(progress.error, 500);
      tell(progress.percent);
    }
  }
}

/** @param {NonNullable<AuditState["last"]>} last */
function result([report, at, later]) {
  const since = later > 0 ? ` ${count(later, "record")} came later.` : "";
  const when = el("p", "soft small", "As of ", time(at), `.${since}`);
  return el("section", "card padded stack", drawReport(report), when);
}
