import Permit.Model.Pane

/-! Grants: the person's "always allow calls like this". A grant's exact values are those of the
pane on which it was made. -/

namespace Permit

/-- An argument that takes any amount from 0 to `most`. -/
structure Ceiling where
  argument : Argument
  most : Nat
  deriving DecidableEq, Repr

/-- How later calls may differ from the one that was shown. In all else they must equal it. -/
structure Grant where
  tool : String
  /-- Each row of a batch is one use. -/
  perDay : Nat
  /-- Arguments that take anything that the agent writes, or takes from `servers`. -/
  free : List Argument := []
  servers : List String := []
  ceilings : List Ceiling := []
  deriving DecidableEq, Repr

/-- What the state knows of a live grant. -/
structure GrantUse where
  tool : String
  usedToday : Nat
  deriving DecidableEq, Repr

/-- The least whole number that it does not exceed, if it is written as digits, with or without a
decimal point. -/
def Datum.amount (datum : Datum) : Option Nat :=
  ((decimalParts datum.text.toList).map fun (whole, fraction) =>
    Json.decimal whole + if fraction.all (· = '0') then 0 else 1).filter (· < 2 ^ 64)

def Subject.calls : Subject → String → Bool
  | .call name _ _, tool => name = tool
  | _, _ => false

def Pane.wholeRow (pane : Pane) (row : Nat) : List (String × Bool × Datum) :=
  (pane.values.filter (·.call = row)).map fun value => (value.at_, value.isKey, value.datum)

/-- Whether one of its rows has the very values of a row of `other` that `counts`. -/
def Pane.repeatsAny (pane other : Pane) (counts : Nat → Bool) : Bool :=
  let theirs := ((List.range other.rows).filter counts).map other.wholeRow
  (List.range pane.rows).any fun row => theirs.contains (pane.wholeRow row)

namespace Grant

/-- Whether it can be made on this pane. It may loosen only arguments that the person saw. -/
def fits (grant : Grant) (shown : Pane) : Bool :=
  let valuesOf (argument : Argument) := shown.values.filter (·.argument = some argument)
  let holdsAmounts (argument : Argument) :=
    !grant.free.contains argument && !(valuesOf argument).isEmpty &&
      (valuesOf argument).all (·.datum.amount.isSome)
  shown.subject.calls grant.tool && (shown.takesGrant && grant.perDay > 0 &&
    grant.free.all (fun argument => !(valuesOf argument).isEmpty) &&
    grant.ceilings.all (holdsAmounts ·.argument))

def frees (grant : Grant) (value : PaneValue) : Bool := value.argument.any grant.free.contains

/-- The values of one row that are not free. -/
def boundRow (grant : Grant) (pane : Pane) (row : Nat) : List PaneValue :=
  pane.values.filter fun value => value.call = row && !grant.frees value

def allows (grant : Grant) (shown asked : PaneValue) : Bool :=
  asked.at_ = shown.at_ && asked.isKey = shown.isKey &&
    match grant.ceilings.find? (shown.argument = some ·.argument) with
    | some ceiling =>
      asked.datum.jsonType = shown.datum.jsonType && asked.datum.amount.any (· ≤ ceiling.most)
    | none => asked.datum = shown.datum

/-- Whether each row of `asked` is like some row of `shown` that the person did not leave out. -/
def covers (grant : Grant) (shown : Pane) (leftOut : List Nat) (asked : Pane) : Bool :=
  let granted := ((List.range shown.rows).filter (!leftOut.contains ·)).map (grant.boundRow shown)
  let isGranted (row : List PaneValue) := granted.any fun like =>
    like.length = row.length && (like.zip row).all fun pair => grant.allows pair.1 pair.2
  (asked.values.filter grant.frees).all (·.servers.any (·.all grant.servers.contains)) &&
    (List.range asked.rows).all fun row => isGranted (grant.boundRow asked row)

end Grant

end Permit
