import Permit.Model.World

/-! All that the agent is ever told. -/

namespace Permit

structure Recalled where
  id : String
  text : String
  label : String
  scope : Option String
  argument : Option String
  day : Day
  deriving DecidableEq, Repr

def Recalled.ofReadable (block : Readable) : Recalled :=
  ⟨s!"r{block.id}", block.datum.text, block.label.name, block.label.scope.map (·.name),
    block.label.argument.map Argument.name, block.day⟩

def Recalled.ofPromoted (item : Promoted) : Recalled :=
  ⟨item.id, item.datum.text, "community", some item.tool, none, item.day⟩

/-- One constructor for each of the Rust type's. -/
inductive Reply
  | ok
  | issued (handle : Handle) (outcome : Option Outcome)
  | answered (handle : Handle) (found : Option Bool)
  | stopped (isEmpty : Bool)
  | kept (kept asked : Nat)
  | noSchema
  | noted (handle : Handle)
  | released (text : String)
  /-- Of a block that is `tooLarge`, the message gives the id and the size. `more` holds the limit,
  if more blocks than that match. -/
  | recalled (blocks tooLarge : List Recalled) (more : Option Nat)
  | declined
  | crowded
  | pending
  | invalid (complaint : Complaint)
  deriving DecidableEq, Repr

end Permit
