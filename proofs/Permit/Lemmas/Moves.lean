import Permit.Lemmas.Alike
import Permit.Lemmas.Template

/-! Each move takes two matched worlds to steps that are alike. -/

namespace Permit

variable {world twin : World}

theorem alike_openAmong {a b : Facts} {live ran} {pane other : Pane} (same : a.bare = b.bare)
    (id : pane.id = other.id) (request : pane.request = other.request) :
    Alike a b (openAmong live ran pane) (openAmong live ran other) := by
  unfold openAmong
  split
  · rw [request]; exact .refl same
  have gist (pane : Pane) : gistOf [opening pane] = [(opening pane).bare] := rfl
  refine .of_length (by simp [gist]) fun equal => ⟨commit_congr same ?_, by rw [id]⟩
  simpa [gist] using equal

/-- The step opens a pane if there is room. Or else there is room, and `outcome` stops the
request. -/
def Asks (world : World) (request : Request) (made : Step) : Prop :=
  (∃ subject values fresh, made = openPane world request subject values fresh) ∨
    ((makeRoom world.state.livePanes world.state.ran).isSome ∧
      ∃ tool obstacle, made = tellStopped tool obstacle)

theorem stop_asks {request tool obstacle fresh} :
    Asks world request (stop world request tool obstacle fresh) := by
  unfold stop
  dsimp only
  split
  · exact .inr ⟨(Bool.and_eq_true_iff.mp ‹_›).2, _, _, rfl⟩
  · exact .inl ⟨_, _, _, rfl⟩

theorem askToRelease_asks {request scope held fresh} :
    Asks world request (askToRelease world request scope held fresh) := by
  unfold askToRelease
  dsimp only
  split
  · exact .inl ⟨_, _, _, rfl⟩
  · exact stop_asks

theorem askToCall_asks {request tool checked batch} :
    Asks world request (askToCall world request tool checked batch) := by
  cases checked
  · exact stop_asks
  · exact .inl ⟨_, _, _, rfl⟩

/-- With room for the pane, both are in the transcript. -/
theorem alike_open_stopped {a b : Facts} {live ran pane tool obstacle}
    (room : (makeRoom live ran).isSome) :
    Alike a b (openAmong live ran pane) (tellStopped tool obstacle) := by
  obtain ⟨closed, room⟩ := Option.isSome_iff_exists.mp room
  simp only [openAmong, room]
  unfold makeRoom at room
  split at room
  · cases room
    exact .apart (change := (opening pane).bare) (other := log (.stopped _)) rfl rfl nofun
  · obtain ⟨⟨id, _⟩, _, rfl⟩ := Option.map_eq_some_iff.mp room
    exact .apart (change := close id .expired) (other := log (.stopped _)) rfl rfl nofun

theorem alike_stopped {a b : Facts} {tool obstacle tool' obstacle'} (same : a.bare = b.bare) :
    Alike a b (tellStopped tool obstacle) (tellStopped tool' obstacle') :=
  .of_length rfl fun gist =>
    ⟨apply_congr (change := log (.stopped false)) (other := log (.stopped false)) same rfl,
      congrArg (Next.reply <| .stopped ·) (Entry.stopped.inj (congrArg (·.entry) (List.cons.inj gist).1))⟩

def Checked.unlisted (checked : Checked) : Checked :=
  { checked with values := checked.values.map ({ · with listing := none }) }

theorem check_bare (world : World) (tool calls) :
    check world.bare tool calls = (check world tool calls).map (·.unlisted) := by
  have judged (all rows value) : assess world.bare tool all rows value =
      { assess world tool all rows value with listing := none } := by
    have unlisted (standing datum) : listingIfGated world.bare tool standing datum = none :=
      ite_self _
    simp only [assess, judge, unlisted]
    rfl
  simp only [check, callValues, show world.bare.env = world.env from rfl]
  split
  · rfl
  split
  · rfl
  split
  · rfl
  · simp [Except.map, Checked.unlisted, judged]

theorem needsPane_unlisted (world : World) (tool) (checked : Checked) :
    needsPane world tool checked.unlisted.values = needsPane world tool checked.values := by
  simp only [needsPane, Checked.unlisted, List.any_map, List.all_map]
  rfl

theorem permit_unlisted (world : World) (tool) (checked : Checked) (batch pane) :
    permit world tool checked.unlisted batch pane = permit world tool checked batch pane := by
  simp only [permit, Checked.unlisted, parentsOf, List.flatMap_map, List.filterMap_map]
  rfl

def Accepted.bare (runs : Accepted) : Accepted :=
  { runs with checked.values := runs.checked.values.map (·.bare) }

theorem accepted_bare (world : World) (pane : Pane) (answer : Answer) :
    accepted world.bare pane.bare answer = (accepted world pane answer).map (·.bare) := by
  have holds (tool calls) (shown : List PaneValue) :
      stillHolds world.bare tool calls (shown.map (·.bare)) =
        stillHolds world tool calls shown := by
    simp only [stillHolds, check_bare]
    cases check world tool _
    · rfl
    simp only [Except.map, Checked.unlisted, List.length_map, List.zip_map, List.all_map]
    rfl
  obtain ⟨id, _, _, subject, values, _, _, _⟩ := pane
  cases subject <;> try rfl
  simp only [accepted, Pane.bare, holds, Option.map_map, List.filter_map]
  rfl

theorem resume_bare (world : World) (status : PaneStatus) (over : Bool) :
    (resume world status over).bare = (resume world.bare status.bare over).bare := by
  obtain ⟨pane, decision, closing⟩ := status
  have told (answer) : released pane.bare answer = released pane answer := by
    simp only [released, Pane.bare, List.length_map]
  simp only [resume, PaneStatus.bare, told, show pane.bare.id = pane.id from rfl,
    show pane.bare.rows = pane.rows from rfl, show world.bare.state.ran = world.state.ran from rfl]
  split
  · rfl
  split <;> try rfl
  split
  · simp only [runAccepted, accepted_bare]
    cases accepted .. <;> rfl
  · rfl

theorem runAhead_bare (world : World) (id : PaneId) :
    (runAhead world id).bare = (runAhead world.bare id).bare := by
  simp only [runAhead, show world.bare.facts = world.facts.bare from rfl, ← Facts.pane_bare]
  rcases world.facts.pane id with _ | ⟨pane, _ | decision, _ | _⟩ <;> try rfl
  simp only [Option.map_some, PaneStatus.bare, accepted_bare,
    show world.bare.state.ran = world.state.ran from rfl]
  split
  · rfl
  · cases accepted .. <;> rfl

theorem offer_bare (world : World) (server offered) :
    (offer world server offered).map (·.bare) = (offer world.bare server offered).map (·.bare) := by
  simp only [offer, ← World.livePane_bare, Option.any_map, Option.map_map]
  rfl

theorem untold_congr {a b : Facts} {handle outcome other} (same : a.bare = b.bare) :
    (a.apply (log (.ended handle outcome false 0))).bare =
      (b.apply (log (.ended handle other false 0))).bare :=
  let ended := log (.ended handle outcome false 0)
  (apply_congr (change := ended) (other := ended) same rfl :)

theorem quietly_storeNotes {facts state notes} : Quietly facts (storeNotes state notes) facts :=
  .map fun _ => quietly_store (handle := none) (Nat.zero_le _)

section

variable (same : world.bare = twin.bare)
include same

theorem alike_of_blind (f : World → Step)
    (ignores : ∀ world, f world = f world.bare := by intro _; rfl) :
    Alike world.facts twin.facts (f world) (f twin) :=
  blind same f ignores ▸ .refl (facts_bare same)

/-- Whatever the handles in a request hold, it shows in both transcripts or in neither. -/
theorem alike_asks {request} {left right : Step} (first : Asks world request left)
    (second : Asks twin request right) : Alike world.facts twin.facts left right := by
  simp only [Asks, openPane, blind same (·.state.livePanes), blind same (·.state.ran)] at first second
  rcases first with ⟨_, _, _, rfl⟩ | ⟨room, _, _, rfl⟩ <;>
    rcases second with ⟨_, _, _, rfl⟩ | ⟨room, _, _, rfl⟩
  · exact alike_openAmong (facts_bare same) (blind same (·.state.counters.panes + 1)) rfl
  · exact alike_open_stopped room
  · exact (alike_open_stopped room).symm
  · exact alike_stopped (facts_bare same)

theorem alike_resume {found other : Option PaneStatus} {over} {left right : Step}
    (panes : found.map (·.bare) = other.map (·.bare))
    (otherwise : Alike world.facts twin.facts left right) :
    Alike world.facts twin.facts (found.elim left (resume world · over))
      (other.elim right (resume twin · over)) := by
  cases found <;> cases other <;> simp at panes
  · exact otherwise
  · refine .of_bare (facts_bare same) ?_
    simp only [Option.elim]
    rw [resume_bare, same, panes, ← resume_bare]

theorem alike_call {request name template} :
    Alike world.facts twin.facts (call world request name template)
      (call twin request name template) := by
  have env := blind same (·.env)
  have ask {tool left right} := alike_asks same (request := request)
    (askToCall_asks (tool := tool) (checked := left) (batch := false))
    (askToCall_asks (tool := tool) (checked := right) (batch := false))
  unfold call
  rw [blind same (·.policy), env]
  split
  · exact .refl (facts_bare same)
  rename_i tool _
  dsimp only
  split
  · exact .refl (facts_bare same)
  rename_i sound
  cases refers : hasHandles twin.env template
  · have checked : (checkCall world tool template).map (·.unlisted) =
        (checkCall twin tool template).map (·.unlisted) := by
      simp only [checkCall, World.resolver, env]
      rw [arguments_literal refers]
      cases Resolver.arguments ..
      · rfl
      · simp only [Except.bind, ← check_bare, same]
    revert checked
    cases checkCall world tool template <;> cases checkCall twin tool template <;>
      simp only [Except.map, Except.ok.injEq, Except.error.injEq, reduceCtorEq, false_implies]
    · rintro rfl
      simp only [dispatch]
      split
      iterate 3 exact .refl (facts_bare same)
      exact ask
    · intro checked
      simp only [dispatch]
      rw [← needsPane_unlisted, ← permit_unlisted, checked, needsPane_unlisted, permit_unlisted,
        blind same (needsPane · tool _)]
      split
      · exact ask
      · exact alike_of_blind same (permit · ..)
  · have asks (world : World) (env : world.env = twin.env) :
        dispatch world request tool false (checkCall world tool template) =
          askToCall world request tool (checkCall world tool template) false := by
      cases ok : checkCall world tool template
      · rfl
      · exact if_pos (handles_need_pane (env ▸ refers) (env ▸ sound) ok)
    rw [Bool.not_true, asks world env, asks twin rfl]
    exact ask

/-- Both steps issue the next handle and nothing else that shows. -/
theorem alike_issues {f g : World → Step} (reply : Handle → Next)
    (first : Quietly world.facts (f world).changes world.facts.issue ∧
      (f world).next = reply world.state.nextHandle)
    (second : Quietly twin.facts (g twin).changes twin.facts.issue ∧
      (g twin).next = reply twin.state.nextHandle) :
    Alike world.facts twin.facts (f world) (g twin) := by
  show Alike _ _ ⟨_, (f world).next⟩ ⟨_, (g twin).next⟩
  rw [first.2, second.2, blind same (·.state.nextHandle)]
  exact .quietly (issue_congr (facts_bare same)) first.1 second.1

theorem alike_remember {request text ask} :
    Alike world.facts twin.facts (remember world request text ask)
      (remember twin request text ask) := by
  cases ask
  · have issues (world : World) :
        Quietly world.facts (remember world request text false).changes world.facts.issue ∧
        (remember world request text false).next = .reply (.noted world.state.nextHandle) := by
      unfold remember
      cases world.resolver.string text
      · exact ⟨⟨rfl, rfl⟩, rfl⟩
      · exact ⟨quietly_issue, rfl⟩
    exact alike_issues same (f := (remember · ..)) (g := (remember · ..)) (.reply <| .noted ·)
      (issues _) (issues _)
  · have asks (world : World) : ∃ stored held fresh, Quietly world.facts stored world.facts ∧
        remember world request text true =
          (askToRelease world request .read held fresh).after stored := by
      unfold remember
      cases world.resolver.string text
      case error obstacle => exact ⟨[], .error obstacle, [], .nil, rfl⟩
      case ok => exact ⟨_, _, _, quietly_store (handle := none) (Nat.zero_le _), rfl⟩
    obtain ⟨_, _, _, first, left⟩ := asks world
    obtain ⟨_, _, _, second, right⟩ := asks twin
    rw [left, right]
    exact (alike_asks same askToRelease_asks askToRelease_asks).after first second

theorem alike_storeList {notes asked notes' asked'} :
    Alike world.facts twin.facts (storeList world notes asked) (storeList twin notes' asked') := by
  have issues (world : World) (notes asked) :
      Quietly world.facts (storeList world notes asked).changes world.facts.issue ∧
      (storeList world notes asked).next = .reply (.noted world.state.nextHandle) := by
    cases notes
    · exact ⟨⟨rfl, rfl⟩, rfl⟩
    · exact ⟨.append quietly_storeNotes quietly_issue, rfl⟩
  exact alike_issues same (f := (storeList · notes asked)) (g := (storeList · notes' asked'))
    (.reply <| .noted ·) (issues ..) (issues ..)

theorem alike_rememberAll {request texts ask} :
    Alike world.facts twin.facts (rememberAll world request texts ask)
      (rememberAll twin request texts ask) := by
  cases ask
  · exact alike_storeList same
  have asks (world : World) : ∃ stored made, Quietly world.facts stored world.facts ∧
      Asks world request made ∧ rememberAll world request texts true = made.after stored := by
    unfold rememberAll
    cases world.resolver.strings texts
    case error obstacle => exact ⟨[], stop world request none obstacle [], .nil, stop_asks, rfl⟩
    case ok => exact ⟨_, _, quietly_storeNotes, .inl ⟨_, _, _, rfl⟩, rfl⟩
  obtain ⟨_, _, first, here, left⟩ := asks world
  obtain ⟨_, _, second, there, right⟩ := asks twin
  rw [left, right]
  exact (alike_asks same here there).after first second

theorem alike_pasted {text about text' about'} :
    Alike world.facts twin.facts (pasted world text about) (pasted twin text' about') := by
  have issues (world : World) (text about) :
      Quietly world.facts (pasted world text about).changes world.facts.issue := by
    unfold pasted
    dsimp only
    split
    · exact ⟨rfl, rfl⟩
    · exact quietly_issue
  exact alike_issues same (f := (pasted · text about)) (g := (pasted · text' about'))
    (.reply <| .issued · none)
    ⟨issues .., rfl⟩ ⟨issues .., rfl⟩

theorem alike_begin {request operation} :
    Alike world.facts twin.facts (begin world request operation)
      (begin twin request operation) := by
  unfold begin
  split
  · exact alike_of_blind same fun world => ⟨[], .reply (recall world ..)⟩
  · exact alike_of_blind same (query · _)
  · unfold showText
    split <;> split <;> exact .quietly (facts_bare same) ⟨rfl, rfl⟩ ⟨rfl, rfl⟩
  · unfold confirm
    rw [blind same (·.policy)]
    split
    · exact alike_asks same askToRelease_asks askToRelease_asks
    split
    · exact .refl (facts_bare same)
    · exact alike_asks same askToRelease_asks askToRelease_asks
  · exact alike_remember same
  · exact alike_rememberAll same
  · exact alike_of_blind same (forget · _)
  · exact alike_of_blind same (schema · _)
  · exact alike_call same
  · unfold mapCall
    rw [blind same (·.policy), blind same (·.env)]
    split
    · exact .refl (facts_bare same)
    split
    · exact .refl (facts_bare same)
    · exact alike_asks same askToCall_asks askToCall_asks
  · exact alike_storeList same

theorem alike_operate {operation} :
    Alike world.facts twin.facts (operate world operation) (operate twin operation) := by
  unfold operate
  split
  · exact .refl (facts_bare same)
  have alike := alike_resume same (over := false) (found := world.livePane (.agent operation))
    (other := twin.livePane (.agent operation))
      (by rw [World.livePane_bare, same, World.livePane_bare])
    (alike_begin same (request := .agent operation) (operation := operation))
  revert alike
  cases world.livePane _ <;> cases twin.livePane _ <;> exact id

theorem alike_collect {pane over} :
    Alike world.facts twin.facts (collect world pane over) (collect twin pane over) := by
  have bare (facts : Facts) : ((facts.pane pane).filter (·.pane.request.isAgent)).map (·.bare) =
      (facts.bare.pane pane).filter (·.pane.request.isAgent) := by
    rw [← Facts.pane_bare, Option.filter_map]; rfl
  have alike := alike_resume same (over := over)
    ((bare world.facts).trans ((facts_bare same ▸ bare twin.facts).symm))
    (.refl (left := ⟨[], .reply .declined⟩) (facts_bare same))
  unfold collect
  rw [blind same (·.state.ran)]
  cases twin.state.ran.lookup pane
  case some ran => exact alike_of_blind same (collectRan · pane ran over)
  revert alike
  cases (world.facts.pane pane).filter _ <;> cases (twin.facts.pane pane).filter _ <;> exact id

/-- An outcome reaches the agent only if it is told, and then it is in the gist. -/
theorem alike_endCall {handle outcome other} :
    Alike world.facts twin.facts (endCall world handle outcome) (endCall twin handle other) := by
  simp only [endCall, blind same fun world => world.state.mayTell world.policy.settings ONE_OF_SEVERAL]
  cases twin.state.mayTell ..
  · exact .of_length rfl fun _ => ⟨untold_congr (facts_bare same), rfl⟩
  · refine .of_length rfl fun gist => ?_
    cases (Entry.ended.inj (congrArg (·.entry) (List.cons.inj gist).1)).2.1
    exact ⟨commit_congr (facts_bare same) rfl, rfl⟩

/-- So does whether a query found something. -/
theorem alike_endQuery {handle found other} :
    Alike world.facts twin.facts (endQuery world handle found) (endQuery twin handle other) := by
  simp only [endQuery, blind same fun world => world.state.mayTell world.policy.settings YES_OR_NO]
  cases twin.state.mayTell ..
  · exact .of_length rfl fun _ => ⟨untold_congr (facts_bare same), rfl⟩
  · refine .of_length rfl fun gist => ?_
    have told := (Entry.ended.inj (congrArg (·.entry) (List.cons.inj gist).1)).2.1
    obtain rfl : found = other := by cases found <;> cases other <;> first | rfl | cases told
    exact ⟨commit_congr (facts_bare same) rfl, rfl⟩

variable (issued : world.facts.RunsIssuedHandles)
include issued

theorem running_issued {handle} (running : ¬(!twin.state.running.contains handle) = true) :
    handle ≤ world.state.counters.handles ∧ handle ≤ twin.state.counters.handles := by
  rw [← blind same (·.state.running)] at running
  rw [← blind same (·.state.counters.handles), and_self]
  exact issued handle (by simpa using running)

theorem alike_answered {handle query finding query' finding'} :
    Alike world.facts twin.facts (answered world handle query finding)
      (answered twin handle query' finding') := by
  unfold answered
  rw [blind same (·.state.running)]
  split
  · exact .refl (facts_bare same)
  rename_i running
  have ⟨here, there⟩ := running_issued same issued running
  dsimp only
  split <;> split <;> refine (alike_endQuery same).after ?_ ?_ <;>
    first | exact quietly_notify | exact quietly_store here | exact quietly_store there

theorem alike_returned {job results other results'} (handle : job.handle = other.handle) :
    Alike world.facts twin.facts (returned world job results) (returned twin other results') := by
  have quiet (world : World) (job : Job) (results)
      (issued : job.handle ≤ world.state.counters.handles) :
      Quietly world.facts (troubles job results ++ storeOutput world job results) world.facts := by
    refine .append (.map fun _ => quietly_notify) ?_
    unfold storeOutput
    split
    · exact quietly_store issued
    · exact quietly_notify
    · exact .nil
  unfold returned
  rw [blind same (·.state.running), handle]
  split
  · exact .refl (facts_bare same)
  rename_i running
  have ⟨first, second⟩ := running_issued same issued running
  exact (alike_endCall same).after (quiet _ _ _ (handle ▸ first)) (quiet _ _ _ second)

theorem alike_move (move : Move) {operation hidden hidden' run run'} :
    Alike world.facts twin.facts (step world (move.event operation hidden run))
      (step twin (move.event operation hidden' run')) := by
  cases move with
  | operation => exact alike_operate same
  | collect => exact alike_collect same
  | answer => exact alike_answered same issued
  | result => exact alike_returned same issued rfl
  | paste => exact alike_pasted same
  | offer server offered =>
    exact .of_bare (facts_bare same)
      (congrArg (Step.mk · .done)
        (blind same (fun world => (offer world server offered).map (·.bare)) (offer_bare · ..)))
  | typed text => exact alike_of_blind same (step · (.typed text))
  | heard text => exact alike_of_blind same (step · (.heard text))
  | forget id => exact alike_of_blind same (step · (.forget id))
  | restore id => exact alike_of_blind same (step · (.restore id))
  | retyped id text => exact alike_of_blind same (step · (.retyped id text))
  | pin id pinned => exact alike_of_blind same (step · (.pin id pinned))
  | recallPinned => exact alike_of_blind same (step · .recallPinned)
  | configure settings => exact alike_of_blind same (step · (.configure settings))
  | day day => exact alike_of_blind same (step · (.day day))
  | lapse through => exact alike_of_blind same (step · (.lapse through))
  | runAccepted pane =>
    exact .of_bare (facts_bare same) (blind same (runAhead · pane |>.bare) (runAhead_bare · pane))
  | endGrant grant => exact alike_of_blind same (step · (.endGrant grant))
  | abandon handle => exact alike_of_blind same (step · (.abandon handle))

end

end Permit
