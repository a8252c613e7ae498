import Permit.Model.Deposit

/-! Everything that can happen to the kernel. Time is among the inputs. -/

namespace Permit

structure Finding where
  value : Json
  read : List BlockRef
  verbatim : Bool

structure ToolResult where
  outcome : Outcome
  text : Option String := none
  structured : Option Json := none
  parts : List Json := []
  loss : Option String := none
  about : String := ""

inductive Event
  | agent (operation : Operation)
  | collect (pane : PaneId) (over : Bool)
  | answered (handle : Handle) (query : Query) (finding : Except String Finding)
  | returned (job : Job) (results : List ToolResult)
  | decide (pane : PaneId) (digest : Digest) (answer : Answer) (decider : Decider)
  | consult (pane : PaneId) (rule : Rule)
  | consultGrants (pane : PaneId)
  | runAccepted (pane : PaneId)
  | endGrant (grant : GrantId)
  | unanswered (pane : PaneId)
  | typed (text : String)
  | heard (text : String)
  | pasted (text about : String)
  | forget (id : ReadableId)
  | restore (id : ReadableId)
  | retyped (id : ReadableId) (text : String)
  | deposit (deposit : Deposit)
  | review (blocks : List UntrustedId)
  | publish (id : ReadableId) (warnings : List String)
  | pin (id : ReadableId) (pinned : Bool)
  | recallPinned
  | configure (settings : Settings)
  | offer (server : String) (definitions : Definitions)
  | notice (message : String) (quote : Option String)
  | day (day : Day)
  | lapse (through : ReadableId)
  | expire (pane : PaneId)
  | evict (through : UntrustedId) (bytes : Nat) (only : Option EvictionClass)
  | abandon (handle : Handle)

end Permit
