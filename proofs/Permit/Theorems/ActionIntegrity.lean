import Permit.Lemmas.Permits
import Permit.Theorems.Keeping

/-! Action Integrity. -/

namespace Permit

variable {env : Env} {run : Run} {context : Context} {tool : Tool} {datum : Datum}

theorem WellFormed.passes (formed : WellFormed env run) {changes argument}
    (guarded : isGuarded (run.world env context) tool)
    (passes : (literalStanding (run.world env context) tool argument datum).isGated = false) :
    Authorised env run context changes tool.name argument datum := by
  rcases literal_passes.mp passes with data | confirmed | promoted | ⟨_, typed⟩
  · simp [data] at guarded
  · rcases confirmation_isSome.mp confirmed with confirmed | ⟨its, same, confirmed⟩ <;>
      obtain ⟨block, mem, _, label, rfl⟩ := World.confirmed_isSome.mp confirmed
    · exact (tool_block_was_released formed mem label).elim .released .inherited
    · exact .kept its same (argument_block_was_kept formed mem label)
  · exact .community promoted
  · obtain ⟨block, mem, _, label, heeds, typed⟩ := World.typed_isSome.mp typed
    rcases heeds with ⟨basis, message, listed, recent, id⟩ | ⟨_, declared, _⟩
    · exact .heard message _ listed recent (id ▸ formed.heard mem label basis) typed
    · exact .declared _ declared typed

theorem WellFormed.unasked (formed : WellFormed env run) {changes calls checked value}
    (pinned : run.facts.policy.tool tool.name = some tool)
    (ok : check (run.world env context) tool calls = .ok checked) (mem : value ∈ checked.values)
    (guarded : isGuarded (run.world env context) tool) (ungated : value.standing.isGated = false) :
    Authorised env run context changes tool.name value.argument value.datum := by
  rcases check_standing ok mem with ⟨_, fixes⟩ | standing
  · exact .fixed tool pinned fixes
  rw [standing] at ungated
  split at ungated
  · exact formed.passes guarded ungated
  · cases ungated

/-- An answer that accepts a pane has a verdict on each of its gated values. -/
theorem Answer.judges_gated {answer : Answer} {pane : Pane} {scope value}
    (accepts : answer.acceptsAll) (fits : answer.fits pane) (inScope : pane.scope = some scope)
    (mem : value ∈ pane.values) (gated : value.standing.isGated) :
    ∃ verdict, answer.Judges pane scope value.datum verdict ∧ verdict ≠ .reject := by
  obtain ⟨place, placed⟩ := List.getElem?_of_mem mem
  obtain ⟨nth, numbered⟩ : ∃ nth : Nat, pane.gated[nth]? = some (value, place) :=
    List.getElem?_of_mem (List.mem_filter.mpr ⟨List.mem_zipIdx_iff_getElem?.mpr placed, gated⟩)
  obtain ⟨verdict, given, accepting⟩ :
      ∃ verdict, answer.verdict nth = some verdict ∧ verdict ≠ .reject := by
    cases answer with
    | all verdict => exact ⟨verdict, rfl, of_decide_eq_true accepts⟩
    | dismiss => cases accepts
    | except | always => exact ⟨.once, rfl, nofun⟩
    | each verdicts =>
      simp only [Answer.fits, Bool.and_eq_true, decide_eq_true_eq] at fits
      have within : nth < verdicts.length := fits.2 ▸ (List.getElem?_eq_some_iff.mp numbered).1
      refine ⟨verdicts[nth], List.getElem?_eq_getElem within, fun rejects => ?_⟩
      simp [Answer.acceptsAll, ← rejects] at accepts
  exact ⟨verdict, ⟨inScope, value, ⟨nth, _, numbered, given⟩, rfl⟩, accepting⟩

/-- **Action Integrity.** From any well-formed state, after any events: when the kernel permits
calls, they go to the pinned tool that the permit names. If that tool is sensitive, or data tools
are strict, then each value in each call is `Authorised` at the argument where the call carries it:
heard lately in this conversation or declared, confirmed for the tool, kept for that argument,
accepted on the pane that this step uses up or covered there by a live grant that the person made,
fixed by the owner's settings, or promoted. -/
theorem action_integrity {start : Run} (formed : WellFormed env start)
    (reaches : Reaches env start run)
    {event : Event} {changes : List Change} {job : Job} {calls : List Call}
    (permits : step (run.world env context) event = ⟨changes, .run job calls⟩) :
    ∃ tool, run.facts.policy.tool job.tool = some tool ∧ ∀ call ∈ calls,
      call.server = tool.server ∧ call.name = tool.definition.name ∧
        (tool.isData = false ∨ run.facts.policy.settings.strictDataTools →
          ∀ argument datum, call.Carries env.codec tool.definition argument datum →
            Authorised env run context changes job.tool argument datum) := by
  have formed := formed.reaches reaches
  have guarded {tool : Tool}
      (sensitive : tool.isData = false ∨ run.facts.policy.settings.strictDataTools) :
      isGuarded (run.world env context) tool := by
    simpa [isGuarded, Run.world] using sensitive
  obtain ⟨tool, frozen, found, rfl, permitted⟩ := step_permits permits
  refine ⟨tool, found, List.forall_mem_map.mpr fun _ listed =>
    ⟨rfl, rfl, fun sensitive argument datum carries => ?_⟩⟩
  have name := Policy.tool_name found
  have unasked {calls checked value} := formed.unasked (context := context) (changes := changes)
    (calls := calls) (checked := checked) (value := value) (name ▸ found)
  rw [name] at unasked
  cases permitted with
  | passes _ _ ok ungated =>
    have ok := (checkCall_ok ok).2
    obtain ⟨value, mem, rfl, rfl⟩ := check_finds ok listed carries
    simp only [needsPane, Bool.or_eq_false_iff, List.any_eq_false] at ungated
    exact unasked ok mem (guarded sensitive) (by simpa using ungated.1.1 value mem)
  | @runs status _ _ ready accepts subject holds uses =>
    obtain ⟨_, now, ok, same, each⟩ := stillHolds_ok holds
    obtain ⟨value, mem, rfl, rfl⟩ := check_finds ok (same ▸ Answer.rowsOf_subset listed) carries
    obtain ungated | ⟨asked, shown, gated, datum⟩ := each value mem
    · exact unasked ok mem (guarded sensitive) ungated
    have inScope : status.pane.scope = some (.tool job.tool) := by simp [Pane.scope, subject]
    have uses : status.pane.id ∈ changes.filterMap Change.uses := uses ▸ .head _
    obtain ⟨_, fits, answered | ⟨_, granted⟩⟩ := formed.approved ready accepts
    · obtain ⟨verdict, judges, accepting⟩ := Answer.judges_gated accepts fits inScope shown gated
      exact .accepted _ _ verdict answered (datum ▸ judges) accepting uses
    · exact .granted _ asked granted inScope shown datum uses

end Permit
