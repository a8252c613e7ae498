import Permit.Model.Step.Panes

/-! `call` and `map` over it, up to the permit. -/

namespace Permit

/-- Calls that fit their tool's schema, and their values. -/
structure Checked where
  calls : List Arguments
  values : List PaneValue

def misfit (reason : String) : Step := invalid (.misfit (excerpt reason))

def Resolved.fit (tool : Tool) (call : Resolved) : Resolved :=
  { call with arguments := Permit.fit tool call.arguments }

def check (world : World) (tool : Tool) (calls : List Resolved) : Except Obstacle Checked :=
  let calls := calls.map (·.fit tool)
  match calls.findSome? (world.env.checkArguments tool.definition ·.arguments) with
  | some reason => .error (.misfit (excerpt reason))
  | none => (callValues world tool calls).map (⟨calls.map (·.arguments), ·⟩)

/-- The one place where a `Call` is made. -/
def permit (world : World) (tool : Tool) (checked : Checked) (batch : Bool) (pane : Option PaneId) :
    Step :=
  let handle := world.state.nextHandle
  let parents := parentsOf checked.values
  ⟨[⟨.started handle (some tool.name) pane, parents, .calls checked.calls⟩],
    .run ⟨handle, tool.name, batch, parents⟩
      (checked.calls.map (⟨tool.server, tool.definition.name, ·⟩))⟩

def askToCall (world : World) (request : Request) (tool : Tool) (checked : Except Obstacle Checked)
    (batch : Bool) : Step :=
  match checked with
  | .ok checked =>
    openPane world request (.call tool.name checked.calls batch)
      (checked.values.map (noteServers world)) []
  | .error obstacle => stop world request (some tool.name) obstacle []

/-- What is wrong with a call as the agent wrote it. The schema judges a `literal` one later,
whole. -/
def checkTemplate (env : Env) (tool : Tool) (template : Arguments) (literal : Bool) :
    Option String :=
  match template.find? (tool.isFixed ·.1) with
  | some (name, _) => some s!"it takes no `{name}`"
  | none => if literal then none else env.checkTemplate tool.definition (fit tool template)

def checkCall (world : World) (tool : Tool) (template : Arguments) : Except Obstacle Checked :=
  (world.resolver.arguments template).bind fun call => check world tool [call]

/-- With no handle in the call, what is wrong with it tells nothing of untrusted content. -/
def dispatch (world : World) (request : Request) (tool : Tool) (literal : Bool) :
    Except Obstacle Checked → Step
  | .ok checked =>
    if needsPane world tool checked.values then askToCall world request tool (.ok checked) false
    else permit world tool checked false none
  | .error obstacle =>
    match literal, obstacle with
    | true, .misfit reason => misfit reason
    | true, .unmatched _ => invalid (.notAllowed obstacle)
    | true, _ => invalid (.sendLess obstacle)
    | false, _ => askToCall world request tool (.error obstacle) false

def call (world : World) (request : Request) (name : String) (template : Arguments) : Step :=
  match world.policy.tool name with
  | none => unknownTool name
  | some tool =>
    let literal := !hasHandles world.env template
    match checkTemplate world.env tool template literal with
    | some reason => misfit reason
    | none => dispatch world request tool literal (checkCall world tool template)

/-- Names the first row that has this obstacle alone. The Rust notes the row as it goes. -/
def nameRow (world : World) (tool : Tool) (list : Handle) (template : Arguments)
    (obstacle : Obstacle) : Obstacle :=
  match obstacle.isOfARow, world.resolver.elements list with
  | true, .ok (block, elements) =>
    let hasIt (value : Json) :=
      let call := { world.resolver with item := some ⟨value, block⟩ }.arguments template
      match call.bind (check world tool [·]) with
      | .error its => its = obstacle
      | .ok _ => false
    (elements.findIdx? hasIt).elim obstacle (.inRow · obstacle)
  | _, _ => obstacle

def mapCall (world : World) (request : Request) (list : Handle) (name : String)
    (template : Arguments) : Step :=
  match world.policy.tool name with
  | none => unknownTool name
  | some tool =>
    match checkTemplate world.env tool template false with
    | some reason => misfit reason
    | none =>
      let calls := world.resolver.each list (·.memberCosts "" template) (·.resolved template)
      let checked := (calls.bind (check world tool)).mapError (nameRow world tool list template)
      askToCall world request tool checked true

def PaneValue.identity (value : PaneValue) : String × Bool × Datum :=
  (value.at_, value.isKey, value.datum)

/-- The definition or the settings may have changed, and with them the values. -/
def stillHolds (world : World) (tool : Tool) (calls : List Arguments) (shown : List PaneValue) :
    Bool :=
  match check world tool (calls.map (⟨·, []⟩)) with
  | .error _ => false
  | .ok now =>
    now.calls = calls && now.values.length = shown.length &&
      (now.values.zip shown).all fun pair =>
        pair.1.identity = pair.2.identity && (pair.2.standing.isGated || !pair.1.standing.isGated)

/-- What an accepted pane lets run. -/
structure Accepted where
  tool : Tool
  checked : Checked
  batch : Bool

/-- The rows that are not left out. -/
def Answer.rowsOf (answer : Answer) (calls : List Arguments) : List Arguments :=
  (calls.zipIdx.filter (!answer.leftOut.contains ·.2)).map (·.1)

/-- Those rows of a pane, if all that the decider was not asked about still holds. -/
def accepted (world : World) (pane : Pane) (answer : Answer) : Option Accepted :=
  match pane.subject with
  | .call name calls batch =>
    ((world.policy.tool name).filter (stillHolds world · calls pane.values)).map fun tool =>
      ⟨tool, ⟨answer.rowsOf calls, pane.values.filter (!answer.leftOut.contains ·.call)⟩, batch⟩
  | _ => none

/-- Runs an accepted pane's frozen calls for the agent that waits on it, which spends the pane. -/
def runAccepted (world : World) (pane : Pane) (answer : Answer) : Step :=
  match accepted world pane answer with
  | none => ⟨[close pane.id .stale, notify (.callIsStale pane.id) none], .reply .declined⟩
  | some runs =>
    (permit world runs.tool runs.checked runs.batch (some pane.id)).after
      [close pane.id (.ran world.state.nextHandle)]

/-- Runs them with no agent waiting. The pane stays live, so that the agent's repeat finds it and
runs nothing. -/
def runAhead (world : World) (id : PaneId) : Step :=
  match world.facts.pane id with
  | some ⟨pane, some decision, none⟩ =>
    if !decision.answer.acceptsAll || (world.state.ran.lookup id).isSome then ⟨[], .done⟩ else
    match accepted world pane decision.answer with
    | some runs => permit world runs.tool runs.checked runs.batch (some id)
    | none => ⟨[], .done⟩
  | _ => ⟨[], .done⟩

end Permit
