import Permit.Theorems.WellFormed

/-! What a decision on a call keeps, and what a pane quotes. -/

namespace Permit

variable {env : Env} {run : Run} {context : Context} {event : Event} {change : Change}
  {pane : Pane} {answer : Answer} {datum : Datum} {block : Readable}

theorem Answer.Says.shown {value verdict} (says : answer.Says pane value verdict) :
    value ∈ pane.values :=
  have ⟨_, _, numbered, _⟩ := says
  List.fst_mem_of_mem_zipIdx (List.mem_filter.mp (List.mem_of_getElem? numbered)).1

theorem wasOpened_of_shown {history} (shown : pane ∈ panesOf history) :
    ∃ policy, WasOpened history policy pane := by
  obtain ⟨change, logged, opens⟩ := List.mem_filterMap.mp shown
  obtain ⟨record, recorded, mem⟩ := List.mem_flatMap.mp logged
  exact ⟨_, record, recorded, rfl, change, mem, opens⟩

theorem Answer.Keeps.of_call {policy scope name calls batch} (kept : answer.Keeps pane scope datum)
    (little : pane.KeepsLittle env policy) (subject : pane.subject = .call name calls batch) :
    answer.acceptsAll ∧ ∃ argument tool, scope = .argument name argument ∧
      policy.tool name = some tool ∧ MayKeep env tool calls argument datum := by
  obtain ⟨value, says, rfl, announced⟩ := kept.accepted
  simp only [Pane.keptScope, subject, Option.map_eq_some_iff] at announced
  obtain ⟨argument, marked, rfl⟩ := announced
  have ⟨agent, values⟩ := little.call _ _ _ subject
  obtain ⟨tool, allowed⟩ := values value says.shown argument marked
  exact ⟨kept.whole (by simp [Pane.isOneWhole, agent, subject]), argument, tool, rfl, allowed⟩

/-- **What a decision on a call keeps.** If it stores a block, then the call was accepted whole, and
the block is confirmed for one argument of that tool. A call on the pane carries its bytes at that
argument. When the pane opened, `keep` named the argument, or else the value is small and in every
row. -/
theorem call_keeps_little (formed : WellFormed env run) {status : PaneStatus}
    {name calls batch decider charge id label basis type day} (stored : status ∈ run.facts.panes)
    (subject : status.pane.subject = .call name calls batch)
    (mem : change ∈ record (run.world env context) status.pane answer decider charge)
    (stores : change.entry = .readable id label basis type day) :
    answer.acceptsAll ∧ ∃ argument datum policy tool,
      label = .confirmed (.argument name argument) ∧ change.content = .readable datum ∧
      WasOpened run.history policy status.pane ∧ policy.tool name = some tool ∧
      MayKeep env tool calls argument datum := by
  simp only [record, List.mem_cons, List.mem_append] at mem
  rcases mem with rfl | mem | mem | mem | mem
  · cases stores
  · obtain ⟨_, _, _, datum, _, kept, rfl⟩ := copies_accepted mem
    cases stores
    obtain ⟨policy, opened⟩ := wasOpened_of_shown (formed.panes _ stored).shown
    obtain ⟨whole, argument, tool, rfl, allowed⟩ := kept.of_call (formed.offers _ _ opened) subject
    exact ⟨whole, argument, datum, policy, tool, rfl, rfl, opened, allowed⟩
  · obtain ⟨_, _, rfl⟩ := List.mem_map.mp mem; cases stores
  · split at mem <;> simp at mem
    subst mem; cases stores
  · obtain ⟨_, rfl⟩ := settleDefinitions_sets mem; cases stores

/-- An agent's request that is not accepted whole keeps nothing, be it a call or a `confirm`. Only
several notes are decided one by one. -/
theorem partial_answer_keeps_nothing {world} (agent : pane.isOneWhole)
    (refused : answer.acceptsAll = false) : keeps world pane answer = [] := by
  simp [keeps, agent, refused]

/-- Every block that is confirmed for an argument was kept from an accepted call, within the
rules. -/
theorem argument_block_was_kept (formed : WellFormed env run) {name argument}
    (stored : block ∈ run.facts.readables)
    (label : block.label = .confirmed (.argument name argument)) :
    WasKept env run.history name argument block.datum := by
  rcases formed.blocks block stored with vouches | ⟨_, _, old⟩
  case inr => rw [label] at old; cases old
  simp only [Vouches, label] at vouches
  obtain ⟨pane, answer, answered, kept⟩ := vouches
  obtain ⟨policy, opened⟩ := wasOpened_of_shown (WasDecided.shown answered)
  have little := formed.offers _ _ opened
  obtain ⟨_, _, _, announced⟩ := kept.accepted
  cases subject : pane.subject <;> simp only [Pane.keptScope, Pane.scope, subject] at announced
  case call =>
    obtain ⟨whole, _, tool, ⟨⟩, allowed⟩ := kept.of_call little subject
    exact ⟨pane, answer, _, _, answered, subject, whole, kept, policy, tool, opened, allowed⟩
  case release => cases announced; cases little.release _ _ subject
  all_goals cases announced

/-- Only a `confirm` makes a block that is confirmed for a whole tool. -/
theorem tool_block_was_released (formed : WellFormed env run) {name}
    (stored : block ∈ run.facts.readables) (label : block.label = .confirmed (.tool name)) :
    WasReleased env run.history name block.datum ∨
      (.confirmed (.tool name), block.datum) ∈ run.inherited := by
  refine (formed.blocks block stored).imp (fun vouches => ?_) (label ▸ ·.1)
  simp only [Vouches, label] at vouches
  obtain ⟨pane, answer, answered, _, value, says, same, announced⟩ := vouches
  cases subject : pane.subject <;> simp [Pane.keptScope, Pane.scope, subject] at announced
  subst announced
  exact ⟨pane, answer, _, answered, subject, by simp [Pane.scope, subject], value, says, same⟩

theorem WellFormed.heard (formed : WellFormed env run) (stored : block ∈ run.facts.readables)
    (label : block.label = .typed) (basis : block.basis = .conversation) :
    WasHeard run.history block.id block.datum.text := by
  have vouches := (formed.blocks block stored).resolve_right (·.2.1 basis)
  simp only [Vouches, label, basis] at vouches
  obtain ⟨words, heard, same⟩ := vouches
  rw [same]
  exact heard

/-- **A pane quotes only its own conversation**: the last message that the opening step's
conversation lists, as it was heard. With no conversation it quotes nothing. -/
theorem pane_quotes_own_conversation (formed : WellFormed env run) {quoted}
    (mem : change ∈ (step (run.world env context) event).changes) (opens : change.opens = some pane)
    (quotes : pane.instruction = some quoted) :
    ∃ message words, context.conversation.getLast? = some message ∧ quoted.id = message.id ∧
      WasHeard run.history message.id words ∧ quoted.text = excerpt words := by
  have own := ((step_lawful _ _ change mem).fresh opens).quotes _ quotes
  obtain ⟨block, found, rfl⟩ := Option.map_eq_some_iff.mp own
  obtain ⟨message, last, found⟩ := Option.bind_eq_some_iff.mp found
  have fits := List.find?_some found
  simp only [Bool.and_eq_true, decide_eq_true_eq] at fits
  obtain ⟨⟨⟨⟨id, _⟩, label⟩, basis⟩, _⟩ := fits
  exact ⟨message, _, last, id, id ▸ formed.heard (List.mem_of_find?_eq_some found) label basis, rfl⟩

end Permit
