import Permit.Lemmas.Gate
import Permit.Theorems.WellFormed

/-! Action Integrity. -/

namespace Permit

variable {env : Env} {run : Run} {community : Community} {tool : Tool} {datum : Datum}

theorem WellFormed.passes (formed : WellFormed env run) {changes}
    (guarded : isGuarded (run.world env community) tool)
    (passes : (literalStanding (run.world env community) tool datum).isGated = false) :
    Authorised env run.history community changes tool.name datum := by
  rcases literal_passes.mp passes with data | confirmed | promoted | ⟨_, typed⟩
  · simp [data] at guarded
  · obtain ⟨block, mem, _, label, rfl⟩ := World.confirmed_isSome.mp confirmed
    exact .confirmed (show Vouches env _ _ (.confirmed _) from label ▸ formed.blocks block mem)
  · exact .community promoted
  · obtain ⟨block, mem, _, label, typed⟩ := World.typed_isSome.mp typed
    obtain ⟨words, entered, same⟩ : Vouches env _ _ .typed := label ▸ formed.blocks block mem
    exact .typed ⟨words, entered, by rwa [same] at typed⟩

/-- An answer that accepts a pane has a verdict on each of its gated values. -/
theorem Answer.judges_gated {answer : Answer} {pane : Pane} {scope value}
    (accepts : answer.acceptsAll) (fits : answer.fits pane) (inScope : pane.scope = some scope)
    (mem : value ∈ pane.values) (gated : value.standing.isGated) :
    answer.Judges pane scope value.datum .accept ∨ answer.Judges pane scope value.datum .once := by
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
  cases verdict
  · exact .inl ⟨inScope, nth, _, _, numbered, rfl, given⟩
  · exact .inr ⟨inScope, nth, _, _, numbered, rfl, given⟩
  · contradiction

/-- **Action Integrity.** From any well-formed state, after any events: when the kernel permits
calls, they go to the pinned tool that the permit names. If that tool is sensitive, or data tools
are strict, then each value in each call was typed, or was accepted on a pane that showed those
bytes for that tool, or is live in the community view for that tool. -/
theorem action_integrity {start : Run} (formed : WellFormed env start)
    (reaches : Reaches env start run)
    {event : Event} {changes : List Change} {job : Job} {calls : List Call}
    (permits : step (run.world env community) event = ⟨changes, .run job calls⟩) :
    ∃ tool, run.facts.policy.tool job.tool = some tool ∧ ∀ call ∈ calls,
      call.server = tool.server ∧ call.name = tool.definition.name ∧
        (tool.isData = false ∨ run.facts.policy.settings.strictDataTools →
          ∀ datum, call.Carries env.codec tool.definition datum →
            Authorised env run.history community changes job.tool datum) := by
  have formed := formed.reaches reaches
  have guarded {tool : Tool}
      (sensitive : tool.isData = false ∨ run.facts.policy.settings.strictDataTools) :
      isGuarded (run.world env community) tool := by
    simpa [isGuarded, Run.world] using sensitive
  have shape := shape_step (run.world env community) event
  generalize step (run.world env community) event = made at shape permits
  cases shape with cases permits
  | plain _ inert | opens _ _ inert => cases inert
  | @passes name tool _ checked _ found ok ungated =>
    cases Policy.tool_name found
    have ok := (checkTemplate_ok ok).2
    refine ⟨tool, found, List.forall_mem_map.mpr fun _ mem =>
      ⟨rfl, rfl, fun sensitive datum carries => ?_⟩⟩
    obtain ⟨value, mem, rfl⟩ := check_finds ok mem carries
    have ungated : value.standing.isGated = false := by
      simp only [needsPane, Bool.or_eq_false_iff, List.any_eq_false] at ungated
      simpa using ungated.1.1 value mem
    rw [check_standing ok mem] at ungated
    split at ungated
    · exact formed.passes (guarded sensitive) ungated
    · cases ungated
  | @runs status name tool frozen batch ready subject found holds =>
    cases Policy.tool_name found
    refine ⟨tool, found, List.forall_mem_map.mpr fun _ mem =>
      ⟨rfl, rfl, fun sensitive datum carries => ?_⟩⟩
    unfold stillHolds at holds
    split at holds
    · cases holds
    rename_i now ok
    simp only [Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true, Bool.or_eq_true] at holds
    obtain ⟨value, mem, rfl⟩ := check_finds ok (by simpa [check_ok ok] using mem) carries
    obtain ⟨shown, mem, same⟩ :=
      List.mem_map.mp (holds.1 ▸ List.mem_map_of_mem (f := PaneValue.identity) mem)
    rw [← show shown.datum = value.datum from congrArg (·.2.2) same]
    rcases holds.2 shown mem with gated | passes
    · obtain ⟨answer, answered, accepts, fits⟩ := formed.approved ready
      have inScope : status.pane.scope = some (.tool tool.name) := by simp [Pane.scope, subject]
      rcases Answer.judges_gated accepts fits inScope mem gated with judges | judges
      · exact .confirmed ⟨_, _, answered, judges⟩
      · exact .once _ _ answered judges (.head _)
    · exact formed.passes (guarded sensitive) (by simpa using passes)

end Permit
