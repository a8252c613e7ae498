import Permit.Theorems.WellFormed

/-! The one budget for what rules and grants tell the agent. -/

namespace Permit

variable {world : World} {event : Event} {change : Change} {changes others : List Change}

theorem Lawful.pays (lawful : Lawful world event changes change) :
    (change.entry.tells = false ∧ change.entry.cost = 0) ∨ (change.isPivotal ∧
      1 ≤ change.entry.cost ∧ world.state.affords world.policy.settings change.entry.cost) := by
  obtain ⟨entry, _, _⟩ := change
  cases entry
  case ended | stopped => exact Or.imp_right (fun paid => ⟨rfl, paid.2⟩) lawful
  case decided =>
    obtain ⟨_, _, _, _, grounds⟩ := lawful
    cases grounds with
    | @answered _ _ decider _ may => cases decider <;> first | exact .inl ⟨rfl, rfl⟩ | cases may
    | rule _ some affords => exact .inr ⟨rfl, some, affords⟩
    | grant _ _ affords => exact .inr ⟨rfl, Nat.le_refl _, affords⟩
  all_goals exact .inl ⟨rfl, rfl⟩

/-- **Each telling spends at least a bit**: a pass by a rule or a grant, `found`, an outcome, or
that a request was stopped. -/
theorem telling_spends_a_bit (mem : change ∈ (step world event).changes)
    (tells : change.entry.tells) : 1 ≤ change.entry.cost :=
  ((step_lawful world event change mem).pays.resolve_left (by simp [tells])).2.1

/-- Only the person's message or decision, or a new day, refills the budget. -/
theorem only_the_person_or_a_day_refills (mem : change ∈ (step world event).changes)
    (refills : change.entry.refills) :
    (∃ words, event.Enters words .conversation ∨ event.Enters words .keyboard) ∨
      (∃ pane digest answer channel, event = .decide pane digest answer (.person channel)) ∨
      ∃ day, event = .day day := by
  have lawful := step_lawful world event change mem
  obtain ⟨entry, _, _⟩ := change
  cases entry <;> try contradiction
  case day => exact .inr (.inr ⟨_, lawful⟩)
  case decided =>
    obtain ⟨_, _, _, _, grounds⟩ := lawful
    cases grounds with
    | @answered _ _ decider decides =>
      cases decider <;> cases refills
      exact .inr (.inl ⟨_, _, _, _, decides⟩)
    | rule | grant => cases refills
  case readable _ label basis _ _ =>
    obtain ⟨_, _, lawful⟩ := lawful
    cases label
    · obtain ⟨words, enters, _⟩ := lawful
      cases basis <;> cases refills
      · exact .inl ⟨words, .inr enters⟩
      · exact .inl ⟨words, .inl enters⟩
    · obtain ⟨_, _, _, _, accepted⟩ := lawful
      cases basis <;> contradiction

theorem costOf_cons : costOf (change :: changes) = change.entry.cost + costOf changes := rfl

theorem costOf_append : costOf (changes ++ others) = costOf changes + costOf others := by
  simp [costOf]

/-- A step spends only what is left. -/
theorem step_affords : costOf (step world event).changes ≤
    world.policy.settings.budget - world.state.bitsSpent := by
  have each := fun change mem => (step_lawful world event change mem).pays
  refine Nat.le_trans (m := (step world event).changes.countP Change.isPivotal *
    (world.policy.settings.budget - world.state.bitsSpent)) ?_
    (Nat.le_trans (Nat.mul_le_mul_right _ (shape_step world event).one_pivot) (by omega))
  generalize (step world event).changes = changes at each
  induction changes with
  | nil => exact Nat.zero_le _
  | cons first _ rest =>
    have rest := rest fun change mem => each change (.tail _ mem)
    rw [costOf_cons, List.countP_cons, Nat.add_mul]
    rcases each first (.head _) with ⟨_, free⟩ | ⟨pivotal, _, affords⟩
    · omega
    · have affords := of_decide_eq_true affords
      rw [if_pos pivotal]
      omega

theorem commit_spends {facts : Facts} (unfilled : ∀ change ∈ changes, change.entry.refills = false) :
    (facts.commit changes).state.bitsSpent = facts.state.bitsSpent + costOf changes := by
  induction changes generalizing facts with
  | nil => rfl
  | cons first _ rest =>
    have ⟨here, later⟩ := List.forall_mem_cons.mp unfilled
    refine (rest (facts := facts.apply first) later).trans ?_
    rw [costOf_cons, ← Nat.add_assoc]
    congr 1
    obtain ⟨entry, _, _⟩ := first
    cases entry
    case readable basis _ _ => cases basis <;> first | rfl | cases here
    case decided decision => obtain ⟨_, _, _, _ | _⟩ := decision <;> first | rfl | cases here
    all_goals first | rfl | cases here

theorem tellings_le_cost (each : ∀ change ∈ changes, change.entry.tells → 1 ≤ change.entry.cost) :
    changes.countP (·.entry.tells) ≤ costOf changes := by
  induction changes with
  | nil => exact Nat.le_refl _
  | cons first _ rest =>
    have ⟨here, later⟩ := List.forall_mem_cons.mp each
    have rest := rest later
    rw [costOf_cons, List.countP_cons]
    split
    · have := here ‹_›; omega
    · omega

/-- **The budget.** Take any stretch of a run, from any state, with no refill in it, and in which
the budget is never set above `most`. Then all that rules and grants tell in it costs at most `most`
bits, and so they tell at most that many times. -/
theorem budget_bounds_telling {env start run stretch most} (reaches : Reaches env start run)
    (since : run.history = start.history ++ stretch)
    (unfilled : ∀ change ∈ logOf stretch, change.entry.refills = false)
    (bounded : ∀ record ∈ stretch, record.policy.settings.budget ≤ most) :
    (logOf stretch).countP (·.entry.tells) ≤ costOf (logOf stretch) ∧ costOf (logOf stretch) ≤ most := by
  suffices costOf (logOf stretch) ≤ run.facts.state.bitsSpent ∧ _ from this.2
  induction reaches generalizing stretch with
  | start =>
    cases List.self_eq_append_right.mp since
    exact ⟨Nat.zero_le _, Nat.le_refl _, Nat.zero_le _⟩
  | @advance run context event reaches before =>
    obtain ⟨earlier, split⟩ := reaches.extends
    simp only [Run.advance, split, List.append_assoc, List.append_cancel_left_eq] at since
    subst since
    have last (record : Record) : logOf [record] = record.step.changes := List.append_nil _
    simp only [logOf_append, last, List.forall_mem_append, List.forall_mem_singleton, costOf_append,
      List.countP_append] at unfilled bounded ⊢
    have before := before split unfilled.1 bounded.1
    have budget := bounded.2
    have spends : (run.advance env context event).facts.state.bitsSpent = _ := commit_spends unfilled.2
    have affords : _ ≤ run.facts.policy.settings.budget - run.facts.state.bitsSpent :=
      step_affords (world := run.world env context) (event := event)
    have tellings := tellings_le_cost (changes := (step (run.world env context) event).changes)
      fun _ => telling_spends_a_bit
    omega

/-- Without the `outcome` rule, the agent is told no outcome, no `found` and no stop. -/
theorem outcome_needs_setting (mem : change ∈ (step world event).changes)
    (tells : change.entry.tells) (undecided : change.decides = none) :
    world.policy.settings.outcome := by
  have lawful := step_lawful world event change mem
  obtain ⟨entry, _, _⟩ := change
  cases entry <;> try contradiction
  all_goals exact (Or.resolve_left lawful fun free => by cases tells.symm.trans free.1).1

end Permit
