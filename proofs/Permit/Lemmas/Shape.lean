import Permit.Lemmas.Grounds

/-! Every step has one of a few shapes. This is the only pass over `step` that one run needs. -/

namespace Permit

/-- A change that neither opens, decides nor uses a pane, ends no work, tells nothing, and stores
no confirmed block. -/
def Plain (world : World) (event : Event) (change : Change) : Prop :=
  match change.entry with
  | .readable _ label basis _ _ =>
    label = .typed ∧ ∃ words, event.Enters words basis ∧ change.content = .readable (.string words)
  | .pinned id pinned => event = .pin id pinned
  | .opened _ | .decided .. | .ended .. | .stopped _ => False
  | .closed _ closing => closing ≠ .released
  | .issued handle => handle = world.state.nextHandle
  | .started handle _ pane => handle = world.state.nextHandle ∧ pane = none
  | .grantEnded id => ∃ live ∈ world.state.grants, live.1 = id
  | .day day => event = .day day
  | _ => True

/-- An entry that tells nothing and is free, or that the `outcome` rule can pay for. -/
def Paid (world : World) (entry : Entry) : Prop :=
  (entry.tells = false ∧ entry.cost = 0) ∨ (world.policy.settings.outcome ∧
    1 ≤ entry.cost ∧ world.state.affords world.policy.settings entry.cost)

def Entry.isEnding : Entry → Bool
  | .ended .. | .stopped _ => true
  | _ => false

/-- An effect that runs no tool and carries no text. -/
def Next.Inert : Next → Prop
  | .run .. | .reply (.released _) | .reply (.recalled ..) | .reply (.invalid _) => False
  | _ => True

/-- The pane is decided, and its decision is not used up. -/
structure Ready (world : World) (status : PaneStatus) (decision : Decision) : Prop where
  stored : status ∈ world.facts.panes
  live : status.closing = none
  unrun : world.state.ran.lookup status.pane.id = none
  decided : status.decision = some decision

/-- A call's values are those that the gate found, and only a call offers a copy for an argument. -/
def Subject.Suits (world : World) (request : Request) (values : List PaneValue) : Subject → Prop
  | .call name calls _ => request.isAgent ∧ ∃ tool resolved found,
    world.policy.tool name = some tool ∧ check world tool resolved = .ok ⟨calls, found⟩ ∧
      values = found.map (noteServers world)
  | .release scope _ => scope.argument? = none
  | _ => True

/-- What holds of a pane as it opens. -/
structure Fresh (world : World) (pane : Pane) : Prop where
  id : pane.id = world.state.counters.panes + 1
  quotes : ∀ quoted, pane.instruction = some quoted → instruction world = some quoted
  suits : pane.subject.Suits world pane.request pane.values

inductive Shape (world : World) (event : Event) : Step → Prop
  | plain {changes next} :
    (∀ change ∈ changes, Plain world event change) → next.Inert → Shape world event ⟨changes, next⟩
  | opens {changes next} (pane : Pane) :
    (∀ change ∈ changes, Plain world event change) → next.Inert →
    Fresh world pane → Shape world event ⟨changes ++ [opening pane], next⟩
  | tells {earlier later next} (entry : Entry) :
    (∀ change ∈ earlier, Plain world event change) → (∀ change ∈ later, Plain world event change) →
    next.Inert → entry.isEnding → Paid world entry →
    Shape world event ⟨earlier ++ log entry :: later, next⟩
  | decides {status answer decider charge} :
    Deciding world event status ⟨answer, decider, keeps world status.pane answer, charge⟩ →
    Shape world event ⟨record world status.pane answer decider charge, .done⟩
  | complains {operation} (complaint : Complaint) :
    event = .agent operation → Shape world event (invalid complaint)
  | recalls (query : String) (limit : Nat) :
    Shape world event ⟨[], .reply (recall world query limit)⟩
  | greets : Shape world event ⟨[], .reply (recallPinned world)⟩
  | describes {name tool output} :
    event = .agent (.schema name) → world.policy.tool name = some tool →
    tool.definition.output = some output →
    Shape world event ⟨[], .reply (.released (world.env.codec.print output))⟩
  | releases {status decision reply} :
    Ready world status decision → released status.pane decision.answer = some reply →
    Shape world event ⟨[close status.pane.id .released], .reply reply⟩
  | repeats {status : PaneStatus} {decision reply} :
    status ∈ world.facts.panes → status.decision = some decision →
    released status.pane decision.answer = some reply → Shape world event ⟨[], .reply reply⟩
  | passes {name tool template literal checked} :
    event = .agent (.call name template) → world.policy.tool name = some tool →
    checkTemplate world.env tool template literal = none →
    checkCall world tool template = .ok checked → needsPane world tool checked.values = false →
    Shape world event (permit world tool checked false none)
  | runs {status decision runs} (earlier : List Change) :
    (∀ change ∈ earlier, Plain world event change) → Ready world status decision →
    decision.answer.acceptsAll → accepted world status.pane decision.answer = some runs →
    Shape world event ((permit world runs.tool runs.checked runs.batch status.pane.id).after earlier)

variable {world : World} {event : Event}

/-- Closes a goal about a complaint, or a step whose changes are written out and plain. -/
local macro "plain" : tactic =>
  `(tactic| first
    | exact Shape.complains _ rfl
    | refine Shape.plain ?_ trivial
      simp [Plain, log, notify, close, setPolicy, setPin, storeNote, storeUntrusted, loseNote])

theorem makeRoom_closes {live ran closed} (room : makeRoom live ran = some closed) :
    ∀ change ∈ closed, ∃ pane, change = close pane .expired := by
  unfold makeRoom at room
  split at room
  · cases room; simp
  · obtain ⟨_, _, rfl⟩ := Option.map_eq_some_iff.mp room
    exact fun _ mem => ⟨_, List.mem_singleton.mp mem⟩

theorem shape_openAmong {earlier live ran next} {pane : Pane}
    (plain : ∀ change ∈ earlier, Plain world event change)
    (fresh : Fresh world pane)
    (inert : next = .done ∨ next = (openAmong live ran pane).next) :
    Shape world event ⟨earlier ++ (openAmong live ran pane).changes, next⟩ := by
  unfold openAmong at inert ⊢
  split at inert
  · split at inert <;> rcases inert with rfl | rfl <;>
      exact .plain (by simpa [*, refuse] using plain) trivial
  · rename_i closed room
    rw [← List.append_assoc]
    refine .opens pane (fun change mem => ?_) (by rcases inert with rfl | rfl <;> trivial) fresh
    rcases List.mem_append.mp mem with mem | mem
    · exact plain change mem
    · obtain ⟨_, rfl⟩ := makeRoom_closes room change mem; exact nofun

theorem fresh_newPane {request values fresh} {subject : Subject}
    (suits : subject.Suits world request values) :
    Fresh world (newPane world request subject values fresh) :=
  ⟨rfl, fun _ quoted => (Option.ite_none_right_eq_some.mp quoted).2, suits⟩

theorem shape_openPane {request values fresh} {subject : Subject}
    (suits : subject.Suits world request values) :
    Shape world event (openPane world request subject values fresh) :=
  shape_openAmong (earlier := []) (by simp) (fresh_newPane suits) (.inr rfl)

theorem shape_stop_after {request tool obstacle fresh earlier}
    (plain : ∀ change ∈ earlier, Plain world event change) :
    Shape world event ((stop world request tool obstacle fresh).after earlier) := by
  unfold stop
  dsimp only
  split
  · rename_i may
    have ⟨on, affords⟩ := Bool.and_eq_true_iff.mp (Bool.and_eq_true_iff.mp may).1
    exact .tells _ plain (List.forall_mem_singleton.mpr trivial) trivial rfl
      (.inr ⟨on, Nat.le_succ 1, affords⟩)
  · exact shape_openAmong plain (fresh_newPane trivial) (.inr rfl)

theorem shape_stop {request tool obstacle fresh} :
    Shape world event (stop world request tool obstacle fresh) :=
  shape_stop_after (earlier := []) (by simp)

theorem shape_askToRelease_after {request held fresh earlier} {scope : Scope}
    (plain : ∀ change ∈ earlier, Plain world event change) (whole : scope.argument? = none) :
    Shape world event ((askToRelease world request scope held fresh).after earlier) := by
  unfold askToRelease
  dsimp only
  split
  · exact shape_openAmong plain (fresh_newPane whole) (.inr rfl)
  · exact shape_stop_after plain

theorem shape_askToRelease {request held fresh} {scope : Scope} (whole : scope.argument? = none) :
    Shape world event (askToRelease world request scope held fresh) :=
  shape_askToRelease_after (earlier := []) (by simp) whole

theorem shape_askToCall {operation name tool batch} {calls : Except Obstacle (List Resolved)}
    (found : world.policy.tool name = some tool) :
    Shape world event
      (askToCall world (.agent operation) tool (calls.bind (check world tool)) batch) := by
  cases Policy.tool_name found
  cases calls with
  | error => exact shape_stop
  | ok calls =>
    show Shape _ _ (askToCall _ _ _ (check world tool calls) _)
    cases ok : check world tool calls
    · exact shape_stop
    · exact shape_openPane ⟨rfl, tool, calls, _, found, ok, rfl⟩

theorem shape_collectRan {id ran over} : Shape world event (collectRan world id ran over) := by
  unfold collectRan; split <;> plain

theorem shape_resume {status over} (stored : status ∈ world.facts.panes) :
    Shape world event (resume world status over) := by
  unfold resume
  dsimp only
  split
  · exact shape_collectRan
  rename_i unrun
  split
  · split <;> plain
  · rename_i decision live decided
    have ready : Ready world status decision := ⟨stored, live, unrun, decided⟩
    split
    · rename_i accepts
      unfold runAccepted
      split
      · plain
      · exact .runs [_] (List.forall_mem_singleton.mpr nofun) ready
          (Bool.and_eq_true_iff.mp accepts).1 ‹_›
    split
    · exact .releases ready ‹_›
    · plain
  · split <;> plain
  · cases reply : released ..
    · plain
    · exact .repeats stored ‹_› reply
  · plain

theorem shape_runAhead {id} : Shape world event (runAhead world id) := by
  unfold runAhead
  split
  case h_2 => plain
  obtain ⟨stored, rfl⟩ := Facts.pane_some ‹_›
  split
  · plain
  rename_i may
  simp only [Bool.or_eq_true, not_or, Bool.not_eq_true', Bool.not_eq_false,
    Option.not_isSome_iff_eq_none] at may
  split
  · exact .runs [] (List.forall_mem_nil _) ⟨stored, rfl, may.2, rfl⟩ may.1 ‹_›
  · plain

theorem shape_call {operation name template} :
    Shape world (.agent (.call name template)) (call world (.agent operation) name template) := by
  unfold call
  split
  · plain
  rename_i found
  dsimp only
  split
  · plain
  rename_i sound
  unfold dispatch
  split
  · rename_i ok
    split
    · rw [← (checkCall_ok ok).2]
      exact shape_askToCall (calls := .ok _) found
    · exact .passes rfl found sound ok (Bool.eq_false_iff.mpr ‹_›)
  · split
    · plain
    · plain
    · plain
    · exact shape_askToCall (calls := .error _) found

theorem shape_remember {request text ask} :
    Shape world event (remember world request text ask) := by
  unfold remember
  dsimp only
  split
  · exact shape_askToRelease_after (by simp [Plain, storeNote, storeUntrusted]) rfl
  · exact shape_askToRelease rfl
  · plain
  · plain

theorem plain_storeNotes {notes} :
    ∀ change ∈ storeNotes world.state notes, Plain world event change :=
  List.forall_mem_map.mpr fun _ _ => trivial

theorem shape_storeList {notes asked} : Shape world event (storeList world notes asked) := by
  unfold storeList
  dsimp only
  split
  · exact .plain
      (List.forall_mem_append.mpr ⟨plain_storeNotes, List.forall_mem_singleton.mpr trivial⟩) trivial
  · plain

theorem shape_rememberAll {request texts ask} :
    Shape world event (rememberAll world request texts ask) := by
  unfold rememberAll
  dsimp only
  split
  · exact shape_storeList
  split
  · exact shape_stop
  · exact shape_openAmong plain_storeNotes (fresh_newPane trivial) (.inr rfl)

theorem shape_begin {asked} (operation : Operation) :
    Shape world (.agent operation) (begin world (.agent asked) operation) := by
  unfold begin
  split
  · exact .recalls ..
  · unfold query; split <;> plain
  · unfold showText; split <;> plain
  · unfold confirm
    split
    · exact shape_askToRelease rfl
    · split
      · plain
      · exact shape_askToRelease rfl
  · exact shape_remember
  · exact shape_rememberAll
  · unfold forget; (repeat' split) <;> plain
  · unfold schema
    split
    · plain
    split
    · plain
    · exact .describes rfl ‹_› ‹_›
  · exact shape_call
  · unfold mapCall
    split
    · plain
    split
    · plain
    rename_i found _ _
    dsimp only
    cases checked : Except.bind ..
    · exact shape_stop
    · show Shape _ _ (askToCall _ _ _ (.ok _) _)
      exact checked ▸ shape_askToCall found
  · exact shape_storeList

theorem shape_decidePane {id digest answer decider} :
    Shape world (.decide id digest answer decider) (decidePane world id digest answer decider) := by
  unfold decidePane
  split
  · plain
  rename_i status found
  have ⟨found, isOpen⟩ := Option.filter_eq_some_iff.mp found
  obtain ⟨stored, rfl⟩ := Facts.pane_some found
  split
  · split
    · plain
    · exact .decides ⟨stored, isOpen, admitAnswer_grounds ‹_›⟩
  · plain

theorem shape_acceptOnce {id} {accepts : Pane → Option (Decider × Charge)}
    (grounds : ∀ pane decider charge, pane.id = id → accepts pane = some (decider, charge) →
      Grounds world event pane ⟨.all .once, decider, keeps world pane (.all .once), charge⟩) :
    Shape world event ⟨acceptOnce world id accepts, .done⟩ := by
  unfold acceptOnce
  split
  · plain
  rename_i status found
  have ⟨found, isOpen⟩ := Option.filter_eq_some_iff.mp found
  have ⟨stored, same⟩ := Facts.pane_some found
  split
  · plain
  · exact .decides ⟨stored, isOpen, grounds _ _ _ same ‹_›⟩

theorem paid_ended {handle outcome bits most} (some : 1 ≤ bits) (within : bits ≤ most) :
    Paid world (.ended handle outcome (world.state.mayTell world.policy.settings most)
      (if world.state.mayTell world.policy.settings most then bits else 0)) := by
  cases may : world.state.mayTell world.policy.settings most
  · exact .inl ⟨rfl, rfl⟩
  have ⟨on, affords⟩ := Bool.and_eq_true_iff.mp may
  exact .inr ⟨on, some,
    decide_eq_true (Nat.le_trans (Nat.add_le_add_left within _) (of_decide_eq_true affords))⟩

theorem shape_endCall {earlier later handle outcome next}
    (first : ∀ change ∈ earlier, Plain world event change)
    (last : ∀ change ∈ later, Plain world event change) (inert : next.Inert) :
    Shape world event ⟨earlier ++ ((endCall world handle outcome).changes ++ later), next⟩ :=
  .tells _ first last inert rfl
    (paid_ended (by cases outcome <;> decide) (by cases outcome <;> decide))

theorem shape_answered {handle query finding} :
    Shape world event (answered world handle query finding) := by
  unfold answered
  split
  · plain
  dsimp only
  split <;> exact .tells (earlier := [_]) _ (List.forall_mem_singleton.mpr trivial)
    (List.forall_mem_nil _) trivial rfl (paid_ended (Nat.le_refl _) (Nat.le_refl _))

theorem shape_returned {job results} : Shape world event (returned world job results) := by
  unfold returned
  split
  · plain
  refine shape_endCall (later := []) (fun change mem => ?_) (List.forall_mem_nil _) trivial
  simp only [troubles, List.mem_append, List.mem_map] at mem
  rcases mem with ⟨_, _, rfl⟩ | mem
  · trivial
  · unfold storeOutput at mem
    split at mem <;> simp at mem <;> subst mem <;> trivial

theorem shape_abandon {handle} : Shape world event ⟨abandon world handle, .done⟩ := by
  unfold abandon
  split
  · plain
  split
  · exact shape_endCall (earlier := []) (List.forall_mem_nil _)
      (List.forall_mem_singleton.mpr trivial) trivial
  · exact .tells (earlier := []) _ (List.forall_mem_nil _) (List.forall_mem_singleton.mpr trivial)
      trivial rfl (.inl ⟨rfl, rfl⟩)

theorem shape_configure {settings} :
    Shape world (.configure settings) ⟨configure world settings, .done⟩ := by
  unfold configure
  dsimp only
  split
  · plain
  refine .plain (fun change mem => ?_) trivial
  simp only [List.mem_append, List.mem_map, List.mem_flatMap, List.mem_singleton] at mem
  rcases mem with (⟨_, _, mem⟩ | ⟨⟨words, _⟩, added, rfl⟩) | rfl
  · unfold ownerForgets at mem
    split at mem <;> simp [refuse] at mem
    exact mem.2 ▸ trivial
  · have declared := (List.mem_filter.mp (List.fst_mem_of_mem_zipIdx added)).1
    exact ⟨rfl, words, ⟨_, rfl, declared⟩, rfl⟩
  · trivial

theorem shape_offer {server offered} : Shape world event ⟨offer world server offered, .done⟩ := by
  have stale (earlier : List PaneId) :
      ∀ change ∈ earlier.map (close · .stale), Plain world event change :=
    List.forall_mem_map.mpr fun _ _ => nofun
  unfold offer
  split
  · plain
  split
  · plain
  dsimp only
  split
  · plain
  unfold askToRepin
  split
  · exact shape_openAmong (stale _) (fresh_newPane trivial) (.inl rfl)
  · exact .plain (by simpa only [List.append_nil] using stale _) trivial

theorem shape_step (world : World) (event : Event) : Shape world event (step world event) := by
  cases event <;> simp only [step]
  case agent operation =>
    unfold operate
    split
    · plain
    split
    · exact shape_resume (List.mem_of_find?_eq_some ‹_›)
    · exact shape_begin operation
  case collect =>
    unfold collect
    split
    · exact shape_collectRan
    split
    · exact shape_resume (Facts.pane_some (Option.filter_eq_some_iff.mp ‹_›).1).1
    · plain
  case answered => exact shape_answered
  case returned => exact shape_returned
  case decide => exact shape_decidePane
  case consult => exact shape_acceptOnce fun _ _ _ same => same ▸ Rules.accepts_grounds
  case consultGrants => exact shape_acceptOnce fun _ _ _ same => same ▸ Rules.granted_grounds
  case runAccepted => exact shape_runAhead
  case endGrant =>
    unfold endGrant
    split
    · rename_i live
      obtain ⟨live, mem, same⟩ := List.any_eq_true.mp live
      exact .plain (List.forall_mem_singleton.mpr ⟨live, mem, of_decide_eq_true same⟩) trivial
    · plain
  case expire pane => unfold onlyIf; cases world.state.ran.lookup pane <;> split <;> plain
  case typed text =>
    unfold typed
    split
    · plain
    · exact .plain (List.forall_mem_singleton.mpr ⟨rfl, text, .inl rfl, rfl⟩) trivial
  case heard text =>
    unfold typed
    split
    · plain
    · exact .plain (List.forall_mem_singleton.mpr ⟨rfl, text, rfl, rfl⟩) trivial
  case pasted => unfold pasted; dsimp only; split <;> plain
  case forget => unfold ownerForgets; (repeat' split) <;> plain
  case restore => unfold restore; (repeat' split) <;> plain
  case retyped id text =>
    unfold retyped
    repeat' split
    iterate 3 plain
    exact .plain (List.forall_mem_cons.mpr
      ⟨⟨rfl, text, .inr ⟨id, rfl⟩, rfl⟩, List.forall_mem_singleton.mpr trivial⟩) trivial
  case deposit => unfold deposit; split <;> plain
  case review => unfold review; (repeat' split) <;> first | exact shape_openPane trivial | plain
  case publish => unfold publish; (repeat' split) <;> first | exact shape_openPane trivial | plain
  case pin => unfold pin; (repeat' split) <;> plain
  case recallPinned => exact .greets
  case configure => exact shape_configure
  case offer => exact shape_offer
  case notice => plain
  case abandon => exact shape_abandon
  all_goals unfold onlyIf; split <;> plain

end Permit
