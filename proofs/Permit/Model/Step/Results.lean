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

def answered (world : World) (handle : Handle) (query : Query) (finding : Except String Finding) :
    Step :=
  if !world.state.running.contains handle then refuse (.notRunning handle) else
  let about := excerpt (query.path.getD query.question)
  let (change, outcome) : Change × Outcome :=
    match keptAnswer world.env.codec query about finding with
    | .ok (payload, finding) =>
      let origin := .reader query.path.isSome query.choices.length finding.verbatim
      (storeUntrusted world.state 0 handle origin payload finding.read, .succeeded)
    | .error reason => (notify (.noAnswer handle) s!"{reason}: {about}", .failed)
  ⟨[change, log (.ended handle outcome false)], .reply (.issued handle none)⟩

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

def returned (world : World) (job : Job) (results : List ToolResult) : Step :=
  if !world.state.running.contains job.handle then refuse (.notRunning job.handle) else
  let outcome := worstOutcome results
  let told := world.policy.settings.outcome
  ⟨(troubles job results ++ storeOutput world job results) ++
    [log (.ended job.handle outcome told)],
    .reply (.issued job.handle (if told then some outcome else none))⟩

def abandon (world : World) (handle : Handle) : List Change :=
  if world.state.running.contains handle then
    [log (.ended handle .unknown false), notify (.interrupted handle) none]
  else []

end Permit
