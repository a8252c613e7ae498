import Permit.Model.Budget

/-! The part of a user's state that is a fold over the log's entries. -/

namespace Permit

structure Counters where
  handles : Nat := 0
  readable : Nat := 0
  untrusted : Nat := 0
  panes : Nat := 0
  deriving DecidableEq, Repr

/-- An accepted call that has started, and whose handle the agent has yet to collect. -/
structure Ran where
  handle : Handle
  outcome : Option Outcome
  deriving DecidableEq, Repr

structure State where
  day : Day := ""
  counters : Counters := {}
  /-- The panes that are not spent, and whether each is decided. -/
  livePanes : List (PaneId × Bool) := []
  running : List Handle := []
  instruction : Option ReadableId := none
  pinned : List ReadableId := []
  bitsSpent : Nat := 0
  lapsedThrough : Nat := 0
  evictedThrough : Nat := 0
  untrustedBytes : Nat := 0
  /-- The live panes whose calls have started. -/
  ran : List (PaneId × Ran) := []
  grants : List (GrantId × GrantUse) := []
  deriving DecidableEq, Repr

def Charge.apply (spent : Nat) : Charge → Nat
  | .spends bits => spent + bits
  | .refills => 0

/-- The live grants after this decision on `pane`. -/
def Decision.onGrants (decision : Decision) (pane : PaneId) (grants : List (GrantId × GrantUse)) :
    List (GrantId × GrantUse) :=
  let grants := decision.answer.grant.elim grants fun grant => mapInsert pane ⟨grant.tool, 0⟩ grants
  grants.map fun live =>
    (live.1, { live.2 with usedToday := live.2.usedToday + decision.decider.usesOf live.1 })

namespace State

def apply (state : State) : Entry → State
  | .readable id _ basis _ _ =>
    { state with
      counters.readable := id
      instruction :=
        if basis = .keyboard ∨ basis = .conversation then some id else state.instruction
      bitsSpent := if basis = .keyboard ∨ basis = .conversation then 0 else state.bitsSpent }
  | .pinned id pinned =>
    { state with
      pinned := if pinned then setInsert id state.pinned else state.pinned.filter (· ≠ id) }
  | .withdrawn id _ => { state with pinned := state.pinned.filter (· ≠ id) }
  | .lapsed through => { state with lapsedThrough := through }
  | .untrusted id handle _ _ _ bytes =>
    { state with
      counters.untrusted := id
      counters.handles := max state.counters.handles (handle.getD 0)
      untrustedBytes := state.untrustedBytes + bytes }
  | .evicted through bytes only =>
    { state with
      evictedThrough := if only = none then through else state.evictedThrough
      untrustedBytes := state.untrustedBytes - bytes }
  | .issued handle => { state with counters.handles := handle }
  | .started handle _ pane =>
    { state with
      counters.handles := handle
      running := setInsert handle state.running
      ran := (pane.filter (state.livePanes.lookup · |>.isSome)).elim state.ran
        (mapInsert · ⟨handle, none⟩ state.ran) }
  | .ended handle outcome told bits =>
    let outcome := if told then some outcome else none
    { state with
      running := state.running.filter (· ≠ handle)
      bitsSpent := state.bitsSpent + bits
      ran := state.ran.map fun ran =>
        (ran.1, if ran.2.handle = handle then ⟨handle, outcome⟩ else ran.2) }
  | .stopped _ => { state with bitsSpent := state.bitsSpent + ONE_OF_SEVERAL }
  | .grantEnded grant => { state with grants := state.grants.filter (·.1 ≠ grant) }
  | .opened pane =>
    { state with counters.panes := pane, livePanes := mapInsert pane false state.livePanes }
  | .decided pane decision =>
    { state with
      livePanes := mapInsert pane true state.livePanes
      bitsSpent := decision.charge.apply state.bitsSpent
      grants := decision.onGrants pane state.grants }
  | .closed pane _ =>
    { state with
      livePanes := state.livePanes.filter (·.1 ≠ pane)
      ran := state.ran.filter (·.1 ≠ pane) }
  | .day day =>
    { state with
      day
      bitsSpent := 0
      grants := state.grants.map fun live => (live.1, { live.2 with usedToday := 0 }) }
  | .restored _ | .pending _ | .preview | .notice | .policy => state

def hasLapsed (state : State) (id : ReadableId) (label : Label) : Bool :=
  label ≠ .typed && id ≤ state.lapsedThrough

def isLive (state : State) (block : Readable) : Bool :=
  !block.withdrawn && !state.hasLapsed block.id block.label

/-- Whether this many bits are left. -/
def affords (state : State) (settings : Settings) (bits : Nat) : Bool :=
  state.bitsSpent + bits ≤ settings.budget

/-- Whether the `outcome` rule may give an answer that costs up to this many bits. -/
def mayTell (state : State) (settings : Settings) (bits : Nat) : Bool :=
  settings.outcome && state.affords settings bits

def nextHandle (state : State) : Handle := state.counters.handles + 1

end State

end Permit
