import Permit.Lemmas.Roots
import Permit.Theorems.WellFormed

/-! Who makes a grant, and what it lets through. -/

namespace Permit

variable {env : Env} {run : Run} {context : Context} {world : World} {event : Event}
  {change : Change} {id : PaneId} {decision : Decision} {pane : Pane} {value : PaneValue}

/-- **Only a person makes a grant**: never a rule, a program, a model or another grant. They name
the digest of an open pane, and the grant loosens only arguments that it shows. -/
theorem only_a_person_grants {grant leftOut} (mem : change ∈ (step world event).changes)
    (decides : change.entry = .decided id decision) (makes : decision.answer = .always grant leftOut) :
    ∃ status ∈ world.facts.panes, status.isOpen ∧ grant.fits status.pane ∧ ∃ channel,
      event = .decide id (world.env.digest status.pane) (.always grant leftOut) (.person channel) := by
  have lawful := step_lawful world event change mem
  simp only [Lawful, decides] at lawful
  obtain ⟨status, rfl, deciding⟩ := lawful
  have ⟨fits, channel, _, decides⟩ := deciding.grounds.of_always makes
  exact ⟨status, deciding.stored, deciding.isOpen, fits, channel, decides⟩

/-- **What a grant lets through.** A decision in a grant's name takes one use for each row of an
open pane. A person made that grant, it has not ended, it has those uses left today, and it `Covers`
the pane. -/
theorem grant_use_is_covered (formed : WellFormed env run) {grant uses}
    (mem : change ∈ (step (run.world env context) event).changes)
    (decides : change.entry = .decided id decision) (granted : decision.decider = .grant grant uses) :
    ∃ status ∈ run.facts.panes, status.pane.id = id ∧ status.isOpen ∧ event = .consultGrants id ∧
      uses = status.pane.rows ∧ IsCovered env run.history status.pane grant := by
  have lawful := step_lawful _ _ change mem
  simp only [Lawful, decides] at lawful
  obtain ⟨status, rfl, stored, isOpen, grounds⟩ := lawful
  cases grounds with cases granted
  | answered _ may => cases may
  | grant consults granting =>
    exact ⟨status, stored, rfl, isOpen, consults, rfl, formed.covered granting⟩

/-- **An ended grant passes nothing**, at any later time. -/
theorem ended_grant_passes_nothing {start : Run} (formed : WellFormed env start) {grant uses}
    (ended : HasEnded (logOf start.history) grant) (reaches : Reaches env start run)
    (mem : change ∈ (step (run.world env context) event).changes)
    (decides : change.entry = .decided id decision) : decision.decider ≠ .grant grant uses := by
  intro granted
  obtain ⟨_, _, _, _, _, _, _, _, _, _, _, live, _⟩ :=
    grant_use_is_covered (formed.reaches reaches) mem decides granted
  obtain ⟨more, later⟩ := reaches.extends
  rw [later, logOf_append] at live
  exact live (ended.imp fun _ => .imp_left (List.mem_append_left _))

/-- A use of a grant keeps nothing. It is logged as accepted once, which is no verdict on any value,
and it stores, withdraws and pins nothing. -/
theorem grant_use_keeps_nothing (mem : change ∈ (step world (.consultGrants id)).changes) :
    (∃ pane decider charge, change = log (.decided pane ⟨.all .once, decider, [], charge⟩)) ∨
      ∃ pane, change = close pane .settled := by
  have nothing (pane : Pane) : keeps world pane (.all .once) = [] := by
    simp [keeps, Answer.verdict, List.filter_eq_nil_iff.mpr, distinctCopies]
  simp only [step, consultGrants, acceptOnce] at mem
  (repeat' split at mem) <;> try contradiction
  simp only [record, nothing, List.mem_cons, List.mem_append] at mem
  rcases mem with rfl | mem | mem | mem | mem
  · exact .inl ⟨_, _, _, rfl⟩
  · cases mem
  · simp [withdrawReplaced, outdated, Answer.verdict, mem_sortedSet] at mem
  · split at mem <;> simp at mem
    exact .inr ⟨_, mem⟩
  · unfold settleDefinitions at mem
    (repeat' split at mem) <;> contradiction

/-- The same, value by value. Each value on a pane that a grant accepted is free and from the listed
servers or the agent, or else exact or under its ceiling, against a row that was not left out. -/
theorem granted_value_is_covered (formed : WellFormed env run)
    (granted : WasGranted env run.history pane) (mem : value ∈ pane.values) :
    ∃ shown grant leftOut, WasMade env run.history shown grant leftOut ∧
      pane.scope = some (.tool grant.tool) ∧ shown.scope = some (.tool grant.tool) ∧
      ((grant.frees value ∧ grant.Lists value) ∨
        ∃ like ∈ shown.values, like.call ∉ leftOut ∧ grant.Allows like value) := by
  have rows := formed.rows pane (WasDecided.shown granted)
  obtain ⟨before, _, _, split, _, ⟨_, _, shown, grant, leftOut, _, made, _, _, covers⟩, _⟩ := granted
  obtain ⟨calls, _, subject⟩ := covers.tool
  have ⟨_, _, _, _, _, ⟨fits, _⟩, _⟩ := made
  obtain ⟨_, _, same⟩ := Subject.calls_iff.mp (Bool.and_eq_true_iff.mp fits).1
  refine ⟨shown, grant, leftOut, split ▸ WasDecided.later made, by simp [Pane.scope, subject],
    by simp [Pane.scope, same], ?_⟩
  by_cases frees : grant.frees value
  · exact .inl ⟨frees, covers.free value mem frees⟩
  obtain ⟨row, _, kept, length, each⟩ :=
    covers.bound value.call (by simpa [Pane.rows, subject] using rows _ _ _ subject value mem)
  obtain ⟨place, placed⟩ := List.getElem?_of_mem (a := value) (l := grant.boundRow pane value.call)
    (List.mem_filter.mpr ⟨mem, by simpa using frees⟩)
  have within : place < (grant.boundRow shown row).length :=
    length ▸ (List.getElem?_eq_some_iff.mp placed).1
  have ⟨like, bound⟩ := List.mem_filter.mp (List.getElem_mem within)
  exact .inr ⟨_, like, (of_decide_eq_true (Bool.and_eq_true_iff.mp bound).1).symm ▸ kept,
    each (_, value) (List.mem_of_getElem?
      (List.getElem?_zip_eq_some.mpr ⟨List.getElem?_eq_getElem within, placed⟩))⟩

/-- If a call's pane names servers for a value, as a grant needs of a free one, then each block that
the value was taken from traces back to those servers and the agent alone. -/
theorem named_servers_are_all {name calls batch servers} (mem : change ∈ (step world event).changes)
    (opens : change.opens = some pane) (subject : pane.subject = .call name calls batch)
    (shown : value ∈ pane.values) (named : value.servers = some servers) :
    ∀ id ∈ value.from_, world.facts.TracesTo id servers := by
  have suits := ((step_lawful _ _ change mem).fresh opens).suits
  rw [subject] at suits
  obtain ⟨_, _, _, _, _, _, values⟩ := suits
  obtain ⟨found, _, rfl⟩ := List.mem_map.mp (values ▸ shown)
  exact noteServers_traces (value := found) named

end Permit
