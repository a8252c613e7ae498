import Permit.Spec.History

/-! The gate finds every value that a call carries, and lets a literal pass for a reason only. -/

namespace Permit

variable {walk : Walk} {world : World} {tool : Tool} {datum : Datum} {value : PaneValue}
  {argument : Option Argument}

@[simp] theorem Walk.leaf_argument {at_ isKey from_} :
    (walk.leaf at_ argument isKey datum from_).argument = argument := by
  cases argument <;> rfl

theorem Walk.mem_members {at_ spot from_} {all : Arguments} :
    value ∈ walk.members at_ spot from_ all ↔ ∃ key member, (key, member) ∈ all ∧
      ((spot.place.declares key = false ∧
          value = walk.leaf (pointer at_ key) none true (.string key) from_) ∨
        value ∈ walk.value (pointer at_ key) (spot.member key) from_ member) := by
  induction all with
  | nil => simp [Walk.members]
  | cons first rest ih =>
    obtain ⟨key, member⟩ := first
    simp only [Walk.members, List.mem_append, ih, List.mem_cons]
    grind

theorem Walk.mem_elements {at_ from_ element} {spot : Spot} :
    ∀ {all : List Json} {start index : Nat}, all[index]? = some element →
      value ∈ walk.value (elementPointer at_ (start + index)) (spot.element (start + index)) from_
        element →
      value ∈ walk.elements at_ spot from_ start all
  | _ :: _, _, 0, found, mem => by
    cases found
    exact List.mem_append_left _ mem
  | _ :: rest, start, index + 1, found, mem => by
    rw [Walk.elements]
    refine List.mem_append_right _ (mem_elements (all := rest) (index := index) found ?_)
    rwa [Nat.add_right_comm]

theorem Carries.walked {place here json}
    (carries : Carries walk.codec place here json argument datum) :
    ∀ at_ from_, ∃ value ∈ walk.value at_ ⟨place, here⟩ from_ json,
      value.argument = argument ∧ value.datum = datum := by
  induction carries with intro at_ from_
  | @leaf _ _ json leaf =>
    cases json <;> (try cases leaf) <;> exact ⟨_, .head _, Walk.leaf_argument, rfl⟩
  | key mem undeclared =>
    rw [Walk.value, if_neg (by simpa using List.ne_nil_of_mem mem)]
    exact ⟨_, Walk.mem_members.mpr ⟨_, _, mem, .inl ⟨undeclared, rfl⟩⟩, rfl, rfl⟩
  | member mem _ within =>
    rw [Walk.value, if_neg (by simpa using List.ne_nil_of_mem mem)]
    obtain ⟨value, walked, same⟩ := within _ _
    exact ⟨value, Walk.mem_members.mpr ⟨_, _, mem, .inr walked⟩, same⟩
  | element found _ within =>
    rw [Walk.value, if_neg (by simpa using List.ne_nil_of_mem (List.mem_of_getElem? found))]
    obtain ⟨value, walked, same⟩ := within _ _
    exact ⟨value, Walk.mem_elements found (by rw [Nat.zero_add]; exact walked), same⟩

mutual
theorem Walk.value_gated (at_ spot from_) :
    ∀ json, ∀ value ∈ walk.value at_ spot from_ json, value.standing = .fromHandle
  | .null | .bool _ | .number _ | .string _ => by simp [Walk.value, Walk.leaf]
  | .array all => by
    rw [Walk.value]; split
    · simp [Walk.leaf]
    · exact elements_gated _ _ _ _ all
  | .object all => by
    rw [Walk.value]; split
    · simp [Walk.leaf]
    · exact members_gated _ _ _ all
theorem Walk.elements_gated (at_ spot from_ index) :
    ∀ all, ∀ value ∈ walk.elements at_ spot from_ index all, value.standing = .fromHandle
  | [] => List.forall_mem_nil _
  | element :: rest => by
    rw [Walk.elements, List.forall_mem_append]
    exact ⟨value_gated _ _ _ element, elements_gated _ _ _ _ rest⟩
theorem Walk.members_gated (at_ spot from_) :
    ∀ all, ∀ value ∈ walk.members at_ spot from_ all, value.standing = .fromHandle
  | [] => List.forall_mem_nil _
  | (_, member) :: rest => by
    rw [Walk.members, List.forall_mem_append, List.forall_mem_append]
    exact ⟨by simp [Walk.leaf], value_gated _ _ _ member, members_gated _ _ _ rest⟩
end

theorem mem_leaves {codec definition calls} : value ∈ leaves codec definition calls ↔
    ∃ call index, calls[index]? = some call ∧
      value ∈ Walk.members ⟨codec, index, call.from_⟩ "" ⟨.ofRoot definition.schema, some []⟩ []
        call.arguments := by
  simp [leaves, List.mem_zipIdx_iff_getElem?]

theorem check_ok {calls checked} (ok : check world tool calls = .ok checked) :
    checked = ⟨calls.map (·.arguments),
      (leaves world.env.codec tool.definition calls).map
        (assess world tool (leaves world.env.codec tool.definition calls) calls.length)⟩ := by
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

theorem assess_standing {all rows} : (assess world tool all rows value).standing =
    if value.from_.isEmpty then literalStanding world tool value.argument value.datum
    else value.standing := rfl

/-- A value from a block is gated, and any other has the standing of its bytes as a literal. -/
theorem check_standing {calls checked} (ok : check world tool calls = .ok checked)
    (mem : value ∈ checked.values) :
    value.standing =
      if value.from_ = [] then literalStanding world tool value.argument value.datum
      else .fromHandle := by
  cases check_ok ok
  obtain ⟨leaf, walked, rfl⟩ := List.mem_map.mp mem
  obtain ⟨_, _, _, walked⟩ := mem_leaves.mp walked
  have gated := Walk.members_gated _ _ _ _ _ walked
  simp only [assess_standing, gated, List.isEmpty_iff]
  rfl

theorem check_finds {calls checked} {call : Call} (ok : check world tool calls = .ok checked)
    (mem : call.arguments ∈ checked.calls)
    (carries : call.Carries world.env.codec tool.definition argument datum) :
    ∃ value ∈ checked.values, value.argument = argument ∧ value.datum = datum := by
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
    exact ⟨_, List.mem_map_of_mem (member mem (.inl ⟨undeclared, rfl⟩)), rfl, rfl⟩
  | member mem within =>
    exact (Carries.walked (walk := walk) within _ _).elim fun _ ⟨walked, same⟩ =>
      ⟨_, List.mem_map_of_mem (member mem (.inr walked)), same⟩

theorem World.confirmed_isSome {scope} : (world.confirmed scope datum).isSome ↔
    ∃ block ∈ world.facts.readables,
      world.state.isLive block ∧ block.label = .confirmed scope ∧ block.datum = datum := by
  simp [World.confirmed, and_assoc]

theorem confirmation_isSome : (confirmation world tool argument datum).isSome ↔
    (world.confirmed (.tool tool.name) datum).isSome ∨
      ∃ its, argument = some its ∧ (world.confirmed (.argument tool.name its) datum).isSome := by
  cases argument <;> simp [confirmation]

/-- The words of this block pass the gate, if it is typed and live. -/
def World.Heeds (world : World) (block : Readable) : Prop :=
  (block.basis = .conversation ∧ ∃ message ∈ world.conversation,
    message.ageMs < world.policy.settings.typedForMs ∧ block.id = message.id) ∨
  (block.basis = .configuration ∧ block.datum.text ∈ world.policy.settings.declared ∧
    ∃ entry ∈ world.policy.declared, block.id = entry.2)

theorem World.typed_isSome {text} : (world.typed text).isSome ↔
    ∃ block ∈ world.facts.readables,
      world.state.isLive block ∧ block.label = .typed ∧ world.Heeds block ∧
        world.env.isTypedValue block.datum.text text := by
  simp only [World.typed, World.typedBy, Option.isSome_map, Option.isSome_or, Bool.or_eq_true,
    List.findSome?_isSome_iff, List.find?_isSome, List.mem_filter, List.mem_reverse,
    Bool.and_eq_true, decide_eq_true_eq, List.contains_iff_mem]
  constructor
  · rintro (⟨message, ⟨listed, recent⟩, block, mem, ⟨⟨⟨id, live⟩, label⟩, basis⟩, holds⟩ |
      ⟨entry, listed, block, mem, ⟨⟨⟨id, live⟩, label⟩, basis⟩, declared, holds⟩)
    · exact ⟨block, mem, live, label, .inl ⟨basis, message, listed, recent, id⟩, holds⟩
    · exact ⟨block, mem, live, label, .inr ⟨basis, declared, entry, listed, id⟩, holds⟩
  · rintro ⟨block, mem, live, label,
      ⟨basis, message, listed, recent, id⟩ | ⟨basis, declared, entry, listed, id⟩, holds⟩
    · exact .inl ⟨message, ⟨listed, recent⟩, block, mem, ⟨⟨⟨id, live⟩, label⟩, basis⟩, holds⟩
    · exact .inr ⟨entry, listed, block, mem, ⟨⟨⟨id, live⟩, label⟩, basis⟩, declared, holds⟩

/-- The gate's table, for a literal. -/
theorem literal_passes : (literalStanding world tool argument datum).isGated = false ↔
    isGuarded world tool = false ∨ (confirmation world tool argument datum).isSome ∨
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
