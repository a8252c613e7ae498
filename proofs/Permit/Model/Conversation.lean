import Permit.Model.World

/-! Which typed words authorise a call: those of its own conversation while they are recent, and
the declared values. -/

namespace Permit.World

/-- The live typed block with this basis and id, if its text `fits`. -/
def typedBy (world : World) (basis : Basis) (id : ReadableId) (fits : String → Bool) :
    Option Readable :=
  world.facts.readables.find? fun block =>
    block.id = id && world.state.isLive block && block.label = .typed && block.basis = basis &&
      fits block.datum.text

/-- `TypedWords::find`: the newest recent message of which `text` is a typed value, or else the
first such declared value. -/
def typed (world : World) (text : String) : Option ReadableId :=
  let settings := world.policy.settings
  let holds (words : String) := world.env.isTypedValue words text
  let recent := world.conversation.reverse.filter (·.ageMs < settings.typedForMs)
  let heard := recent.findSome? (world.typedBy .conversation ·.id holds)
  let declared := world.policy.declared.findSome? fun entry =>
    world.typedBy .configuration entry.2 fun words =>
      settings.declared.contains words && holds words
  (heard.or declared).map (·.id)

/-- What the user last typed in this conversation, however long ago. -/
def instruction (world : World) : Option Readable :=
  world.conversation.getLast?.bind (world.typedBy .conversation ·.id fun _ => true)

/-- A live typed block, of any conversation or none, of which `text` is a typed value. -/
def written (world : World) (text : String) : Option Writing :=
  (world.facts.readables.find? fun block =>
    world.state.isLive block && block.label = .typed && world.env.isTypedValue block.datum.text text
  ).map fun block => ⟨block.id, block.day⟩

end Permit.World
