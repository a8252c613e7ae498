import Permit.Model.Facts

/-! What the kernel may ask. -/

namespace Permit

/-- The functions that are trusted to be functions, and of these arguments only. The theorems hold
whatever they compute. -/
structure Env where
  codec : Codec
  /-- `words::is_typed_value`: whether the second text is a run of whole words of the first. -/
  isTypedValue : String → String → Bool
  /-- `words::is_one_word`. -/
  isOneWord : String → Bool
  /-- `words::reads_as_number`. -/
  readsAsNumber : String → Bool
  /-- `char::is_alphanumeric`, which ends a field's name after a handle or `$item`. -/
  isAlphanumeric : Char → Bool
  /-- Why these arguments break the tool's schema, if they do. -/
  checkArguments : ToolDefinition → Arguments → Option String
  /-- Like `checkArguments`, but a string with a reference in it fits anywhere. -/
  checkTemplate : ToolDefinition → Arguments → Option String
  /-- Why this is no JSONPath, if it is none. -/
  checkPath : String → Option String
  /-- `Validator::matches`: whether a value's text is as this setting requires. -/
  isMatch : Match → String → Bool
  /-- The retriever. It sees the readable blocks and which are live, a query and a limit. -/
  search : List Readable → (Readable → Bool) → String → Nat → List ReadableId
  /-- Likewise for the values that are kept for an argument. -/
  searchKept : List Readable → (Readable → Bool) → String → Nat → List ReadableId
  digest : Pane → Digest

structure Promoted where
  id : String
  tool : String
  datum : Datum
  day : Day
  deriving DecidableEq, Repr

/-- The pairs that a community has promoted and that are live now, and how published bytes
stand. -/
structure Community where
  promotes : String → Datum → Bool := fun _ _ => false
  search : String → Nat → List Promoted := fun _ _ => []
  /-- It is only shown. -/
  listing : Scope → Datum → Option Listing := fun _ _ => none

/-- Something that the user typed in the conversation that a step belongs to. -/
structure TypedMessage where
  id : ReadableId
  ageMs : Nat
  deriving DecidableEq, Repr

structure World where
  env : Env
  community : Community
  /-- Oldest first. -/
  conversation : List TypedMessage
  facts : Facts

namespace World

abbrev state (world : World) : State := world.facts.state

abbrev policy (world : World) : Policy := world.facts.policy

/-- The live blocks among those that a search `found`, of the kind that it was asked for. -/
def own (world : World) (found : List ReadableId) (isKept : Bool) : List Readable :=
  (found.filterMap world.facts.readable).filter fun block =>
    world.state.isLive block && block.label.argument.isSome = isKept

def confirmed (world : World) (scope : Scope) (datum : Datum) : Option ReadableId :=
  (world.facts.readables.find? fun block =>
    world.state.isLive block && block.label = .confirmed scope && block.datum = datum).map (·.id)

def livePane (world : World) (request : Request) : Option PaneStatus :=
  world.facts.panes.find? fun status => status.closing.isNone && status.pane.request = request

end World

end Permit
