import Permit.Model.Step.Owner

/-! The owner's consent to share a block. -/

namespace Permit

def publish (world : World) (id : ReadableId) (warnings : List String) : Step :=
  match liveBlock world id with
  | .error refusal => refuse refusal
  | .ok block =>
    if block.label = .typed then refuse (.notConfirmed id) else
    match world.livePane (.publish id) with
    | some status => ⟨[], .wait status.pane.id⟩
    | none =>
      openPane world (.publish id) (.publish warnings)
        [⟨0, "", false, block.datum, .confirmed id, [], true, none, none, none⟩] []

end Permit
