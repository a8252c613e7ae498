import Permit.Lemmas.Maps
import Permit.Spec.Supporting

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

theorem Walk.mem_members_one {at_ spot from_} {all : Arguments} :
    value ∈ walk.members at_ spot from_ all ↔
      ∃ member ∈ all, value ∈ walk.members at_ spot from_ [member] := by
  simp only [Walk.mem_members, List.mem_singleton]
  exact ⟨fun ⟨_, _, mem, within⟩ => ⟨_, mem, _, _, rfl, within⟩,
    fun ⟨_, mem, _, _, same, within⟩ => ⟨_, _, same ▸ mem, within⟩⟩

/-- What the walk finds in these arguments of the call at `index`. -/
abbrev walked (codec : Codec) (tool : Tool) (index : Nat) (marks : Marks) (all : Arguments) :=
  Walk.members ⟨codec, index, marks⟩ "" ⟨.ofRoot tool.definition.schema, some []⟩ [] all

theorem mem_leaves {codec calls} : value ∈ leaves codec tool calls ↔
    ∃ call index, calls[index]? = some call ∧ ∃ member ∈ call.arguments,
      ∃ leaf ∈ walked codec tool index call.from_ [member],
        { leaf with standing := if tool.isFixed member.1 then .fixed else .fromHandle } = value := by
  simp only [leaves, Walk.argument, List.mem_flatMap, List.mem_map, Prod.exists,
    List.mem_zipIdx_iff_getElem?]

theorem Tool.isFixed_of_mem {member} (mem : member ∈ tool.fixed) : tool.isFixed member.1 :=
  List.any_eq_true.mpr ⟨member, mem, by simp⟩

theorem of_mem_fit {member arguments} (mem : member ∈ fit tool arguments) :
    member ∈ tool.fixed ∨ (tool.isFixed member.1 = false ∧
      member ∈ convertMembers (.ofRoot tool.definition.schema) arguments) := by
  unfold fit at mem
  generalize tool.fixed = fixed at mem
  induction fixed with
  | nil => exact .inr (by simpa [and_comm] using mem)
  | cons _ _ rest =>
    rcases of_mem_mapInsert mem with rfl | mem
    · exact .inl (.head _)
    · exact (rest mem).imp_left (.tail _)

theorem mem_fit {member arguments} (free : tool.isFixed member.1 = false)
    (mem : member ∈ convertMembers (.ofRoot tool.definition.schema) arguments) :
    member ∈ fit tool arguments :=
  tool.fixed.foldrRecOn (motive := (member ∈ ·)) _ (List.mem_filter.mpr ⟨mem, by simp [free]⟩)
    fun _ mem _ fixed => mem_mapInsert_other mem fun same => by
      rw [same, Tool.isFixed_of_mem fixed] at free; cases free

theorem fit_sets {name arguments} (fixed : tool.isFixed name) :
    ∃ json, (name, json) ∈ fit tool arguments := by
  obtain ⟨member, mem, same⟩ := List.any_eq_true.mp fixed
  cases of_decide_eq_true same
  clear fixed
  unfold fit
  generalize tool.fixed = fixed at mem
  induction fixed with
  | nil => cases mem
  | cons first _ rest =>
    by_cases same : member.1 = first.1
    · exact ⟨first.2, by rw [same]; exact mem_mapInsert_self⟩
    · exact (rest (by grind)).imp fun _ mem => mem_mapInsert_other mem same

theorem check_ok {calls checked} (ok : check world tool calls = .ok checked) :
    checked = ⟨(calls.map (·.fit tool)).map (·.arguments),
      (leaves world.env.codec tool (calls.map (·.fit tool))).map
        (assess world tool (leaves world.env.codec tool (calls.map (·.fit tool)))
          (calls.map (·.fit tool)).length)⟩ := by
  unfold check callValues at ok
  dsimp only at ok
  (repeat' split at ok) <;> cases ok
  rfl

theorem check_matches {calls checked} (ok : check world tool calls = .ok checked) :
    unmatched world.env tool checked.calls = none := by
  unfold check callValues at ok
  dsimp only at ok
  (repeat' split at ok) <;> cases ok
  assumption

theorem checkCall_ok {template checked} (ok : checkCall world tool template = .ok checked) :
    (∃ left, spend BLOCK_BYTES (world.resolver.memberCosts "" template) = .ok left) ∧
      check world tool [world.resolver.resolved template] = .ok checked := by
  unfold checkCall Resolver.arguments at ok
  cases spent : spend BLOCK_BYTES (world.resolver.memberCosts "" template) <;> rw [spent] at ok
  · cases ok
  · exact ⟨⟨_, rfl⟩, ok⟩

theorem assess_standing {all rows} : (assess world tool all rows value).standing =
    if value.standing = .fixed then .fixed
    else if value.from_.isEmpty then literalStanding world tool value.argument value.datum
    else .fromHandle := rfl

/-- `value` is what the gate makes of `leaf`, which lies within the argument `name`. A value from a
block is gated, and any other that is not fixed has the standing of its bytes as a literal. -/
structure Assessed (world : World) (tool : Tool) (name : String) (leaf value : PaneValue) :
    Prop where
  call : value.call = leaf.call
  at_ : value.at_ = leaf.at_
  isKey : value.isKey = leaf.isKey
  datum : value.datum = leaf.datum
  from_ : value.from_ = leaf.from_
  argument : value.argument = leaf.argument
  standing : value.standing =
    if tool.isFixed name then .fixed
    else if value.from_ = [] then literalStanding world tool value.argument value.datum
    else .fromHandle

theorem assessed {all rows name} {leaf : PaneValue} : Assessed world tool name leaf
    (assess world tool all rows
      { leaf with standing := if tool.isFixed name then .fixed else .fromHandle }) := by
  refine ⟨rfl, rfl, rfl, rfl, rfl, rfl, ?_⟩
  rw [assess_standing]
  cases tool.isFixed name
  · simp only [List.isEmpty_iff]; rfl
  · rfl

theorem check_value {calls checked} (ok : check world tool calls = .ok checked)
    (mem : value ∈ checked.values) :
    ∃ call index, calls[index]? = some call ∧ ∃ member ∈ fit tool call.arguments,
      ∃ leaf ∈ walked world.env.codec tool index call.from_ [member],
        Assessed world tool member.1 leaf value := by
  cases check_ok ok
  obtain ⟨_, listed, rfl⟩ := List.mem_map.mp mem
  obtain ⟨_, index, fitted, member, within, leaf, walked, rfl⟩ := mem_leaves.mp listed
  obtain ⟨call, found, rfl⟩ := Option.map_eq_some_iff.mp (List.getElem?_map ▸ fitted)
  exact ⟨call, index, found, member, within, leaf, walked, assessed⟩

theorem check_walks {calls checked index member leaf} {call : Resolved}
    (ok : check world tool calls = .ok checked) (found : calls[index]? = some call)
    (mem : member ∈ fit tool call.arguments)
    (walked : leaf ∈ walked world.env.codec tool index call.from_ [member]) :
    ∃ value ∈ checked.values, Assessed world tool member.1 leaf value := by
  cases check_ok ok
  exact ⟨_, List.mem_map_of_mem
    (mem_leaves.mpr ⟨call.fit tool, index, by simp [found], member, mem, leaf, walked, rfl⟩),
    assessed⟩

theorem check_finds {calls checked arguments} (ok : check world tool calls = .ok checked)
    (mem : arguments ∈ checked.calls)
    (carries : tool.definition.Takes world.env.codec arguments argument datum) :
    ∃ value ∈ checked.values, value.argument = argument ∧ value.datum = datum := by
  rw [check_ok ok, List.map_map] at mem
  obtain ⟨call, listed, rfl⟩ := List.mem_map.mp mem
  obtain ⟨index, found⟩ := List.getElem?_of_mem listed
  let walk : Walk := ⟨world.env.codec, index, call.from_⟩
  have member {key member leaf} (mem : (key, member) ∈ fit tool call.arguments) (within) :=
    check_walks (leaf := leaf) ok found mem (Walk.mem_members.mpr ⟨key, member, .head _, within⟩)
  obtain ⟨some, carries⟩ : tool.definition.Takes _ (fit tool call.arguments) _ _ := carries
  generalize json : Json.object (fit tool call.arguments) = object at carries
  cases carries with cases json
  | leaf empty => exact absurd empty some
  | key mem undeclared =>
    obtain ⟨value, mem, same⟩ := member mem (.inl ⟨undeclared, rfl⟩)
    exact ⟨value, mem, same.argument, same.datum⟩
  | member mem within =>
    refine (Carries.walked (walk := walk) within _ _).elim fun _ ⟨walked, at_, datum⟩ =>
      (member mem (.inr walked)).imp fun _ ⟨mem, same⟩ =>
        ⟨mem, same.argument.trans at_, same.datum.trans datum⟩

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
  (repeat' split at found) <;> cases found
  have claims : tool ∈ policy.claims name := by simp [*]
  simp only [Policy.claims, List.mem_filterMap, Option.bind_eq_some_iff,
    Option.map_eq_some_iff] at claims
  obtain ⟨_, _, _, _, _, _, rfl⟩ := claims
  rfl

end Permit
