import Permit.Model

/-!
Runs, and what their history can show. Action Integrity is stated in these terms. Of the gate they
use only `Place`, which says what keys a schema declares and is trusted.
-/

namespace Permit

/-- An event, and what the kernel made of it. -/
structure Record where
  event : Event
  step : Step

/-- Oldest first. -/
abbrev History := List Record

structure Run where
  facts : Facts := {}
  history : History := []

def Run.world (run : Run) (env : Env) (community : Community) : World := ⟨env, community, run.facts⟩

def Run.advance (run : Run) (env : Env) (community : Community) (event : Event) : Run :=
  let made := step (run.world env community) event
  ⟨run.facts.commit made.changes, run.history ++ [⟨event, made⟩]⟩

/-- Any events in any order, each under any community view. So nothing is assumed of the agent, the
reader, the tools, the deciders or the engine that drives the kernel. -/
inductive Reaches (env : Env) (start : Run) : Run → Prop
  | start : Reaches env start start
  | advance {run : Run} (community : Community) (event : Event) :
    Reaches env start run → Reaches env start (run.advance env community event)

def Closing.usesDecision : Closing → Bool
  | .ran _ | .released => true
  | _ => false

namespace Change

def opens : Change → Option Pane
  | ⟨.opened _, _, .pane pane⟩ => some pane
  | _ => none

def decides (change : Change) : Option PaneId :=
  match change.entry with
  | .decided pane _ => some pane
  | _ => none

/-- The pane whose acceptance it uses up, to run calls or to release bytes. -/
def uses (change : Change) : Option PaneId :=
  match change.entry with
  | .closed pane closing => if closing.usesDecision then some pane else none
  | _ => none

end Change

def logOf (history : History) : List Change := history.flatMap (·.step.changes)

/-- The panes that were put before the user. -/
def panesOf (history : History) : List Pane := (logOf history).filterMap Change.opens

/-- The user types these words, also over a typed block, or declares them in the configuration. -/
def Event.Enters (event : Event) (words : String) : Prop :=
  event = .typed words ∨ (∃ id, event = .retyped id words) ∨
    ∃ settings, event = .configure settings ∧ words ∈ settings.declared

/-- A decider gives this answer, naming the pane's digest, or a rule accepts the pane once. -/
def Event.Gives (env : Env) (event : Event) (pane : Pane) (answer : Answer) : Prop :=
  (∃ decider, event = .decide pane.id (env.digest pane) answer decider) ∨
    ∃ rule, event = .consult pane.id rule ∧ answer = .all .once

/-- The pane shows these bytes for this scope, and the answer has this verdict on them. -/
def Answer.Judges (answer : Answer) (pane : Pane) (scope : Scope) (datum : Datum)
    (verdict : Verdict) : Prop :=
  pane.scope = some scope ∧ ∃ nth value place,
    pane.gated[nth]? = some (value, place) ∧ value.datum = datum ∧ answer.verdict nth = some verdict

def WasEntered (history : History) (words : String) : Prop :=
  ∃ record ∈ history, record.event.Enters words

def WasTyped (env : Env) (history : History) (datum : Datum) : Prop :=
  ∃ words, WasEntered history words ∧ env.isTypedValue words datum.text

/-- The pane was displayed; later this answer was given on it, and was logged. -/
def WasAnswered (env : Env) (history : History) (pane : Pane) (answer : Answer) : Prop :=
  ∃ before record after, history = before ++ record :: after ∧ pane ∈ panesOf before ∧
    record.event.Gives env pane answer ∧
    ∃ change ∈ record.step.changes, ∃ decider keeps,
      change.entry = .decided pane.id ⟨answer, decider, keeps⟩

/-- A pane showed these bytes for this scope, and they were accepted for good. -/
def WasConfirmed (env : Env) (history : History) (scope : Scope) (datum : Datum) : Prop :=
  ∃ pane answer, WasAnswered env history pane answer ∧ answer.Judges pane scope datum .accept

/-- Every value on the pane was accepted, for good or once. -/
def WasApproved (env : Env) (history : History) (pane : Pane) : Prop :=
  ∃ answer, WasAnswered env history pane answer ∧ answer.acceptsAll ∧ answer.fits pane

/-- Why these bytes may go to this tool, in the step that makes these changes. -/
inductive Authorised (env : Env) (history : History) (community : Community)
    (changes : List Change) (tool : String) (datum : Datum) : Prop
  | typed : WasTyped env history datum → Authorised ..
  | confirmed : WasConfirmed env history (.tool tool) datum → Authorised ..
  /-- They were accepted for one call, on the pane that this very step uses up. -/
  | once (pane : Pane) (answer : Answer) :
    WasAnswered env history pane answer → answer.Judges pane (.tool tool) datum .once →
    pane.id ∈ changes.filterMap Change.uses → Authorised ..
  | community : community.promotes tool datum → Authorised ..

/-- The history accounts for a readable block with this label and these bytes. -/
def Vouches (env : Env) (history : History) (datum : Datum) : Label → Prop
  | .typed => ∃ words, WasEntered history words ∧ datum = .string words
  | .confirmed scope => WasConfirmed env history scope datum

/-- A value with nothing inside it. -/
def Json.IsLeaf : Json → Prop
  | .array elements => elements = []
  | .object members => members = []
  | _ => True

/-- The values that some JSON carries: its leaves, and the keys that the schema does not declare. -/
inductive Carries (codec : Codec) : Place → Json → Datum → Prop
  | leaf {place json} : json.IsLeaf → Carries codec place json (.of codec json)
  | key {place members key member} :
    (key, member) ∈ members → place.declares key = false →
      Carries codec place (.object members) (.string key)
  | member {place members key member datum} :
    (key, member) ∈ members → Carries codec (place.member key) member datum →
      Carries codec place (.object members) datum
  | element {place elements index element datum} :
    elements[index]? = some element → Carries codec (place.element index) element datum →
      Carries codec place (.array elements) datum

/-- Empty arguments carry no value. -/
def Call.Carries (codec : Codec) (tool : ToolDefinition) (call : Call) (datum : Datum) : Prop :=
  call.arguments ≠ [] ∧ Permit.Carries codec (.ofRoot tool.schema) (.object call.arguments) datum

/-- No work is under way for a handle that was never issued. -/
def Facts.RunsIssuedHandles (facts : Facts) : Prop :=
  ∀ handle ∈ facts.state.running, handle ≤ facts.state.counters.handles

/-- The history accounts for all that the stored pane says. -/
structure PaneStatus.IsBacked (env : Env) (history : History) (status : PaneStatus) : Prop where
  shown : status.pane ∈ panesOf history
  accepted : ∀ decision ∈ status.decision, decision.answer.acceptsAll →
    WasApproved env history status.pane
  released : status.closing = some .released → WasApproved env history status.pane

/-- These panes were each marked once in the log, and are still marked in the store. -/
structure Facts.Remembers (facts : Facts) (panes : List PaneId) (marked : PaneStatus → Bool) :
    Prop where
  once : panes.Nodup
  issued : ∀ id ∈ panes, id ≤ facts.state.counters.panes
  marked : ∀ id ∈ panes, ∀ status ∈ facts.panes, status.pane.id = id → marked status

/-- The store holds no trust that the history does not account for. It says nothing of the untrusted
tier, which may hold anything. -/
structure WellFormed (env : Env) (run : Run) : Prop where
  blocks : ∀ block ∈ run.facts.readables, Vouches env run.history block.datum block.label
  panes : ∀ status ∈ run.facts.panes, status.IsBacked env run.history
  numbered : (panesOf run.history).Pairwise (·.id < ·.id)
  counted : ∀ pane ∈ panesOf run.history, pane.id ≤ run.facts.state.counters.panes
  decided : run.facts.Remembers ((logOf run.history).filterMap Change.decides) (·.decision.isSome)
  used : run.facts.Remembers ((logOf run.history).filterMap Change.uses) (·.closing.isSome)
  running : run.facts.RunsIssuedHandles

end Permit
