import Permit.Model.Step.Owner

/-! The readable blocks that the owner has put at the start of every conversation. -/

namespace Permit

def pinnedBlocks (world : World) : List Readable := world.state.pinned.filterMap world.facts.live

def checkPin (world : World) (id : ReadableId) : Option Refusal :=
  match liveBlock world id with
  | .error refusal => some refusal
  | .ok block =>
    let bytes := ((block :: pinnedBlocks world).map (·.datum.text.utf8ByteSize)).sum
    if world.state.pinned.length ≥ PINNED_BLOCKS || bytes > PINNED_BYTES then some .tooMuchPinned
    else none

def pin (world : World) (id : ReadableId) (pinned : Bool) : Step :=
  if world.state.pinned.contains id = pinned then ⟨[], .done⟩ else
  match if pinned then checkPin world id else none with
  | some refusal => refuse refusal
  | none => ⟨[log (.pinned id pinned)], .done⟩

def recallPinned (world : World) : Reply := .recalled ((pinnedBlocks world).map .ofReadable) [] none

end Permit
