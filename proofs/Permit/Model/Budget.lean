import Permit.Model.Change

/-! The one budget for all that rules and grants tell the agent about untrusted content. -/

namespace Permit

def DEFAULT_BITS : Nat := 128
def YES_OR_NO : Nat := 1
def ONE_OF_SEVERAL : Nat := 2

def Settings.budget (settings : Settings) : Nat := settings.smallAnswerBits.getD DEFAULT_BITS

/-- What telling it costs. Success is the usual case, so it has the shortest code. -/
def Outcome.bits (outcome : Outcome) : Nat :=
  if outcome = .succeeded then YES_OR_NO else ONE_OF_SEVERAL

end Permit
