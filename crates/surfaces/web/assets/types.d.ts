// The shapes of the server's answers. Only the type checker reads this file.

export type Run = [
  kind: "plain" | "spelled" | "blank" | "alike" | "break",
  text: string,
  highlighted: boolean,
];
export type Zone = {
  runs: Run[];
  hidden: number;
  alikes: string[];
  reordered: string[];
  cut: number;
};
export type Part = { say: string; tone: string } | { zone: Zone };
export type Trouble = { cause: string; hint: string };
export type Paged<T> = { items: T[]; next?: number | null };

export type Verdict = "accept" | "once" | "reject";
export type Answer = { all: Verdict } | { each: Verdict[] } | "dismiss";
export type Field = { name: Zone | null; text: Zone; skipped?: number };
export type Excerpts = {
  places: { origin: string; fields: Field[] }[];
  more: number;
  partial: boolean;
};
export type PaneValue = {
  name: string;
  place: Zone | null;
  type: string;
  text: Zone;
  gated: boolean;
  /** Whether accepting it leaves a confirmed copy. */
  kept: boolean;
  reason: string;
  history: string | null;
  /** How it stands in the community, and whether the answer is shared. */
  community: string | null;
  disputed: boolean;
  replaces: Part[];
  excerpt?: Excerpts | null;
};
export type Cell = { column: number; value: number; odd: string | null };
export type Batch = {
  shared: { name: string; value: number }[];
  columns: string[];
  rows: Cell[][];
};
export type Pane = {
  id: string;
  digest: string;
  day: string;
  question: string;
  open: boolean;
  fate: string[];
  /** On a call, what accepting it does and does not set going. */
  when_it_runs: string | null;
  kind: "call" | "batch" | "release" | "keep" | "definitions" | "publish" | "blocked";
  /** What accepting it keeps, if an agent asks and there is anything to keep. */
  kept: string | null;
  /** Whether its values may be answered one by one. */
  each: boolean;
  /** Whether nothing that it decides was cut. */
  whole: boolean;
  body: Part[];
  values: PaneValue[];
  batch: Batch | null;
  sources: Part[];
  instruction: { day: string; text: Zone } | null;
};

export type Waiting = { id: string; headline: string };
export type State = {
  transcript: number;
  trouble: Trouble | null;
  alarms: number;
  alarm: string | null;
  audit_failed: boolean;
};
export type Pulse = { panes: Waiting[]; state: State; connected: boolean };
export type Block = {
  id: string;
  label: "typed" | "confirmed" | "community" | "untrusted";
  origin: string;
  day: string;
  text: Zone;
  about?: Zone | null;
  forgotten?: boolean;
  pinned?: boolean;
};

/** It fills `root`. `signal` ends when the owner goes elsewhere. */
export type View = (
  root: HTMLElement,
  at: { argument: string; signal: AbortSignal },
) => Promise<void>;
export type SharedItem = {
  id: string;
  text: Zone | null;
  standing: string;
  publisher: string | null;
};
