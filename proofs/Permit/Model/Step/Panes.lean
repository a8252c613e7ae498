import Permit.Model.Gate
import Permit.Model.Step.Turn

/-! Opening panes. -/

namespace Permit

/-- At the limit, the oldest decision that no agent came back for gives way. A pane whose call has
run neither counts nor gives way. -/
def makeRoom (livePanes : List (PaneId × Bool)) (ran : List (PaneId × Ran)) :
    Option (List Change) :=
  if livePanes.length - ran.length < OPEN_PANES then some []
  else (livePanes.find? fun (pane, isDecided) => isDecided && (ran.lookup pane).isNone).map
    fun (pane, _) => [close pane .expired]

def instruction (world : World) : Option Instruction :=
  world.instruction.map fun block => ⟨block.id, block.day, excerpt block.datum.text⟩

private def traceFrom (find : UntrustedId → Option Source) :
    Nat → List UntrustedId → List Source → List Source
  | 0, _, sources => sources.reverse
  | room + 1, waiting, sources =>
    let waiting := waiting.dropWhile fun id => sources.any (·.id = id) || (find id).isNone
    match waiting.head?.bind find with
    | none => sources.reverse
    | some source =>
      let parents := source.parents.filterMap (·.untrusted?)
      traceFrom find room (waiting.tail ++ parents) (source :: sources)

/-- The values' blocks and their ancestors, nearest first. -/
def trace (world : World) (values : List PaneValue) (fresh : List Source) (most : Nat) :
    List Source :=
  let find id := fresh.find? (·.id = id) <|> (world.facts.untrusted id).map .of
  traceFrom find most (values.flatMap (·.from_)) []

def newPane (world : World) (request : Request) (subject : Subject) (values : List PaneValue)
    (fresh : List Source) : Pane :=
  let shares := if subject matches .keep _ then values.length else 1
  { id := world.state.counters.panes + 1, day := world.state.day, request, subject, values
    sources := trace world values fresh (shares * PANE_SOURCES)
    instruction := if request.isAgent then instruction world else none
    takesGrant := match subject with
      | .call name _ _ => (world.policy.tool name).any (!·.confirmsEveryCall)
      | _ => false }

def opening (pane : Pane) : Change := ⟨.opened pane.id, pane.parents, .pane pane⟩

/-- `Turn::open`, given the panes that are live by now. -/
def openAmong (livePanes : List (PaneId × Bool)) (ran : List (PaneId × Ran)) (pane : Pane) : Step :=
  match makeRoom livePanes ran with
  | none => if pane.request.isAgent then ⟨[], .reply .crowded⟩ else refuse .tooManyPanes
  | some closed => ⟨closed ++ [opening pane], .wait pane.id⟩

/-- `fresh` describes the blocks that this step stored, which the world does not know yet. -/
def openPane (world : World) (request : Request) (subject : Subject) (values : List PaneValue)
    (fresh : List Source) : Step :=
  openAmong world.state.livePanes world.state.ran (newPane world request subject values fresh)

def tellStopped (tool : Option String) (obstacle : Obstacle) : Step :=
  ⟨[log (.stopped obstacle.isEmptiness), notify (.requestStopped tool obstacle) obstacle.quote],
    .reply (.stopped obstacle.isEmptiness)⟩

/-- Ends a request that cannot be met. Unless the `outcome` rule tells the agent so, it gets a pane
that can only be dismissed. With no room for a pane it is refused like any other, or else that
refusal would tell, unlogged, that a request is sound. -/
def stop (world : World) (request : Request) (tool : Option String) (obstacle : Obstacle)
    (fresh : List Source) : Step :=
  let state := world.state
  if state.mayTell world.policy.settings ONE_OF_SEVERAL &&
    (makeRoom state.livePanes state.ran).isSome
  then tellStopped tool obstacle
  else openPane world request (.blocked tool obstacle) [] fresh

def askToRelease (world : World) (request : Request) (scope : Scope)
    (held : Except Obstacle (UntrustedId × Datum)) (fresh : List Source) : Step :=
  let shown :=
    held.bind fun (block, datum) => (releaseValues world scope datum block).map (·, datum)
  match shown with
  | .ok (values, datum) => openPane world request (.release scope datum) values fresh
  | .error obstacle =>
    let tool := match scope with
      | .tool tool => some tool
      | _ => none
    stop world request tool obstacle fresh

end Permit
