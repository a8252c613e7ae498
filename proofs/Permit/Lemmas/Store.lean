import Permit.Lemmas.Lawful

/-! What committing changes does to the store. -/

namespace Permit

variable {facts : Facts} {changes : List Change} {change : Change}

theorem commit_keeps {holds : Facts → Prop} (start : holds facts)
    (keeps : ∀ change ∈ changes, ∀ facts, holds facts → holds (facts.apply change)) :
    holds (facts.commit changes) := by
  induction changes generalizing facts with
  | nil => exact start
  | cons first _ rest =>
    exact rest (keeps first (.head _) _ start) fun _ mem => keeps _ (.tail _ mem)

/-- `given` is an invariant on which the change that `makes` it hold may rely. -/
theorem commit_makes_given {given holds : Facts → Prop} (mem : change ∈ changes)
    (start : given facts)
    (stays : ∀ change ∈ changes, ∀ facts, given facts → given (facts.apply change))
    (makes : ∀ facts : Facts, given facts → holds (facts.apply change))
    (keeps : ∀ change ∈ changes, ∀ facts, holds facts → holds (facts.apply change)) :
    holds (facts.commit changes) := by
  induction changes generalizing facts with
  | nil => cases mem
  | cons first _ rest =>
    replace keeps := fun change mem => keeps change (.tail _ mem)
    rcases List.mem_cons.mp mem with rfl | mem
    · exact commit_keeps (facts := facts.apply change) (makes _ start) keeps
    · exact rest mem (stays _ (.head _) _ start) (fun _ mem => stays _ (.tail _ mem)) keeps

theorem commit_makes {holds : Facts → Prop} (mem : change ∈ changes)
    (makes : ∀ facts : Facts, holds (facts.apply change))
    (keeps : ∀ change ∈ changes, ∀ facts, holds facts → holds (facts.apply change)) :
    holds (facts.commit changes) :=
  commit_makes_given (given := fun _ => True) mem trivial (fun _ _ _ => id)
    (fun facts _ => makes facts) keeps

theorem commit_append {earlier} :
    facts.commit (earlier ++ changes) = (facts.commit earlier).commit changes :=
  List.foldl_append

theorem mem_onReadables {block blocks} (mem : block ∈ change.onReadables blocks) :
    (∃ old ∈ blocks, ∃ withdrawn, block = { old with withdrawn }) ∨
      ∃ type, change.entry = .readable block.id block.label block.basis type block.day ∧
        change.content = .readable block.datum := by
  unfold Change.onReadables at mem
  split at mem
  · rcases List.mem_cons.mp mem with rfl | mem
    · exact .inr ⟨_, rfl, rfl⟩
    · exact .inl ⟨block, mem, _, rfl⟩
  iterate 2
    obtain ⟨old, stored, rfl⟩ := List.mem_map.mp mem
    exact .inl ⟨old, stored, by split <;> exact ⟨_, rfl⟩⟩
  exact .inl ⟨block, mem, _, rfl⟩

/-- How a pane comes to be in the store after a change. -/
inductive PaneAfter (change : Change) (panes : List PaneStatus) : PaneStatus → Prop
  | opened {pane} : change.opens = some pane → PaneAfter change panes ⟨pane, none, none⟩
  | decided {old decision} : old ∈ panes → change.entry = .decided old.pane.id decision →
    PaneAfter change panes { old with decision }
  | closed {old closing} : old ∈ panes → change.entry = .closed old.pane.id closing →
    PaneAfter change panes { old with closing }
  | same {old} : old ∈ panes → (∀ decision, change.entry ≠ .decided old.pane.id decision) →
    (∀ closing, change.entry ≠ .closed old.pane.id closing) → PaneAfter change panes old

theorem mem_onPanes {status panes} (mem : status ∈ change.onPanes panes) :
    PaneAfter change panes status := by
  unfold Change.onPanes at mem
  split at mem
  · rcases List.mem_cons.mp mem with rfl | mem
    · exact .opened rfl
    · exact .same mem nofun nofun
  · obtain ⟨old, stored, rfl⟩ := List.mem_map.mp mem
    split
    · exact .decided stored (by simp [*])
    · exact .same stored (by grind) nofun
  · obtain ⟨old, stored, rfl⟩ := List.mem_map.mp mem
    split
    · exact .closed stored (by simp [*])
    · exact .same stored nofun (by grind)
  · rename_i undecided unclosed
    exact .same mem (fun _ entry => undecided _ _ change.parents change.content (by rw [← entry]))
      (fun _ entry => unclosed _ _ change.parents change.content (by rw [← entry]))

variable {world : World} {event : Event}

theorem Lawful.fresh {pane} (lawful : Lawful world event changes change)
    (opens : change.opens = some pane) : Fresh world pane := by
  unfold Change.opens at opens
  split at opens <;> cases opens
  obtain ⟨_, _, ⟨⟩, _, fresh⟩ := lawful
  exact fresh

theorem Lawful.opens {pane} (lawful : Lawful world event changes change)
    (opens : change.opens = some pane) :
    pane.id = world.state.counters.panes + 1 ∧ change.entry = .opened pane.id := by
  unfold Change.opens at opens
  split at opens <;> simp_all [Lawful]

theorem Change.uses_eq_some {id} (uses : change.uses = some id) :
    (∃ handle tool, change.entry = .started handle tool (some id)) ∨
      change.entry = .closed id .released := by
  unfold Change.uses at uses
  split at uses <;> simp_all

theorem Lawful.ready {id} (lawful : Lawful world event changes change)
    (uses : change.uses = some id) :
    ∃ status decision, status.pane.id = id ∧ Ready world status decision := by
  rcases Change.uses_eq_some uses with ⟨_, _, entry⟩ | entry <;> rw [Lawful, entry] at lawful
  · exact lawful.2 id rfl
  · exact lawful rfl

theorem Lawful.panes_counter (lawful : Lawful world event changes change) (facts : Facts) :
    (facts.apply change).state.counters.panes = facts.state.counters.panes ∨
      (facts.apply change).state.counters.panes = world.state.counters.panes + 1 := by
  obtain ⟨entry, _, _⟩ := change
  cases entry
  case opened => exact .inr lawful.1
  all_goals exact .inl rfl

theorem step_counts_up : world.state.counters.panes ≤
    (world.facts.commit (step world event).changes).state.counters.panes :=
  commit_keeps (holds := (world.state.counters.panes ≤ ·.state.counters.panes)) (Nat.le_refl _)
    fun change mem facts _ => by have := (step_lawful _ _ change mem).panes_counter facts; omega

theorem step_counts_opened {pane} (mem : change ∈ (step world event).changes)
    (opens : change.opens = some pane) :
    (world.facts.commit (step world event).changes).state.counters.panes = pane.id := by
  have ⟨id, entry⟩ := (step_lawful _ _ change mem).opens opens
  refine commit_makes (holds := (·.state.counters.panes = pane.id)) mem (fun _ => ?_) ?_
  · simp [Facts.apply, entry, State.apply]
  · intro change mem facts same
    rcases (step_lawful _ _ change mem).panes_counter facts with counter | counter
    · exact counter.trans same
    · exact counter.trans id.symm

theorem step_runs_issued (issued : world.facts.RunsIssuedHandles) :
    (world.facts.commit (step world event).changes).RunsIssuedHandles := by
  let holds (facts : Facts) := ∀ handle : Nat, handle ∈ facts.state.running →
    handle ≤ facts.state.counters.handles ∧ handle ≤ world.state.nextHandle
  refine fun handle mem => (commit_keeps (holds := holds) ?_ ?_ handle mem).1
  · exact fun handle mem => ⟨issued handle mem, Nat.le_succ_of_le (issued handle mem)⟩
  · intro change mem facts before
    have lawful := step_lawful _ _ change mem
    obtain ⟨entry, _, _⟩ := change
    cases entry
    case untrusted =>
      exact fun handle mem => (before handle mem).imp_left (Nat.le_trans · (Nat.le_max_left ..))
    case issued =>
      cases lawful; exact fun handle mem => ⟨(before handle mem).2, (before handle mem).2⟩
    case started =>
      cases lawful.1
      intro handle mem
      rcases mem_setInsert.mp mem with rfl | mem
      · exact ⟨Nat.le_refl _, Nat.le_refl _⟩
      · exact ⟨(before handle mem).2, (before handle mem).2⟩
    case ended => exact fun handle mem => before handle (List.mem_filter.mp mem).1
    all_goals exact before

theorem Lawful.listsLivePanes (lawful : Lawful world event changes change)
    (lists : facts.ListsLivePanes) : (facts.apply change).ListsLivePanes := by
  intro status mem live
  show ((facts.state.apply change.entry).livePanes.lookup _).isSome
  cases mem_onPanes mem with
  | opened opens => rw [(lawful.opens opens).2]; exact lookup_mapInsert.mpr (.inl rfl)
  | decided _ entry => rw [entry]; exact lookup_mapInsert.mpr (.inl rfl)
  | closed => cases live
  | same stored _ unclosed =>
    have listed := lists _ stored live
    generalize change.entry = entry at unclosed
    cases entry
    case opened | decided => exact lookup_mapInsert.mpr (.inr listed)
    case closed => exact lookup_without.mpr ⟨fun same => unclosed _ (by rw [same]), listed⟩
    all_goals exact listed

/-- Only closing a pane takes it off the list of those that have run. -/
theorem State.ran_stays {state : State} {entry : Entry} {id}
    (unclosed : ∀ closing, entry ≠ .closed id closing) (ran : (state.ran.lookup id).isSome) :
    ((state.apply entry).ran.lookup id).isSome := by
  cases entry
  case started =>
    simp only [State.apply]
    cases Option.filter ..
    · exact ran
    · exact lookup_mapInsert.mpr (.inr ran)
  case ended => exact lookup_mapValues.mpr ran
  case closed => exact lookup_without.mpr ⟨fun same => unclosed _ (by rw [same]), ran⟩
  all_goals exact ran

end Permit
