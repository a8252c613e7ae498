import Permit.Lemmas.Gate

/-! On what grounds a pane is decided: by a decider, by a rule or by a grant. -/

namespace Permit

/-- The state lists the grant `id`, whose pane covers this one, and it has the uses left. -/
def Granting (world : World) (pane : Pane) (id : GrantId) : Prop :=
  ∃ use, (id, use) ∈ world.state.grants ∧ pane.subject.calls use.tool ∧
    ∃ shown ∈ world.facts.panes, shown.pane.id = id ∧ ∃ decision ∈ shown.decision, ∃ grant leftOut,
      decision.answer = .always grant leftOut ∧ use.usedToday + pane.rows ≤ grant.perDay ∧
        grant.covers shown.pane leftOut pane

inductive Grounds (world : World) (event : Event) (pane : Pane) : Decision → Prop
  /-- Any answer to a blocked pane is recorded as a dismissal. -/
  | answered {given answer decider} :
    event = .decide pane.id (world.env.digest pane) given decider → mayAnswer decider pane →
    answer = .dismiss ∨ answer = given → given.fits pane →
    (∀ grant ∈ given.grant, decider.isPerson ∧ grant.fits pane) →
    Grounds world event pane
      ⟨answer, decider, keeps world pane answer, if decider.isPerson then .refills else .spends 0⟩
  | rule {rule bits cost} :
    event = .consult pane.id rule → 1 ≤ cost → world.state.affords world.policy.settings cost →
    Grounds world event pane
      ⟨.all .once, .rule rule bits, keeps world pane (.all .once), .spends cost⟩
  | grant {id} :
    event = .consultGrants pane.id → Granting world pane id →
    world.state.affords world.policy.settings YES_OR_NO →
    Grounds world event pane
      ⟨.all .once, .grant id pane.rows, keeps world pane (.all .once), .spends YES_OR_NO⟩

/-- The event decides this open pane. -/
structure Deciding (world : World) (event : Event) (status : PaneStatus) (decision : Decision) :
    Prop where
  stored : status ∈ world.facts.panes
  isOpen : status.isOpen
  grounds : Grounds world event status.pane decision

variable {world : World} {pane : Pane} {decider : Decider} {charge : Charge}

theorem Facts.pane_some {facts : Facts} {id status} (found : facts.pane id = some status) :
    status ∈ facts.panes ∧ status.pane.id = id :=
  ⟨List.mem_of_find?_eq_some found, by simpa using List.find?_some found⟩

theorem admitAnswer_grounds {digest given answer}
    (ok : admitAnswer world.env pane digest given decider = .ok answer) :
    Grounds world (.decide pane.id digest given decider) pane
      ⟨answer, decider, keeps world pane answer, if decider.isPerson then .refills else .spends 0⟩ := by
  unfold admitAnswer at ok
  iterate 5
    split at ok
    · cases ok
  rename_i named may person suits fits
  refine .answered (given := given) (by simp_all) (by simpa using may) ?_ (by simpa using fits)
    fun grant made => ?_
  · (repeat' split at ok) <;> cases ok <;> simp
  · rw [Option.mem_def.mp made] at person suits
    exact ⟨by simpa using person, by simpa using suits⟩

theorem Rules.withinBudget_some {its bits}
    (within : Rules.withinBudget world its bits = some (decider, charge)) :
    world.state.affords world.policy.settings bits ∧ its = decider ∧ .spends bits = charge := by
  simpa [Rules.withinBudget] using within

theorem Rules.accepts_grounds {rule}
    (accepts : Rules.accepts world rule pane = some (decider, charge)) :
    Grounds world (.consult pane.id rule) pane
      ⟨.all .once, decider, keeps world pane (.all .once), charge⟩ := by
  cases rule <;> obtain ⟨_, _, within⟩ := Option.bind_eq_some_iff.mp accepts <;>
    obtain ⟨affords, rfl, rfl⟩ := Rules.withinBudget_some within
  · exact .rule rfl (Nat.le_max_right ..) affords
  · exact .rule rfl (Nat.le_refl _) affords

theorem Rules.granted_grounds (granted : Rules.granted world pane = some (decider, charge)) :
    Grounds world (.consultGrants pane.id) pane
      ⟨.all .once, decider, keeps world pane (.all .once), charge⟩ := by
  unfold Rules.granted at granted
  split at granted
  case h_2 => cases granted
  rename_i subject
  obtain ⟨tool, found, oldest⟩ := Option.bind_eq_some_iff.mp granted
  cases Policy.tool_name (Option.filter_eq_some_iff.mp found).1
  obtain ⟨⟨id, use⟩, live, within⟩ := Option.bind_eq_some_iff.mp oldest
  obtain ⟨affords, rfl, rfl⟩ := Rules.withinBudget_some within
  have covered := List.find?_some live
  simp only [Rules.isCovered, Bool.and_eq_true, decide_eq_true_eq, Option.any_eq_true] at covered
  obtain ⟨same, shown, found, decision, decided, grant, made, ⟨left, covers⟩, -⟩ := covered
  have ⟨stored, its⟩ := Facts.pane_some found
  refine .grant rfl ⟨use, List.mem_of_find?_eq_some live, by simp [subject, Subject.calls, same],
    shown, stored, its, decision, decided, grant, _, ?_, left, covers⟩ affords
  generalize decision.answer = answer at made
  cases answer <;> cases made
  rfl

/-- Only a decider accepts a value for good. -/
theorem Grounds.of_accept {event decision nth} (grounds : Grounds world event pane decision)
    (accepts : decision.answer.verdict nth = some .accept) :
    event = .decide pane.id (world.env.digest pane) decision.answer decision.decider := by
  cases grounds with
  | answered decides _ given =>
    rcases given with rfl | rfl
    · cases accepts
    · exact decides
  | rule | grant => cases accepts

/-- Only a person makes a grant. -/
theorem Grounds.of_always {event decision grant leftOut}
    (grounds : Grounds world event pane decision) (makes : decision.answer = .always grant leftOut) :
    grant.fits pane ∧ ∃ channel, decision.decider = .person channel ∧
      event = .decide pane.id (world.env.digest pane) (.always grant leftOut) (.person channel) := by
  cases grounds with cases makes
  | @answered _ _ decider decides _ given _ made =>
    rcases given with ⟨⟨⟩⟩ | rfl
    have ⟨person, fits⟩ := made grant rfl
    cases decider <;> cases person
    exact ⟨fits, _, rfl, decides⟩

theorem Subject.calls_iff {subject : Subject} {tool} :
    subject.calls tool ↔ ∃ calls batch, subject = .call tool calls batch := by
  cases subject <;> simp [Subject.calls]

theorem Grant.allows_sound {grant : Grant} {shown asked} (allows : grant.allows shown asked) :
    grant.Allows shown asked := by
  simp only [Grant.allows, Bool.and_eq_true, decide_eq_true_eq] at allows
  obtain ⟨place, value⟩ := allows
  refine ⟨place, ?_⟩
  split at value
  · rename_i ceiling found
    exact .inr ⟨ceiling, List.mem_of_find?_eq_some found, by simpa using List.find?_some found,
      by simpa [Option.any_eq_true] using value⟩
  · exact .inl (of_decide_eq_true value)

theorem Grant.covers_sound {grant : Grant} {shown leftOut} (tool : pane.subject.calls grant.tool)
    (covers : grant.covers shown leftOut pane) : grant.Covers shown leftOut pane := by
  simp only [Grant.covers, Bool.and_eq_true, List.all_eq_true, List.any_eq_true, List.mem_filter,
    List.mem_map, List.mem_range, Option.any_eq_true, decide_eq_true_eq,
    List.contains_iff_mem] at covers
  refine ⟨Subject.calls_iff.mp tool, fun value mem frees => covers.1 value ⟨mem, frees⟩,
    fun row within => ?_⟩
  obtain ⟨_, ⟨like, ⟨within, kept⟩, rfl⟩, length, each⟩ := covers.2 row within
  exact ⟨like, within, by simpa using kept, length, fun pair mem => allows_sound (each pair mem)⟩

end Permit
