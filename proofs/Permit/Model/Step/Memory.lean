import Permit.Model.Step.Panes

/-! The agent's operations on memory. -/

namespace Permit

/-- The blocks that fit into `room` bytes, and those that do not. -/
def pack : Nat → List Recalled → List Recalled × List Recalled
  | _, [] => ([], [])
  | room, block :: rest =>
    if block.text.utf8ByteSize ≤ room then
      let packed := pack (room - block.text.utf8ByteSize) rest
      (block :: packed.1, packed.2)
    else
      let packed := pack room rest
      (packed.1, block :: packed.2)

/-- Facts, then the community's items, then kept values, so that none takes the place of a fact. -/
def World.recall (world : World) (query : String) (limit : Nat) : List Recalled :=
  let blocks := world.facts.readables
  (world.own (world.env.search blocks world.state.isLive query limit) false).map .ofReadable ++
    (world.community.search query limit).map .ofPromoted ++
    (world.own (world.env.searchKept blocks world.state.isLive query limit) true).map .ofReadable

def recall (world : World) (query : String) (limit : Nat) : Reply :=
  let limit := min limit RECALL_BLOCKS
  let found := world.recall query (limit + 1)
  let packed := pack RECALL_BYTES (found.take limit)
  .recalled packed.1 packed.2 (if found.length > limit then some limit else none)

def query (world : World) (query : Query) : Step :=
  match query.path.bind world.env.checkPath with
  | some reason => invalid (.badPath reason)
  | none => ⟨[log (.started world.state.nextHandle none none)], .read world.state.nextHandle query⟩

def schema (world : World) (name : String) : Step :=
  match world.policy.tool name with
  | none => unknownTool name
  | some tool =>
    match tool.definition.output with
    | none => ⟨[], .reply .noSchema⟩
    | some output => ⟨[], .reply (.released (world.env.codec.print output))⟩

def showText (world : World) (text : String) : Step :=
  match world.resolver.string text with
  | .ok (datum, from_) => ⟨[⟨.preview, untrustedRefs from_, .preview datum.text⟩], .reply .ok⟩
  | .error obstacle => ⟨[notify (.previewNotShown obstacle) text], .reply .ok⟩

def confirm (world : World) (request : Request) (handle : Handle) : Option String → Step
  | none => askToRelease world request .read (world.resolver.held handle) []
  | some tool =>
    if (world.policy.tool tool).isNone then unknownTool tool
    else askToRelease world request (.tool tool) (world.resolver.held handle) []

def forget (world : World) (id : ReadableId) : Step :=
  if world.state.pinned.contains id then ⟨[notify (.staysPinned id) none], .reply .ok⟩
  else if (world.facts.live id).isSome then
    ⟨[log (.withdrawn id .agent), notify (.agentForgot id) none], .reply .ok⟩
  else ⟨[], .reply .ok⟩

end Permit
