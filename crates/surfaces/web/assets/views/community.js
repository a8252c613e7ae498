// What the community shares, and for its operator who is in it and what its log holds.

/** @import { Identity, Report, SharedItem } from "../types.js" */
/** @import { View } from "./index.js" */
import { ask } from "../api.js";
import { button, count, el, empty, fill, heading, prose, section } from "../dom.js";
import { pagedList } from "../list.js";
import { drawReport } from "../report.js";
import { own, zone } from "../zone.js";

const STATES = {
  disputed: "Disputed",
  promoted: "Promoted",
  candidate: "Candidates",
  gone: "Evicted, expired or removed",
};

/** @type {View} */
export async function shared(root, { signal }) {
  const { member, spot_checks: asked, risk, is_operator } = await ask("community", {}, signal);
  const top = heading(
    "What your community shares",
    "Members wrote all of it. None of it is stored as yours.",
  );
  if (!member && !is_operator) {
    fill(
      root,
      top,
      empty("This home is in no community", "`permit community join` makes it a member."),
    );
    return;
  }
  const sections = Object.entries(STATES).map(async ([state, title]) => {
    const canJudge = Boolean(member) && state !== "gone";
    const list = await pagedList(
      (before) => ask("shared", { state, before }, signal),
      (item) => row(item, canJudge),
      null,
    );
    return list && section(title, list);
  });
  const lists = (await Promise.all(sections)).filter(Boolean);
  const checks = el(
    "ul",
    "card list",
    asked.map((item) => row(item, true)),
  );
  fill(
    root,
    top,
    member && card(member),
    asked.length > 0 && section("You are asked to look at these again", checks),
    lists.length > 0
      ? lists
      : empty("Nothing is shared yet", "`permit community publish` shares a confirmed block."),
    risk && section("Risk", card(risk)),
  );
}

/** @type {View} */
export async function identities(root, { signal }) {
  const top = heading(
    "Who is in your community",
    "`permit community` invites, revokes and logs findings.",
  );
  const { risk, is_operator } = await ask("community", {}, signal);
  if (!is_operator) return void fill(root, top, forOperators());
  /** @param {Identity} who */
  const draw = (who) =>
    el(
      "li",
      "block",
      el("div", "row", el("b", "", who.id), who.name && own(who.name), "in", own(who.pool)),
      el("p", "soft small", who.standing),
      who.finding && el("div", "", el("p", "caption", "Finding"), own(who.finding)),
    );
  const pools = await ask("pools", {}, signal);
  const sizes = pools.map(([name, members, counting]) =>
    el(
      "li",
      "block",
      own(name),
      el("p", "soft small", `${count(members, "member")}, ${counting} with weight`),
    ),
  );
  const list = await pagedList((before) => ask("identities", { before }, signal), draw, null);
  const measured = prose("`permit plan` gives the figures for the rates that you have measured.");
  fill(
    root,
    top,
    list
      ? [section("Pools", el("ul", "card list", sizes)), section("Identities, newest first", list)]
      : empty("Nobody has joined", "`permit community invite --pool NAME` prints an invitation."),
    risk && [section("Risk", card(risk)), risk.facts.length > 0 && el("p", "soft small", measured)],
  );
}

/** @param {Report} report */
function card(report) {
  return el("div", "card padded stack", drawReport(report));
}

/** @type {View} */
export async function communityLog(root, { signal }) {
  const top = heading("The community's log", "Every member follows and checks it. Newest first.");
  if (!(await ask("community", {}, signal)).is_operator)
    return void fill(root, top, forOperators());
  /** @param {[number, string, import("../types.js").Zone]} logged */
  const draw = ([entry, author, summary]) =>
    el(
      "li",
      "block",
      el("div", "row", el("span", "soft", String(entry)), el("b", "", author), own(summary)),
    );
  fill(
    root,
    top,
    await pagedList((before) => ask("community-log", { before }, signal), draw, null),
  );
}

function forOperators() {
  return empty(
    "This is for the operator",
    "It shows in the home that ran `permit community init`.",
  );
}

/**
 * @param {SharedItem} item
 * @param {boolean} canJudge
 */
function row({ id, text, standing: state, publisher }, canJudge) {
  const judge = button(`Judge ${id}`, "quiet", async () => {
    location.hash = `#/decide/${await ask("check-item", { id })}`;
  });
  const facts = el("p", "soft small", `${id}${publisher ? `, from ${publisher}` : ""}. ${state}`);
  return el(
    "li",
    "block",
    text && zone(text),
    el("div", "row apart", facts, canJudge && el("div", "actions", judge)),
  );
}
