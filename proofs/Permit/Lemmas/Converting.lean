import Permit.Lemmas.Gate

/-! Converting numbers and their digits changes no value's place or provenance. -/

namespace Permit

variable {walk : Walk} {codec : Codec}

structure Converted (codec : Codec) (old new : PaneValue) : Prop where
  at_ : new.at_ = old.at_
  isKey : new.isKey = old.isKey
  from_ : new.from_ = old.from_
  datum : old.datum.ConvertsTo codec new.datum

/-- Each value of either list has its counterpart in the other. -/
structure AllConverted (codec : Codec) (olds news : List PaneValue) : Prop where
  forth : ∀ old ∈ olds, ∃ new ∈ news, Converted codec old new
  back : ∀ new ∈ news, ∃ old ∈ olds, Converted codec old new

theorem AllConverted.refl {values} : AllConverted codec values values :=
  ⟨fun value mem => ⟨value, mem, rfl, rfl, rfl, .same⟩,
    fun value mem => ⟨value, mem, rfl, rfl, rfl, .same⟩⟩

theorem AllConverted.one {old new} (converted : Converted codec old new) :
    AllConverted codec [old] [new] :=
  ⟨by simpa using converted, by simpa using converted⟩

theorem AllConverted.append {a b c d} (first : AllConverted codec a b)
    (second : AllConverted codec c d) : AllConverted codec (a ++ c) (b ++ d) :=
  ⟨List.forall_mem_append.mpr
    ⟨fun _ mem => (first.forth _ mem).imp fun _ => .imp_left (List.mem_append_left _),
      fun _ mem => (second.forth _ mem).imp fun _ => .imp_left (List.mem_append_right _)⟩,
    List.forall_mem_append.mpr
    ⟨fun _ mem => (first.back _ mem).imp fun _ => .imp_left (List.mem_append_left _),
      fun _ mem => (second.back _ mem).imp fun _ => .imp_left (List.mem_append_right _)⟩⟩

mutual
theorem Walk.value_converted : ∀ json place at_ spot from_, AllConverted walk.codec
    (walk.value at_ spot from_ json) (walk.value at_ spot from_ (convert place json))
  | .null, _, _, _, _ | .bool _, _, _, _, _ | .array [], _, _, _, _ | .object [], _, _, _, _ => .refl
  | .number _, _, _, _, _ => by
    rw [convert]
    split
    · exact .one ⟨rfl, rfl, rfl, .digits (Bool.and_eq_true_iff.mp ‹_›).2⟩
    · exact .refl
  | .string text, _, _, _, _ => by
    rw [convert]
    split
    · cases digits : shortestDigits text
      · exact .refl
      · exact .one ⟨rfl, rfl, rfl, .number digits⟩
    · exact .refl
  | .array (first :: rest), place, _, _, _ => elements_converted (first :: rest) place 0 _ _ _ _
  | .object (first :: rest), place, _, _, _ => members_converted (first :: rest) place _ _ _
theorem Walk.elements_converted : ∀ all place start at_ spot from_ index, AllConverted walk.codec
    (walk.elements at_ spot from_ index all)
    (walk.elements at_ spot from_ index (convertElements place start all))
  | [], _, _, _, _, _, _ => .refl
  | element :: rest, _, _, _, _, _, _ =>
    (value_converted element _ _ _ _).append (elements_converted rest _ _ _ _ _ _)
theorem Walk.members_converted : ∀ all place at_ spot from_, AllConverted walk.codec
    (walk.members at_ spot from_ all) (walk.members at_ spot from_ (convertMembers place all))
  | [], _, _, _, _ => .refl
  | (_, member) :: rest, _, _, _, _ =>
    AllConverted.refl.append ((value_converted member _ _ _ _).append (members_converted rest _ _ _ _))
end

theorem convertMembers_keys {place} :
    ∀ all, (convertMembers place all).map (·.1) = all.map (·.1)
  | [] => rfl
  | (key, _) :: rest => congrArg (key :: ·) (convertMembers_keys rest)

end Permit
