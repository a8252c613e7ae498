import Permit.Model.Step.Panes

/-! The owner's own acts. -/

namespace Permit

/-- `char::is_whitespace`. -/
def isWhiteSpace (c : Char) : Bool :=
  let code := c.toNat
  (9 ≤ code && code ≤ 13) || (0x2000 ≤ code && code ≤ 0x200A) ||
    [0x20, 0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000].contains code

def typed (world : World) (text : String) : Step :=
  if text.toList.all isWhiteSpace then refuse .emptyText
  else if text.utf8ByteSize > BLOCK_BYTES then refuse .textTooLarge
  else
    ⟨[storeReadable world.state 0 .typed .keyboard (.string text) []],
      .stored (world.state.counters.readable + 1)⟩

/-- The agent learns that there was a paste, and nothing about it. -/
def pasted (world : World) (text about : String) : Step :=
  let handle := world.state.nextHandle
  let payload : Payload := { datum := .string text, about := excerpt about }
  ⟨if text.utf8ByteSize > BLOCK_BYTES then [log (.issued handle), notify .pasteNotKept none]
    else [storeUntrusted world.state 0 handle .paste payload []],
    .reply (.issued handle none)⟩

def ownerForgets (world : World) (id : ReadableId) : Step :=
  match world.facts.readable id with
  | none => refuse (.noSuchBlock id)
  | some block => ⟨if block.withdrawn then [] else [log (.withdrawn id .owner)], .done⟩

def restore (world : World) (id : ReadableId) : Step :=
  match world.facts.readable id with
  | none => refuse (.noSuchBlock id)
  | some block =>
    if world.state.hasLapsed id block.label then refuse (.lapsed id)
    else ⟨if block.withdrawn then [log (.restored id)] else [], .done⟩

def reviewNote (world : World) (id : UntrustedId) : Step :=
  match world.livePane (.note id) with
  | some status => ⟨[], .wait status.pane.id⟩
  | none =>
    let note := (world.facts.untrusted id).filter fun block =>
      block.origin = .note || block.origin = .salvage
    match note.bind (·.payload) with
    | some note => askToRelease world (.note id) .read (.ok (id, note.datum)) []
    | none => refuse (.noSuchNote id)

/-- A declared value is a typed block for as long as it is declared. A pin outlasts its server's
place in the settings. -/
def configure (world : World) (settings : Settings) : List Change :=
  let policy := world.policy
  if policy.settings = settings then [] else
  let kept := policy.declared.filter (settings.declared.contains ·.1)
  let dropped := policy.declared.filter (!settings.declared.contains ·.1)
  let added := (settings.declared.filter (kept.lookup · |>.isNone)).zipIdx
  let declared := added.foldl (init := kept) fun declared (text, earlier) =>
    mapInsert text (world.state.counters.readable + earlier + 1) declared
  dropped.flatMap (ownerForgets world ·.2 |>.changes) ++
    (added.map fun (text, earlier) =>
      storeReadable world.state earlier .typed .configuration (.string text) []) ++
    [setPolicy { settings, pins := policy.pins, declared }]

end Permit
