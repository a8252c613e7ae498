import Permit.Lemmas.Gate

/-! Every step has one of a few shapes. This is the only pass over `step` that one run needs. -/

namespace Permit

/-- A change that neither opens, decides nor uses a pane, and stores no confirmed block. -/
def Plain (world : World) (event : Event) (change : Change) : Prop :=
  match change.entry with
  | .readable _ label basis _ _ =>
    label = .typed ∧ ∃ words, event.Enters words basis ∧ change.content = .readable (.string words)
  | .pinned id pinned => event = .pin id pinned
  | .opened _ | .decided .. => False
  | .closed _ closing => closing.usesDecision = false
  | .issued handle | .started handle _ _ => handle = world.state.nextHandle
  | _ => True

/-- An effect that runs no tool and carries no text. -/
def Next.Inert : Next → Prop
  | .run .. | .reply (.released _) | .reply (.recalled ..) | .reply (.invalid _) => False
  | _ => True

/-- The pane is accepted, and nobody has come back for it yet. -/
structure Ready (world : World) (status : PaneStatus) : Prop where
  stored : status ∈ world.facts.panes
  live : status.closing = none
  accepted : ∃ decision ∈ status.decision, decision.answer.acceptsAll

/-- The event decides this open pane. Any answer to a blocked pane is recorded as a dismissal. -/
structure Deciding (world : World) (event : Event) (status : PaneStatus) (answer : Answer) :
    Prop where
  stored : status ∈ world.facts.panes
  isOpen : status.isOpen
  given : answer = .dismiss ∨ (event.Gives world.env status.pane answer ∧ answer.fits status.pane)

/-- A call's values are those that the gate found, and only a call offers a copy for an argument. -/
def Subject.Suits (world : World) (request : Request) (values : List PaneValue) : Subject → Prop
  | .call name calls _ => request.isAgent ∧ ∃ tool resolved,
    world.policy.tool name = some tool ∧ check world tool resolved = .ok ⟨calls, values⟩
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
  | decides {status answer} (decider : Decider) :
    Deciding world event status answer →
    Shape world event ⟨record world status.pane answer decider, .done⟩
  | complains {operation} (complaint : Complaint) :
    event = .agent operation → Shape world event (invalid complaint)
  | recalls (query : String) (limit : Nat) :
    Shape world event ⟨[], .reply (recall world query limit)⟩
  | greets : Shape world event ⟨[], .reply (recallPinned world)⟩
  | releases {status scope datum} :
    Ready world status → status.pane.subject = .release scope datum →
    Shape world event ⟨[close status.pane.id .released], .reply (.released datum.text)⟩
  | repeats {status : PaneStatus} {scope datum} :
    status ∈ world.facts.panes → status.closing = some .released →
    status.pane.subject = .release scope datum →
    Shape world event ⟨[], .reply (.released datum.text)⟩
  | passes {name tool template checked} :
    event = .agent (.call name template) → world.policy.tool name = some tool →
    checkTemplate world tool template = .ok checked → needsPane world tool checked.values = false →
    Shape world event (permit world tool checked false none)
  | runs {status name tool calls batch} :
    Ready world status → status.pane.subject = .call name calls batch →
    world.policy.tool name = some tool → stillHolds world tool calls status.pane.values →
    Shape world event ((permit world tool ⟨calls, status.pane.values⟩ batch status.pane.id).after
      [close status.pane.id (.ran world.state.nextHandle)])

variable {world : World} {event : Event}

/-- Closes a goal about a complaint, or a step whose changes are written out and plain. -/
local macro "plain" : tactic =>
  `(tactic| first
    | exact Shape.complains _ rfl
    | refine Shape.plain ?_ trivial
      simp [Plain, log, notify, close, setPolicy, setPin, storeNote, storeUntrusted, loseNote,
        Closing.usesDecision])

theorem makeRoom_closes {live closed} (room : makeRoom live = some closed) :
    ∀ change ∈ closed, ∃ pane, change = close pane .expired := by
  unfold makeRoom at room
  split at room
  · cases room; simp
  · obtain ⟨_, _, rfl⟩ := Option.map_eq_some_iff.mp room
    exact fun _ mem => ⟨_, List.mem_singleton.mp mem⟩

theorem shape_openAmong {earlier live next} {pane : Pane}
    (plain : ∀ change ∈ earlier, Plain world event change)
    (fresh : Fresh world pane)
    (inert : next = .done ∨ next = (openAmong live pane).next) :
    Shape world event ⟨earlier ++ (openAmong live pane).changes, next⟩ := by
  unfold openAmong at inert ⊢
  split at inert
  · split at inert <;> rcases inert with rfl | rfl <;>
      exact .plain (by simpa [*, refuse] using plain) trivial
  · rename_i closed room
    rw [← List.append_assoc]
    refine .opens pane (fun change mem => ?_) (by rcases inert with rfl | rfl <;> trivial) fresh
    rcases List.mem_append.mp mem with mem | mem
    · exact plain change mem
    · obtain ⟨_, rfl⟩ := makeRoom_closes room change mem; rfl

theorem fresh_newPane {request values fresh} {subject : Subject}
    (suits : subject.Suits world request values) :
    Fresh world (newPane world request subject values fresh) :=
  ⟨rfl, fun _ quoted => (Option.ite_none_right_eq_some.mp quoted).2, suits⟩

theorem shape_openPane {request values fresh} {subject : Subject}
    (suits : subject.Suits world request values) :
    Shape world event (openPane world request subject values fresh) :=
  shape_openAmong (earlier := []) (by simp) (fresh_newPane suits) (.inr rfl)

theorem askToRelease_opens (world : World) (request scope held fresh) : ∃ subject values,
    askToRelease world request scope held fresh = openPane world request subject values fresh := by
  unfold askToRelease
  dsimp only
  split <;> exact ⟨_, _, rfl⟩

theorem askToCall_opens (world : World) (request tool checked batch) : ∃ subject values,
    askToCall world request tool checked batch = openPane world request subject values [] := by
  cases checked <;> exact ⟨_, _, rfl⟩

theorem shape_askToRelease_after {request held fresh earlier} {scope : Scope}
    (plain : ∀ change ∈ earlier, Plain world event change) (whole : scope.argument? = none) :
    Shape world event ((askToRelease world request scope held fresh).after earlier) := by
  unfold askToRelease
  dsimp only
  split
  · exact shape_openAmong plain (fresh_newPane whole) (.inr rfl)
  · exact shape_openAmong plain (fresh_newPane trivial) (.inr rfl)

theorem shape_askToRelease {request held fresh} {scope : Scope} (whole : scope.argument? = none) :
    Shape world event (askToRelease world request scope held fresh) :=
  shape_askToRelease_after (earlier := []) (by simp) whole

theorem shape_askToCall {operation name tool batch} {calls : Except Obstacle (List Resolved)}
    (found : world.policy.tool name = some tool) :
    Shape world event
      (askToCall world (.agent operation) tool (calls.bind (check world tool)) batch) := by
  cases Policy.tool_name found
  cases calls with
  | error => exact shape_openPane trivial
  | ok calls =>
    show Shape _ _ (askToCall _ _ _ (check world tool calls) _)
    cases ok : check world tool calls
    · exact shape_openPane trivial
    · exact shape_openPane ⟨rfl, tool, calls, found, ok⟩

theorem shape_resume {status over} (stored : status ∈ world.facts.panes) :
    Shape world event (resume world status over) := by
  have ready (live : status.closing = none)
      (accepted : status.decision.map (·.answer.acceptsAll) = some true) : Ready world status :=
    ⟨stored, live, Option.map_eq_some_iff.mp accepted⟩
  unfold resume
  dsimp only
  split
  · split <;> plain
  · unfold runAccepted
    split
    · plain
    · rename_i found
      have ⟨found, holds⟩ := Option.filter_eq_some_iff.mp found
      exact .runs (ready ‹_› ‹_›) ‹_› found holds
  · exact .releases (ready ‹_› ‹_›) ‹_›
  · plain
  · split <;> plain
  · exact .repeats stored ‹_› ‹_›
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
  unfold dispatch
  split
  · rename_i ok
    split
    · rw [← (checkTemplate_ok ok).2]
      exact shape_askToCall (calls := .ok _) found
    · exact .passes rfl found ok (Bool.eq_false_iff.mpr ‹_›)
  · split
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

theorem shape_mapRemember {list text} : Shape world event (mapRemember world list text) := by
  unfold mapRemember
  dsimp only
  split
  · refine .plain (fun change mem => ?_) trivial
    simp only [List.mem_append, List.mem_map, List.mem_singleton] at mem
    rcases mem with ⟨_, _, rfl⟩ | rfl <;> trivial
  · plain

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
  · unfold forget; (repeat' split) <;> plain
  · exact shape_call
  · unfold mapCall
    split
    · plain
    split
    · plain
    · exact shape_askToCall ‹_›
  · exact shape_mapRemember

theorem admitAnswer_ok {env pane digest answer decider recorded}
    (ok : admitAnswer env pane digest answer decider = .ok recorded) :
    recorded = .dismiss ∨ (recorded = answer ∧ digest = env.digest pane ∧ answer.fits pane) := by
  unfold admitAnswer at ok
  repeat' split at ok
  all_goals simp_all

theorem Facts.pane_some {facts : Facts} {id status} (found : facts.pane id = some status) :
    status ∈ facts.panes ∧ status.pane.id = id :=
  ⟨List.mem_of_find?_eq_some found, by simpa using List.find?_some found⟩

theorem shape_decidePane {id digest answer decider} :
    Shape world (.decide id digest answer decider) (decidePane world id digest answer decider) := by
  unfold decidePane
  split
  · plain
  rename_i status found
  have ⟨found, isOpen⟩ := Option.filter_eq_some_iff.mp found
  obtain ⟨stored, rfl⟩ := Facts.pane_some found
  split
  · refine .decides _ ⟨stored, isOpen, (admitAnswer_ok ‹_›).imp_right ?_⟩
    rintro ⟨rfl, rfl, fits⟩
    exact ⟨.inl ⟨_, rfl⟩, fits⟩
  · plain

theorem shape_consult {id rule} :
    Shape world (.consult id rule) ⟨consult world id rule, .done⟩ := by
  unfold consult
  split
  · plain
  rename_i status found
  have ⟨found, isOpen⟩ := Option.filter_eq_some_iff.mp found
  obtain ⟨stored, rfl⟩ := Facts.pane_some found
  split
  · plain
  · exact .decides _ ⟨stored, isOpen, .inr ⟨.inr ⟨_, rfl, rfl⟩, rfl⟩⟩

theorem shape_returned {job results} : Shape world event (returned world job results) := by
  unfold returned
  split
  · plain
  refine .plain (fun change mem => ?_) trivial
  simp only [troubles, List.mem_append, List.mem_map, List.mem_singleton] at mem
  rcases mem with (⟨_, _, rfl⟩ | mem) | rfl
  · trivial
  · unfold storeOutput at mem
    split at mem <;> simp at mem <;> subst mem <;> trivial
  · trivial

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
    List.forall_mem_map.mpr fun _ _ => rfl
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
    · exact shape_resume (Facts.pane_some (Option.filter_eq_some_iff.mp ‹_›).1).1
    · plain
  case answered =>
    unfold answered
    split
    · plain
    · dsimp only; split <;> plain
  case returned => exact shape_returned
  case decide => exact shape_decidePane
  case consult => exact shape_consult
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
  case abandon => unfold abandon; split <;> plain
  all_goals unfold onlyIf; split <;> plain

end Permit
