import Permit.Model.World

/-! Following a value back, through the reader's answers and the agent's notes, to where it came
in. -/

namespace Permit

/-- The tool outputs that a block was made from, and how. -/
structure Roots where
  servers : List String
  /-- The outputs that are not evicted, in no order. -/
  outputs : List Payload
  byPath : Bool
  isGuess : Bool
  hasOwnWords : Bool

/-- What a block was made from. A tool's output is where a value comes in. -/
def Untrusted.inputs (block : Untrusted) : List BlockRef :=
  if block.origin matches .tool _ then [] else block.parents

def BlockRef.untrusted? : BlockRef → Option UntrustedId
  | .untrusted id => some id
  | .readable _ => none

/-- The blocks that are `seen`, those that are `waiting`, and all that they were made from, if each
is stored and there is `room` for the new ones. -/
def ancestry (facts : Facts) (room : Nat) (waiting : List UntrustedId) (seen : List Untrusted) :
    Option (List Untrusted) :=
  match waiting.filter (fun id => !seen.any (·.id = id)), room with
  | [], _ => some seen
  | _ :: _, 0 => none
  | id :: rest, room + 1 =>
    (facts.untrusted id).bind fun block =>
      ancestry facts room (block.inputs.filterMap (·.untrusted?) ++ rest) (block :: seen)

/-- The server whose output the block is. -/
def Untrusted.server (policy : Policy) (block : Untrusted) : Option String :=
  match block.origin with
  | .tool name => (policy.tool name).map (·.server)
  | _ => none

/-- A note, or a reader's answer from something. -/
def Untrusted.isDerived (block : Untrusted) : Bool :=
  match block.origin with
  | .reader .. => !block.parents.isEmpty
  | .note | .notes => true
  | _ => false

/-- `none` if anything else had a part in it, such as a paste, an import or a tool that is gone. -/
def roots (world : World) (block : UntrustedId) : Option Roots :=
  let isTraced (block : Untrusted) := block.isDerived || (block.server world.policy).isSome
  ((ancestry world.facts TRACED_BLOCKS [block] []).filter (·.all isTraced)).map fun blocks =>
    { servers := blocks.filterMap (·.server world.policy)
      outputs := (blocks.filter (·.origin matches .tool _)).filterMap (·.payload)
      byPath := !blocks.any (·.origin matches .reader false _ _)
      isGuess := blocks.any (·.origin matches .reader _ (_ + 1) _)
      hasOwnWords := blocks.any fun block =>
        block.origin matches .note | .notes || block.inputs.any (· matches .readable _) }

end Permit
