import Permit.Model.Block
import Permit.Model.Operation
import Permit.Model.Policy

/-! Panes. A pane is frozen when it opens: what it holds is what flows. -/

namespace Permit

inductive Request
  | agent (operation : Operation)
  | review (blocks : List UntrustedId)
  | server (name : String)
  | publish (id : ReadableId)
  deriving DecidableEq, Repr

def Request.isAgent : Request → Bool
  | .agent _ => true
  | _ => false

/-- A readable block that is withdrawn if the value at this place is accepted. -/
structure Replaced where
  value : Nat
  id : ReadableId
  label : Label
  day : Day
  datum : Datum
  deriving DecidableEq, Repr

inductive Subject
  | call (tool : String) (calls : List Arguments) (batch : Bool)
  | release (scope : Scope) (datum : Datum)
  | keep (replaces : List Replaced)
  | definitions (server : String) (pinned offered : Definitions)
  | publish (warnings : List String)
  | blocked (tool : Option String) (obstacle : Obstacle)
  deriving DecidableEq, Repr

inductive Standing
  | fromHandle
  | unknown
  | firstUse (id : ReadableId)
  | typed (id : ReadableId)
  | confirmed (id : ReadableId)
  | community
  | dataLiteral
  | fixed
  deriving DecidableEq, Repr

def Standing.isGated : Standing → Bool
  | .fromHandle | .unknown | .firstUse _ => true
  | _ => false

/-- How a value stood in the community when its pane opened. -/
structure Listing where
  item : String
  tool : String
  endorsements : Nat
  quorum : Nat
  disputed : Bool
  deriving DecidableEq, Repr

/-- Where a value of a call goes, and what follows from accepting it there. -/
structure Target where
  argument : Option Argument
  isKept : Bool := false
  isContent : Bool := false
  /-- The servers from whose output the value was taken, unless anything else had a part in it. -/
  servers : Option (List String) := none
  deriving DecidableEq, Repr

/-- When the user wrote a value in a block that does not authorise it. -/
structure Writing where
  id : ReadableId
  day : Day
  deriving DecidableEq, Repr

structure PaneValue where
  call : Nat
  at_ : String
  isKey : Bool
  datum : Datum
  standing : Standing
  from_ : List UntrustedId
  confirmedBefore : Bool
  listing : Option Listing := none
  target : Option Target := none
  written : Option Writing := none
  deriving DecidableEq, Repr

def PaneValue.argument (value : PaneValue) : Option Argument := value.target.bind (·.argument)

def PaneValue.servers (value : PaneValue) : Option (List String) := value.target.bind (·.servers)

/-- The argument for which its pane says that `accept` keeps it. -/
def PaneValue.keptAt (value : PaneValue) : Option Argument :=
  (value.target.filter (·.isKept)).bind (·.argument)

structure Instruction where
  id : ReadableId
  day : Day
  text : String
  deriving DecidableEq, Repr

structure Pane where
  id : PaneId
  day : Day
  request : Request
  subject : Subject
  values : List PaneValue
  sources : List Source
  instruction : Option Instruction
  takesGrant : Bool
  deriving DecidableEq, Repr

def parentsOf (values : List PaneValue) : List BlockRef :=
  let vouching := values.filterMap fun value =>
    match value.standing with
    | .firstUse id | .typed id | .confirmed id => some id
    | _ => none
  (sortedSet vouching).map .readable ++ (sortedSet (values.flatMap (·.from_))).map .untrusted

namespace Pane

/-- The values that need a decision, with their places in `values`. -/
def gated (pane : Pane) : List (PaneValue × Nat) :=
  pane.values.zipIdx.filter (·.1.standing.isGated)

def scope (pane : Pane) : Option Scope :=
  match pane.subject with
  | .call tool _ _ => some (.tool tool)
  | .release scope _ => some scope
  | .keep _ => some .read
  | _ => none

/-- The scope of the copy that accepting this gated value leaves, if it leaves one. -/
def keptScope (pane : Pane) (value : PaneValue) : Option Scope :=
  match pane.subject with
  | .call tool _ _ => value.keptAt.map (.argument tool)
  | _ => pane.scope

/-- How many calls it asks for. -/
def rows (pane : Pane) : Nat :=
  match pane.subject with
  | .call _ calls _ => calls.length
  | _ => 0

/-- An agent's request stands or falls whole, unless it is for several notes. -/
def isOneWhole (pane : Pane) : Bool := pane.request.isAgent && !pane.subject matches .keep _

def replaces (pane : Pane) : List Replaced :=
  match pane.subject with
  | .keep replaces => replaces
  | _ => []

def source (pane : Pane) (id : UntrustedId) : Option Source := pane.sources.find? (·.id = id)

def takesEach (pane : Pane) : Bool :=
  !(pane.subject matches .call _ _ true) && !pane.gated.isEmpty

def parents (pane : Pane) : List BlockRef :=
  parentsOf pane.values ++ pane.instruction.toList.map (.readable ·.id) ++
    (sortedSet (pane.values.filterMap (·.written.map (·.id)))).map .readable ++
    pane.replaces.map (.readable ·.id)

end Pane

abbrev Digest := Nat

end Permit
