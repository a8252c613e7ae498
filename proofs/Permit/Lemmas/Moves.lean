import Permit.Lemmas.Alike
import Permit.Lemmas.Template

/-! Each move takes two matched worlds to steps that are alike. -/

namespace Permit

variable {world twin : World}

theorem alike_openAmong {a b : Facts} {live} {pane other : Pane} (same : a.bare = b.bare)
    (id : pane.id = other.id) (request : pane.request = other.request) :
    Alike a b (openAmong live pane) (openAmong live other) := by
  unfold openAmong
  split
  · rw [request]; exact .refl same
  have gist (pane : Pane) : gistOf [opening pane] = [(opening pane).bare] := rfl
  refine ⟨by simp [gist], fun equal => ⟨commit_congr same ?_, by rw [id]⟩⟩
  simpa [gist] using equal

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
  · simp [Except.map, Checked.unlisted, judged]

theorem needsPane_unlisted (world : World) (tool) (checked : Checked) :
    needsPane world tool checked.unlisted.values = needsPane world tool checked.values := by
  simp only [needsPane, Checked.unlisted, List.any_map, List.isEmpty_map]
  rfl

theorem permit_unlisted (world : World) (tool) (checked : Checked) (batch pane) :
    permit world tool checked.unlisted batch pane = permit world tool checked batch pane := by
  simp only [permit, Checked.unlisted, parentsOf, List.flatMap_map, List.filterMap_map]
  rfl

theorem resume_bare (world : World) (status : PaneStatus) (over : Bool) :
    (resume world status over).bare = (resume world.bare status.bare over).bare := by
  have holds (tool calls) (shown : List PaneValue) :
      stillHolds world.bare tool calls (shown.map (·.bare)) =
        stillHolds world tool calls shown := by
    simp only [stillHolds, check_bare]
    cases check world tool _
    · rfl
    simp only [Except.map, Checked.unlisted, List.length_map, List.zip_map, List.all_map]
    rfl
  obtain ⟨⟨id, _, _, subject, values, _, _⟩, decision, closing⟩ := status
  simp only [resume, PaneStatus.bare, Pane.bare]
  split <;> try rfl
  simp only [runAccepted, holds, show world.bare.policy = world.policy from rfl]
  split <;> rfl

theorem offer_bare (world : World) (server offered) :
    (offer world server offered).map (·.bare) = (offer world.bare server offered).map (·.bare) := by
  simp only [offer, ← World.livePane_bare, Option.any_map, Option.map_map]
  rfl

section

variable (same : world.bare = twin.bare)
include same

theorem alike_of_blind (f : World → Step)
    (ignores : ∀ world, f world = f world.bare := by intro _; rfl) :
    Alike world.facts twin.facts (f world) (f twin) :=
  blind same f ignores ▸ .refl (facts_bare same)

/-- Whatever the two panes hold, both open or neither does. -/
theorem alike_opens {request} {left right : Step} {fresh other}
    (first : ∃ subject values, left = openPane world request subject values fresh)
    (second : ∃ subject values, right = openPane twin request subject values other) :
    Alike world.facts twin.facts left right := by
  obtain ⟨_, _, rfl⟩ := first
  obtain ⟨_, _, rfl⟩ := second
  unfold openPane
  rw [blind same (·.state.livePanes)]
  exact alike_openAmong (facts_bare same) (blind same (·.state.counters.panes + 1)) rfl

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
  have ask {tool left right} := alike_opens same (askToCall_opens world request tool left false)
    (askToCall_opens twin request tool right false)
  unfold call
  rw [blind same (·.policy), env]
  split
  · exact .refl (facts_bare same)
  rename_i tool _
  dsimp only
  split
  · exact .refl (facts_bare same)
  cases refers : hasHandles twin.env template
  · have checked : (checkTemplate world tool template).map (·.unlisted) =
        (checkTemplate twin tool template).map (·.unlisted) := by
      simp only [checkTemplate, World.resolver, env]
      rw [arguments_literal refers]
      cases Resolver.arguments ..
      · rfl
      · simp only [Except.bind, ← check_bare, same]
    revert checked
    cases checkTemplate world tool template <;> cases checkTemplate twin tool template <;>
      simp only [Except.map, Except.ok.injEq, Except.error.injEq, reduceCtorEq, false_implies]
    · rintro rfl
      simp only [dispatch]
      split
      · exact .refl (facts_bare same)
      · exact .refl (facts_bare same)
      · exact ask
    · intro checked
      simp only [dispatch]
      rw [← needsPane_unlisted, ← permit_unlisted, checked, needsPane_unlisted, permit_unlisted,
        blind same (needsPane · tool _)]
      split
      · exact ask
      · exact alike_of_blind same (permit · ..)
  · have asks (world : World) (refers : hasHandles world.env template) :
        dispatch world request tool false (checkTemplate world tool template) =
          askToCall world request tool (checkTemplate world tool template) false := by
      cases ok : checkTemplate world tool template
      · rfl
      · exact if_pos (handles_need_pane refers ok)
    rw [Bool.not_true, asks world (env ▸ refers), asks twin refers]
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
    exact (alike_opens same (askToRelease_opens ..) (askToRelease_opens ..)).after first second

theorem alike_mapRemember {list text} :
    Alike world.facts twin.facts (mapRemember world list text) (mapRemember twin list text) := by
  have issues (world : World) :
      Quietly world.facts (mapRemember world list text).changes world.facts.issue ∧
      (mapRemember world list text).next = .reply (.noted world.state.nextHandle) := by
    unfold mapRemember
    dsimp only
    split
    · exact ⟨.append (.map fun _ => quietly_store (handle := none) (Nat.zero_le _)) quietly_issue,
        rfl⟩
    · exact ⟨⟨rfl, rfl⟩, rfl⟩
  exact alike_issues same (f := (mapRemember · ..)) (g := (mapRemember · ..)) (.reply <| .noted ·)
    (issues _) (issues _)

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
  have release {scope left right} :=
    alike_opens same (askToRelease_opens world request scope left [])
    (askToRelease_opens twin request scope right [])
  unfold begin
  split
  · exact alike_of_blind same fun world => ⟨[], .reply (recall world ..)⟩
  · exact alike_of_blind same (query · _)
  · unfold showText
    split <;> split <;> exact .quietly (facts_bare same) ⟨rfl, rfl⟩ ⟨rfl, rfl⟩
  · unfold confirm
    rw [blind same (·.policy)]
    split
    · exact release
    split
    · exact .refl (facts_bare same)
    · exact release
  · exact alike_remember same
  · exact alike_of_blind same (forget · _)
  · exact alike_call same
  · unfold mapCall
    rw [blind same (·.policy), blind same (·.env)]
    split
    · exact .refl (facts_bare same)
    split
    · exact .refl (facts_bare same)
    · exact alike_opens same (askToCall_opens ..) (askToCall_opens ..)
  · exact alike_mapRemember same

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
  revert alike
  unfold collect
  cases (world.facts.pane pane).filter _ <;> cases (twin.facts.pane pane).filter _ <;> exact id

/-- An outcome reaches the agent only if it is told, and then it is in the gist. -/
theorem alike_ended {handle outcome other told} : Alike world.facts twin.facts
    ⟨[log (.ended handle outcome told)],
      .reply (.issued handle (if told then some outcome else none))⟩
    ⟨[log (.ended handle other told)],
      .reply (.issued handle (if told then some other else none))⟩ := by
  have after : (world.facts.apply (log (.ended handle outcome told))).bare =
      (twin.facts.apply (log (.ended handle outcome told))).bare :=
        apply_congr (facts_bare same) rfl
  cases told
  · exact ⟨rfl, fun _ => ⟨after, rfl⟩⟩
  · exact ⟨rfl, fun gist => ⟨after, by cases gist; rfl⟩⟩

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
  split <;> split <;> dsimp only <;>
    refine (alike_ended same (told := false)).after (changes := [_]) (others := [_]) ?_ ?_ <;>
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
  rw [blind same (·.state.running), blind same (·.policy), handle]
  split
  · exact .refl (facts_bare same)
  rename_i running
  have ⟨first, second⟩ := running_issued same issued running
  exact (alike_ended same).after (quiet _ _ _ (handle ▸ first)) (quiet _ _ _ second)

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
  | abandon handle => exact alike_of_blind same (step · (.abandon handle))

end

end Permit
