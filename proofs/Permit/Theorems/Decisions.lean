import Permit.Theorems.WellFormed

/-! What makes a block readable, when a rule may decide, and how far one decision goes. -/

namespace Permit

variable {world : World} {event : Event} {change : Change}

/-- A confirmed block is made only by a decider's `accept` of those bytes, for that scope, on an
open pane whose digest the decider names. So a rule or a grant makes none, and nor does accepting
once. -/
theorem only_acceptance_confirms {id scope basis type day}
    (mem : change ∈ (step world event).changes)
    (confirms : change.entry = .readable id (.confirmed scope) basis type day) :
    ∃ status ∈ world.facts.panes, status.isOpen ∧ ∃ answer decider datum,
      event = .decide status.pane.id (world.env.digest status.pane) answer decider ∧
        answer.Keeps status.pane scope datum ∧ change.content = .readable datum := by
  have lawful := step_lawful world event change mem
  simp only [Lawful, confirms] at lawful
  obtain ⟨datum, content, status, decision, ⟨deciding, _⟩, kept, _⟩ := lawful
  have ⟨_, ⟨_, _, _, verdict⟩, _⟩ := kept.accepted
  exact ⟨status, deciding.stored, deciding.isOpen, _, _, datum, deciding.grounds.of_accept verdict,
    kept, content⟩

/-- A typed block is made only of words that the user types or declares, and its basis says
how. -/
theorem only_the_user_types {id basis type day} (mem : change ∈ (step world event).changes)
    (types : change.entry = .readable id .typed basis type day) :
    ∃ words, event.Enters words basis ∧ change.content = .readable (.string words) := by
  have lawful := step_lawful world event change mem
  simp only [Lawful, types] at lawful
  obtain ⟨_, content, words, enters, rfl⟩ := lawful
  exact ⟨words, enters, content⟩

theorem Rules.accepts_covers {rule pane given}
    (accepts : Rules.accepts world rule pane = some given) : rule.Covers world.policy pane := by
  cases rule with
  | smallAnswers =>
    obtain ⟨_, accepts, _⟩ := Option.bind_eq_some_iff.mp accepts
    obtain ⟨_, on, accepts⟩ := Option.bind_eq_some_iff.mp accepts
    split at accepts
    · rename_i asked
      exact ⟨on ▸ rfl, _, congrArg (·.1) asked⟩
    · cases accepts
  | roundTrip =>
    obtain ⟨_, accepts, _⟩ := Option.bind_eq_some_iff.mp accepts
    simp only [Rules.roundTrip] at accepts
    split at accepts
    · rename_i subject
      obtain ⟨tool, found, accepts⟩ := Option.bind_eq_some_iff.mp accepts
      obtain ⟨_, guarded, _⟩ := Option.bind_eq_some_iff.mp accepts
      cases Policy.tool_name found
      refine ⟨_, _, _, tool, subject, ?_⟩
      simp_all [guard]
    · cases accepts

/-- A rule changes nothing unless the owner has switched it on and it covers the open pane.
`Event.Gives` admits any `consult`, so this is what bounds a rule as a decider. -/
theorem rule_needs_setting {id rule} (decides : (step world (.consult id rule)).changes ≠ []) :
    ∃ status ∈ world.facts.pane id, status.isOpen ∧ rule.Covers world.policy status.pane := by
  simp only [step, consult, acceptOnce] at decides
  split at decides
  · exact absurd rfl decides
  rename_i status found
  have ⟨found, isOpen⟩ := Option.filter_eq_some_iff.mp found
  split at decides
  · exact absurd rfl decides
  · exact ⟨status, found, isOpen, Rules.accepts_covers ‹_›⟩

/-- In a whole history, no two panes have one id, no pane is decided twice, and no acceptance is
used twice. `permit_needs_pane` shows that calls cannot run on a pane without using its
acceptance. -/
theorem decision_is_used_once {env start run} (formed : WellFormed env start)
    (reaches : Reaches env start run) :
    ((panesOf run.history).map (·.id)).Nodup ∧
      ((logOf run.history).filterMap Change.decides).Nodup ∧
      ((logOf run.history).filterMap Change.uses).Nodup :=
  have formed := formed.reaches reaches
  ⟨formed.numbered.map _ fun _ _ => Nat.ne_of_lt, formed.decided.once, formed.used.once⟩

end Permit
