import Permit.Model.Step.Panes

/-! `call` and `map` over it, up to the permit. -/

namespace Permit

/-- Calls that fit their tool's schema, and their values. -/
structure Checked where
  calls : List Arguments
  values : List PaneValue

def misfit (reason : String) : Step := invalid (.misfit (excerpt reason))

def check (world : World) (tool : Tool) (calls : List Resolved) : Except Obstacle Checked :=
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
  | .ok checked => openPane world request (.call tool.name checked.calls batch) checked.values []
  | .error obstacle => openPane world request (.blocked (some tool.name) obstacle) [] []

def checkTemplate (world : World) (tool : Tool) (template : Arguments) : Except Obstacle Checked :=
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
    | true, _ => invalid (.sendLess obstacle)
    | false, _ => askToCall world request tool (.error obstacle) false

def call (world : World) (request : Request) (name : String) (template : Arguments) : Step :=
  match world.policy.tool name with
  | none => unknownTool name
  | some tool =>
    let literal := !hasHandles world.env template
    match if literal then none else world.env.checkTemplate tool.definition template with
    | some reason => misfit reason
    | none => dispatch world request tool literal (checkTemplate world tool template)

def mapCall (world : World) (request : Request) (list : Handle) (name : String)
    (template : Arguments) : Step :=
  match world.policy.tool name with
  | none => unknownTool name
  | some tool =>
    match world.env.checkTemplate tool.definition template with
    | some reason => misfit reason
    | none =>
      let calls := world.resolver.each list (·.memberCosts "" template) (·.resolved template)
      askToCall world request tool (calls.bind (check world tool)) true

def PaneValue.identity (value : PaneValue) : String × Bool × Datum :=
  (value.at_, value.isKey, value.datum)

/-- The definition may have changed, and with it the keys that count as values. -/
def stillHolds (world : World) (tool : Tool) (calls : List Arguments) (shown : List PaneValue) :
    Bool :=
  match check world tool (calls.map (⟨·, []⟩)) with
  | .error _ => false
  | .ok now =>
    now.values.length = shown.length &&
      (now.values.zip shown).all fun pair =>
        pair.1.identity = pair.2.identity && (pair.2.standing.isGated || !pair.1.standing.isGated)

/-- Runs an accepted pane's frozen calls, if all that the decider was not asked about still
holds. -/
def runAccepted (world : World) (pane : PaneId) (name : String) (calls : List Arguments)
    (batch : Bool) (shown : List PaneValue) : Step :=
  match (world.policy.tool name).filter (stillHolds world · calls shown) with
  | none => ⟨[close pane .stale, notify (.callIsStale pane) none], .reply .declined⟩
  | some tool =>
    (permit world tool ⟨calls, shown⟩ batch (some pane)).after
      [close pane (.ran world.state.nextHandle)]

end Permit
