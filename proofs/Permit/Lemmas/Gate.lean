import Permit.Spec.History

/-! The gate finds every value that a call carries, and lets a literal pass for a reason only. -/

namespace Permit

variable {walk : Walk} {world : World} {tool : Tool} {datum : Datum} {value : PaneValue}

theorem Walk.mem_members {at_ place from_} {all : Arguments} :
    value ∈ walk.members at_ place from_ all ↔ ∃ key member, (key, member) ∈ all ∧
      ((place.declares key = false ∧ value = walk.leaf (pointer at_ key) true (.string key) from_) ∨
        value ∈ walk.value (pointer at_ key) (place.member key) from_ member) := by
  induction all with
  | nil => simp [Walk.members]
  | cons first rest ih =>
    obtain ⟨key, member⟩ := first
    simp only [Walk.members, List.mem_append, ih, List.mem_cons]
    grind

theorem Walk.mem_elements {at_ place from_ element} :
    ∀ {all : List Json} {start index : Nat}, all[index]? = some element →
      value ∈ walk.value (elementPointer at_ (start + index)) (place.element (start + index)) from_
        element →
      value ∈ walk.elements at_ place from_ start all
  | _ :: _, _, 0, found, mem => by
    cases found
    exact List.mem_append_left _ mem
  | _ :: rest, start, index + 1, found, mem => by
    rw [Walk.elements]
    refine List.mem_append_right _ (mem_elements (all := rest) (index := index) found ?_)
    rwa [Nat.add_right_comm]

theorem Carries.walked {place json} (carries : Carries walk.codec place json datum) :
    ∀ at_ from_, ∃ value ∈ walk.value at_ place from_ json, value.datum = datum := by
  induction carries with intro at_ from_
  | @leaf _ json leaf => cases json <;> simp_all [Json.IsLeaf, Walk.value, Walk.leaf]
  | key mem undeclared =>
    rw [Walk.value, if_neg (by simpa using List.ne_nil_of_mem mem)]
    exact ⟨_, Walk.mem_members.mpr ⟨_, _, mem, .inl ⟨undeclared, rfl⟩⟩, rfl⟩
  | member mem _ within =>
    rw [Walk.value, if_neg (by simpa using List.ne_nil_of_mem mem)]
    obtain ⟨value, walked, same⟩ := within _ _
    exact ⟨value, Walk.mem_members.mpr ⟨_, _, mem, .inr walked⟩, same⟩
  | element found _ within =>
    rw [Walk.value, if_neg (by simpa using List.ne_nil_of_mem (List.mem_of_getElem? found))]
    obtain ⟨value, walked, same⟩ := within _ _
    exact ⟨value, Walk.mem_elements found (by rw [Nat.zero_add]; exact walked), same⟩

mutual
theorem Walk.value_gated (at_ place from_) :
    ∀ json, ∀ value ∈ walk.value at_ place from_ json, value.standing = .fromHandle
  | .null | .bool _ | .number _ | .string _ => by simp [Walk.value, Walk.leaf]
  | .array all => by
    rw [Walk.value]; split
    · simp [Walk.leaf]
    · exact elements_gated _ _ _ _ all
  | .object all => by
    rw [Walk.value]; split
    · simp [Walk.leaf]
    · exact members_gated _ _ _ all
theorem Walk.elements_gated (at_ place from_ index) :
    ∀ all, ∀ value ∈ walk.elements at_ place from_ index all, value.standing = .fromHandle
  | [] => nofun
  | element :: rest => by
    rw [Walk.elements, List.forall_mem_append]
    exact ⟨value_gated _ _ _ element, elements_gated _ _ _ _ rest⟩
theorem Walk.members_gated (at_ place from_) :
    ∀ all, ∀ value ∈ walk.members at_ place from_ all, value.standing = .fromHandle
  | [] => nofun
  | (_, member) :: rest => by
    rw [Walk.members, List.forall_mem_append, List.forall_mem_append]
    exact ⟨by simp [Walk.leaf], value_gated _ _ _ member, members_gated _ _ _ rest⟩
end

theorem mem_leaves {codec definition calls} : value ∈ leaves codec definition calls ↔
    ∃ call index, calls[index]? = some call ∧
      value ∈ Walk.members ⟨codec, index, call.from_⟩ "" (.ofRoot definition.schema) []
        call.arguments := by
  simp [leaves, List.mem_zipIdx_iff_getElem?]

theorem check_ok {calls checked} (ok : check world tool calls = .ok checked) :
    checked = ⟨calls.map (·.arguments),
      (leaves world.env.codec tool.definition calls).map (judge world tool)⟩ := by
  unfold check callValues at ok
  dsimp only at ok
  (repeat' split at ok) <;> cases ok
  rfl

theorem checkTemplate_ok {template checked} (ok : checkTemplate world tool template = .ok checked) :
    (∃ left, spend BLOCK_BYTES (world.resolver.memberCosts "" template) = .ok left) ∧
      check world tool [world.resolver.resolved template] = .ok checked := by
  unfold checkTemplate Resolver.arguments at ok
  cases spent : spend BLOCK_BYTES (world.resolver.memberCosts "" template) <;> rw [spent] at ok
  · cases ok
  · exact ⟨⟨_, rfl⟩, ok⟩

theorem judge_datum : (judge world tool value).datum = value.datum := by unfold judge; split <;> rfl

theorem judge_from : (judge world tool value).from_ = value.from_ := by unfold judge; split <;> rfl

/-- A value from a block is gated, and any other has the standing of its bytes as a literal. -/
theorem check_standing {calls checked} (ok : check world tool calls = .ok checked)
    (mem : value ∈ checked.values) :
    value.standing =
      if value.from_ = [] then literalStanding world tool value.datum else .fromHandle := by
  cases check_ok ok
  obtain ⟨leaf, walked, rfl⟩ := List.mem_map.mp mem
  obtain ⟨_, _, _, walked⟩ := mem_leaves.mp walked
  have gated := Walk.members_gated _ _ _ _ _ walked
  unfold judge
  split <;> simp_all

theorem check_finds {calls checked} {call : Call} (ok : check world tool calls = .ok checked)
    (mem : call.arguments ∈ checked.calls)
    (carries : call.Carries world.env.codec tool.definition datum) :
    ∃ value ∈ checked.values, value.datum = datum := by
  cases check_ok ok
  obtain ⟨resolved, mem, same⟩ := List.mem_map.mp mem
  obtain ⟨index, found⟩ := List.getElem?_of_mem mem
  let walk : Walk := ⟨world.env.codec, index, resolved.from_⟩
  have member {key member} (mem : (key, member) ∈ call.arguments) {value} (within) :
      value ∈ leaves world.env.codec tool.definition calls :=
    mem_leaves.mpr ⟨resolved, index, found, Walk.mem_members.mpr ⟨key, member, same ▸ mem, within⟩⟩
  obtain ⟨some, carries⟩ := carries
  generalize json : Json.object call.arguments = object at carries
  cases carries with cases json
  | leaf empty => exact absurd empty some
  | key mem undeclared =>
    exact ⟨_, List.mem_map_of_mem (member mem (.inl ⟨undeclared, rfl⟩)), judge_datum⟩
  | member mem within =>
    exact (Carries.walked (walk := walk) within _ _).elim fun _ ⟨walked, same⟩ =>
      ⟨_, List.mem_map_of_mem (member mem (.inr walked)), judge_datum.trans same⟩

theorem World.confirmed_isSome {scope} : (world.confirmed scope datum).isSome ↔
    ∃ block ∈ world.facts.readables,
      world.state.isLive block ∧ block.label = .confirmed scope ∧ block.datum = datum := by
  simp [World.confirmed, and_assoc]

theorem World.typed_isSome {text} : (world.typed text).isSome ↔
    ∃ block ∈ world.facts.readables,
      world.state.isLive block ∧ block.label = .typed ∧
        world.env.isTypedValue block.datum.text text := by
  simp [World.typed, and_assoc]

/-- The gate's table, for a literal. -/
theorem literal_passes : (literalStanding world tool datum).isGated = false ↔
    isGuarded world tool = false ∨ (world.confirmed (.tool tool.name) datum).isSome ∨
      world.community.promotes tool.name datum ∨
      (world.policy.settings.firstUse = false ∧ (world.typed datum.text).isSome) := by
  unfold literalStanding
  (repeat' split) <;> simp_all [Standing.isGated]

theorem Policy.tool_name {policy : Policy} {name} (found : policy.tool name = some tool) :
    tool.name = name := by
  unfold Policy.tool at found
  split at found <;> cases found
  have claims : tool ∈ policy.claims name := by simp [*]
  simp only [Policy.claims, List.mem_filterMap, Option.bind_eq_some_iff,
    Option.map_eq_some_iff] at claims
  obtain ⟨_, _, _, _, _, _, rfl⟩ := claims
  rfl

end Permit
