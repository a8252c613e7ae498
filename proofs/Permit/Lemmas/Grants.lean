import Permit.Lemmas.Store

/-! The state's list of grants follows the log. -/

namespace Permit

variable {log changes : List Change} {change : Change} {state : State} {id : GrantId}

/-- It ends this grant, or takes some of its uses. -/
def Entry.Touches (id : GrantId) : Entry → Prop
  | .grantEnded grant => grant = id
  | .decided _ decision => decision.decider.usesOf id ≠ 0
  | _ => False

theorem hasEnded_snoc :
    HasEnded (log ++ [change]) id ↔ HasEnded log id ∨ change.entry = .grantEnded id := by
  simp [HasEnded, or_and_right, exists_or]

theorem usesToday_snoc : usesToday (log ++ [change]) id =
    match change.entry with
    | .decided _ decision => usesToday log id + decision.decider.usesOf id
    | .day _ => 0
    | _ => usesToday log id := by
  simp only [usesToday, List.foldl_append, List.foldl_cons, List.foldl_nil]
  cases change.entry <;> rfl

theorem GrantUse.IsLogged.snoc {use : GrantUse} {usedToday} (logged : use.IsLogged log id)
    (undecided : change.decides ≠ some id) (unended : change.entry ≠ .grantEnded id)
    (used : usesToday (log ++ [change]) id = usedToday) :
    IsLogged (log ++ [change]) id ⟨use.tool, usedToday⟩ where
  made := List.filterMap_append ▸ List.mem_append_left _ logged.made
  tool := List.forall_mem_append.mpr ⟨logged.tool, List.forall_mem_singleton.mpr fun _ entry =>
    absurd (by simp [Change.decides, entry]) undecided⟩
  live := fun ended => (hasEnded_snoc.mp ended).elim logged.live unended
  used

theorem State.TracksGrants.apply (tracks : state.TracksGrants log)
    (fresh : ∀ id, change.decides = some id → id ∉ log.filterMap Change.decides)
    (known : ∀ id, change.entry.Touches id → id ∈ log.filterMap Change.decides) :
    (state.apply change.entry).TracksGrants (log ++ [change]) where
  unmade id undecided := by
    have undecided : id ∉ log.filterMap Change.decides := fun mem =>
      undecided (List.filterMap_append ▸ List.mem_append_left _ mem)
    have ⟨unended, unused⟩ := tracks.unmade id undecided
    have untouched := mt (known id) undecided
    rw [hasEnded_snoc, usesToday_snoc, unused]
    generalize change.entry = entry at untouched
    cases entry <;> simp_all [Entry.Touches]
  live := by
    have carried {live usedToday} (mem : live ∈ state.grants) :=
      (tracks.live live mem).snoc (change := change) (usedToday := usedToday)
        fun decides => fresh _ decides (tracks.live live mem).made
    have used {live} (mem : live ∈ state.grants) := (tracks.live live mem).used
    obtain ⟨entry, _, _⟩ := change
    cases entry
    case grantEnded =>
      intro live mem
      have ⟨mem, other⟩ := List.mem_filter.mp mem
      exact carried mem (by rintro ⟨⟩; simp at other) (usesToday_snoc.trans (used mem))
    case day =>
      exact List.forall_mem_map.mpr fun live mem => carried (live := live) mem nofun usesToday_snoc
    case decided pane decision =>
      refine List.forall_mem_map.mpr fun live mem => ?_
      obtain mem | ⟨grant, made, rfl⟩ : live ∈ state.grants ∨
          ∃ grant, decision.answer.grant = some grant ∧ live = (pane, ⟨grant.tool, 0⟩) := by
        cases made : decision.answer.grant <;> rw [made] at mem
        · exact .inl mem
        · exact (of_mem_mapInsert mem).symm.imp_right fun same => ⟨_, rfl, same⟩
      · exact carried (live := live) mem nofun (usesToday_snoc.trans (congrArg (· + _) (used mem)))
      have fresh := fresh pane rfl
      have ⟨unended, unused⟩ := tracks.unmade pane fresh
      refine ⟨by simp [Change.decides], fun change mem other entry => ?_,
        by simp [hasEnded_snoc, unended], usesToday_snoc.trans (congrArg (· + _) unused)⟩
      rcases List.mem_append.mp mem with old | new
      · exact absurd (List.mem_filterMap.mpr ⟨change, old, by simp [Change.decides, entry]⟩) fresh
      · cases List.mem_singleton.mp new
        cases entry
        simp [made]
    all_goals exact fun _ mem => carried mem nofun (usesToday_snoc.trans (used mem))

theorem State.TracksGrants.commit {facts : Facts} (tracks : facts.state.TracksGrants log)
    (once : ((log ++ changes).filterMap Change.decides).Nodup)
    (known : ∀ change ∈ changes, ∀ id, change.entry.Touches id → id ∈ log.filterMap Change.decides) :
    (facts.commit changes).state.TracksGrants (log ++ changes) := by
  induction changes generalizing log facts with
  | nil => rwa [List.append_nil]
  | cons first rest later =>
    have next : (facts.apply first).state.TracksGrants (log ++ [first]) := by
      refine tracks.apply (fun id decides mem => ?_) (known _ (.head _))
      rw [List.filterMap_append] at once
      exact (List.nodup_append.mp once).2.2 id mem id
        (List.mem_filterMap.mpr ⟨first, .head _, decides⟩) rfl
    rw [List.append_cons] at once ⊢
    exact later next once fun change mem id touches =>
      List.filterMap_append ▸ List.mem_append_left _ (known change (.tail _ mem) id touches)

/-- A step ends or uses only a grant that is live. -/
theorem Lawful.touches {world : World} {event : Event} (lawful : Lawful world event changes change)
    (touches : change.entry.Touches id) : ∃ live ∈ world.state.grants, live.1 = id := by
  obtain ⟨entry, _, _⟩ := change
  cases entry <;> try exact touches.elim
  case grantEnded => exact touches ▸ lawful
  obtain ⟨_, _, _, _, grounds⟩ := lawful
  cases grounds with
  | @answered _ _ decider _ may => cases decider <;> first | exact absurd rfl touches | cases may
  | rule => exact absurd rfl touches
  | grant _ granting =>
    have ⟨_, mem, _⟩ := granting
    exact ⟨_, mem, Decidable.by_contra fun other => touches (if_neg other)⟩

end Permit
