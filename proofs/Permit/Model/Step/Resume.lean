import Permit.Model.Step.Calls

/-! Answering the operations that wait on panes: the other half of `step/panes.rs`. -/

namespace Permit

/-- The first to find a pane decided spends it. Others who waited on it get the same answer. -/
def resume (world : World) (status : PaneStatus) (over : Bool) : Step :=
  let id := status.pane.id
  match status.closing, status.decision.map (·.answer.acceptsAll), status.pane.subject with
  | none, none, _ => if over then ⟨[log (.pending id)], .reply .pending⟩ else ⟨[], .wait id⟩
  | none, some true, .call tool calls batch =>
    runAccepted world id tool calls batch status.pane.values
  | none, some true, .release _ datum => ⟨[close id .released], .reply (.released datum.text)⟩
  | none, some _, _ => ⟨[close id .declined], .reply .declined⟩
  | some (.ran handle), _, _ =>
    if !over && world.state.running.contains handle then ⟨[], .wait id⟩
    else ⟨[], .reply (.issued handle none)⟩
  | some .released, _, .release _ datum => ⟨[], .reply (.released datum.text)⟩
  | some _, _, _ => ⟨[], .reply .declined⟩

def collect (world : World) (pane : PaneId) (over : Bool) : Step :=
  match (world.facts.pane pane).filter (·.pane.request.isAgent) with
  | some status => resume world status over
  | none => ⟨[], .reply .declined⟩

end Permit
