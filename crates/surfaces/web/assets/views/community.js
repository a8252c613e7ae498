// What the community shares, and for its operator who is in it and what its log holds.

/** @import { SharedItem, Zone } from "../types.js" */
import { ask } from "../api.js";
import { button, count, el, empty, fill, heading, prose } from "../dom.js";
import { pagedList } from "../list.js";
import { own, zone } from "../zone.js";

const SHELVES = {
  disputed: "Disputed",
  promoted: "Promoted",
  candidate: "Candidates",
  gone: "Evicted, expired or removed",
};

/** @type {import("../types.js").View} */
export async function shared(root, { signal }) {
  const { member, is_operator } = await ask("community", {}, signal);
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
  const sections = Object.entries(SHELVES).map(async ([shelf, title]) => {
    const canJudge = Boolean(member) && shelf !== "gone";
    const load = (/** @type {unknown} */ before) => ask("shared", { shelf, before }, signal);
    const list = await pagedList(
      load,
      (/** @type {SharedItem} */ item) => row(item, canJudge),
      null,
    );
    return list && section(title, list);
  });
  const lists = (await Promise.all(sections)).filter(Boolean);
  /** @type {SharedItem[]} */
  const asked = member?.spot_checks ?? [];
  const checks = el(
    "ul",
    "card list",
    asked.map((item) => row(item, true)),
  );
  fill(
    root,
    top,
    member && standing(member),
    asked.length > 0 && section("You are asked to look at these again", checks),
    lists.length > 0
      ? lists
      : empty("Nothing is shared yet", "`permit community publish` shares a confirmed block."),
  );
}

/** @type {import("../types.js").View} */
export async function identities(root, { signal }) {
  const top = heading(
    "Who is in your community",
    "`permit community` invites, revokes and logs findings.",
  );
  if (!(await ask("community", {}, signal)).is_operator)
    return void fill(root, top, forOperators());
  const load = (/** @type {unknown} */ before) => ask("identities", { before }, signal);
  /** @param {{id: string, standing: string, name: Zone | null, pool: Zone, finding: Zone | null}} who */
  const draw = (who) =>
    el(
      "li",
      "block",
      el("div", "row", el("b", "", who.id), who.name && own(who.name), "in", own(who.pool)),
      el("p", "soft small", who.standing),
      who.finding && el("div", "", el("p", "caption", "Finding"), own(who.finding)),
    );
  /** @type {{pools: {name: Zone, members: number, counting: number}[]}} */
  const { pools } = await load(undefined);
  const sizes = pools.map(({ name, members, counting }) =>
    el(
      "li",
      "block",
      own(name),
      el("p", "soft small", `${count(members, "member")}, ${counting} with weight`),
    ),
  );
  const list = await pagedList(load, draw, null);
  const { risk } = await ask("community-risk", {}, signal);
  fill(
    root,
    top,
    list
      ? [section("Pools", el("ul", "card list", sizes)), section("Identities, newest first", list)]
      : empty("Nobody has joined", "`permit community invite --pool NAME` prints an invitation."),
    risk && section("Risk", riskCard(risk)),
  );
}

/** @param {{premise: string, rows: [string, string][]}} risk */
function riskCard({ premise, rows }) {
  const figures = rows.map(([name, figure]) =>
    el("li", "block", el("div", "row apart", el("span", "soft", name), el("b", "", figure))),
  );
  const other = prose("`permit plan` gives them for the rates that you have measured.");
  return el(
    "div",
    "stack tight",
    el("p", "", premise),
    el("ul", "card list", figures),
    el("p", "soft small", other),
  );
}

/** @type {import("../types.js").View} */
export async function communityLog(root, { signal }) {
  const top = heading("The community's log", "Every member follows and checks it. Newest first.");
  if (!(await ask("community", {}, signal)).is_operator)
    return void fill(root, top, forOperators());
  /** @param {{entry: number, author: string, summary: Zone}} logged */
  const draw = ({ entry, author, summary }) =>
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

/** @param {{authority: boolean, alarm: string | null, trouble: Zone | null, waiting: number}} member */
function standing({ authority, alarm, trouble, waiting }) {
  const unsent =
    waiting > 0 && el("p", "soft", `Not logged yet: ${count(waiting, "record")} of yours.`);
  const words = authority
    ? "The log passes your checks, so a value needs no pane at a tool for which it is promoted."
    : "For now you confirm every value yourself.";
  const cause = alarm
    ? el("p", { class: "problem", role: "alert" }, prose(`ALARM: ${alarm}. Tell the operator.`))
    : trouble && zone(trouble);
  return el("section", "card padded stack", el("p", "", words), cause, unsent);
}

/**
 * @param {string} title
 * @param {Node} list
 */
function section(title, list) {
  return el("section", "stack tight", el("h2", "caption", title), list);
}

/**
 * @param {SharedItem} item
 * @param {boolean} canJudge
 */
function row({ id, text, standing: state, publisher }, canJudge) {
  const judge = button(`Judge ${id}`, "quiet", async () => {
    location.hash = `#/decide/${(await ask("check-item", { id })).pane}`;
  });
  const facts = el("p", "soft small", `${id}${publisher ? `, from ${publisher}` : ""}. ${state}`);
  return el(
    "li",
    "block",
    text && zone(text),
    el("div", "row apart", facts, canJudge && el("div", "actions", judge)),
  );
}
