import Permit.Spec.History

/-!
An agent at play against the kernel, and what two such plays may and may not have in common.
Reasoning Integrity is stated in these terms.
-/

namespace Permit

/-! ### What is left of a thing without the untrusted tier -/

def PaneValue.bare (value : PaneValue) : PaneValue :=
  { value with from_ := [], target := value.target.map ({ · with servers := none }) }

/-- A pane without its provenance, which names untrusted blocks and their servers. -/
def Pane.bare (pane : Pane) : Pane :=
  { pane with values := pane.values.map (·.bare), sources := [] }

def PaneStatus.bare (status : PaneStatus) : PaneStatus := { status with pane := status.pane.bare }

def State.bare (state : State) : State :=
  { state with counters.untrusted := 0, evictedThrough := 0, untrustedBytes := 0 }

def Facts.bare (facts : Facts) : Facts :=
  { facts with state := facts.state.bare, untrusteds := [], panes := facts.panes.map (·.bare) }

def Content.bare : Content → Content
  | .pane shown => .pane shown.bare
  | other => other

def Change.bare (change : Change) : Change := ⟨change.entry, [], change.content.bare⟩

/-- A job's parents go to the store, not to the tool or the agent. -/
def Next.bare : Next → Next
  | .run job calls => .run { job with parents := [] } calls
  | other => other

/-- Two states that differ only in the untrusted tier: its blocks, their number and size, what was
evicted, and the provenance on panes. Panes may be open, decided or spent, and work under way. -/
structure Matched (a b : Facts) : Prop where
  same : a.bare = b.bare
  running : a.RunsIssuedHandles

/-! ### The transcript -/

def transcriptOf (changes : List Change) : List Change := changes.filter (·.entry.isTranscript)

/-- The part of the transcript that is about panes and what `outcome` tells, without provenance.
Previews and notices are left out. -/
def gistOf (changes : List Change) : List Change :=
  (changes.filter fun change =>
    change.entry.isTranscript && change.entry ≠ .preview && change.entry ≠ .notice).map (·.bare)

/-! ### The parties -/

/-- What one round shows to the agent. It is more than a real agent sees: every effect with its tool
calls, all the readable blocks, and the whole policy. -/
structure Sight where
  operation : Option Operation
  effect : Next
  readables : List Readable
  policy : Policy
  deriving DecidableEq

/-- What happens in a round. Of a reader's answer, a tool's result or a paste it gives only the
fact. -/
inductive Move
  | operation
  | collect (pane : PaneId) (over : Bool)
  | answer (handle : Handle)
  | result (handle : Handle)
  | paste
  | typed (text : String)
  | heard (text : String)
  | forget (id : ReadableId)
  | restore (id : ReadableId)
  | retyped (id : ReadableId) (text : String)
  | pin (id : ReadableId) (pinned : Bool)
  | recallPinned
  | configure (settings : Settings)
  | offer (server : String) (definitions : Definitions)
  | day (day : Day)
  | lapse (through : ReadableId)
  | abandon (handle : Handle)
  | runAccepted (pane : PaneId)
  | endGrant (grant : GrantId)

/-- What two runs share. Each may adapt to all that the agent has seen. An agent that tosses coins
is one such function for each way that they can fall. -/
structure Shared where
  agent : List Sight → Operation
  schedule : List Sight → Move
  /-- What the community promotes. Its listings are each run's own. -/
  promotes : List Sight → String → Datum → Bool := fun _ _ _ => false
  search : List Sight → String → Nat → List Promoted := fun _ _ _ => []
  /-- The messages of the conversation that each round belongs to, and their ages. -/
  conversation : List Sight → List TypedMessage := fun _ => []

/-- What each run has of its own. Each may adapt to the whole store and the whole history. -/
structure Hidden where
  reader : Run → Handle → Query × Except String Finding
  tools : Run → Handle → Job × List ToolResult
  paste : Run → String × String
  /-- What happens before each round. Only events that are `isAside` count. -/
  asides : Run → List Event
  /-- How candidates stand in the community, in each round. -/
  listing : List Sight → Run → Scope → Datum → Option Listing := fun _ _ _ _ => none

def Shared.context (shared : Shared) (hidden : Hidden) (run : Run) (seen : List Sight) : Context :=
  ⟨⟨shared.promotes seen, shared.search seen, hidden.listing seen run⟩, shared.conversation seen⟩

/-- Decisions, expiry, silent eviction, notices, the owner's deposits, reviews and requests to
publish, and new definitions from a server that is pinned already. -/
def Event.isAside (policy : Policy) : Event → Bool
  | .decide .. | .consult .. | .consultGrants _ | .unanswered _ | .expire _ | .evict ..
  | .notice .. | .deposit _ | .review _ | .publish .. => true
  | .offer server _ => (policy.pins.lookup server).isSome
  | _ => false

def Move.event (operation : Operation) (hidden : Hidden) (run : Run) : Move → Event
  | .operation => .agent operation
  | .collect pane over => .collect pane over
  | .answer handle => .answered handle (hidden.reader run handle).1 (hidden.reader run handle).2
  | .result handle =>
    .returned { (hidden.tools run handle).1 with handle } (hidden.tools run handle).2
  | .paste => .pasted (hidden.paste run).1 (hidden.paste run).2
  | .typed text => .typed text
  | .heard text => .heard text
  | .forget id => .forget id
  | .restore id => .restore id
  | .retyped id text => .retyped id text
  | .pin id pinned => .pin id pinned
  | .recallPinned => .recallPinned
  | .configure settings => .configure settings
  | .offer server definitions => .offer server definitions
  | .day today => .day today
  | .lapse through => .lapse through
  | .abandon handle => .abandon handle
  | .runAccepted pane => .runAccepted pane
  | .endGrant grant => .endGrant grant

/-! ### The play -/

/-- The run after these asides, and their changes. -/
def Run.aside (env : Env) (context : Context) (run : Run) : List Event → Run × List Change
  | [] => (run, [])
  | event :: rest =>
    if event.isAside run.facts.policy then
      let later := (run.advance env context event).aside env context rest
      (later.1, (step (run.world env context) event).changes ++ later.2)
    else run.aside env context rest

structure Round where
  asides : List Change
  changes : List Change
  sight : Sight
  after : Run

def round (env : Env) (shared : Shared) (hidden : Hidden) (run : Run) (seen : List Sight) : Round :=
  let context := shared.context hidden run seen
  let aside := run.aside env context (hidden.asides run)
  let event := (shared.schedule seen).event (shared.agent seen) hidden aside.1
  let made := step (aside.1.world env context) event
  let after := aside.1.advance env context event
  let operation :=
    if shared.schedule seen matches .operation then some (shared.agent seen) else none
  ⟨aside.2, made.changes, ⟨operation, made.next.bare, after.facts.readables, after.facts.policy⟩,
    after⟩

/-- So many rounds, from a state in which the agent has `seen` this much. -/
def play (env : Env) (shared : Shared) (hidden : Hidden) (run : Run) (seen : List Sight) :
    Nat → List Round
  | 0 => []
  | rounds + 1 =>
    let first := round env shared hidden run seen
    first :: play env shared hidden first.after (seen ++ [first.sight]) rounds

def changesOf (rounds : List Round) : List Change :=
  rounds.flatMap fun round => round.asides ++ round.changes

/-- All that was put before the user, as one list with no marks between rounds. -/
def transcript (rounds : List Round) : List Change := transcriptOf (changesOf rounds)

def gist (rounds : List Round) : List Change := gistOf (changesOf rounds)

/-- Between which rounds the decisions and expiries fell: how many transcript entries about panes
came before each round. It does not say what they were. -/
def timing (rounds : List Round) : List Nat := rounds.map fun round => (gistOf round.asides).length

/-- The agent's operations, its replies and its tool calls, in order. -/
def behaviour (rounds : List Round) : List Sight := rounds.map (·.sight)

end Permit
