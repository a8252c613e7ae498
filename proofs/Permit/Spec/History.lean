import Permit.Model

/-!
Runs, and what their history can show. Action Integrity is stated in these terms. Of the gate they
use only `Place`, which says what keys a schema declares and is trusted. They also read a tool's
`keep` and `fixed` settings, and an amount, as the kernel does.
-/

namespace Permit

/-- An event, the policy that it met, and what the kernel made of it. -/
structure Record where
  event : Event
  policy : Policy
  step : Step

/-- Oldest first. -/
abbrev History := List Record

structure Run where
  facts : Facts := {}
  history : History := []
  /-- The readable blocks that release 0.1.0 had stored before the history began. -/
  inherited : List (Label × Datum) := []

/-- What a step is given beside its event and the store. -/
structure Context where
  community : Community := {}
  conversation : List TypedMessage := []

def Run.world (run : Run) (env : Env) (context : Context) : World :=
  ⟨env, context.community, context.conversation, run.facts⟩

def Run.advance (run : Run) (env : Env) (context : Context) (event : Event) : Run :=
  let made := step (run.world env context) event
  ⟨run.facts.commit made.changes, run.history ++ [⟨event, run.facts.policy, made⟩], run.inherited⟩

/-- Any events in any order, each under any community view and in any conversation. So nothing is
assumed of the agent, the reader, the tools, the deciders or the engine that drives the kernel. -/
inductive Reaches (env : Env) (start : Run) : Run → Prop
  | start : Reaches env start start
  | advance {run : Run} (context : Context) (event : Event) :
    Reaches env start run → Reaches env start (run.advance env context event)

namespace Change

def stores (change : Change) : Option ReadableId :=
  match change.entry with
  | .readable id .. => some id
  | _ => none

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
  | .started _ _ pane => pane
  | .closed pane .released => some pane
  | _ => none

end Change

def logOf (history : History) : List Change := history.flatMap (·.step.changes)

/-- The panes that were put before the user. -/
def panesOf (history : History) : List Pane := (logOf history).filterMap Change.opens

/-- The user says these words to an agent, types them to be remembered, also over a typed block, or
declares them in the configuration. -/
def Event.Enters (event : Event) (words : String) : Basis → Prop
  | .conversation => event = .heard words
  | .keyboard => event = .typed words ∨ ∃ id, event = .retyped id words
  | .configuration => ∃ settings, event = .configure settings ∧ words ∈ settings.declared
  | .accepted .. => False

/-- A decider gives this answer, naming the pane's digest, or a rule accepts the pane once. -/
def Event.Gives (env : Env) (event : Event) (pane : Pane) (answer : Answer) : Prop :=
  (∃ decider, event = .decide pane.id (env.digest pane) answer decider) ∨
    ∃ rule, event = .consult pane.id rule ∧ answer = .all .once

/-- The pane puts this value to the decider, and the answer has this verdict on it. -/
def Answer.Says (answer : Answer) (pane : Pane) (value : PaneValue) (verdict : Verdict) : Prop :=
  ∃ nth place, pane.gated[nth]? = some (value, place) ∧ answer.verdict nth = some verdict

/-- The pane shows these bytes for this scope, and the answer has this verdict on them. -/
def Answer.Judges (answer : Answer) (pane : Pane) (scope : Scope) (datum : Datum)
    (verdict : Verdict) : Prop :=
  pane.scope = some scope ∧ ∃ value, answer.Says pane value verdict ∧ value.datum = datum

/-- The pane says that `accept` keeps these bytes with this scope, and the answer accepts them. If
the agent asked, for anything but several notes, it accepts all the rest too. -/
structure Answer.Keeps (answer : Answer) (pane : Pane) (scope : Scope) (datum : Datum) : Prop where
  whole : pane.isOneWhole → answer.acceptsAll
  accepted : ∃ value,
    answer.Says pane value .accept ∧ value.datum = datum ∧ pane.keptScope value = some scope

/-- These words were entered in this way, and stored as the block `id`. -/
def WasEntered (history : History) (basis : Basis) (id : ReadableId) (words : String) : Prop :=
  ∃ record ∈ history,
    record.event.Enters words basis ∧ ∃ change ∈ record.step.changes, change.stores = some id

/-- These words were typed to an agent, as the message `id`. -/
abbrev WasHeard (history : History) := WasEntered history .conversation

/-- The pane was displayed, and later this answer to it was logged. `how` holds of the history
before that step, and of the step's event. -/
def WasDecided (history : History) (pane : Pane) (answer : Answer) (how : History → Event → Prop) :
    Prop :=
  ∃ before record after, history = before ++ record :: after ∧ pane ∈ panesOf before ∧
    how before record.event ∧ ∃ change ∈ record.step.changes, ∃ decision,
      change.entry = .decided pane.id decision ∧ decision.answer = answer

/-- A decider or a rule gave this answer. -/
def WasAnswered (env : Env) (history : History) (pane : Pane) (answer : Answer) : Prop :=
  WasDecided history pane answer fun _ event => event.Gives env pane answer

/-- A pane showed these bytes, to be kept with this scope, and they were accepted for good. -/
def WasConfirmed (env : Env) (history : History) (scope : Scope) (datum : Datum) : Prop :=
  ∃ pane answer, WasAnswered env history pane answer ∧ answer.Keeps pane scope datum

/-! ### Grants -/

/-- A person answered the pane `shown`, naming its digest, with this grant. -/
def WasMade (env : Env) (history : History) (shown : Pane) (grant : Grant) (leftOut : List Nat) :
    Prop :=
  WasDecided history shown (.always grant leftOut) fun _ event => grant.fits shown ∧
    ∃ channel, event = .decide shown.id (env.digest shown) (.always grant leftOut) (.person channel)

def HasEnded (log : List Change) (id : GrantId) : Prop :=
  ∃ change ∈ log, change.entry = .grantEnded id

/-- The uses that this grant's decisions have taken since the day last changed. -/
def usesToday (log : List Change) (id : GrantId) : Nat :=
  log.foldl (init := 0) fun used change =>
    match change.entry with
    | .decided _ decision => used + decision.decider.usesOf id
    | .day _ => 0
    | _ => used

/-- `asked` stands where `shown` stood. It has the same bytes and type, or else the same type and an
amount that is no more than that argument's ceiling. -/
structure Grant.Allows (grant : Grant) (shown asked : PaneValue) : Prop where
  place : asked.at_ = shown.at_ ∧ asked.isKey = shown.isKey
  value : asked.datum = shown.datum ∨ ∃ ceiling ∈ grant.ceilings,
    shown.argument = some ceiling.argument ∧ asked.datum.jsonType = shown.datum.jsonType ∧
      ∃ amount, asked.datum.amount = some amount ∧ amount ≤ ceiling.most

/-- The agent wrote the value, or took it from the grant's servers alone. -/
def Grant.Lists (grant : Grant) (value : PaneValue) : Prop :=
  ∃ servers, value.servers = some servers ∧ servers ⊆ grant.servers

/-- The calls on `asked` are like those for which the grant was made. -/
structure Grant.Covers (grant : Grant) (shown : Pane) (leftOut : List Nat) (asked : Pane) :
    Prop where
  tool : ∃ calls batch, asked.subject = .call grant.tool calls batch
  free : ∀ value ∈ asked.values, grant.frees value → grant.Lists value
  /-- Each row answers, value for value, to one shown row that was not left out. So it has no value
  that is not free, beyond those. -/
  bound : ∀ row < asked.rows, ∃ like < shown.rows, like ∉ leftOut ∧
    (grant.boundRow shown like).length = (grant.boundRow asked row).length ∧
    ∀ pair ∈ (grant.boundRow shown like).zip (grant.boundRow asked row), grant.Allows pair.1 pair.2

/-- A person made the grant `id`. It has not ended, has a use left today for each row of the pane,
and covers it. -/
def IsCovered (env : Env) (history : History) (asked : Pane) (id : GrantId) : Prop :=
  ∃ shown grant leftOut, shown.id = id ∧ WasMade env history shown grant leftOut ∧
    ¬HasEnded (logOf history) id ∧ usesToday (logOf history) id + asked.rows ≤ grant.perDay ∧
    grant.Covers shown leftOut asked

/-- The pane was accepted once by a grant that covered it then. -/
def WasGranted (env : Env) (history : History) (pane : Pane) : Prop :=
  WasDecided history pane (.all .once) fun before event =>
    event = .consultGrants pane.id ∧ ∃ id, IsCovered env before pane id

/-- This answer accepted the pane, for good or once, but for the rows that it leaves out. -/
structure WasApproved (env : Env) (history : History) (pane : Pane) (answer : Answer) : Prop where
  accepts : answer.acceptsAll
  fits : answer.fits pane
  given : WasAnswered env history pane answer ∨ (answer = .all .once ∧ WasGranted env history pane)

/-! ### What a call may carry -/

/-- A value with nothing inside it. -/
def Json.IsLeaf : Json → Prop
  | .array elements => elements = []
  | .object members => members = []
  | _ => True

/-- `Carries codec place here json argument datum`: `json`, which lies at the argument `here`,
carries `datum` at `argument`. Its values are its leaves, and the keys that the schema does not
declare. Such a key is at no argument, and nor is anything under it. -/
inductive Carries (codec : Codec) :
    Place → Option Argument → Json → Option Argument → Datum → Prop
  | leaf {place here json} : json.IsLeaf → Carries codec place here json here (.of codec json)
  | key {place here members key member} :
    (key, member) ∈ members → place.declares key = false →
      Carries codec place here (.object members) none (.string key)
  | member {place here members key member argument datum} :
    (key, member) ∈ members →
      Carries codec (place.member key) (if place.declares key then here.map (· ++ [key]) else none)
        member argument datum →
      Carries codec place here (.object members) argument datum
  | element {place here elements index element argument datum} :
    elements[index]? = some element →
      Carries codec (place.element index) here element argument datum →
      Carries codec place here (.array elements) argument datum

/-- Empty arguments carry no value. -/
def ToolDefinition.Takes (codec : Codec) (tool : ToolDefinition) (arguments : Arguments)
    (argument : Option Argument) (datum : Datum) : Prop :=
  arguments ≠ [] ∧ Carries codec (.ofRoot tool.schema) (some []) (.object arguments) argument datum

abbrev Call.Carries (codec : Codec) (tool : ToolDefinition) (call : Call) :=
  tool.Takes codec call.arguments

/-- One of the tool's `fixed` arguments carries these bytes there. -/
def Tool.Fixes (codec : Codec) (tool : Tool) (argument : Option Argument) (datum : Datum) : Prop :=
  ∃ fixed ∈ tool.fixed, tool.definition.Takes codec [fixed] argument datum

/-- A boolean, or a string of one word that does not read as a number. -/
def Datum.IsSmall (env : Env) (datum : Datum) : Prop :=
  datum.jsonType = .boolean ∨
    (datum.jsonType = .string ∧ env.isOneWord datum.text ∧ env.readsAsNumber datum.text = false)

/-- One of these calls carries the value at this argument. Either the tool's `keep` names the
argument, or the value is small and every call carries it there. -/
def MayKeep (env : Env) (tool : Tool) (calls : List Arguments) (argument : Argument)
    (datum : Datum) : Prop :=
  (∃ call ∈ calls, tool.definition.Takes env.codec call argument datum) ∧
    (tool.keeps argument ∨
      (datum.IsSmall env ∧ ∀ call ∈ calls, tool.definition.Takes env.codec call argument datum))

/-- The pane was opened when this policy was in force. -/
def WasOpened (history : History) (policy : Policy) (pane : Pane) : Prop :=
  ∃ record ∈ history,
    record.policy = policy ∧ ∃ change ∈ record.step.changes, change.opens = some pane

/-- These bytes were accepted for the whole tool, on the pane of a `confirm`. -/
def WasReleased (env : Env) (history : History) (tool : String) (datum : Datum) : Prop :=
  ∃ pane answer held, WasAnswered env history pane answer ∧
    pane.subject = .release (.tool tool) held ∧ answer.Judges pane (.tool tool) datum .accept

/-- Calls to this tool were accepted whole, on a pane that said that it would keep these bytes for
this argument, and the rules of that time let it. -/
def WasKept (env : Env) (history : History) (name : String) (argument : Argument) (datum : Datum) :
    Prop :=
  ∃ pane answer calls batch, WasAnswered env history pane answer ∧
    pane.subject = .call name calls batch ∧ answer.acceptsAll ∧
    answer.Keeps pane (.argument name argument) datum ∧
    ∃ policy tool, WasOpened history policy pane ∧ policy.tool name = some tool ∧
      MayKeep env tool calls argument datum

/-- Why these bytes may go to this argument of this tool, in the step that makes these changes.
Words that were only remembered, by `Event.typed` or `Event.retyped`, are no reason. -/
inductive Authorised (env : Env) (run : Run) (context : Context) (changes : List Change)
    (tool : String) (argument : Option Argument) (datum : Datum) : Prop
  /-- They are words of a recent message of this step's conversation. -/
  | heard (message : TypedMessage) (words : String) :
    message ∈ context.conversation → message.ageMs < run.facts.policy.settings.typedForMs →
    WasHeard run.history message.id words → env.isTypedValue words datum.text → Authorised ..
  /-- They are words of a value that the settings declare now. -/
  | declared (words : String) :
    words ∈ run.facts.policy.settings.declared → env.isTypedValue words datum.text → Authorised ..
  | released : WasReleased env run.history tool datum → Authorised ..
  /-- Release 0.1.0 had kept them for this tool. -/
  | inherited : (.confirmed (.tool tool), datum) ∈ run.inherited → Authorised ..
  /-- They were kept from an accepted call, for this very argument. -/
  | kept (its : Argument) :
    argument = some its → WasKept env run.history tool its datum → Authorised ..
  /-- They were accepted, for good or once, on the pane that this very step uses up. -/
  | accepted (pane : Pane) (answer : Answer) (verdict : Verdict) :
    WasAnswered env run.history pane answer → answer.Judges pane (.tool tool) datum verdict →
    verdict ≠ .reject → pane.id ∈ changes.filterMap Change.uses → Authorised ..
  /-- They are on the pane that this very step uses up, which a live grant of the person covered. -/
  | granted (pane : Pane) (value : PaneValue) :
    WasGranted env run.history pane → pane.scope = some (.tool tool) → value ∈ pane.values →
    value.datum = datum → pane.id ∈ changes.filterMap Change.uses → Authorised ..
  /-- The owner's settings now fix them, at this very argument. -/
  | fixed (its : Tool) :
    run.facts.policy.tool tool = some its → its.Fixes env.codec argument datum → Authorised ..
  | community : context.community.promotes tool datum → Authorised ..

/-! ### Well-formed states -/

/-- The history accounts for this readable block. -/
def Vouches (env : Env) (history : History) (block : Readable) : Prop :=
  match block.label with
  | .typed => ∃ words, WasEntered history block.basis block.id words ∧ block.datum = .string words
  | .confirmed scope => WasConfirmed env history scope block.datum

/-- Release 0.1.0 stored this block. It knew neither conversations nor arguments. -/
def Run.Inherits (run : Run) (block : Readable) : Prop :=
  (block.label, block.datum) ∈ run.inherited ∧
    block.basis ≠ .conversation ∧ block.label.argument = none

/-- The pane offers to keep no more than the rules of this policy allow. -/
structure Pane.KeepsLittle (env : Env) (policy : Policy) (pane : Pane) : Prop where
  release : ∀ scope datum, pane.subject = .release scope datum → scope.argument? = none
  call : ∀ name calls batch, pane.subject = .call name calls batch → pane.request.isAgent ∧
    ∀ value ∈ pane.values, ∀ argument, value.keptAt = some argument →
      ∃ tool, policy.tool name = some tool ∧ MayKeep env tool calls argument value.datum

/-- No work is under way for a handle that was never issued. -/
def Facts.RunsIssuedHandles (facts : Facts) : Prop :=
  ∀ handle ∈ facts.state.running, handle ≤ facts.state.counters.handles

/-- The history accounts for all that the stored pane says. -/
structure PaneStatus.IsBacked (env : Env) (history : History) (status : PaneStatus) : Prop where
  shown : status.pane ∈ panesOf history
  accepted : ∀ decision ∈ status.decision, decision.answer.acceptsAll →
    WasApproved env history status.pane decision.answer
  made : ∀ decision ∈ status.decision, ∀ grant leftOut, decision.answer = .always grant leftOut →
    WasMade env history status.pane grant leftOut

/-- The state lists each pane that is not closed. -/
def Facts.ListsLivePanes (facts : Facts) : Prop :=
  ∀ status ∈ facts.panes, status.closing = none →
    (facts.state.livePanes.lookup status.pane.id).isSome

/-- The pane is closed, or its call has started. -/
def PaneStatus.IsSpent (state : State) (status : PaneStatus) : Prop :=
  status.closing.isSome ∨ (state.ran.lookup status.pane.id).isSome

/-- The log accounts for what the state says of a live grant. -/
structure GrantUse.IsLogged (log : List Change) (id : GrantId) (use : GrantUse) : Prop where
  made : id ∈ log.filterMap Change.decides
  tool : ∀ change ∈ log, ∀ decision, change.entry = .decided id decision →
    ∀ grant ∈ decision.answer.grant, grant.tool = use.tool
  live : ¬HasEnded log id
  used : usesToday log id = use.usedToday

/-- It does so for each, and no grant ends or is used before it is made. -/
structure State.TracksGrants (state : State) (log : List Change) : Prop where
  live : ∀ live ∈ state.grants, live.2.IsLogged log live.1
  unmade : ∀ id, id ∉ log.filterMap Change.decides → ¬HasEnded log id ∧ usesToday log id = 0

/-- These panes were each marked once in the log, and are still marked in the store. -/
structure Facts.Remembers (facts : Facts) (panes : List PaneId)
    (marked : State → PaneStatus → Prop) : Prop where
  once : panes.Nodup
  issued : ∀ id ∈ panes, id ≤ facts.state.counters.panes
  marked : ∀ id ∈ panes, ∀ status ∈ facts.panes, status.pane.id = id → marked facts.state status

/-- The store holds no trust that the history does not account for, but what it inherited. It says
nothing of the untrusted tier, which may hold anything. -/
structure WellFormed (env : Env) (run : Run) : Prop where
  blocks : ∀ block ∈ run.facts.readables, Vouches env run.history block ∨ run.Inherits block
  offers : ∀ policy pane, WasOpened run.history policy pane → pane.KeepsLittle env policy
  panes : ∀ status ∈ run.facts.panes, status.IsBacked env run.history
  numbered : (panesOf run.history).Pairwise (·.id < ·.id)
  counted : ∀ pane ∈ panesOf run.history, pane.id ≤ run.facts.state.counters.panes
  decided : run.facts.Remembers ((logOf run.history).filterMap Change.decides)
    fun _ status => status.decision.isSome
  used : run.facts.Remembers ((logOf run.history).filterMap Change.uses) PaneStatus.IsSpent
  running : run.facts.RunsIssuedHandles
  live : run.facts.ListsLivePanes
  rows : ∀ pane ∈ panesOf run.history, ∀ name calls batch, pane.subject = .call name calls batch →
    ∀ value ∈ pane.values, value.call < calls.length
  grants : run.facts.state.TracksGrants (logOf run.history)

end Permit
