import Permit.Model.State

/-! One user's stored state: what a store must answer after it has committed some changes. -/

namespace Permit

/-- Each list has its newest member first, and each search gives the newest match. -/
structure Facts where
  state : State := {}
  policy : Policy := {}
  readables : List Readable := []
  untrusteds : List Untrusted := []
  panes : List PaneStatus := []
  deriving DecidableEq, Repr

namespace Change

def onPolicy (change : Change) (policy : Policy) : Policy :=
  match change with
  | ⟨.policy, _, .policy new⟩ => new
  | _ => policy

def onReadables (change : Change) (blocks : List Readable) : List Readable :=
  let mark (id : ReadableId) (withdrawn : Bool) :=
    blocks.map fun block => if block.id = id then { block with withdrawn } else block
  match change with
  | ⟨.readable id label basis _ day, _, .readable datum⟩ =>
    ⟨id, label, basis, datum, day, false⟩ :: blocks
  | ⟨.withdrawn id _, _, _⟩ => mark id true
  | ⟨.restored id, _, _⟩ => mark id false
  | _ => blocks

def onUntrusteds (change : Change) (blocks : List Untrusted) : List Untrusted :=
  match change with
  | ⟨.untrusted id handle origin _ day _, parents, .untrusted payload⟩ =>
    ⟨id, handle, origin, day, parents, some payload⟩ :: blocks
  | ⟨.evicted through _ only, _, _⟩ =>
    blocks.map fun block =>
      if block.id ≤ through ∧ (only = none ∨ only = EvictionClass.of block.handle block.origin)
      then { block with payload := none } else block
  | _ => blocks

def onPanes (change : Change) (panes : List PaneStatus) : List PaneStatus :=
  match change with
  | ⟨.opened _, _, .pane pane⟩ => ⟨pane, none, none⟩ :: panes
  | ⟨.decided id decision, _, _⟩ =>
    panes.map fun status => if status.pane.id = id then { status with decision } else status
  | ⟨.closed id closing, _, _⟩ =>
    panes.map fun status => if status.pane.id = id then { status with closing } else status
  | _ => panes

end Change

namespace Facts

def apply (facts : Facts) (change : Change) : Facts where
  state := facts.state.apply change.entry
  policy := change.onPolicy facts.policy
  readables := change.onReadables facts.readables
  untrusteds := change.onUntrusteds facts.untrusteds
  panes := change.onPanes facts.panes

def commit (facts : Facts) (changes : List Change) : Facts := changes.foldl apply facts

def readable (facts : Facts) (id : ReadableId) : Option Readable :=
  facts.readables.find? (·.id = id)

def live (facts : Facts) (id : ReadableId) : Option Readable :=
  (facts.readable id).filter facts.state.isLive

def untrusted (facts : Facts) (id : UntrustedId) : Option Untrusted :=
  facts.untrusteds.find? (·.id = id)

def held (facts : Facts) (handle : Handle) : Option Untrusted :=
  facts.untrusteds.find? (·.handle = some handle)

def pane (facts : Facts) (id : PaneId) : Option PaneStatus := facts.panes.find? (·.pane.id = id)

end Facts

end Permit
