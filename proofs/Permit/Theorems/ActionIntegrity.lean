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
    (ok : check (run.world env context) tool calls = .ok checked) (mem : value ∈ checked.values)
    (guarded : isGuarded (run.world env context) tool) (ungated : value.standing.isGated = false) :
    Authorised env run context changes tool.name value.argument value.datum := by
  rw [check_standing ok mem] at ungated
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
accepted on the pane that this step uses up, or promoted. -/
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
  have shape := shape_step (run.world env context) event
  generalize step (run.world env context) event = made at shape permits
  cases shape with cases permits
  | plain _ inert | opens _ _ inert => cases inert
  | @passes name tool _ checked _ found ok ungated =>
    cases Policy.tool_name found
    have ok := (checkTemplate_ok ok).2
    refine ⟨tool, found, List.forall_mem_map.mpr fun _ mem =>
      ⟨rfl, rfl, fun sensitive argument datum carries => ?_⟩⟩
    obtain ⟨value, mem, rfl, rfl⟩ := check_finds ok mem carries
    have ungated : value.standing.isGated = false := by
      simp only [needsPane, Bool.or_eq_false_iff, List.any_eq_false] at ungated
      simpa using ungated.1.1 value mem
    exact formed.unasked ok mem (guarded sensitive) ungated
  | @runs status name tool frozen batch ready subject found holds =>
    cases Policy.tool_name found
    refine ⟨tool, found, List.forall_mem_map.mpr fun _ mem =>
      ⟨rfl, rfl, fun sensitive argument datum carries => ?_⟩⟩
    unfold stillHolds at holds
    split at holds
    · cases holds
    rename_i now ok
    simp only [Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true, Bool.or_eq_true] at holds
    obtain ⟨value, mem, rfl, rfl⟩ := check_finds ok (by simpa [check_ok ok] using mem) carries
    obtain ⟨place, placed⟩ := List.getElem?_of_mem mem
    have within : place < status.pane.values.length :=
      holds.1 ▸ (List.getElem?_eq_some_iff.mp placed).1
    obtain ⟨same, gated | passes⟩ := holds.2 (value, status.pane.values[place])
      (List.mem_of_getElem?
        (List.getElem?_zip_eq_some.mpr ⟨placed, List.getElem?_eq_getElem within⟩))
    · obtain ⟨answer, answered, accepts, fits⟩ := formed.approved ready
      have inScope : status.pane.scope = some (.tool tool.name) := by simp [Pane.scope, subject]
      obtain ⟨verdict, judges, accepting⟩ :=
        Answer.judges_gated accepts fits inScope (List.getElem_mem within) gated
      rw [show value.datum = status.pane.values[place].datum from congrArg (·.2.2) same]
      exact .accepted _ _ verdict answered judges accepting (.head _)
    · exact formed.unasked ok mem (guarded sensitive) (by simpa using passes)

/-- What runs on the strength of a pane is the very calls that it showed. So a value that
`action_integrity` finds accepted there stands at the argument where the decider saw it. -/
theorem accepted_calls_are_the_shown_calls {world : World} {event : Event} {changes : List Change}
    {job : Job} {calls : List Call} {id : PaneId}
    (permits : step world event = ⟨changes, .run job calls⟩)
    (uses : id ∈ changes.filterMap Change.uses) :
    ∃ status ∈ world.facts.panes, status.pane.id = id ∧
      status.pane.subject = .call job.tool (calls.map (·.arguments)) job.batch := by
  have shape := shape_step world event
  generalize step world event = made at shape permits
  cases shape with cases permits
  | plain _ inert | opens _ _ inert => cases inert
  | passes => simp [Change.uses] at uses
  | @runs status name tool frozen batch ready subject found holds =>
    cases Policy.tool_name found
    refine ⟨status, ready.stored, ?_, ?_⟩
    · cases uses with
      | head => rfl
      | tail _ rest => cases rest
    · simpa [Function.comp_def] using subject

end Permit
