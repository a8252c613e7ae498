import Permit.Lemmas.Permits
import Permit.Lemmas.Template
import Permit.Theorems.WellFormed

/-! A handle is always gated, whatever the tool and whatever was confirmed before. -/

namespace Permit

/-- A permit is for a call with no handle in it, or else for exactly the rows that were accepted on
a pane, whose acceptance it uses up. So no `map`, and no call with a handle, runs without a
decision. -/
theorem permit_needs_pane {env run context event changes job calls} (formed : WellFormed env run)
    (permits : step (run.world env context) event = ⟨changes, .run job calls⟩) :
    (∃ template, event = .agent (.call job.tool template) ∧ hasHandles env template = false) ∨
      ∃ pane answer shown, WasApproved env run.history pane answer ∧
        pane.id ∈ changes.filterMap Change.uses ∧ pane.subject = .call job.tool shown job.batch ∧
        calls.map (·.arguments) = answer.rowsOf shown := by
  obtain ⟨_, _, _, rfl, permitted⟩ := step_permits permits
  cases permitted with
  | passes agent sound ok ungated =>
    exact .inl ⟨_, agent,
      Bool.eq_false_iff.mpr fun refers => by simp [handles_need_pane refers sound ok] at ungated⟩
  | runs ready accepts subject _ uses =>
    exact .inr ⟨_, _, _, formed.approved ready accepts, uses ▸ .head _, subject,
      by simp [Function.comp_def]⟩

variable {resolver : Resolver} {call : Nat} {marks : Marks} {value : PaneValue}

theorem all_text : ∀ {pieces : List Piece}, (∀ piece ∈ pieces, piece.isText) →
    ∃ texts : List String, pieces = texts.map .text
  | [], _ => ⟨[], rfl⟩
  | .text text :: _, all =>
    have ⟨texts, rest⟩ := all_text (List.forall_mem_cons.mp all).2
    ⟨text :: texts, congrArg _ rest⟩
  | .handle .. :: _, all | .item _ :: _, all => nomatch (List.forall_mem_cons.mp all).1

theorem compose_texts (texts : List String) :
    (compose ((texts.map .text).map resolver.part)).1 = .string (String.join texts) := by
  have found : ((texts.map .text).map resolver.part).filterMap Except.toOption =
      texts.map fun text => (none, .string text) := by
    simp [List.filterMap_map, Function.comp_def, Resolver.part, Except.toOption]
  simp only [compose, found]
  match texts with
  | [] | [_] | _ :: _ :: _ => simp [Datum.string, Function.comp_def]

mutual
theorem value_written (proper : marks.Proper) (literal : value.from_ = []) : ∀ json at_ spot from_,
    Affordable (resolver.costs at_ json) → resolver.marks at_ json ⊆ marks →
    value ∈ Walk.value ⟨resolver.env.codec, call, marks⟩ at_ spot from_ (resolver.replace json) →
    Written resolver.env resolver.item.isSome at_ json value.at_ value.isKey value.datum
  | .null, _, _, _, _, _, walked | .bool _, _, _, _, _, _, walked
  | .number _, _, _, _, _, _, walked =>
    List.mem_singleton.mp walked ▸ .leaf trivial fun _ => Json.noConfusion
  | .array [], _, _, _, _, _, walked | .object [], _, _, _, _, _, walked =>
    List.mem_singleton.mp walked ▸ .leaf rfl fun _ => Json.noConfusion
  | .string text, _, _, _, resolves, marked, walked => by
    obtain ⟨texts, plain⟩ := all_text (pieces := pieces resolver.env text resolver.item.isSome)
      fun piece mem => Decidable.by_contra fun refers =>
        string_marked (walk := ⟨_, call, marks⟩) proper resolves marked mem (by simpa using refers)
          _ walked literal
    rw [Resolver.replace, Resolver.parts, plain, compose_texts] at walked
    exact List.mem_singleton.mp walked ▸ .text texts plain
  | .array (first :: rest), _, _, _, resolves, marked, walked =>
    have ⟨_, _, found, written⟩ :=
      elements_written proper literal (first :: rest) _ _ _ 0 (List.forall_mem_cons.mp resolves).2
        marked walked
    .element found (by rwa [Nat.zero_add] at written)
  | .object (first :: rest), _, _, _, resolves, marked, walked =>
    members_written proper literal (first :: rest) (first :: rest) _ _ _ (List.Subset.refl _)
      (List.forall_mem_cons.mp resolves).2 marked walked
theorem elements_written (proper : marks.Proper) (literal : value.from_ = []) :
    ∀ all at_ spot from_ index,
    Affordable (resolver.elementCosts at_ index all) → resolver.elementMarks at_ index all ⊆ marks →
    value ∈ Walk.elements ⟨resolver.env.codec, call, marks⟩ at_ spot from_ index
      (resolver.replaceElements all) →
    ∃ offset element, all[offset]? = some element ∧
      Written resolver.env resolver.item.isSome (elementPointer at_ (index + offset)) element
        value.at_ value.isKey value.datum
  | element :: rest, _, _, _, _, resolves, marked, walked => by
    have resolves := List.forall_mem_append.mp resolves
    have marked := List.append_subset.mp marked
    rcases List.mem_append.mp walked with here | later
    · exact ⟨0, _, rfl, value_written proper literal element _ _ _ resolves.1 marked.1 here⟩
    · have ⟨offset, _, found, written⟩ :=
        elements_written proper literal rest _ _ _ _ resolves.2 marked.2 later
      exact ⟨offset + 1, _, found, by rwa [Nat.add_right_comm] at written⟩
theorem members_written (proper : marks.Proper) (literal : value.from_ = []) :
    ∀ all (whole : Arguments) at_ spot from_, all ⊆ whole →
    Affordable (resolver.memberCosts at_ all) → resolver.memberMarks at_ all ⊆ marks →
    value ∈ Walk.members ⟨resolver.env.codec, call, marks⟩ at_ spot from_
      (resolver.replaceMembers all) →
    Written resolver.env resolver.item.isSome at_ (.object whole) value.at_ value.isKey value.datum
  | (key, member) :: rest, _, _, _, _, within, resolves, marked, walked => by
    have ⟨mem, within⟩ := List.cons_subset.mp within
    have resolves := List.forall_mem_append.mp resolves
    have marked := List.append_subset.mp marked
    simp only [Resolver.replaceMembers, Walk.members, List.mem_append] at walked
    rcases walked with isKey | here | later
    · split at isKey
      · cases isKey
      · exact List.mem_singleton.mp isKey ▸ .key mem
    · exact .member mem (value_written proper literal member _ _ _ resolves.1 marked.1 here)
    · exact members_written proper literal rest _ _ _ _ within resolves.2 marked.2 later
end

variable {world : World} {tool : Tool} {template : Arguments} {checked : Checked}

theorem check_written {resolvers : List Resolver} {inMap}
    (ok : check world tool (resolvers.map (·.resolved template)) = .ok checked)
    (each : ∀ resolver ∈ resolvers, resolver.env = world.env ∧ resolver.item.isSome = inMap ∧
      Affordable (resolver.memberCosts "" template))
    (mem : value ∈ checked.values) (ungated : value.standing.isGated = false ∨ value.from_ = []) :
    value.IsOwn world.env tool inMap template := by
  obtain ⟨_, index, found, member, fitted, leaf, walked, same⟩ := check_value ok mem
  rcases of_mem_fit fitted with fixed | ⟨free, converted⟩
  · exact .inl (same.fixes fitted walked (Tool.isFixed_of_mem fixed))
  have literal : value.from_ = [] := Decidable.by_contra fun block => by
    simp [same.standing, free, block, Standing.isGated] at ungated
  obtain ⟨old, written, converts⟩ := (Walk.members_converted _ _ _ _ _).back leaf
    (Walk.mem_members_one.mpr ⟨member, converted, walked⟩)
  obtain ⟨resolver, listed, rfl⟩ := List.mem_map.mp (List.mem_of_getElem? found)
  obtain ⟨env, rfl, resolves⟩ := each resolver listed
  refine .inr ⟨old.datum, ?_, same.datum ▸ converts.datum⟩
  rw [same.at_, same.isKey, converts.at_, converts.isKey]
  rw [← env] at written ⊢
  exact members_written (memberMarks_proper template "")
    (converts.from_.symm.trans (same.from_.symm.trans literal))
    template _ _ _ _ (List.Subset.refl _) resolves (List.Subset.refl _) written

/-- In a call, each value that needs no decision, or that names no block, was written out by the
agent at that very place, or is fixed. So every value that came from a handle, or from a string with
a handle in it, is gated and names its blocks. -/
theorem handle_is_gated (ok : checkCall world tool template = .ok checked)
    (mem : value ∈ checked.values) (ungated : value.standing.isGated = false ∨ value.from_ = []) :
    value.IsOwn world.env tool false template :=
  have ⟨⟨_, spent⟩, ok⟩ := checkCall_ok ok
  check_written (resolvers := [world.resolver]) ok
    (List.forall_mem_singleton.mpr ⟨rfl, rfl, spend_ok spent⟩) mem ungated

theorem bind_ok {ε α β} {first : Except ε α} {second : α → Except ε β} {result}
    (ok : first >>= second = .ok result) :
    ∃ middle, first = .ok middle ∧ second middle = .ok result := by
  cases first
  · cases ok
  · exact ⟨_, rfl, ok⟩

theorem spend_each {costs : Resolver → List Cost} : ∀ {resolvers : List Resolver} {budget left},
    resolvers.foldlM (fun left resolver => spend left (costs resolver)) budget = .ok left →
    ∀ resolver ∈ resolvers, Affordable (costs resolver)
  | [], _, _, _ => List.forall_mem_nil _
  | _ :: _, _, _, ok =>
    have ⟨_, first, rest⟩ := bind_ok ok
    List.forall_mem_cons.mpr ⟨spend_ok first, spend_each rest⟩

/-- The same for a `map`, where `$item` is a reference too. -/
theorem item_is_gated {list}
    (ok : (world.resolver.each list (·.memberCosts "" template) (·.resolved template)).bind
      (check world tool) = .ok checked)
    (mem : value ∈ checked.values) (ungated : value.standing.isGated = false ∨ value.from_ = []) :
    value.IsOwn world.env tool true template := by
  obtain ⟨_, resolved, ok⟩ := bind_ok ok
  obtain ⟨⟨_, _⟩, _, resolved⟩ := bind_ok resolved
  obtain ⟨_, spent, ⟨⟩⟩ := bind_ok resolved
  refine check_written ok (fun resolver listed => ?_) mem ungated
  have resolves := spend_each spent resolver listed
  obtain ⟨_, _, rfl⟩ := List.mem_map.mp listed
  exact ⟨rfl, rfl, resolves⟩

end Permit
