import Permit.Model.Step.Panes

/-! The owner's own acts. -/

namespace Permit

def typed (world : World) (basis : Basis) (text : String) : Step :=
  match checkText text with
  | some refusal => refuse refusal
  | none =>
    ⟨[storeReadable world.state 0 .typed basis (.string text) []],
      .stored (world.state.counters.readable + 1)⟩

def liveBlock (world : World) (id : ReadableId) : Except Refusal Readable :=
  match world.facts.readable id with
  | none => .error (.noSuchBlock id)
  | some block =>
    if world.state.hasLapsed block.id block.label then .error (.lapsed id)
    else if block.withdrawn then .error (.forgotten id)
    else .ok block

/-- An edit never raises trust: that of any other block can only be a deposit. -/
def retyped (world : World) (id : ReadableId) (text : String) : Step :=
  match liveBlock world id with
  | .error refusal => refuse refusal
  | .ok block =>
    if block.label ≠ .typed then refuse (.notTyped id) else
    match checkText text with
    | some refusal => refuse refusal
    | none =>
      ⟨[storeReadable world.state 0 .typed .keyboard (.string text) [], log (.withdrawn id .owner)],
        .stored (world.state.counters.readable + 1)⟩

def deposit (world : World) (brought : Deposit) : Step :=
  match brought.check world.env.codec with
  | some refusal => refuse refusal
  | none =>
    let payload := brought.payload world.env.codec
    ⟨[storeUntrusted world.state 0 none brought.intake.origin payload brought.parents], .done⟩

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
