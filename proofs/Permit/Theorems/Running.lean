import Permit.Lemmas.Permits
import Permit.Theorems.WellFormed

/-! Which calls run, and how often, whoever has accepted them. -/

namespace Permit

variable {world : World} {event : Event} {changes : List Change} {job : Job} {calls : List Call}
  {call : Call} {tool : Tool} {id : PaneId}

/-- What runs on the strength of a pane is the very calls that it showed, less the rows that its
answer left out. So a value that `action_integrity` finds accepted there stands at the argument
where the decider saw it. -/
theorem accepted_calls_are_the_shown_calls (permits : step world event = ⟨changes, .run job calls⟩)
    (uses : id ∈ changes.filterMap Change.uses) :
    ∃ status ∈ world.facts.panes, ∃ decision ∈ status.decision, ∃ shown, status.pane.id = id ∧
      status.pane.subject = .call job.tool shown job.batch ∧
      calls.map (·.arguments) = decision.answer.rowsOf shown := by
  obtain ⟨_, _, _, rfl, permitted⟩ := step_permits permits
  cases permitted with
  | passes _ _ _ _ unused => rw [unused] at uses; cases uses
  | runs ready _ subject _ used =>
    exact ⟨_, ready.stored, _, ready.decided, _, (List.mem_singleton.mp (used ▸ uses)).symm, subject,
      by simp [Function.comp_def]⟩

/-- Each call that runs on a pane is a row of it that was not left out. -/
theorem rows_left_out_never_run (permits : step world event = ⟨changes, .run job calls⟩)
    (uses : id ∈ changes.filterMap Change.uses) :
    ∃ status ∈ world.facts.panes, ∃ decision ∈ status.decision, ∃ shown, status.pane.id = id ∧
      status.pane.subject = .call job.tool shown job.batch ∧
      ∀ call ∈ calls, ∃ row, shown[row]? = some call.arguments ∧ row ∉ decision.answer.leftOut :=
  have ⟨status, stored, decision, decided, shown, same, subject, rows⟩ :=
    accepted_calls_are_the_shown_calls permits uses
  ⟨status, stored, decision, decided, shown, same, subject, fun _ mem =>
    Answer.mem_rowsOf.mp (rows ▸ List.mem_map_of_mem mem)⟩

/-- **An accepted pane starts its calls at most once** in a whole history, be it on acceptance or
when the agent comes back for it. -/
theorem accepted_call_starts_once {env start run} (formed : WellFormed env start)
    (reaches : Reaches env start run) (id : PaneId) :
    (logOf run.history).countP (·.starts id) ≤ 1 := by
  refine Nat.le_trans ?_ (List.nodup_iff_count.mp (formed.reaches reaches).used.once id)
  rw [List.count_filterMap]
  refine List.countP_mono_left fun ⟨entry, _, _⟩ _ starts => ?_
  cases entry <;> simp_all [Change.starts, Change.uses]

/-- Once a call has run on acceptance, the agent's repeat waits for it or collects its handle. It
runs nothing, and opens no pane that a rule or a grant could accept. -/
theorem repeat_only_collects {operation status ran} (sound : operation.check = none)
    (live : world.livePane (.agent operation) = some status)
    (started : world.state.ran.lookup status.pane.id = some ran) :
    step world (.agent operation) = ⟨[], .wait status.pane.id⟩ ∨
      step world (.agent operation) =
        ⟨[close status.pane.id (.ran ran.handle)], .reply (.issued ran.handle ran.outcome)⟩ := by
  simp only [step, operate, sound, live, resume, started, collectRan]
  split
  · exact .inl rfl
  · exact .inr rfl

theorem mem_memberScalars {found here key member} : ∀ {members : Arguments},
    (key, member) ∈ members → found ∈ scalars (here ++ [key]) member →
      found ∈ memberScalars here members
  | _ :: _, .head _, within => List.mem_append_left _ within
  | (_, _) :: _, .tail _ mem, within => List.mem_append_right _ (mem_memberScalars mem within)

theorem mem_elementScalars {found here element} : ∀ {elements : List Json},
    element ∈ elements → found ∈ scalars here element → found ∈ elementScalars here elements
  | _ :: _, .head _, within => List.mem_append_left _ within
  | _ :: _, .tail _ mem, within => List.mem_append_right _ (mem_elementScalars mem within)

theorem Json.Holds.found {json : Json} {keys scalar} (holds : json.Holds keys scalar) :
    ∀ here, (here ++ keys, scalar) ∈ scalars here json := by
  induction holds with intro here
  | string | number | bool => simp [scalars]
  | @member _ key _ keys _ mem _ within =>
    exact mem_memberScalars mem (List.append_cons here key keys ▸ within _)
  | element mem _ within => exact mem_elementScalars mem (within _)

/-- **A value that fails `match` never runs**, in any state and whoever accepts it. The settings are
those in force when the call starts. -/
theorem unmatched_value_never_runs {name setting keys scalar}
    (permits : step world event = ⟨changes, .run job calls⟩)
    (pinned : world.policy.tool job.tool = some tool) (mem : call ∈ calls)
    (set : (name, setting) ∈ tool.matches_) (holds : (Json.object call.arguments).Holds keys scalar)
    (within : keys.liesWithin name) :
    world.env.isMatch setting (Datum.of world.env.codec scalar).text := by
  obtain ⟨_, _, ok, listed⟩ := step_checks permits pinned mem
  have fits := List.find?_eq_none.mp (check_matches ok) _ set
  refine Decidable.by_contra fun fails => fits (List.any_eq_true.mpr
    ⟨(keys, scalar), List.mem_flatMap.mpr ⟨_, listed, holds.found []⟩, ?_⟩)
  exact Bool.and_eq_true_iff.mpr ⟨within, Bool.not_eq_true' _ ▸ Bool.eq_false_iff.mpr fails⟩

/-- Each call that runs has every fixed argument, with the owner's value and no other. -/
theorem fixed_argument_is_set {name} (permits : step world event = ⟨changes, .run job calls⟩)
    (pinned : world.policy.tool job.tool = some tool) (mem : call ∈ calls)
    (fixed : tool.isFixed name) :
    (∃ json, (name, json) ∈ call.arguments) ∧
      ∀ json, (name, json) ∈ call.arguments → (name, json) ∈ tool.fixed := by
  obtain ⟨_, _, ok, listed⟩ := step_checks permits pinned mem
  rw [check_ok ok, List.map_map] at listed
  obtain ⟨_, _, same⟩ := List.mem_map.mp listed
  rw [← same]
  exact ⟨fit_sets fixed, fun _ mem => (of_mem_fit mem).resolve_right (by simp [fixed])⟩

end Permit
