import Permit.Lemmas.Alike
import Permit.Lemmas.Gate

/-! The owner's deposits, edits, reviews, pins and consent to publish. -/

namespace Permit

variable {world : World} {event : Event} {change : Change}

/-- A deposit, such as an import, changes nothing outside the untrusted tier: no counter that the
agent can see. -/
theorem deposit_is_unseen {brought} :
    (world.facts.commit (step world (.deposit brought)).changes).bare = world.facts.bare := by
  simp only [step, deposit]
  split
  · rfl
  · exact (quietly_store (handle := none) (Nat.zero_le _)).same

/-- Only a live typed block can be typed over. -/
theorem edit_keeps_trust {id text} (stores : (step world (.retyped id text)).changes ≠ []) :
    ∃ block ∈ world.facts.readable id, block.label = .typed ∧ block.withdrawn = false := by
  simp only [step, retyped, liveBlock] at stores
  cases found : world.facts.readable id <;> simp only [found] at stores
  · exact absurd rfl stores
  · refine ⟨_, rfl, ?_⟩
    grind [refuse]

/-- No operation of the agent, and no decision, pins a block. -/
theorem only_the_owner_pins {id} (mem : change ∈ (step world event).changes)
    (pins : change.entry = .pinned id true) : event = .pin id true := by
  simpa only [Lawful, pins] using step_lawful world event change mem

/-- A decision withdraws only what its pane showed beside a value that it accepts. -/
theorem only_acceptance_replaces {pane answer decider charge id by_}
    (mem : change ∈ record world pane answer decider charge)
    (withdraws : change.entry = .withdrawn id by_) :
    ∃ old ∈ pane.replaces, old.id = id ∧ answer.verdict old.value = some .accept := by
  simp only [record, List.mem_cons, List.mem_append] at mem
  rcases mem with rfl | mem | mem | mem | mem
  · cases withdraws
  · obtain ⟨_, _, _, _, _, _, rfl⟩ := copies_accepted mem; cases withdraws
  · obtain ⟨_, listed, rfl⟩ := List.mem_map.mp mem
    cases withdraws
    obtain ⟨old, shown, rfl⟩ := List.mem_map.mp (mem_sortedSet.mp listed)
    simp only [List.mem_filter, Bool.and_eq_true, decide_eq_true_eq] at shown
    exact ⟨old, shown.1, rfl, shown.2.1.1⟩
  · split at mem <;> simp at mem
    subst mem; cases withdraws
  · obtain ⟨_, rfl⟩ := settleDefinitions_sets mem; cases withdraws

/-- Whoever answers a request to publish, and whatever they answer, no readable block is stored,
withdrawn or restored. -/
theorem consent_leaves_no_copy {id status warnings digest answer decider}
    (found : world.facts.pane id = some status) (asks : status.pane.subject = .publish warnings) :
    (world.facts.commit (step world (.decide id digest answer decider)).changes).readables =
      world.facts.readables := by
  simp only [step, decidePane, found]
  split
  · rfl
  rename_i same
  cases (Option.filter_eq_some_iff.mp same).1
  split
  · have nothing (state places) : copies state status.pane places = [] := by
      simp [copies, Pane.keptScope, Pane.scope, asks]
    simp only [record, nothing, withdrawReplaced, Pane.replaces, asks]
    (repeat' split) <;> rfl
  · rfl

/-- A block that lets no value through the gate. -/
def Readable.IsOnlyRead (block : Readable) : Prop :=
  block.label = .confirmed .read ∨ (block.label = .typed ∧ block.basis = .keyboard)

/-- All that could let a value through the gate was there `before`. -/
structure Facts.NoWider (facts before : Facts) : Prop where
  policy : facts.policy = before.policy
  lapsed : facts.state.lapsedThrough = before.state.lapsedThrough
  blocks : ∀ block ∈ facts.readables,
    block.IsOnlyRead ∨ block.withdrawn ∨ block ∈ before.readables

theorem Facts.NoWider.passes {facts : Facts} {tool argument datum}
    (narrow : facts.NoWider world.facts)
    (passes : (literalStanding { world with facts } tool argument datum).isGated = false) :
    (literalStanding world tool argument datum).isGated = false := by
  have earlier {block} (mem : block ∈ facts.readables) (live : facts.state.isLive block)
      (gates : ¬block.IsOnlyRead) : block ∈ world.facts.readables ∧ world.state.isLive block := by
    have := narrow.blocks block mem
    have := narrow.lapsed
    grind [State.isLive, State.hasLapsed]
  have confirmed {scope} (gates : scope ≠ .read)
      (found : (World.confirmed { world with facts } scope datum).isSome) :
      (world.confirmed scope datum).isSome :=
    have ⟨block, mem, live, label, same⟩ := World.confirmed_isSome.mp found
    have ⟨mem, live⟩ := earlier mem live (by simp [Readable.IsOnlyRead, label, gates])
    World.confirmed_isSome.mpr ⟨block, mem, live, label, same⟩
  rw [literal_passes, confirmation_isSome, World.typed_isSome] at passes ⊢
  simp only [isGuarded, World.Heeds, World.policy, narrow.policy] at passes ⊢
  refine passes.imp_right (.imp ?_ (.imp_right (.imp_right ?_)))
  · exact .imp (confirmed nofun) (.imp fun _ => .imp_right (confirmed nofun))
  · rintro ⟨block, mem, live, label, heeds, holds⟩
    have ⟨mem, live⟩ := earlier mem live <| by
      rcases heeds with ⟨basis, _⟩ | ⟨basis, _⟩ <;> simp [Readable.IsOnlyRead, label, basis]
    exact ⟨block, mem, live, label, heeds, holds⟩

theorem Facts.NoWider.refl (facts : Facts) : facts.NoWider facts :=
  ⟨rfl, rfl, fun _ mem => .inr (.inr mem)⟩

theorem Facts.NoWider.withdraw {facts before : Facts} {id by_} (narrow : facts.NoWider before) :
    (facts.apply (log (.withdrawn id by_))).NoWider before := by
  refine ⟨narrow.policy, narrow.lapsed, List.forall_mem_map.mpr fun block mem => ?_⟩
  split
  · exact .inr (.inl rfl)
  · exact narrow.blocks block mem

theorem record_noWider {pane : Pane} {replaces answer decider charge}
    (reviews : pane.subject = .keep replaces) :
    (world.facts.commit (record world pane answer decider charge)).NoWider world.facts := by
  refine commit_keeps (holds := (·.NoWider world.facts)) (.refl _) ?_
  rintro change mem facts ⟨policy, lapsed, blocks⟩
  simp only [record, List.mem_cons, List.mem_append] at mem
  rcases mem with rfl | mem | mem | mem | mem
  · exact ⟨policy, lapsed, blocks⟩
  · obtain ⟨_, scope, _, _, _, ⟨_, _, _, _, announced⟩, rfl⟩ := copies_accepted mem
    obtain rfl : .read = scope := by simpa [Pane.keptScope, Pane.scope, reviews] using announced
    exact ⟨policy, lapsed, List.forall_mem_cons.mpr ⟨.inl (.inl rfl), blocks⟩⟩
  · obtain ⟨_, _, rfl⟩ := List.mem_map.mp mem
    exact .withdraw ⟨policy, lapsed, blocks⟩
  · split at mem <;> simp at mem
    subst mem
    exact ⟨policy, lapsed, blocks⟩
  · simp [settleDefinitions, reviews] at mem

/-- Whatever the owner answers on notes, imports, edits or proposals of tidying, a literal that
passes the gate afterwards passed it before. -/
theorem review_widens_nothing {pane : Pane} {replaces answer decider charge tool argument datum}
    (reviews : pane.subject = .keep replaces)
    (passes : (literalStanding
      { world with facts := world.facts.commit (record world pane answer decider charge) }
      tool argument datum).isGated = false) :
    (literalStanding world tool argument datum).isGated = false :=
  (record_noWider reviews).passes passes

/-- Words that the user types outside a conversation, also over a typed block, authorise nothing. A
literal that passes the gate afterwards passed it before, whatever the conversation lists. -/
theorem remembering_widens_nothing {words tool argument datum}
    (remembers : event = .typed words ∨ ∃ id, event = .retyped id words)
    (passes : (literalStanding { world with facts := world.facts.commit (step world event).changes }
      tool argument datum).isGated = false) :
    (literalStanding world tool argument datum).isGated = false := by
  have stored : (world.facts.apply
      (storeReadable world.state 0 .typed .keyboard (.string words) [])).NoWider world.facts :=
    ⟨rfl, rfl, List.forall_mem_cons.mpr ⟨.inl (.inr ⟨rfl, rfl⟩), (Facts.NoWider.refl _).blocks⟩⟩
  refine Facts.NoWider.passes ?_ passes
  rcases remembers with rfl | ⟨_, rfl⟩ <;> simp only [step, typed, retyped]
  · split
    · exact .refl _
    · exact stored
  · repeat' split
    iterate 3 exact .refl _
    exact stored.withdraw

end Permit
