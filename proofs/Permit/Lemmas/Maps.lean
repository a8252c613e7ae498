import Permit.Model.Ids

/-! The lists that stand for sets and maps. None of this needs them to be sorted. -/

namespace Permit

section

variable {κ α : Type} [LT κ] [DecidableLT κ] [DecidableEq κ] {key item : κ} {value : α}
  {entry : κ × α} {map : List (κ × α)}

theorem mem_setInsert {set} : item ∈ setInsert key set ↔ item = key ∨ item ∈ set := by
  induction set <;> grind [setInsert]

theorem mem_sortedSet {items} : item ∈ sortedSet items ↔ item ∈ items := by
  induction items <;> simp_all [sortedSet, mem_setInsert]

theorem of_mem_mapInsert (mem : entry ∈ mapInsert key value map) :
    entry = (key, value) ∨ entry ∈ map := by
  induction map <;> grind [mapInsert]

theorem mem_mapInsert_self : (key, value) ∈ mapInsert key value map := by
  induction map <;> grind [mapInsert]

theorem mem_mapInsert_other (mem : entry ∈ map) (other : entry.1 ≠ key) :
    entry ∈ mapInsert key value map := by
  induction map <;> grind [mapInsert]

end

variable {α : Type} {key id : Nat} {value : α} {map : List (Nat × α)}

theorem lookup_mapInsert :
    ((mapInsert key value map).lookup id).isSome ↔ id = key ∨ (map.lookup id).isSome := by
  simp only [List.lookup_isSome_iff, beq_iff_eq]
  have := @of_mem_mapInsert Nat α _ _ _ key value
  have := @mem_mapInsert_other Nat α _ _ _ key value
  have := @mem_mapInsert_self Nat α _ _ _ key value map
  grind

theorem lookup_without :
    ((map.filter (·.1 ≠ key)).lookup id).isSome ↔ id ≠ key ∧ (map.lookup id).isSome := by
  simp only [List.lookup_isSome_iff, beq_iff_eq, List.mem_filter]
  grind

theorem lookup_mapValues {change : Nat × α → α} :
    ((map.map fun entry => (entry.1, change entry)).lookup id).isSome ↔ (map.lookup id).isSome := by
  simp only [List.lookup_isSome_iff, List.mem_map]
  exact ⟨fun ⟨_, ⟨entry, mem, same⟩, found⟩ => ⟨entry, mem, by subst same; exact found⟩,
    fun ⟨entry, mem, found⟩ => ⟨_, ⟨entry, mem, rfl⟩, found⟩⟩

end Permit
