import Permit.Examples.TwoRuns
import Permit.Protocol.Examples
import Permit.Spec.Member

/-! A member's runs under small logs, checked by Lean's kernel. -/

namespace Permit.Examples
open Protocol.Examples (rules promoted reject)

/-- Item 0 is Bob's address and item 1 is Eve's. Tool 0 is `send`, and every other is 1. -/
def replica (log : Protocol.Log) : Replica where
  rules
  log
  item datum := [.string "bob@example.com", .string "eve@example.net"].idxOf? datum
  tool scope := some (if scope = .tool "send" then 0 else 1)
  dayOf _ := ""

def asMember (replica : Replica) (operation : Operation) : List Round :=
  Member.play env ⟨fun _ => operation, fun _ => .operation, fun _ _ _ => [], fun _ => talk⟩
    (fun _ => replica) (hidden "" .null 0) clean 1

def effectsOf (rounds : List Round) : List Next := (behaviour rounds).map (·.effect)

/-- A promoted address passes with no pane. It waits for one at another tool, after one rejection,
and once the member's checkpoint is too old. -/
theorem promotion_passes_gate :
    let bob := "bob@example.com"
    ran (effectsOf (asMember (replica promoted) (send bob))) = [sent bob] ∧
      effectsOf (asMember (replica promoted) (.call "fax" [("to", .string bob)])) = [.wait 1] ∧
      effectsOf (asMember (replica (promoted ++ [reject 3])) (send bob)) = [.wait 1] ∧
      effectsOf (asMember { replica promoted with hasAuthority := false } (send bob)) =
        [.wait 1] := by
  decide +kernel

/-- Eve's address is published and endorsed, short of its quorum. -/
def withCandidate : Protocol.Log := promoted ++ [.submit 7 1 .tool, .judge 7 1 0 .accept]

/-- Two logs that differ in a candidate meet every assumption of `member_reasoning_integrity`. -/
theorem candidate_is_unseen :
    (replica promoted).promotions = (replica withCandidate).promotions ∧
      (replica promoted).listing (.tool "send") (.string "eve@example.net") ≠
        (replica withCandidate).listing (.tool "send") (.string "eve@example.net") ∧
      let left := asMember (replica promoted) (send "bob@example.com")
      let right := asMember (replica withCandidate) (send "bob@example.com")
      timing left = timing right ∧ transcript left = transcript right := by
  refine ⟨?_, by decide +kernel⟩
  have same : ∀ id < 2, ∀ tool < 2, (Protocol.itemAfter rules promoted id).promotedSince tool =
      (Protocol.itemAfter rules withCandidate id).promotedSince tool := by decide +kernel
  funext scope datum
  simp only [Replica.promotions, replica, if_true, Option.bind_some]
  refine Option.bind_congr fun id found => ?_
  rw [same id (List.idxOf?_eq_some_iff.mp found).1 _ (by split <;> decide)]

end Permit.Examples
