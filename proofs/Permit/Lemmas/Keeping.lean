import Permit.Lemmas.Gate

/-! A value that the gate finds is one that the call carries, and one that it marks may be kept. -/

namespace Permit

variable {walk : Walk} {world : World} {tool : Tool} {value : PaneValue}

/-- The value belongs to this walk's call, and `json` carries it. -/
def Walk.Found (walk : Walk) (spot : Spot) (json : Json) (value : PaneValue) : Prop :=
  value.call = walk.call ∧
    Carries walk.codec spot.place spot.argument json value.argument value.datum

theorem Walk.leaf_found {at_ from_} {spot : Spot} {json : Json} (leaf : json.IsLeaf)
    (mem : value ∈ [walk.leaf at_ spot.argument false (.of walk.codec json) from_]) :
    walk.Found spot json value := by
  cases List.mem_singleton.mp mem
  exact ⟨rfl, by rw [Walk.leaf_argument]; exact .leaf leaf⟩

mutual
theorem Walk.value_found : ∀ json at_ spot from_,
    value ∈ walk.value at_ spot from_ json → walk.Found spot json value
  | .null, _, _, _, walked | .bool _, _, _, _, walked | .number _, _, _, _, walked
  | .string _, _, _, _, walked => leaf_found trivial walked
  | .array [], _, _, _, walked | .object [], _, _, _, walked => leaf_found rfl walked
  | .array (first :: rest), _, _, _, walked =>
    have ⟨_, _, found, call, carries⟩ := elements_found (first :: rest) _ _ _ 0 walked
    ⟨call, .element found (by rw [Nat.zero_add] at carries; exact carries)⟩
  | .object (first :: rest), _, _, _, walked =>
    members_found (first :: rest) (first :: rest) _ _ _ (List.Subset.refl _) walked
theorem Walk.elements_found : ∀ all at_ spot from_ index,
    value ∈ walk.elements at_ spot from_ index all → ∃ offset element,
      all[offset]? = some element ∧ walk.Found (spot.element (index + offset)) element value
  | element :: rest, _, _, _, _, walked => by
    rcases List.mem_append.mp walked with here | later
    · exact ⟨0, _, rfl, value_found element _ _ _ here⟩
    · have ⟨offset, _, placed, found⟩ := elements_found rest _ _ _ _ later
      exact ⟨offset + 1, _, placed, by rwa [Nat.add_right_comm] at found⟩
theorem Walk.members_found : ∀ all (whole : Arguments) at_ spot from_, all ⊆ whole →
    value ∈ walk.members at_ spot from_ all → walk.Found spot (.object whole) value
  | (key, member) :: rest, _, _, _, _, within, walked => by
    have ⟨mem, within⟩ := List.cons_subset.mp within
    simp only [Walk.members, List.mem_append] at walked
    rcases walked with isKey | here | later
    · split at isKey
      · cases isKey
      · cases List.mem_singleton.mp isKey
        exact ⟨rfl, .key mem (Bool.eq_false_iff.mpr ‹_›)⟩
    · have ⟨call, carries⟩ := value_found member _ _ _ here
      exact ⟨call, .member mem carries⟩
    · exact members_found rest _ _ _ _ within later
end

theorem walked_carried {codec index marks all} (mem : value ∈ walked codec tool index marks all) :
    value.call = index ∧ tool.definition.Takes codec all value.argument value.datum := by
  have ⟨same, carries⟩ := Walk.members_found _ _ _ _ _ (List.Subset.refl _) mem
  refine ⟨same, fun empty => ?_, carries⟩
  rw [empty] at mem
  cases mem

theorem leaves_carried {codec calls} (mem : value ∈ leaves codec tool calls) :
    ∃ call, calls[value.call]? = some call ∧
      tool.definition.Takes codec call.arguments value.argument value.datum := by
  obtain ⟨call, index, placed, member, within, leaf, walked, rfl⟩ := mem_leaves.mp mem
  obtain ⟨rfl, carries⟩ := walked_carried (Walk.mem_members_one.mpr ⟨member, within, walked⟩)
  exact ⟨call, placed, carries⟩

theorem check_rows {calls checked} (ok : check world tool calls = .ok checked)
    (mem : value ∈ checked.values) : value.call < checked.calls.length := by
  obtain ⟨_, _, found, _, _, _, walked, same⟩ := check_value ok mem
  simpa [check_ok ok, same.call, (walked_carried walked).1] using
    (List.getElem?_eq_some_iff.mp found).1

theorem Assessed.fixes {member arguments leaf index marks}
    (same : Assessed world tool member.1 leaf value) (mem : member ∈ fit tool arguments)
    (walked : leaf ∈ walked world.env.codec tool index marks [member])
    (fixed : tool.isFixed member.1) : tool.Fixes world.env.codec value.argument value.datum := by
  rw [same.argument, same.datum]
  exact ⟨member, (of_mem_fit mem).resolve_right (by simp [fixed]), (walked_carried walked).2⟩

/-- A value is fixed, or from a block and gated, or has the standing of its bytes as a literal. -/
theorem check_standing {calls checked} (ok : check world tool calls = .ok checked)
    (mem : value ∈ checked.values) :
    (value.standing = .fixed ∧ tool.Fixes world.env.codec value.argument value.datum) ∨
      value.standing = if value.from_ = [] then literalStanding world tool value.argument value.datum
        else .fromHandle := by
  obtain ⟨_, _, _, member, mem, _, walked, same⟩ := check_value ok mem
  have standing := same.standing
  by_cases fixed : tool.isFixed member.1
  · exact .inl ⟨by rwa [if_pos fixed] at standing, same.fixes mem walked fixed⟩
  · exact .inr (by rwa [if_neg fixed] at standing)

theorem noteServers_keptAt : (noteServers world value).keptAt = value.keptAt := by
  obtain ⟨_, _, _, _, _, _, _, _, _ | ⟨_, _ | _, _, _⟩, _⟩ := value <;> rfl

theorem isSmall_small {env datum} (small : isSmall env datum) : datum.IsSmall env := by
  unfold isSmall at small
  split at small <;> simp_all [Datum.IsSmall]

theorem check_keeps {calls checked argument} (ok : check world tool calls = .ok checked)
    (mem : value ∈ checked.values) (kept : value.keptAt = some argument) :
    MayKeep world.env tool checked.calls argument value.datum := by
  cases check_ok ok
  obtain ⟨leaf, walked, rfl⟩ := List.mem_map.mp mem
  obtain ⟨_, marked, at_⟩ := Option.bind_eq_some_iff.mp kept
  obtain ⟨⟨⟩, marked⟩ := Option.filter_eq_some_iff.mp marked
  have worth := (Bool.and_eq_true_iff.mp marked).2
  rw [show (judge world tool leaf).argument = some argument from at_] at worth
  obtain ⟨call, placed, carries⟩ := leaves_carried walked
  rw [show leaf.argument = some argument from at_] at carries
  refine ⟨⟨_, List.mem_map_of_mem (List.mem_of_getElem? placed), carries⟩,
    (Bool.or_eq_true_iff.mp worth).imp_right fun small => ?_⟩
  have ⟨small, everywhere⟩ := Bool.and_eq_true_iff.mp small
  refine ⟨isSmall_small small, List.forall_mem_map.mpr fun call mem => ?_⟩
  obtain ⟨row, placed⟩ := List.getElem?_of_mem mem
  simp only [isInEveryRow, List.all_eq_true, List.any_eq_true, List.mem_range, Bool.and_eq_true,
    decide_eq_true_eq] at everywhere
  obtain ⟨other, walked, ⟨rfl, same⟩, datum⟩ :=
    everywhere row (List.getElem?_eq_some_iff.mp placed).1
  obtain ⟨_, found, carries⟩ := leaves_carried walked
  cases placed.symm.trans found
  rw [same, datum] at carries
  exact carries

end Permit
