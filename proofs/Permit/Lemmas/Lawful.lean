import Permit.Lemmas.Shape

/-! What each change of a step needs for its warrant. -/

namespace Permit

/-- The event decides this pane, and the step logs that. -/
def Recorded (world : World) (event : Event) (changes : List Change) (status : PaneStatus)
    (decision : Decision) : Prop :=
  Deciding world event status decision ∧
    ∃ change ∈ changes, change.entry = .decided status.pane.id decision

def Lawful (world : World) (event : Event) (changes : List Change) (change : Change) : Prop :=
  match change.entry with
  | .readable _ label basis _ _ => ∃ datum, change.content = .readable datum ∧
    match label with
    | .typed => ∃ words, event.Enters words basis ∧ datum = .string words
    | .confirmed scope => ∃ status decision, Recorded world event changes status decision ∧
      decision.answer.Keeps status.pane scope datum ∧ (basis matches .accepted ..)
  | .opened id => id = world.state.counters.panes + 1 ∧
    ∃ pane, change.content = .pane pane ∧ pane.id = id ∧ Fresh world pane
  | .decided id decision =>
    ∃ status, status.pane.id = id ∧ Deciding world event status decision
  | .closed id closing =>
    closing = .released → ∃ status decision, status.pane.id = id ∧ Ready world status decision
  | .pinned id pinned => event = .pin id pinned
  | .issued handle => handle = world.state.nextHandle
  | .started handle _ pane => handle = world.state.nextHandle ∧
    ∀ id ∈ pane, ∃ status decision, status.pane.id = id ∧ Ready world status decision
  | .ended .. | .stopped _ => Paid world change.entry
  | .grantEnded id => ∃ live ∈ world.state.grants, live.1 = id
  | .day day => event = .day day
  | _ => True

def Change.isPivotal (change : Change) : Bool :=
  change.opens.isSome || change.decides.isSome || change.uses.isSome || change.entry.isEnding

variable {world : World} {event : Event} {changes : List Change} {change : Change}

theorem Plain.lawful (plain : Plain world event change) : Lawful world event changes change := by
  obtain ⟨entry, _, _⟩ := change
  cases entry
  case readable =>
    obtain ⟨rfl, words, enters, content⟩ := plain
    exact ⟨_, content, words, enters, rfl⟩
  all_goals simp_all [Plain, Lawful]

theorem Plain.not_pivotal (plain : Plain world event change) : ¬change.isPivotal := by
  obtain ⟨entry, _, _⟩ := change
  cases entry <;>
    simp_all [Plain, Change.isPivotal, Change.opens, Change.decides, Change.uses, Entry.isEnding]

theorem distinctCopies_subset {copy : Copy} :
    ∀ {copies seen}, copy ∈ distinctCopies seen copies → copy ∈ copies
  | _ :: _, _, mem => by
    unfold distinctCopies at mem
    split at mem
    · exact .tail _ (distinctCopies_subset mem)
    · exact List.mem_cons.mpr ((List.mem_cons.mp mem).imp_right distinctCopies_subset)

/-- A copy is made of accepted bytes only, with the scope that the pane announced. -/
theorem copies_accepted {pane answer}
    (mem : change ∈ copies world.state pane (keeps world pane answer)) :
    ∃ earlier scope place datum parents, answer.Keeps pane scope datum ∧ change =
      storeReadable world.state earlier (.confirmed scope) (.accepted pane.id place) datum parents := by
  simp only [copies, List.mem_filterMap, Option.bind_eq_some_iff, Option.map_eq_some_iff] at mem
  obtain ⟨⟨place, earlier⟩, kept, value, found, scope, announced, rfl⟩ := mem
  have kept := List.fst_mem_of_mem_zipIdx kept
  unfold keeps at kept
  split at kept
  · cases kept
  rename_i whole
  obtain ⟨_, needed, rfl⟩ := List.mem_map.mp kept
  obtain ⟨⟨gated, _⟩, accepted, wanted⟩ :=
    List.mem_filterMap.mp (distinctCopies_subset (List.mem_filter.mp needed).1)
  obtain ⟨_, _, rfl⟩ := Option.map_eq_some_iff.mp wanted
  obtain ⟨⟨_, nth⟩, accepted, rfl⟩ := List.mem_map.mp accepted
  obtain ⟨numbered, verdict⟩ := List.mem_filter.mp accepted
  have numbered := List.mem_zipIdx_iff_getElem?.mp numbered
  have placed :=
    List.mem_zipIdx_iff_getElem?.mp (List.mem_filter.mp (List.mem_of_getElem? numbered)).1
  obtain rfl : gated = value := Option.some.inj (placed.symm.trans found)
  exact ⟨_, _, _, _, _,
    ⟨by simpa using whole, _, ⟨nth, _, numbered, by simpa using verdict⟩, rfl, announced⟩, rfl⟩

theorem settleDefinitions_sets {policy subject answer}
    (mem : change ∈ settleDefinitions policy subject answer) : ∃ new, change = setPolicy new := by
  unfold settleDefinitions at mem
  (repeat' split at mem) <;> simp at mem <;> exact ⟨_, mem⟩

/-- What follows a decision in its step. -/
theorem record_tail {pane answer decider charge}
    (mem : change ∈ (record world pane answer decider charge).tail) :
    change ∈ copies world.state pane (keeps world pane answer) ∨ Plain world event change := by
  simp only [record, List.tail_cons, List.mem_append] at mem
  refine mem.imp_right ?_
  rintro (mem | mem | mem)
  · obtain ⟨_, _, rfl⟩ := List.mem_map.mp mem; trivial
  · split at mem <;> simp at mem
    subst mem; exact nofun
  · obtain ⟨_, rfl⟩ := settleDefinitions_sets mem; trivial

theorem Shape.lawful {made : Step} (shape : Shape world event made) :
    ∀ change ∈ made.changes, Lawful world event made.changes change := by
  intro change mem
  cases shape with
  | plain plain => exact (plain _ mem).lawful
  | opens pane plain _ fresh =>
    rcases List.mem_append.mp mem with mem | mem
    · exact (plain _ mem).lawful
    · cases List.mem_singleton.mp mem; exact ⟨fresh.id, pane, rfl, rfl, fresh⟩
  | tells entry first last _ ending paid =>
    simp only [List.mem_append, List.mem_cons] at mem
    rcases mem with mem | rfl | mem
    · exact (first _ mem).lawful
    · cases entry <;> first | exact paid | cases ending
    · exact (last _ mem).lawful
  | @decides _ _ decider charge deciding =>
    rcases List.mem_cons.mp mem with rfl | mem
    · exact ⟨_, rfl, deciding⟩
    rcases record_tail (event := event) (decider := decider) (charge := charge) mem with mem | plain
    · obtain ⟨_, _, _, _, _, kept, rfl⟩ := copies_accepted mem
      exact ⟨_, rfl, _, _, ⟨deciding, _, .head _, rfl⟩, kept, rfl⟩
    · exact plain.lawful
  | complains | recalls | greets | describes | repeats => cases mem
  | releases ready => cases List.mem_singleton.mp mem; exact fun _ => ⟨_, _, rfl, ready⟩
  | passes => cases List.mem_singleton.mp mem; exact ⟨rfl, nofun⟩
  | runs _ plain ready =>
    rcases List.mem_append.mp mem with mem | mem
    · exact (plain _ mem).lawful
    · cases List.mem_singleton.mp mem
      exact ⟨rfl, fun _ same => ⟨_, _, Option.some.inj same, ready⟩⟩

/-- A step opens, decides or uses at most one pane, or else ends one piece of work. -/
theorem Shape.one_pivot {made : Step} (shape : Shape world event made) :
    made.changes.countP Change.isPivotal ≤ 1 := by
  have none {changes : List Change} (plain : ∀ change ∈ changes, Plain world event change) :=
    List.countP_eq_zero.mpr fun change mem => (plain change mem).not_pivotal
  have head {first : Change} {rest} (zero : rest.countP Change.isPivotal = 0) :
      (first :: rest).countP Change.isPivotal ≤ 1 := by
    rw [List.countP_cons, zero]; split <;> omega
  cases shape with
  | plain plain => simp [none plain]
  | opens _ plain => simpa only [List.countP_append, none plain, Nat.zero_add] using head rfl
  | tells _ first last =>
    simpa only [List.countP_append, none first, Nat.zero_add] using head (none last)
  | runs _ plain =>
    simpa only [Step.after, permit, List.countP_append, none plain, Nat.zero_add] using head rfl
  | @decides _ _ decider charge =>
    refine head (List.countP_eq_zero.mpr fun change mem => ?_)
    rcases record_tail (event := event) (decider := decider) (charge := charge) mem with mem | plain
    · obtain ⟨_, _, _, _, _, _, rfl⟩ := copies_accepted mem
      exact Bool.false_ne_true
    · exact plain.not_pivotal
  | complains | recalls | greets | describes | repeats => exact Nat.zero_le _
  | releases | passes => exact head rfl

theorem step_lawful (world : World) (event : Event) :
    ∀ change ∈ (step world event).changes, Lawful world event (step world event).changes change :=
  (shape_step world event).lawful

/-- Of the changes that `pick` picks, if they are pivotal, a step has at most one. -/
theorem step_picks_one {α} {pick : Change → Option α} {relation : α → α → Prop}
    (pivotal : ∀ change, (pick change).isSome → change.isPivotal) :
    ((step world event).changes.filterMap pick).Pairwise relation := by
  have short : ((step world event).changes.filterMap pick).length ≤ 1 := by
    rw [List.length_filterMap_eq_countP]
    exact Nat.le_trans (List.countP_mono_left fun change _ => pivotal change)
      (shape_step world event).one_pivot
  match (step world event).changes.filterMap pick, short with
  | [], _ | [_], _ => simp

end Permit
