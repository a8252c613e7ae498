import Permit.Lemmas.Lawful

/-! The two ways to a permit. -/

namespace Permit

/-- Why the step with these changes may run `tool` on these arguments. -/
inductive Permitted (world : World) (event : Event) (changes : List Change) (job : Job)
    (tool : Tool) : List Arguments → Prop
  | passes {template literal checked} :
    event = .agent (.call job.tool template) → checkTemplate world.env tool template literal = none →
    checkCall world tool template = .ok checked → needsPane world tool checked.values = false →
    changes.filterMap Change.uses = [] → Permitted world event changes job tool checked.calls
  | runs {status decision calls} :
    Ready world status decision → decision.answer.acceptsAll →
    status.pane.subject = .call job.tool calls job.batch →
    stillHolds world tool calls status.pane.values →
    changes.filterMap Change.uses = [status.pane.id] →
    Permitted world event changes job tool (decision.answer.rowsOf calls)

variable {world : World} {event : Event} {changes : List Change} {job : Job} {calls : List Call}
  {tool : Tool}

theorem step_permits (permits : step world event = ⟨changes, .run job calls⟩) :
    ∃ tool frozen, world.policy.tool job.tool = some tool ∧
      calls = frozen.map (⟨tool.server, tool.definition.name, ·⟩) ∧
      Permitted world event changes job tool frozen := by
  have shape := shape_step world event
  generalize step world event = made at shape permits
  cases shape with cases permits
  | plain _ inert | opens _ _ inert | tells _ _ _ inert => cases inert
  | passes agent found sound ok ungated =>
    cases Policy.tool_name found
    exact ⟨_, _, found, rfl, .passes agent sound ok ungated rfl⟩
  | runs earlier plain ready accepts runs =>
    unfold accepted at runs
    split at runs
    case h_2 => cases runs
    rename_i subject
    obtain ⟨tool, current, rfl⟩ := Option.map_eq_some_iff.mp runs
    have ⟨found, holds⟩ := Option.filter_eq_some_iff.mp current
    cases Policy.tool_name found
    have unused : earlier.filterMap Change.uses = [] :=
      List.filterMap_eq_nil_iff.mpr fun change mem => by
        have := (plain change mem).not_pivotal
        simp_all [Change.isPivotal]
    exact ⟨_, _, found, rfl,
      .runs ready accepts subject holds (by rw [List.filterMap_append, unused]; rfl)⟩

theorem Answer.mem_rowsOf {answer : Answer} {all call} :
    call ∈ answer.rowsOf all ↔ ∃ row, all[row]? = some call ∧ row ∉ answer.leftOut := by
  simp [Answer.rowsOf, List.mem_zipIdx_iff_getElem?]

theorem Answer.rowsOf_subset {answer : Answer} {all} : answer.rowsOf all ⊆ all :=
  fun _ mem => (Answer.mem_rowsOf.mp mem).elim fun _ found => List.mem_of_getElem? found.1

/-- The frozen calls pass the checks as they are, and the pane asked about all that is gated now. -/
theorem stillHolds_ok {frozen shown} (holds : stillHolds world tool frozen shown) :
    ∃ resolved now, check world tool resolved = .ok now ∧ now.calls = frozen ∧
      ∀ value ∈ now.values, value.standing.isGated = false ∨
        ∃ asked ∈ shown, asked.standing.isGated ∧ asked.datum = value.datum := by
  unfold stillHolds at holds
  split at holds
  · cases holds
  rename_i now ok
  simp only [Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true, Bool.or_eq_true] at holds
  refine ⟨_, now, ok, holds.1.1, fun value mem => ?_⟩
  obtain ⟨place, placed⟩ := List.getElem?_of_mem mem
  have within : place < shown.length := holds.1.2 ▸ (List.getElem?_eq_some_iff.mp placed).1
  obtain ⟨same, gated | passes⟩ := holds.2 (value, shown[place])
    (List.mem_of_getElem? (List.getElem?_zip_eq_some.mpr ⟨placed, List.getElem?_eq_getElem within⟩))
  · exact .inr ⟨_, List.getElem_mem within, gated, (congrArg (·.2.2) same).symm⟩
  · exact .inl (by simpa using passes)

/-- Whatever runs has passed `check` in this very step. -/
theorem step_checks {call} (permits : step world event = ⟨changes, .run job calls⟩)
    (pinned : world.policy.tool job.tool = some tool) (mem : call ∈ calls) :
    ∃ resolved checked, check world tool resolved = .ok checked ∧ call.arguments ∈ checked.calls := by
  obtain ⟨_, _, found, rfl, permitted⟩ := step_permits permits
  cases pinned.symm.trans found
  obtain ⟨_, listed, rfl⟩ := List.mem_map.mp mem
  cases permitted with
  | passes _ _ ok => exact ⟨_, _, (checkCall_ok ok).2, listed⟩
  | runs _ _ _ holds =>
    obtain ⟨_, _, ok, same, _⟩ := stillHolds_ok holds
    exact ⟨_, _, ok, same ▸ Answer.rowsOf_subset listed⟩

end Permit
