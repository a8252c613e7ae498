import Permit.Lemmas.Gate

/-! The servers that a pane names for a value are all that had a part in it. -/

namespace Permit

variable {facts : Facts} {world : World} {all : List Untrusted}

def IsAmong (blocks : List Untrusted) (id : UntrustedId) : Prop := ∃ block ∈ blocks, block.id = id

/-- These blocks are stored, and all that they were made from is `reached`. -/
def Traced (facts : Facts) (blocks : List Untrusted) (reached : UntrustedId → Prop) : Prop :=
  ∀ block ∈ blocks, facts.untrusted block.id = some block ∧
    ∀ parent, .untrusted parent ∈ block.inputs → reached parent

theorem ancestry_closed {room waiting seen} (found : ancestry facts room waiting seen = some all)
    (traced : Traced facts seen fun id => id ∈ waiting ∨ IsAmong seen id) :
    (∀ id, id ∈ waiting ∨ IsAmong seen id → IsAmong all id) ∧ Traced facts all (IsAmong all) := by
  have unseen {waiting : List UntrustedId} {seen id} (reached : id ∈ waiting ∨ IsAmong seen id) :
      id ∈ waiting.filter (fun id => !seen.any (·.id = id)) ∨ IsAmong seen id := by
    by_cases listed : IsAmong seen id
    · exact .inr listed
    · exact .inl (List.mem_filter.mpr ⟨reached.resolve_right listed, by simpa [IsAmong] using listed⟩)
  induction room using Nat.strongRecOn generalizing waiting seen with
  | ind room later =>
  unfold ancestry at found
  split at found
  · rename_i empty
    cases found
    have listed (id) (reached : id ∈ waiting ∨ IsAmong all id) :=
      (unseen reached).resolve_left (empty ▸ List.not_mem_nil)
    exact ⟨listed, fun block mem => (traced block mem).imp_right fun each _ mem => listed _ (each _ mem)⟩
  · cases found
  rename_i first rest room next
  obtain ⟨block, stored, onward⟩ := Option.bind_eq_some_iff.mp found
  obtain rfl : block.id = first := by simpa using List.find?_some stored
  have carried (id) (reached : id ∈ waiting ∨ IsAmong seen id) :
      id ∈ block.inputs.filterMap (·.untrusted?) ++ rest ∨ IsAmong (block :: seen) id := by
    rcases next ▸ unseen reached with mem | ⟨old, mem, same⟩
    · rcases List.mem_cons.mp mem with rfl | mem
      · exact .inr ⟨_, .head _, rfl⟩
      · exact .inl (List.mem_append_right _ mem)
    · exact .inr ⟨old, .tail _ mem, same⟩
  refine (later room (Nat.lt_succ_self _) onward (List.forall_mem_cons.mpr ⟨⟨stored, ?_⟩, ?_⟩)).imp_left
    fun listed id reached => listed id (carried id reached)
  · exact fun _ mem => .inl (List.mem_append_left _ (List.mem_filterMap.mpr ⟨_, mem, rfl⟩))
  · exact fun old mem => (traced old mem).imp_right fun each _ mem => carried _ (each _ mem)

theorem roots_traces {id found servers} (rooted : roots world id = some found)
    (within : found.servers ⊆ servers) : world.facts.TracesTo id servers := by
  obtain ⟨all, filtered, rfl⟩ := Option.map_eq_some_iff.mp rooted
  have ⟨walked, known⟩ := Option.filter_eq_some_iff.mp filtered
  have ⟨listed, traced⟩ := ancestry_closed walked (List.forall_mem_nil _)
  intro ancestor made
  obtain ⟨block, mem, rfl⟩ : IsAmong all ancestor := by
    induction made with
    | itself => exact listed id (.inl (.head _))
    | parent _ stored derived mem before =>
      obtain ⟨block, among, rfl⟩ := before
      have ⟨same, inputs⟩ := traced block among
      cases same.symm.trans stored
      refine inputs _ ?_
      unfold Untrusted.inputs
      split <;> simp_all
  refine ⟨block, (traced block mem).1,
    (Bool.or_eq_true_iff.mp (List.all_eq_true.mp known block mem)).imp_right fun served => ?_⟩
  obtain ⟨server, same⟩ := Option.isSome_iff_exists.mp served
  exact ⟨server, within (List.mem_filterMap.mpr ⟨block, mem, same⟩), same⟩

theorem noteServers_traces {value servers} (noted : (noteServers world value).servers = some servers) :
    ∀ id ∈ value.from_, world.facts.TracesTo id servers := by
  obtain ⟨_, target, named⟩ := Option.bind_eq_some_iff.mp noted
  obtain ⟨_, _, rfl⟩ := Option.map_eq_some_iff.mp target
  obtain ⟨rooted, ⟨⟩⟩ := Option.ite_none_right_eq_some.mp named
  intro id mem
  obtain ⟨found, same⟩ := Option.isSome_iff_exists.mp (List.all_eq_true.mp rooted id mem)
  exact roots_traces same fun _ listed =>
    mem_sortedSet.mpr (List.mem_flatMap.mpr ⟨found, List.mem_filterMap.mpr ⟨id, mem, same⟩, listed⟩)

end Permit
