import Permit.Model.Step.Panes

/-! The owner's review of untrusted blocks, and the readable blocks that they replace. -/

namespace Permit

/-- A block's bytes, as the value at this place of a pane that would make them readable. -/
def toKeep (world : World) (place : Nat) (id : UntrustedId) (datum : Datum) : PaneValue :=
  ⟨place, "", false, datum, .fromHandle, [id], (world.confirmed .read datum).isSome,
    world.community.listing .read datum, none, none⟩

/-- A block as the value at this place, and its live readable parents. -/
def proposal (world : World) (place : Nat) (id : UntrustedId) :
    Option (PaneValue × List Replaced) := do
  let block ← (world.facts.untrusted id).filter (·.origin.canBeReviewed)
  let datum := (← block.payload).datum
  let replaces := block.parents.filterMap fun
    | .readable parent =>
      (world.facts.live parent).map fun old => ⟨place, old.id, old.label, old.day, old.datum⟩
    | .untrusted _ => none
  return (toKeep world place id datum, replaces)

/-- The proposals of these blocks from `place` on, if they fit into `room` bytes. -/
def proposals (world : World) (place room : Nat) :
    List UntrustedId → Except Refusal (List PaneValue × List Replaced)
  | [] => .ok ([], [])
  | id :: rest =>
    match proposal world place id with
    | none => .error (.noSuchNote id)
    | some (value, old) =>
      let bytes := ((value.datum :: old.map (·.datum)).map (·.text.utf8ByteSize)).sum
      if bytes > room then .error .reviewSize else
      (proposals world (place + 1) (room - bytes) rest).map fun later =>
        (value :: later.1, old ++ later.2)

def review (world : World) (blocks : List UntrustedId) : Step :=
  if blocks.isEmpty || blocks.length > REVIEW_BLOCKS then refuse .reviewSize else
  match world.livePane (.review blocks) with
  | some status => ⟨[], .wait status.pane.id⟩
  | none =>
    match proposals world 0 BLOCK_BYTES blocks with
    | .ok shown => openPane world (.review blocks) (.keep shown.2) shown.1 []
    | .error refusal => refuse refusal

/-- Whether a block that the pane would replace holds these bytes already. -/
def stays (facts : Facts) (pane : Pane) (datum : Datum) : Bool :=
  pane.replaces.any fun old => old.datum = datum && (facts.live old.id).isSome

/-- The blocks that this answer withdraws, given the `data` of the pane's values. -/
def outdated (facts : Facts) (replaces : List Replaced) (data : List Datum) (answer : Answer) :
    List ReadableId :=
  let isAccepted (place : Nat) : Bool := answer.verdict place = some .accept
  let isKept (datum : Datum) := data.zipIdx.any fun value => isAccepted value.2 && value.1 = datum
  sortedSet <| (replaces.filter fun old =>
    isAccepted old.value && !isKept old.datum && (facts.live old.id).isSome).map (·.id)

def withdrawReplaced (facts : Facts) (pane : Pane) (answer : Answer) : List Change :=
  (outdated facts pane.replaces (pane.values.map (·.datum)) answer).map fun id =>
    log (.withdrawn id .owner)

end Permit
