import Permit.Model.Change

/-! The part of a user's state that is a fold over the log's entries. -/

namespace Permit

structure Counters where
  handles : Nat := 0
  readable : Nat := 0
  untrusted : Nat := 0
  panes : Nat := 0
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
  deriving DecidableEq, Repr

def Decider.budgetedBits : Decider → Nat
  | .rule .smallAnswers bits => bits
  | _ => 0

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
  | .started handle _ _ =>
    { state with counters.handles := handle, running := setInsert handle state.running }
  | .ended handle _ _ => { state with running := state.running.filter (· ≠ handle) }
  | .opened pane =>
    { state with counters.panes := pane, livePanes := mapInsert pane false state.livePanes }
  | .decided pane decision =>
    { state with
      livePanes := mapInsert pane true state.livePanes
      bitsSpent := state.bitsSpent + decision.decider.budgetedBits }
  | .closed pane _ => { state with livePanes := state.livePanes.filter (·.1 ≠ pane) }
  | .day day => { state with day, bitsSpent := 0 }
  | .restored _ | .pending _ | .preview | .notice | .policy => state

def hasLapsed (state : State) (id : ReadableId) (label : Label) : Bool :=
  label ≠ .typed && id ≤ state.lapsedThrough

def isLive (state : State) (block : Readable) : Bool :=
  !block.withdrawn && !state.hasLapsed block.id block.label

def nextHandle (state : State) : Handle := state.counters.handles + 1

end State

end Permit
