import Permit.Model.Step.Calls

/-! Answering the operations that wait on panes: the other half of `step/panes.rs`. -/

namespace Permit

/-- What the agent is told of a decided pane that runs nothing, unless that is `declined`. -/
def released (pane : Pane) (answer : Answer) : Option Reply :=
  match pane.subject with
  | .release _ datum => if answer.acceptsAll then some (.released datum.text) else none
  | .keep _ =>
    let asked := pane.values.length
    let kept := (List.range asked).countP (answer.verdict · = some .accept)
    if kept > 0 then some (.kept kept asked) else none
  | _ => none

/-- The call started when it was accepted, so the agent only gets its handle. -/
def collectRan (world : World) (id : PaneId) (ran : Ran) (over : Bool) : Step :=
  if !over && world.state.running.contains ran.handle then ⟨[], .wait id⟩
  else ⟨[close id (.ran ran.handle)], .reply (.issued ran.handle ran.outcome)⟩

/-- The first to find a pane decided spends it. Others who waited on it get the same answer. -/
def resume (world : World) (status : PaneStatus) (over : Bool) : Step :=
  let id := status.pane.id
  match world.state.ran.lookup id with
  | some ran => collectRan world id ran over
  | none =>
    match status.closing, status.decision with
    | none, none => if over then ⟨[log (.pending id)], .reply .pending⟩ else ⟨[], .wait id⟩
    | none, some decision =>
      if decision.answer.acceptsAll && status.pane.rows > 0 then
        runAccepted world status.pane decision.answer
      else match released status.pane decision.answer with
        | some reply => ⟨[close id .released], .reply reply⟩
        | none => ⟨[close id .declined], .reply .declined⟩
    | some (.ran handle), _ =>
      if !over && world.state.running.contains handle then ⟨[], .wait id⟩
      else ⟨[], .reply (.issued handle none)⟩
    | some .released, some decision =>
      ⟨[], .reply ((released status.pane decision.answer).getD .declined)⟩
    | some _, _ => ⟨[], .reply .declined⟩

def collect (world : World) (pane : PaneId) (over : Bool) : Step :=
  match world.state.ran.lookup pane with
  | some ran => collectRan world pane ran over
  | none =>
    match (world.facts.pane pane).filter (·.pane.request.isAgent) with
    | some status => resume world status over
    | none => ⟨[], .reply .declined⟩

end Permit
