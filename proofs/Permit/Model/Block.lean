import Permit.Model.Argument
import Permit.Model.Datum
import Permit.Model.Ids

/-! Blocks: immutable bytes, a label and provenance. -/

namespace Permit

inductive Scope
  | read
  | tool (name : String)
  | argument (tool : String) (argument : Argument)
  deriving DecidableEq, Repr

def Scope.tool? : Scope → Option String
  | .read => none
  | .tool name | .argument name _ => some name

def Scope.name (scope : Scope) : String := scope.tool?.getD "read"

def Scope.argument? : Scope → Option Argument
  | .argument _ its => some its
  | _ => none

inductive Label
  | typed
  | confirmed (scope : Scope)
  deriving DecidableEq, Repr

def Label.name : Label → String
  | .typed => "typed"
  | .confirmed _ => "confirmed"

def Label.scope : Label → Option Scope
  | .typed => none
  | .confirmed scope => some scope

/-- The argument that it was kept for. All other readable blocks are facts. -/
def Label.argument (label : Label) : Option Argument := label.scope.bind (·.argument?)

/-- What lets bytes into the readable tier. -/
inductive Basis
  | keyboard
  | conversation
  | configuration
  | accepted (pane : PaneId) (value : Nat)
  deriving DecidableEq, Repr

structure Readable where
  id : ReadableId
  label : Label
  basis : Basis
  datum : Datum
  day : Day
  withdrawn : Bool
  deriving DecidableEq, Repr

inductive Origin
  | tool (name : String)
  | reader (byPath : Bool) (choices : Nat) (verbatim : Bool)
  | note | notes | paste | salvage | imported | edit | tidy | community | lesson
  deriving DecidableEq, Repr

def Origin.canBeReviewed : Origin → Bool
  | .tool _ | .reader .. | .notes => false
  | _ => true

/-- An eviction takes the oldest blocks of one class. -/
inductive EvictionClass
  | output | notes | pastes
  deriving DecidableEq, Repr

/-- `none` for what the owner brought in outside any conversation, which stays. -/
def EvictionClass.of (handle : Option Handle) : Origin → Option EvictionClass
  | .tool _ | .reader .. | .notes | .tidy | .community => some .output
  | .note | .lesson => some .notes
  | .paste => handle.map fun _ => .pastes
  | .imported | .edit | .salvage => none

structure Payload where
  datum : Datum
  extra : Option String := none
  about : String := ""
  deriving DecidableEq, Repr

def Payload.bytes (payload : Payload) : Nat :=
  payload.datum.text.utf8ByteSize + (payload.extra.getD "").utf8ByteSize +
    payload.about.utf8ByteSize

def Payload.documents (codec : Codec) (payload : Payload) : List Json :=
  (codec.parse payload.datum.text).toList ++
    ((payload.extra.bind codec.parse).bind (Json.get "structured")).toList

structure Untrusted where
  id : UntrustedId
  handle : Option Handle
  origin : Origin
  day : Day
  parents : List BlockRef
  /-- `none` once the block is evicted. -/
  payload : Option Payload
  deriving DecidableEq, Repr

structure Source where
  id : UntrustedId
  origin : Origin
  day : Day
  about : Option String
  parents : List BlockRef
  deriving DecidableEq, Repr

def Source.of (block : Untrusted) : Source :=
  ⟨block.id, block.origin, block.day, block.payload.map (·.about), block.parents⟩

end Permit
