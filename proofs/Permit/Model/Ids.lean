/-! Identifiers, and the sorted lists that stand for the kernel's sets and maps. -/

namespace Permit

abbrev Handle := Nat
abbrev ReadableId := Nat
abbrev UntrustedId := Nat
abbrev PaneId := Nat
/-- A grant has the number of the pane on which it was made. -/
abbrev GrantId := Nat
abbrev Day := String

inductive BlockRef
  | readable (id : ReadableId)
  | untrusted (id : UntrustedId)
  deriving DecidableEq, Repr

variable {κ : Type} [LT κ] [DecidableLT κ] [DecidableEq κ]

def setInsert (new : κ) : List κ → List κ
  | [] => [new]
  | first :: rest =>
    if new < first then new :: first :: rest
    else if new = first then first :: rest
    else first :: setInsert new rest

def sortedSet (items : List κ) : List κ := items.foldr setInsert []

def mapInsert {α : Type} (key : κ) (value : α) : List (κ × α) → List (κ × α)
  | [] => [(key, value)]
  | first :: rest =>
    if key < first.1 then (key, value) :: first :: rest
    else if key = first.1 then (key, value) :: rest
    else first :: mapInsert key value rest

end Permit
