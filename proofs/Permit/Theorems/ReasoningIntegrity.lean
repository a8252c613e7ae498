import Permit.Lemmas.Asides
import Permit.Lemmas.Moves

/-! Reasoning Integrity. -/

namespace Permit

variable {env : Env} {shared : Shared} {hidden hidden' : Hidden} {run run' : Run}
  {seen : List Sight} {rounds : Nat}

theorem round_reaches : Reaches env run (round env shared hidden run seen).after :=
  (run.aside_reaches _).advance _ _

/-- A play is a run, so Action Integrity and the other theorems about runs cover it. -/
theorem play_reaches :
    ∀ round ∈ play env shared hidden run seen rounds, Reaches env run round.after := by
  induction rounds generalizing run seen with
  | zero => exact List.forall_mem_nil _
  | succ _ later =>
    exact List.forall_mem_cons.mpr ⟨round_reaches, fun _ mem => round_reaches.trans (later _ mem)⟩

theorem round_alike (matched : Matched run.facts run'.facts) :
    let left := round env shared hidden run seen
    let right := round env shared hidden' run' seen
    gistOf left.asides = gistOf right.asides →
      (∀ later others, gistOf left.changes ++ later = gistOf right.changes ++ others →
        gistOf left.changes = gistOf right.changes) ∧
        (gistOf left.changes = gistOf right.changes →
          left.sight = right.sight ∧ Matched left.after.facts right.after.facts) := by
  intro left right asides
  let context := shared.context hidden run seen
  let context' := shared.context hidden' run' seen
  let before := (run.aside env context (hidden.asides run)).1
  let before' := (run'.aside env context' (hidden'.asides run')).1
  have same : before.facts.bare = before'.facts.bare := by
    rw [Run.aside_replays, Run.aside_replays, matched.same]
    exact congrArg _ asides
  have alike :=
    alike_move (world := before.world env context) (twin := before'.world env context')
    (congrArg (World.mk env { context.community with listing := fun _ _ => none }
      (shared.conversation seen)) same)
    ((run.aside_reaches _).running matched.running)
    (shared.schedule seen) (operation := shared.agent seen)
    (hidden := hidden) (hidden' := hidden') (run := before) (run' := before')
  refine ⟨alike.aligned, fun changes => ?_⟩
  have ⟨after, effect⟩ := alike.same changes
  refine ⟨?_, after, round_reaches.running matched.running⟩
  exact Sight.mk.injEq .. ▸ ⟨rfl, effect, congrArg (·.readables) after, congrArg (·.policy) after⟩

/-- Reasoning Integrity from less than the transcript: previews, notices and provenance may
differ. -/
theorem reasoning_integrity_of_gist (matched : Matched run.facts run'.facts)
    (moments : timing (play env shared hidden run seen rounds) =
      timing (play env shared hidden' run' seen rounds))
    (shown : gist (play env shared hidden run seen rounds) =
      gist (play env shared hidden' run' seen rounds)) :
    behaviour (play env shared hidden run seen rounds) =
      behaviour (play env shared hidden' run' seen rounds) := by
  induction rounds generalizing run run' seen with
  | zero => rfl
  | succ _ later =>
    simp only [play, timing, List.map_cons, List.cons.injEq] at moments
    simp only [play, gist, changesOf, List.flatMap_cons, gistOf_append, List.append_assoc] at shown
    have ⟨asides, shown⟩ := List.append_inj shown moments.1
    have ⟨aligned, alike⟩ := round_alike matched asides
    have ⟨changes, shown⟩ := List.append_inj shown (congrArg _ (aligned _ _ shown))
    have ⟨sight, matched⟩ := alike changes
    simp only [play, behaviour, List.map_cons]
    rw [sight] at moments shown ⊢
    exact congrArg _ (later matched moments.2 shown)

/-- **Reasoning Integrity.** Take any agent, and any two matched states, each with its own untrusted
store, reader, tool outputs, pastes, deciders, evictions and listings, under any chain of rules and
any grants. If the transcripts are equal,
with the decisions falling between the same rounds, then the agent makes the same operations, gets
the same replies, and makes the same tool calls. -/
theorem reasoning_integrity (matched : Matched run.facts run'.facts)
    (moments : timing (play env shared hidden run seen rounds) =
      timing (play env shared hidden' run' seen rounds))
    (shown : transcript (play env shared hidden run seen rounds) =
      transcript (play env shared hidden' run' seen rounds)) :
    behaviour (play env shared hidden run seen rounds) =
      behaviour (play env shared hidden' run' seen rounds) :=
  reasoning_integrity_of_gist matched moments <| by
    simpa only [transcript, gist, gistOf_transcriptOf] using congrArg gistOf shown

/-- **Confinement.** Any difference in the agent's behaviour shows in the transcript: in what it
says, or in when a decision came. -/
theorem confinement (matched : Matched run.facts run'.facts)
    (differs : behaviour (play env shared hidden run seen rounds) ≠
      behaviour (play env shared hidden' run' seen rounds)) :
    transcript (play env shared hidden run seen rounds) ≠
      transcript (play env shared hidden' run' seen rounds) ∨
      timing (play env shared hidden run seen rounds) ≠
        timing (play env shared hidden' run' seen rounds) :=
  Decidable.not_and_iff_not_or_not.mp fun ⟨shown, moments⟩ =>
    differs (reasoning_integrity matched moments shown)

end Permit
