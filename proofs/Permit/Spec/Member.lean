import Permit.Protocol.Spec
import Permit.Spec.Play

/-!
A member of a community: a kernel whose community view comes from replaying a log. The view follows
`crates/core/engine/src/community_view.rs`.
-/

namespace Permit

/-- What a member holds of its community at one moment. -/
structure Replica where
  rules : Protocol.Rules
  log : Protocol.Log
  /-- The log's number for these bytes. -/
  item : Datum → Option Protocol.ItemId
  /-- The log's number for the definition that this member has pinned under this name. -/
  tool : Scope → Option Protocol.ToolId
  dayOf : (epoch : Nat) → Day
  /-- Its checkpoint is recent, and it has raised no alarm. -/
  hasAuthority : Bool := true

/-- For each tool and some bytes, the day since which they are promoted, if they are. -/
abbrev Promotions := Scope → Datum → Option Day

/-- It sees what is promoted, a query and a limit. It may return anything. -/
abbrev Retriever := Promotions → String → Nat → List Promoted

def Protocol.Item.promotedSince (item : Protocol.Item) (tool : Protocol.ToolId) : Option Nat :=
  item.stages.findSome? fun
    | (its, .promoted since) => if its = tool then some since else none
    | _ => none

namespace Replica

def promotions (replica : Replica) : Promotions := fun scope datum =>
  if replica.hasAuthority then
    (replica.item datum).bind fun id => (replica.tool scope).bind fun tool =>
      ((Protocol.itemAfter replica.rules replica.log id).promotedSince tool).map replica.dayOf
  else none

def listing (replica : Replica) (scope : Scope) (datum : Datum) : Option Listing := do
  let id ← replica.item datum
  let tool ← replica.tool scope
  let item := Protocol.itemAfter replica.rules replica.log id
  guard item.isPresent
  return ⟨toString id, toString tool, Protocol.weightOf (item.endorsers tool),
    replica.rules.quorumFor item.source, item.dispute.isSome⟩

def view (replica : Replica) (retriever : Retriever) : Community where
  promotes tool datum := (replica.promotions (.tool tool) datum).isSome
  search := retriever replica.promotions
  listing := replica.listing

/-- The log shows a quorum for these bytes at this tool, and no open dispute. -/
def HasQuorum (replica : Replica) (tool : String) (datum : Datum) : Prop :=
  replica.hasAuthority ∧ ∃ id its voters,
    replica.item datum = some id ∧ replica.tool (.tool tool) = some its ∧
    (Protocol.itemAfter replica.rules replica.log id).dispute = none ∧
    Protocol.IsQuorum replica.rules replica.log id its voters

end Replica

/-- Authorised with no community: typed, fixed, or accepted on one of this member's own panes. -/
def AuthorisedAtHome (env : Env) (run : Run) (conversation : List TypedMessage) :=
  Authorised env run { conversation }

/-- What a member's two runs share. -/
structure Member where
  agent : List Sight → Operation
  schedule : List Sight → Move
  retriever : Retriever
  conversation : List Sight → List TypedMessage := fun _ => []

/-- So many rounds, in each of which the kernel's community is the view of that round's replica.
The log may grow, or be replaced, between any two. -/
def Member.play (env : Env) (member : Member) (replica : List Sight → Replica) (hidden : Hidden)
    (run : Run) (rounds : Nat) : List Round :=
  let view seen := (replica seen).view member.retriever
  Permit.play env
    ⟨member.agent, member.schedule, fun seen => (view seen).promotes,
      fun seen => (view seen).search, member.conversation⟩
    { hidden with listing := fun seen _ => (view seen).listing } run [] rounds

end Permit
