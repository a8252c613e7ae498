import Permit.Model.Step.Turn

/-! What tools and the reader bring back. Whatever it is, the agent gets the same handle. -/

namespace Permit

def storable (codec : Codec) (value : Json) (extra : Option String) (about : String) :
    Except String Payload :=
  if nestsDeeperThan value JSON_DEPTH then .error s!"it nests deeper than {JSON_DEPTH} levels" else
  let datum := Datum.of codec value
  if datum.text.utf8ByteSize > BLOCK_BYTES || extra.any (·.utf8ByteSize > 2 * BLOCK_BYTES) then
    .error s!"it is over the limit of {BLOCK_BYTES} bytes"
  else .ok { datum, extra, about }

def keptAnswer (codec : Codec) (query : Query) (about : String) (finding : Except String Finding) :
    Except String (Payload × Finding) := do
  let finding ← finding
  let payload ← storable codec finding.value none about
  if query.admits payload.datum then .ok (payload, finding)
  else .error "the answer is not of the kind that was asked for"

/-- Ends a query. `found` is told if a bit is left. -/
def endQuery (world : World) (handle : Handle) (found : Bool) : Step :=
  let told := world.state.mayTell world.policy.settings YES_OR_NO
  ⟨[log (.ended handle (if found then .succeeded else .failed) told (if told then YES_OR_NO else 0))],
    .reply (.answered handle (if told then some found else none))⟩

def answered (world : World) (handle : Handle) (query : Query) (finding : Except String Finding) :
    Step :=
  if !world.state.running.contains handle then refuse (.notRunning handle) else
  let about := excerpt query.about
  match keptAnswer world.env.codec query about finding with
  | .ok (payload, finding) =>
    let byPath := query.path.isSome && query.fields.isEmpty
    let origin := .reader byPath query.choices.length finding.verbatim
    (endQuery world handle !payload.datum.isNothing).after
      [storeUntrusted world.state 0 handle origin payload finding.read]
  | .error reason =>
    (endQuery world handle false).after [notify (.noAnswer handle) s!"{reason}: {about}"]

/-- One block for all the output of a permit. A batch's holds a list, with `null` for no output. -/
def output (codec : Codec) (results : List ToolResult) (batch : Bool) :
    Option (Except String Payload) :=
  let about := match results with
    | [only] => only.about
    | all => s!"{all.length} calls"
  let values := results.map fun result => result.text.map Json.string <|> result.structured
  let structured := results.map fun result => result.text.bind fun _ => result.structured
  let parts := results.flatMap (·.parts)
  let gather (each : List (Option Json)) : Option Json :=
    if batch && each.any (·.isSome) then some (.array (each.map (·.getD .null)))
    else each.getLast?.join
  let extra := (if parts.isEmpty then [] else [("parts", Json.array parts)]) ++
    (gather structured).toList.map ("structured", ·)
  let extra := if extra.isEmpty then none else some (codec.print (.object extra))
  (gather values).map (storable codec · extra about)

def troubles (job : Job) (results : List ToolResult) : List Change :=
  let troubled := results.zipIdx.filter fun (result, _) =>
    result.outcome ≠ .succeeded || result.loss.isSome
  troubled.map fun (result, index) =>
    let number := if job.batch then some (index + 1) else none
    notify (.callEnded number job.tool job.handle result.outcome) (result.loss.or result.text)

def storeOutput (world : World) (job : Job) (results : List ToolResult) : List Change :=
  match output world.env.codec results job.batch with
  | some (.ok payload) =>
    [storeUntrusted world.state 0 job.handle (.tool job.tool) payload job.parents]
  | some (.error reason) => [notify (.outputNotKept job.tool job.handle reason) none]
  | none => []

def worstOutcome : List ToolResult → Outcome
  | [] => .unknown
  | results => results.foldl (·.max ·.outcome) .succeeded

/-- Ends a call. Whether its outcome is told does not depend on which it is. -/
def endCall (world : World) (handle : Handle) (outcome : Outcome) : Step :=
  let told := world.state.mayTell world.policy.settings ONE_OF_SEVERAL
  ⟨[log (.ended handle outcome told (if told then outcome.bits else 0))],
    .reply (.issued handle (if told then some outcome else none))⟩

def returned (world : World) (job : Job) (results : List ToolResult) : Step :=
  if !world.state.running.contains job.handle then refuse (.notRunning job.handle) else
  (endCall world job.handle (worstOutcome results)).after
    (troubles job results ++ storeOutput world job results)

/-- Only of a call that ran on acceptance will the agent still ask. -/
def abandon (world : World) (handle : Handle) : List Change :=
  if !world.state.running.contains handle then [] else
  (if world.state.ran.any (·.2.handle = handle) then (endCall world handle .unknown).changes
    else [log (.ended handle .unknown false 0)]) ++ [notify (.interrupted handle) none]

end Permit
