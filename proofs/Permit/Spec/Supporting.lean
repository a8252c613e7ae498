import Permit.Spec.Play

/-! The terms of the supporting theorems. -/

namespace Permit

/-- The owner has switched this rule on, and the pane is of the kind that it covers: a request to
read a handle, or a call to a data tool that is listed for it. -/
def Rule.Covers (policy : Policy) (pane : Pane) : Rule → Prop
  | .smallAnswers =>
    policy.settings.smallAnswerBits.isSome ∧ ∃ handle, pane.request = .agent (.confirm handle none)
  | .roundTrip => ∃ name calls batch tool,
    pane.subject = .call name calls batch ∧ name ∈ policy.settings.roundTrip ∧
      policy.tool name = some tool ∧ tool.isData ∧ tool.confirmsEveryCall = false

end Permit
