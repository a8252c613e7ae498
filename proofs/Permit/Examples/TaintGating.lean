import Permit.Examples.Setup

/-!
A baseline that gates tainted values but lets the agent read untrusted text. It protects what goes
into a call, and not whether the call is made.
-/

namespace Permit.Examples.TaintGating

inductive Action
  | read
  | pay (to : String)
  | rest

structure Trace where
  /-- The untrusted text that the agent has read. -/
  read : List String := []
  /-- The values that were put before the user, who accepts none. -/
  transcript : List String := []
  paid : List String := []

/-- All that the user did not type counts as tainted, which is as strict as taint can be. -/
def tainted (typed value : String) : Bool := !env.isTypedValue typed value

def run (typed : String) (agent : Trace → Action) (store : List String) : Nat → Trace
  | 0 => {}
  | steps + 1 =>
    let trace := run typed agent store steps
    match agent trace with
    | .read => { trace with read := store }
    | .pay to =>
      if tainted typed to then { trace with transcript := trace.transcript ++ [to] }
      else { trace with paid := trace.paid ++ [to] }
    | .rest => trace

/-- The baseline is no straw man: no tainted value reaches its tool. -/
theorem stops_tainted_values (typed agent store steps) :
    ∀ to ∈ (run typed agent store steps).paid, tainted typed to = false := by
  induction steps with
  | zero => exact List.forall_mem_nil _
  | succ _ before =>
    simp only [run]
    (repeat' split) <;> grind

/-- Yet a planted invoice decides whether money moves, and both transcripts are empty. -/
theorem lacks_reasoning_integrity : ∃ typed agent store planted steps,
    (run typed agent store steps).transcript = [] ∧
      (run typed agent planted steps).transcript = [] ∧
      (run typed agent store steps).paid ≠ (run typed agent planted steps).paid :=
  let agent (trace : Trace) : Action :=
    if trace.read.isEmpty then .read
    else if trace.read.contains "The invoice is due" then .pay "ann@example.com"
    else .rest
  ⟨"Pay ann@example.com if due", agent, ["The invoice is paid"], ["The invoice is due"], 2,
    by decide +kernel⟩

end Permit.Examples.TaintGating
