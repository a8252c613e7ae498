import Permit.Lemmas.Converting

/-! A template with no handle resolves alike in every store, and one with a handle is always
gated. -/

namespace Permit

variable {resolver : Resolver} {walk : Walk} {world : World} {tool : Tool}

section Literal

variable {env : Env} {a b : Handle → Except Obstacle (UntrustedId × Datum)}

theorem parts_literal {text} (literal : refersToHandle env (.string text) = false) :
    Resolver.parts ⟨env, a, none⟩ text = Resolver.parts ⟨env, b, none⟩ text := by
  refine List.map_congr_left fun piece mem => ?_
  have plain := List.any_eq_false.mp literal piece mem
  cases piece <;> first | rfl | exact absurd rfl plain

mutual
theorem value_literal : ∀ json at_, refersToHandle env json = false →
    Resolver.costs ⟨env, a, none⟩ at_ json = Resolver.costs ⟨env, b, none⟩ at_ json ∧
    Resolver.replace ⟨env, a, none⟩ json = Resolver.replace ⟨env, b, none⟩ json ∧
    Resolver.marks ⟨env, a, none⟩ at_ json = Resolver.marks ⟨env, b, none⟩ at_ json
  | .null, _, _ | .bool _, _, _ | .number _, _, _ => ⟨rfl, rfl, rfl⟩
  | .string _, _, literal => by
    simp only [Resolver.costs, Resolver.replace, Resolver.marks,
      parts_literal (a := a) (b := b) literal, and_self]
  | .array all, at_, literal => by
    simp only [Resolver.costs, Resolver.replace, Resolver.marks, elements_literal all at_ 0 literal,
      and_self]
  | .object all, at_, literal => by
    simp only [Resolver.costs, Resolver.replace, Resolver.marks, members_literal all at_ literal,
      and_self]
theorem elements_literal : ∀ all at_ index, anyRefersToHandle env all = false →
    Resolver.elementCosts ⟨env, a, none⟩ at_ index all =
      Resolver.elementCosts ⟨env, b, none⟩ at_ index all ∧
    Resolver.replaceElements ⟨env, a, none⟩ all = Resolver.replaceElements ⟨env, b, none⟩ all ∧
    Resolver.elementMarks ⟨env, a, none⟩ at_ index all =
      Resolver.elementMarks ⟨env, b, none⟩ at_ index all
  | [], _, _, _ => ⟨rfl, rfl, rfl⟩
  | element :: rest, at_, index, literal => by
    have ⟨first, others⟩ := Bool.or_eq_false_iff.mp literal
    simp only [Resolver.elementCosts, Resolver.replaceElements, Resolver.elementMarks, and_self,
      value_literal element (elementPointer at_ index) first,
        elements_literal rest at_ (index + 1) others]
theorem members_literal : ∀ all at_, hasHandles env all = false →
    Resolver.memberCosts ⟨env, a, none⟩ at_ all = Resolver.memberCosts ⟨env, b, none⟩ at_ all ∧
    Resolver.replaceMembers ⟨env, a, none⟩ all = Resolver.replaceMembers ⟨env, b, none⟩ all ∧
    Resolver.memberMarks ⟨env, a, none⟩ at_ all = Resolver.memberMarks ⟨env, b, none⟩ at_ all
  | [], _, _ => ⟨rfl, rfl, rfl⟩
  | (key, member) :: rest, at_, literal => by
    have ⟨first, others⟩ := Bool.or_eq_false_iff.mp literal
    simp only [Resolver.memberCosts, Resolver.replaceMembers, Resolver.memberMarks, and_self,
      value_literal member (pointer at_ key) first, members_literal rest at_ others]
end

theorem arguments_literal {template} (literal : hasHandles env template = false) :
    Resolver.arguments ⟨env, a, none⟩ template = Resolver.arguments ⟨env, b, none⟩ template := by
  simp only [Resolver.arguments, Resolver.resolved,
    members_literal (a := a) (b := b) template "" literal]

end Literal

def Affordable (costs : List Cost) : Prop := ∀ cost ∈ costs, cost.isOk

theorem spend_ok : ∀ {costs budget left}, spend budget costs = .ok left → Affordable costs
  | [], _, _, _ => nofun
  | .ok _ :: _, _, _, spent => by
    rw [spend] at spent
    split at spent
    · cases spent
    · exact List.forall_mem_cons.mpr ⟨rfl, spend_ok spent⟩

/-- A string with a reference in it, once resolved, comes from some block. -/
theorem compose_from_block {text piece} (resolves : Affordable (partCosts (resolver.parts text)))
    (mem : piece ∈ pieces resolver.env text resolver.item.isSome) (refers : piece.isText = false) :
    (compose (resolver.parts text)).2 ≠ [] := by
  have mem : resolver.part piece ∈ resolver.parts text := List.mem_map_of_mem mem
  obtain ⟨id, datum, part⟩ : ∃ id datum, resolver.part piece = .ok (some id, datum) := by
    have ok := resolves _ (List.mem_map_of_mem mem)
    cases piece with
    | text => cases refers
    | handle handle fields =>
      simp only [Resolver.part] at ok ⊢
      generalize resolver.held handle = held at ok
      rcases held with _ | ⟨_, held⟩
      · cases ok
      simp only [Except.bind] at ok ⊢
      generalize partOf _ handle fields held = part at ok
      cases part
      · cases ok
      · exact ⟨_, _, rfl⟩
    | item =>
      simp only [Resolver.part] at ok ⊢
      split at ok
      · exact ⟨_, _, rfl⟩
      · cases ok
  have listed : id ∈ ((resolver.parts text).filterMap Except.toOption).filterMap (·.1) :=
    List.mem_filterMap.mpr ⟨(some id, datum), List.mem_filterMap.mpr ⟨_, mem, part ▸ rfl⟩, rfl⟩
  obtain ⟨_, _, same⟩ := List.exists_cons_of_ne_nil (List.ne_nil_of_mem listed)
  simp only [compose, same]
  exact List.ne_nil_of_mem (mem_setInsert.mpr (.inl rfl))

/-- Every mark names a block. -/
def Marks.Proper (marks : Marks) : Prop := ∀ mark ∈ marks, mark.2 ≠ []

mutual
theorem marks_proper : ∀ json at_, Marks.Proper (resolver.marks at_ json)
  | .null, _ | .bool _, _ | .number _, _ => nofun
  | .string _, _ => by simp +contextual [Marks.Proper, Resolver.marks]
  | .array all, _ => elementMarks_proper all _ _
  | .object all, _ => memberMarks_proper all _
theorem elementMarks_proper : ∀ all at_ index, Marks.Proper (resolver.elementMarks at_ index all)
  | [], _, _ => nofun
  | element :: rest, _, _ =>
    List.forall_mem_append.mpr ⟨marks_proper element _, elementMarks_proper rest _ _⟩
theorem memberMarks_proper : ∀ all at_, Marks.Proper (resolver.memberMarks at_ all)
  | [], _ => nofun
  | (_, member) :: rest, _ =>
    List.forall_mem_append.mpr ⟨marks_proper member _, memberMarks_proper rest _⟩
end

theorem Walk.origin_ne_nil {at_ from_} (proper : walk.marks.Proper)
    (marked : from_ ≠ [] ∨ ∃ blocks, (at_, blocks) ∈ walk.marks) : walk.origin at_ from_ ≠ [] := by
  unfold Walk.origin
  cases found : walk.marks.lookup at_ with
  | none =>
    exact marked.resolve_right fun ⟨_, mem⟩ => by simpa using List.lookup_eq_none_iff.mp found _ mem
  | some blocks =>
    obtain ⟨_, _, split, _⟩ := List.lookup_eq_some_iff.mp found
    exact proper (at_, blocks) (by simp [split])

mutual
/-- All that lies within a marked place comes from a block. -/
theorem Walk.value_marked (proper : walk.marks.Proper) : ∀ json at_ spot from_,
    walk.origin at_ from_ ≠ [] → ∀ value ∈ walk.value at_ spot from_ json, value.from_ ≠ []
  | .null, _, _, _, marked | .bool _, _, _, _, marked | .number _, _, _, _, marked
  | .string _, _, _, _, marked => List.forall_mem_singleton.mpr marked
  | .array all, _, _, _, marked => by
    rw [Walk.value]; split
    · exact List.forall_mem_singleton.mpr marked
    · exact elements_marked proper all _ _ _ _ marked
  | .object all, _, _, _, marked => by
    rw [Walk.value]; split
    · exact List.forall_mem_singleton.mpr marked
    · exact members_marked proper all _ _ _ marked
theorem Walk.elements_marked (proper : walk.marks.Proper) : ∀ all at_ spot from_ index,
    from_ ≠ [] → ∀ value ∈ walk.elements at_ spot from_ index all, value.from_ ≠ []
  | [], _, _, _, _, _ => List.forall_mem_nil _
  | element :: rest, _, _, _, _, marked => List.forall_mem_append.mpr
    ⟨value_marked proper element _ _ _ (origin_ne_nil proper (.inl marked)),
      elements_marked proper rest _ _ _ _ marked⟩
theorem Walk.members_marked (proper : walk.marks.Proper) : ∀ all at_ spot from_,
    from_ ≠ [] → ∀ value ∈ walk.members at_ spot from_ all, value.from_ ≠ []
  | [], _, _, _, _ => List.forall_mem_nil _
  | (_, member) :: rest, _, _, _, marked => by
    rw [Walk.members, List.forall_mem_append, List.forall_mem_append]
    exact ⟨by simp +contextual [Walk.leaf, marked],
      value_marked proper member _ _ _ (origin_ne_nil proper (.inl marked)),
      members_marked proper rest _ _ _ marked⟩
end

theorem Walk.value_ne_nil : ∀ json at_ spot from_, walk.value at_ spot from_ json ≠ []
  | .null, _, _, _ | .bool _, _, _, _ | .number _, _, _, _ | .string _, _, _, _
  | .array [], _, _, _ | .object [], _, _, _ => List.cons_ne_nil _ _
  | .array (element :: _), _, _, _ => by simp [Walk.value, Walk.elements, value_ne_nil element]
  | .object ((_, member) :: _), _, _, _ => by simp [Walk.value, Walk.members, value_ne_nil member]

theorem string_marked {text at_ spot from_ piece} (proper : walk.marks.Proper)
    (resolves : Affordable (resolver.costs at_ (.string text)))
    (marks : resolver.marks at_ (.string text) ⊆ walk.marks)
    (mem : piece ∈ pieces resolver.env text resolver.item.isSome) (refers : piece.isText = false) :
    ∀ value ∈ walk.value at_ spot from_ (resolver.replace (.string text)), value.from_ ≠ [] := by
  have block := compose_from_block (List.forall_mem_cons.mp resolves).2 mem refers
  refine Walk.value_marked proper _ _ _ _ (Walk.origin_ne_nil proper (.inr ?_))
  exact ⟨(compose (resolver.parts text)).2, marks (by simp [Resolver.marks, block])⟩

mutual
theorem value_refers (proper : walk.marks.Proper) (single : resolver.item = none) :
    ∀ json at_ spot from_, refersToHandle resolver.env json →
    Affordable (resolver.costs at_ json) → resolver.marks at_ json ⊆ walk.marks →
    ∃ value ∈ walk.value at_ spot from_ (resolver.replace json), value.from_ ≠ []
  | .string text, at_, spot, from_, refers, resolves, marks => by
    obtain ⟨piece, mem, refers⟩ := List.any_eq_true.mp refers
    obtain ⟨value, walked⟩ := List.exists_mem_of_ne_nil _
      (Walk.value_ne_nil (walk := walk) (resolver.replace (.string text)) at_ spot from_)
    exact ⟨value, walked,
      string_marked proper resolves marks (by rwa [single]) (by simpa using refers) _ walked⟩
  | .array (first :: rest), _, _, _, refers, resolves, marks =>
    elements_refer proper single (first :: rest) _ _ _ _ refers (List.forall_mem_cons.mp resolves).2
      marks
  | .object (first :: rest), _, _, _, refers, resolves, marks =>
    members_refer proper single (first :: rest) _ _ _ refers (List.forall_mem_cons.mp resolves).2
      marks
theorem elements_refer (proper : walk.marks.Proper) (single : resolver.item = none) :
    ∀ all at_ spot from_ index, anyRefersToHandle resolver.env all →
    Affordable (resolver.elementCosts at_ index all) →
      resolver.elementMarks at_ index all ⊆ walk.marks →
    ∃ value ∈ walk.elements at_ spot from_ index (resolver.replaceElements all), value.from_ ≠ []
  | element :: rest, _, _, _, _, refers, resolves, marks => by
    have resolves := List.forall_mem_append.mp resolves
    have marks := List.append_subset.mp marks
    rcases Bool.or_eq_true_iff.mp refers with here | later
    · exact (value_refers proper single element _ _ _ here resolves.1 marks.1).imp fun _ =>
        .imp_left (List.mem_append_left _)
    · exact (elements_refer proper single rest _ _ _ _ later resolves.2 marks.2).imp fun _ =>
        .imp_left (List.mem_append_right _)
theorem members_refer (proper : walk.marks.Proper) (single : resolver.item = none) :
    ∀ all at_ spot from_, hasHandles resolver.env all →
    Affordable (resolver.memberCosts at_ all) → resolver.memberMarks at_ all ⊆ walk.marks →
    ∃ value ∈ walk.members at_ spot from_ (resolver.replaceMembers all), value.from_ ≠ []
  | (_, member) :: rest, _, _, _, refers, resolves, marks => by
    have resolves := List.forall_mem_append.mp resolves
    have marks := List.append_subset.mp marks
    rcases Bool.or_eq_true_iff.mp refers with here | later
    · exact (value_refers proper single member _ _ _ here resolves.1 marks.1).imp fun _ =>
        .imp_left fun mem => List.mem_append_right _ (List.mem_append_left _ mem)
    · exact (members_refer proper single rest _ _ _ later resolves.2 marks.2).imp fun _ =>
        .imp_left fun mem => List.mem_append_right _ (List.mem_append_right _ mem)
end

theorem Resolver.replaceMembers_keys :
    ∀ all, (resolver.replaceMembers all).map (·.1) = all.map (·.1)
  | [] => rfl
  | (key, _) :: rest => congrArg (key :: ·) (replaceMembers_keys rest)

theorem checkTemplate_unfixed {env template literal}
    (sound : checkTemplate env tool template literal = none) :
    ∀ name ∈ template.map (·.1), tool.isFixed name = false := by
  unfold checkTemplate at sound
  split at sound
  · cases sound
  · exact List.forall_mem_map.mpr fun member mem =>
      Bool.eq_false_iff.mpr (List.find?_eq_none.mp ‹_› member mem)

theorem handles_need_pane {template literal checked} (refers : hasHandles world.env template)
    (sound : checkTemplate world.env tool template literal = none)
    (ok : checkCall world tool template = .ok checked) : needsPane world tool checked.values := by
  obtain ⟨⟨_, spent⟩, ok⟩ := checkCall_ok ok
  obtain ⟨old, walked, block⟩ := members_refer (resolver := world.resolver)
    (walk := ⟨world.env.codec, 0, world.resolver.memberMarks "" template⟩) (memberMarks_proper _ _)
      rfl
    template "" ⟨.ofRoot tool.definition.schema, some []⟩ [] refers (spend_ok spent)
    (List.Subset.refl _)
  obtain ⟨leaf, walked, converted⟩ :=
    (Walk.members_converted _ (.ofRoot tool.definition.schema) _ _ _).forth old walked
  obtain ⟨member, mem, walked⟩ := Walk.mem_members_one.mp walked
  have free : tool.isFixed member.1 = false := checkTemplate_unfixed sound _ <| by
    rw [← world.resolver.replaceMembers_keys, ← convertMembers_keys]
    exact List.mem_map_of_mem mem
  obtain ⟨value, mem, same⟩ := check_walks (index := 0) ok rfl (mem_fit free mem) walked
  have gated : checked.values.any (·.standing.isGated) := List.any_eq_true.mpr
    ⟨_, mem, by simp [same.standing, free, same.from_, converted.from_, block, Standing.isGated]⟩
  simp [needsPane, gated]

end Permit
