import Permit.Lemmas.Alike

/-! All that an aside does outside the untrusted tier can be replayed from its gist. -/

namespace Permit

/-- The changes of `record`, given the decision that it logs. -/
def recording (facts : Facts) (pane : Pane) (decision : Decision) : List Change :=
  log (.decided pane.id decision) :: (copies facts.state pane decision.keeps ++
    (withdrawReplaced facts pane decision.answer ++
      ((if pane.request.isAgent then [] else [close pane.id .settled]) ++
        settleDefinitions facts.policy pane.subject decision.answer)))

def replay (facts : Facts) (change : Change) : Facts :=
  match change.entry with
  | .decided id decision =>
    (facts.pane id).elim facts fun status =>
      (facts.commit (recording facts status.pane decision)).bare
  | .closed _ .settled => facts
  | _ => (facts.apply change).bare

def Replays (facts : Facts) (changes : List Change) : Prop :=
  (facts.commit changes).bare = (gistOf changes).foldl replay facts.bare

variable {facts : Facts} {world : World} {changes others : List Change}

theorem Replays.append (first : Replays facts changes)
    (second : Replays (facts.commit changes) others) :
    Replays facts (changes ++ others) := by
  rw [Replays, commit_append, second, first, gistOf_append, List.foldl_append]

theorem replays_close {pane closing} (unsettled : closing ≠ .settled) :
    Replays facts [close pane closing] := by
  cases closing <;> first | contradiction | exact apply_congr (Facts.bare_bare _).symm rfl

theorem replays_openAmong {live ran pane} : Replays facts (openAmong live ran pane).changes := by
  unfold openAmong
  split
  · split <;> rfl
  rename_i closed room
  refine .append ?_ (apply_congr (Facts.bare_bare _).symm (Change.bare_bare _).symm)
  unfold makeRoom at room
  split at room
  · cases room; rfl
  · obtain ⟨_, _, rfl⟩ := Option.map_eq_some_iff.mp room
    exact replays_close nofun

theorem copies_bare (state : State) (pane : Pane) (keeps : List Nat) :
    (copies state pane keeps).map (·.bare) = (copies state.bare pane.bare keeps).map (·.bare) := by
  have kept (value : PaneValue) : pane.bare.keptScope value.bare = pane.keptScope value := by
    obtain ⟨_, _, _, _, _, _, _, _, _ | ⟨_, _ | _, _, _⟩, _⟩ := value <;> rfl
  simp only [copies, List.map_filterMap, Option.map_bind, Option.map_map, Function.comp_def,
    show pane.bare.values = pane.values.map (·.bare) from rfl, List.getElem?_map,
    Option.bind_map, kept]
  rfl

theorem gistOf_copies {state pane keeps} : gistOf (copies state pane keeps) = [] := by
  simp only [gistOf, copies, List.map_eq_nil_iff, List.filter_eq_nil_iff, List.mem_filterMap,
    Option.bind_eq_some_iff, Option.map_eq_some_iff]
  rintro _ ⟨_, _, _, _, _, _, rfl⟩
  exact Bool.false_ne_true

theorem withdrawReplaced_bare {pane : Pane} {answer} :
    withdrawReplaced facts.bare pane.bare answer = withdrawReplaced facts pane answer := by
  simp only [withdrawReplaced, show pane.bare.values = pane.values.map (·.bare) from rfl,
    List.map_map]
  rfl

theorem gistOf_withdrawReplaced {pane answer} :
    gistOf (withdrawReplaced facts pane answer) = [] := by
  simp [gistOf, withdrawReplaced, log, Entry.isTranscript]

theorem gistOf_settleDefinitions {policy subject answer} :
    gistOf (settleDefinitions policy subject answer) = [] := by
  unfold settleDefinitions
  (repeat' split) <;> rfl

theorem replays_recording {id status decision} (found : facts.pane id = some status) :
    Replays facts (recording facts status.pane decision) := by
  obtain ⟨_, rfl⟩ := Facts.pane_some found
  have replayed : (gistOf (recording facts status.pane decision)).foldl replay facts.bare =
      replay facts.bare (log (.decided status.pane.id decision)) := by
    rw [recording, ← List.singleton_append]
    simp only [gistOf_append, gistOf_copies, gistOf_withdrawReplaced, gistOf_settleDefinitions]
    split <;> rfl
  rw [Replays, replayed]
  simp only [replay, log, ← Facts.pane_bare, found, Option.map_some, Option.elim]
  refine commit_congr (Facts.bare_bare _).symm ?_
  simp only [recording, List.map_cons, List.map_append, copies_bare facts.state,
    show status.bare.pane = status.pane.bare from rfl, withdrawReplaced_bare]
  rfl

theorem replays_acceptOnce {id accepts} : Replays world.facts (acceptOnce world id accepts) := by
  unfold acceptOnce
  split
  · rfl
  have found := (Option.filter_eq_some_iff.mp ‹_›).1
  split
  · rfl
  · exact replays_recording (decision := ⟨_, _, _, _⟩) found

theorem replays_aside {event : Event} (aside : event.isAside world.policy) :
    Replays world.facts (step world event).changes := by
  cases event <;> simp only [step] <;> try contradiction
  case decide =>
    unfold decidePane
    split
    · rfl
    have found := (Option.filter_eq_some_iff.mp ‹_›).1
    split
    · split
      · rfl
      · exact replays_recording (decision := ⟨_, _, _, _⟩) found
    · rfl
  case consult | consultGrants => exact replays_acceptOnce
  case unanswered =>
    unfold onlyIf
    split
    · exact replays_close nofun
    · rfl
  case expire pane =>
    unfold onlyIf
    split
    · cases world.state.ran.lookup pane <;> exact replays_close nofun
    · rfl
  case evict => unfold onlyIf; split <;> rfl
  case notice => rfl
  case deposit =>
    unfold deposit
    split
    · rfl
    · exact (quietly_store (handle := none) (Nat.zero_le _)).same
  case review => unfold review; (repeat' split) <;> first | exact replays_openAmong | rfl
  case publish => unfold publish; (repeat' split) <;> first | exact replays_openAmong | rfl
  case offer server offered =>
    unfold offer
    split
    · rfl
    split
    · simp_all [Event.isAside]
    dsimp only
    split
    · rfl
    refine .append ?_ ?_
    · cases world.livePane _
      · rfl
      · exact replays_close nofun
    · split
      · exact replays_openAmong
      · rfl

variable {env : Env} {context : Context}

theorem Run.aside_replays (run : Run) (events : List Event) :
    (run.aside env context events).1.facts.bare =
      (gistOf (run.aside env context events).2).foldl replay run.facts.bare := by
  induction events generalizing run with
  | nil => rfl
  | cons event _ rest =>
    unfold Run.aside
    split
    · simp only [rest, gistOf_append, List.foldl_append]
      congr 1
      exact replays_aside (world := run.world env context) ‹_›
    · exact rest run

theorem Reaches.trans {first second third : Run} (early : Reaches env first second)
    (late : Reaches env second third) : Reaches env first third := by
  induction late with
  | start => exact early
  | advance context event _ before => exact before.advance context event

theorem Run.aside_reaches (run : Run) (events : List Event) :
    Reaches env run (run.aside env context events).1 := by
  induction events generalizing run with
  | nil => exact .start
  | cons event _ rest =>
    unfold Run.aside
    split
    · exact (Reaches.start.advance context event).trans (rest _)
    · exact rest run

theorem Reaches.running {run later : Run} (reaches : Reaches env run later)
    (issued : run.facts.RunsIssuedHandles) : later.facts.RunsIssuedHandles := by
  induction reaches with
  | start => exact issued
  | @advance run context _ _ before =>
    exact step_runs_issued (world := run.world env context) before

end Permit
