import Permit.Model.Grant

/-! Answers to panes, and who gave them. -/

namespace Permit

inductive Verdict
  | accept | once | reject
  deriving DecidableEq, Repr

inductive Answer
  | all (verdict : Verdict)
  | each (verdicts : List Verdict)
  | dismiss
  /-- Accepts a batch once, without the rows at these places. -/
  | except (leftOut : List Nat)
  /-- Accepts a call or a batch once, without the rows `leftOut`, and makes a grant of the
  others. -/
  | always (grant : Grant) (leftOut : List Nat)
  deriving DecidableEq, Repr

def Answer.acceptsAll : Answer → Bool
  | .all verdict => verdict ≠ .reject
  | .each verdicts => !verdicts.contains .reject
  | .dismiss => false
  | .except _ | .always .. => true

/-- The verdict on the pane's `nth` gated value. -/
def Answer.verdict (answer : Answer) (nth : Nat) : Option Verdict :=
  match answer with
  | .all verdict => some verdict
  | .each verdicts => verdicts[nth]?
  | .dismiss => none
  | .except _ | .always .. => some .once

def Answer.leftOut : Answer → List Nat
  | .except rows | .always _ rows => rows
  | _ => []

def Answer.grant : Answer → Option Grant
  | .always grant _ => some grant
  | _ => none

inductive Channel
  | terminal | elicitation | page
  deriving DecidableEq, Repr

inductive Rule
  | smallAnswers | roundTrip
  deriving DecidableEq, Repr

inductive Decider
  | person (channel : Channel)
  | command (command : String)
  | model (name : String)
  | rule (rule : Rule) (bits : Nat)
  | grant (grant : GrantId) (uses : Nat)
  deriving DecidableEq, Repr

def Decider.isPerson : Decider → Bool
  | .person _ => true
  | _ => false

/-- How many uses of this grant its decision takes. -/
def Decider.usesOf (id : GrantId) : Decider → Nat
  | .grant its uses => if its = id then uses else 0
  | _ => 0

/-- What a decision does to the budget. -/
inductive Charge
  | spends (bits : Nat)
  | refills
  deriving DecidableEq, Repr

structure Decision where
  answer : Answer
  decider : Decider
  keeps : List Nat
  /-- In the Rust it is optional, for the logs of release 0.1.0. No step leaves it out. -/
  charge : Charge
  deriving DecidableEq, Repr

inductive Closing
  | ran (handle : Handle)
  | released | declined | unanswered | expired | stale | settled
  deriving DecidableEq, Repr

/-- A pane and what has become of it. Its digest is `Env.digest` of the pane. -/
structure PaneStatus where
  pane : Pane
  decision : Option Decision
  closing : Option Closing
  deriving DecidableEq, Repr

def PaneStatus.isOpen (status : PaneStatus) : Bool :=
  status.decision.isNone && status.closing.isNone

end Permit
