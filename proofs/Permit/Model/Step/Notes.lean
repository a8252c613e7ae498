import Permit.Model.Step.Review

/-! The agent's notes. -/

namespace Permit

/-- A note's text, and the blocks that its handles stood for. -/
abbrev Note := Datum × List UntrustedId

/-- A note is text, whatever its handles held. -/
def storeNote (state : State) (earlier : Nat) (handle : Option Handle) (note : Note) : Change :=
  storeUntrusted state earlier handle .note { datum := .string note.1.text } (untrustedRefs note.2)

def storeNotes (state : State) (notes : List Note) : List Change :=
  notes.zipIdx.map fun (note, earlier) => storeNote state earlier none note

/-- How a pane describes a note that this step stores. -/
def noteSource (state : State) (earlier : Nat) (note : Note) : Source :=
  ⟨state.counters.untrusted + earlier + 1, .note, state.day, some "", untrustedRefs note.2⟩

def loseNote (handle : Handle) (obstacle : Obstacle) (text : String) : List Change :=
  [log (.issued handle), notify (.noteNotStored obstacle) text]

def remember (world : World) (request : Request) (text : String) (confirm : Bool) : Step :=
  let state := world.state
  match confirm, world.resolver.string text with
  | true, .ok note =>
    let fresh := noteSource state 0 note
    (askToRelease world request .read (.ok (fresh.id, .string note.1.text)) [fresh]).after
      [storeNote state 0 none note]
  | true, .error obstacle => askToRelease world request .read (.error obstacle) []
  | false, .ok note => ⟨[storeNote state 0 state.nextHandle note], .reply (.noted state.nextHandle)⟩
  | false, .error obstacle =>
    ⟨loseNote state.nextHandle obstacle text, .reply (.noted state.nextHandle)⟩

/-- Stores each note, and their list under one handle. `asked` is what the agent wrote. -/
def storeList (world : World) (notes : Except Obstacle (List Note)) (asked : String) : Step :=
  let state := world.state
  match notes with
  | .ok notes =>
    let texts := Datum.of world.env.codec (.array (notes.map (.string ·.1.text)))
    let parents := untrustedRefs (List.range' (state.counters.untrusted + 1) notes.length)
    ⟨storeNotes state notes ++
      [storeUntrusted state notes.length state.nextHandle .notes { datum := texts } parents],
      .reply (.noted state.nextHandle)⟩
  | .error obstacle => ⟨loseNote state.nextHandle obstacle asked, .reply (.noted state.nextHandle)⟩

/-- With `confirm`, the notes share a pane, on which each is decided on its own. -/
def rememberAll (world : World) (request : Request) (texts : List String) (confirm : Bool) : Step :=
  let state := world.state
  if !confirm then storeList world (world.resolver.strings texts) ("\n".intercalate texts) else
  match world.resolver.strings texts with
  | .error obstacle => stop world request none obstacle []
  | .ok notes =>
    let values := notes.zipIdx.map fun (note, place) =>
      toKeep world place (noteSource state place note).id (.string note.1.text)
    let fresh := notes.zipIdx.map fun (note, place) => noteSource state place note
    (openPane world request (.keep []) values fresh).after (storeNotes state notes)

def mapRemember (world : World) (list : Handle) (text : String) : Step :=
  storeList world (world.resolver.each list (partCosts <| ·.parts text) (compose <| ·.parts text))
    text

end Permit
