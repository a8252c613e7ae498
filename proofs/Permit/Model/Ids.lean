/-! Identifiers, and the sorted lists that stand for the kernel's sets and maps. -/

namespace Permit

abbrev Handle := Nat
abbrev ReadableId := Nat
abbrev UntrustedId := Nat
abbrev PaneId := Nat
abbrev Day := String

inductive BlockRef
  | readable (id : ReadableId)
  | untrusted (id : UntrustedId)
  deriving DecidableEq, Repr

def setInsert (new : Nat) : List Nat → List Nat
  | [] => [new]
  | first :: rest =>
    if new < first then new :: first :: rest
    else if new = first then first :: rest
    else first :: setInsert new rest

def sortedSet (items : List Nat) : List Nat := items.foldr setInsert []

def mapInsert {κ α : Type} [LT κ] [DecidableLT κ] [DecidableEq κ] (key : κ) (value : α) :
    List (κ × α) → List (κ × α)
  | [] => [(key, value)]
  | first :: rest =>
    if key < first.1 then (key, value) :: first :: rest
    else if key = first.1 then (key, value) :: rest
    else first :: mapInsert key value rest

end Permit
