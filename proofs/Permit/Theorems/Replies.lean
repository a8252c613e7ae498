import Permit.Lemmas.Moves
import Permit.Theorems.WellFormed

/-! What text a reply can carry. -/

namespace Permit

theorem mem_pack {item : Recalled} {items room} :
    item ∈ (pack room items).1 ++ (pack room items).2 → item ∈ items := by
  induction items generalizing room <;> grind [pack]

theorem released_is_accounted {env run context event status decision reply}
    (formed : WellFormed env run) (stored : status ∈ run.facts.panes)
    (decided : status.decision = some decision)
    (told : released status.pane decision.answer = some reply) :
    reply.IsAccountedFor env run context event := by
  unfold released at told
  split at told
  · obtain ⟨accepts, ⟨⟩⟩ := Option.ite_none_right_eq_some.mp told
    exact .inl ⟨_, _, _, _, (formed.panes _ stored).accepted _ decided accepts, ‹_›, rfl⟩
  · obtain ⟨_, ⟨⟩⟩ := Option.ite_none_right_eq_some.mp told
    trivial
  · cases told

/-- A reply carries only the bytes of live readable blocks, of the community view, of an accepted
pane, or of a pinned output schema. An `invalid` reply is the same whatever the untrusted tier
holds. -/
theorem replies_are_readable {env run context event changes reply} (formed : WellFormed env run)
    (replies : step (run.world env context) event = ⟨changes, .reply reply⟩) :
    reply.IsAccountedFor env run context event := by
  have shape := shape_step (run.world env context) event
  generalize stepped : step (run.world env context) event = made at shape replies
  cases shape with cases replies
  | plain _ inert | opens _ _ inert | tells _ _ _ inert => cases reply <;> trivial
  | @complains operation complaint agent =>
    intro other matched
    subst agent
    have alike := alike_operate (world := run.world env context)
      (twin := { run.world env context with facts := other }) (operation := operation)
      (congrArg (World.mk env { context.community with listing := fun _ _ => none }
        context.conversation) matched.same)
    rw [show operate _ _ = _ from stepped] at alike
    have same := (alike.same (alike.aligned _ [] (List.append_nil _).symm)).2
    change (operate _ _).next = _
    generalize (operate _ _).next = next at same
    cases next <;> cases same
    rfl
  | recalls query limit =>
    intro item mem
    have found := List.mem_of_mem_take (mem_pack mem)
    have own {ids isKept}
        (found : item ∈ ((run.world env context).own ids isKept).map .ofReadable) :
        ∃ block ∈ run.facts.readables, run.facts.state.isLive block ∧ item = .ofReadable block := by
      obtain ⟨block, owned, rfl⟩ := List.mem_map.mp found
      obtain ⟨listed, belongs⟩ := List.mem_filter.mp owned
      obtain ⟨_, _, stored⟩ := List.mem_filterMap.mp listed
      exact ⟨block, List.mem_of_find?_eq_some stored, (Bool.and_eq_true_iff.mp belongs).1, rfl⟩
    simp only [World.recall, List.mem_append] at found
    rcases found with (fact | shared) | kept
    · exact .inl (own fact)
    · obtain ⟨promoted, found, rfl⟩ := List.mem_map.mp shared
      exact .inr ⟨_, _, promoted, found, rfl⟩
    · exact .inl (own kept)
  | greets =>
    intro item mem
    simp only [List.append_nil, pinnedBlocks, List.mem_map, List.mem_filterMap] at mem
    obtain ⟨block, ⟨_, _, found⟩, rfl⟩ := mem
    have ⟨stored, live⟩ := Option.filter_eq_some_iff.mp found
    exact .inl ⟨block, List.mem_of_find?_eq_some stored, live, rfl⟩
  | describes agent found output => exact .inr ⟨_, _, _, agent, found, output, rfl⟩
  | releases ready told => exact released_is_accounted formed ready.stored ready.decided told
  | repeats stored decided told => exact released_is_accounted formed stored decided told

end Permit
