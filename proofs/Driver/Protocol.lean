import Driver.Decode
import Driver.Render
import Permit.Protocol.Model

/-! Runs the protocol's model, in the text of `crates/testing/differential/src/protocol/run.rs`. -/

namespace Driver.Protocol
open Permit.Protocol

instance : Decode Class := ⟨named [("agent", .agent), ("tool", .tool), ("file", .file)]⟩

instance : Decode Verdict := ⟨named [("accept", .accept), ("reject", .reject)]⟩

instance : Decode Rules := ⟨fun j => do
  let [agent, tool, file] ← (field j "class_quorums" : Option (List Nat)) | none
  return ⟨← field j "curated", ← field j "quorum",
    fun | .agent => agent | .tool => tool | .file => file, ← field j "pools", ← field j "seats",
    ← field j "accept_bar", ← field j "pool_seats", ← field j "hostile", ← field j "hostile_seats",
    ← field j "max_weight", ← field j "submissions", ← field j "open_disputes",
    ← field j "overturns", ← field j "finalisations", ← field j "expiry"⟩⟩

instance : Decode Event := ⟨variant fun
  | "submit", j => return .submit (← field j "who") (← field j "item") (← field j "class")
  | "judge", j =>
    return .judge (← field j "who") (← field j "item") (← field j "tool") (← field j "verdict")
  | "leave", who => (decode who).map .leave
  | "admit", j => return .admit (← field j "pool") (← field j "weight")
  | "epoch", _ => some .epoch
  | "revoke", who => (decode who).map .revoke
  | "finding", who => (decode who).map .finding
  | "pardon", who => (decode who).map .pardon
  | "remove", item => (decode item).map .remove
  | "spot_check", j => return .spotCheck (← field j "who") (← field j "item")
  | _, _ => none⟩

def flawName : Flaw → String
  | .outOfRange => "OutOfRange" | .hostilePromote => "HostilePromote"
  | .hostileVindicate => "HostileVindicate" | .hostileEvict => "HostileEvict"
  | .panelUnfillable => "PanelUnfillable"

def inertName : Inert → String
  | .noMember => "NoMember" | .outOfBounds => "OutOfBounds" | .barred => "Barred"
  | .overQuota => "OverQuota" | .duplicate => "Duplicate" | .absent => "Absent"
  | .notPromoted => "NotPromoted" | .stale => "Stale" | .noAuthority => "NoAuthority"
  | .poolFull => "PoolFull"

def outcomeName : Outcome → String
  | .done => "Done" | .endorsed => "Endorsed" | .froze => "Froze" | .seated => "Seated"
  | .vindicated => "Vindicated" | .evicted => "Evicted" | .corroborated => "Corroborated"
  | .inert why => s!"Inert({inertName why})"

instance : Render Class := ⟨fun
  | .agent => render "agent" | .tool => render "tool" | .file => render "file"⟩

instance : Render Ending := ⟨fun
  | .evicted => render "evicted" | .expired => render "expired" | .removed => render "removed"⟩

instance : Render Status := ⟨fun
  | .active => render "active" | .left => render "left" | .revoked => render "revoked"⟩

instance : Render Stage := ⟨fun
  | .gathering => render "gathering"
  | .due epoch => object! { "due": epoch }
  | .promoted epoch => object! { "promoted": epoch }⟩

def bits (places : List Nat) : Nat := places.foldl (fun bits place => bits ||| 1 <<< place) 0

/-- A set of identities, as the Rust stores it: a mask for each run of 64 that has a member. -/
def roster (members : List Who) : List (List Nat) :=
  (members.map (· / 64)).eraseDups.mergeSort.map fun run =>
    [run, bits ((members.filter (· / 64 = run)).map (· % 64))]

def renderTally (item : Item) (pair : ToolId × Stage) : Writer :=
  let voters := item.endorsers pair.1
  object! { "tool": pair.1, "weight": weightOf voters, "stage": pair.2,
    "pools": bits (voters.map (·.pool)), "endorsers": roster (voters.map (·.who)) }

def renderDispute (rules : Rules) (panel : Dispute) : Writer := object! {
  "opener": panel.opener, "acceptances": votes .accept panel.seats,
  "rejections": votes .reject panel.seats, "corroborations": panel.corroborations,
  "pools": if rules.poolSeats.isSome then panel.seats.reverse.map (·.1.pool) else [] }

def renderItem (rules : Rules) (id : ItemId) (item : Item) : Writer := object! {
  "id": id, "due": item.due rules, "promotes": (item.stages.map (·.1)).filter item.promotes,
  "item": object! {
    "decided": roster item.decided, "disputed": roster item.disputed,
    "invited": roster item.invited, "publisher": item.publisher, "class": item.source,
    "ending": item.ending, "stirred": item.stirred, "tallies": item.stages.map (renderTally item),
    "dispute": item.dispute.map (renderDispute rules) } }

def renderMember (rules : Rules) (state : State) (who : Who) (member : Member) : Writer := object! {
  "who": who, "authority": state.hasAuthority rules who,
  "member": object! {
    "pool": member.pool, "weight": member.weight, "status": member.status, "barred": member.barred,
    "open_disputes": state.openDisputes who, "overturned": member.overturned,
    "submitted": [member.submitted.1, member.submitted.2] } }

/-- The outcome, and each member and item that changed. -/
def renderStep (rules : Rules) (before after : State) (outcome : Outcome) : Writer :=
  let earlier := before.members.toArray
  let members := after.members.zipIdx.filter fun (member, who) =>
    earlier[who]? ≠ some member || before.openDisputes who ≠ after.openDisputes who
  let items := after.items.zipIdx.filter fun (item, id) => before.item id ≠ item
  object! { "outcome": outcomeName outcome, "epoch": after.epoch,
    "members": members.map fun (member, who) => renderMember rules after who member,
    "items": items.map fun (item, id) => renderItem rules id item }

/-- The first line founds a community, and each other is an event of its log. -/
def answer (request : String) : Except String String := do
  let read {α} (how : Permit.Json → Option α) (line : String) : Except String α :=
    ((parse line).bind how).elim (.error s!"unreadable input: {line}") .ok
  let lines := (request.splitOn "\n").filter (!·.isEmpty)
  let rules : Rules ← read (fun j => (j.get "found").bind (field · "rules")) (lines.headD "")
  let mut out := (render (object! { "flaw": rules.check.map flawName }) "").push '\n'
  let mut state : State := {}
  for line in lines.tail do
    let (after, outcome) := step rules state (← read decode line)
    out := (renderStep rules state after outcome out).push '\n'
    state := after
  return out

end Driver.Protocol
