import Permit.Lemmas.Keeping
import Permit.Lemmas.Template

/-! Stricter options only shrink what passes, and none takes back a live confirmation. -/

namespace Permit

variable {strict lax world : World} {tool laxer : Tool} {datum : Datum} {argument : Option Argument}

theorem World.Stricter.guarded (worlds : strict.Stricter lax) (tools : tool.Stricter laxer)
    (unguarded : isGuarded strict tool = false) : isGuarded lax laxer = false := by
  have := worlds.strictDataTools
  have := tools.data
  grind [isGuarded]

/-- A literal that passes the stricter gate passes the laxer one. -/
theorem stricter_literal (worlds : strict.Stricter lax) (tools : tool.Stricter laxer)
    (passes : (literalStanding strict tool argument datum).isGated = false) :
    (literalStanding lax laxer argument datum).isGated = false := by
  have live {block} (live : strict.state.isLive block) : lax.state.isLive block := by
    have := worlds.lease
    grind [State.isLive, State.hasLapsed]
  have name : tool.name = laxer.name := congrArg (·.name) tools.same
  have confirmed {scope} (found : (strict.confirmed scope datum).isSome) :
      (lax.confirmed scope datum).isSome :=
    have ⟨block, mem, alive, rest⟩ := World.confirmed_isSome.mp found
    World.confirmed_isSome.mpr ⟨block, worlds.acceptOnce mem, live alive, rest⟩
  have heeds {block} (heeds : strict.Heeds block) : lax.Heeds block :=
    heeds.imp
      (.imp_right fun ⟨message, listed, recent, id⟩ =>
        ⟨message, worlds.conversation listed, Nat.lt_of_lt_of_le recent worlds.typedFor, id⟩)
      (.imp_right fun ⟨declared, entry, listed, id⟩ =>
        ⟨worlds.declared.1 declared, entry, worlds.declared.2 listed, id⟩)
  rw [literal_passes, confirmation_isSome, World.typed_isSome] at passes ⊢
  rw [name, worlds.community, worlds.env] at passes
  refine passes.imp (worlds.guarded tools) (.imp ?_ (.imp_right (.imp ?_ ?_)))
  · exact .imp confirmed (.imp fun _ => .imp_right confirmed)
  · have := worlds.firstUse; grind
  · exact fun ⟨block, mem, alive, label, heeded, holds⟩ =>
      ⟨block, worlds.acceptOnce mem, live alive, label, heeds heeded, holds⟩

theorem stricter_check (worlds : strict.Stricter lax) (tools : tool.Stricter laxer) {calls checked}
    (ok : check strict tool calls = .ok checked)
    (passes : needsPane strict tool checked.values = false) :
    ∃ values, check lax laxer calls = .ok ⟨checked.calls, values⟩ ∧
      needsPane lax laxer values = false := by
  have definition : tool.definition = laxer.definition := congrArg (·.definition) tools.same
  have fits : Resolved.fit tool = Resolved.fit laxer := by
    funext call
    simp only [Resolved.fit, fit, Tool.isFixed, tools.fixed, definition]
  have found : leaves strict.env.codec tool = leaves lax.env.codec laxer := by
    unfold leaves Walk.argument
    simp only [Tool.isFixed, tools.fixed, definition, worlds.env]
    rfl
  have shape := check_ok ok
  have matched : unmatched lax.env laxer checked.calls = none :=
    List.find?_eq_none.mpr fun setting mem =>
      worlds.env ▸ List.find?_eq_none.mp (check_matches ok) setting (tools.matches_ mem)
  rw [fits, found] at shape
  unfold check callValues at ok ⊢
  rw [fits, found, worlds.env, definition] at ok
  generalize calls.map (Resolved.fit laxer) = calls at ok shape ⊢
  subst shape
  refine ⟨(leaves lax.env.codec laxer calls).map
    (assess lax laxer (leaves lax.env.codec laxer calls) calls.length), ?_, ?_⟩
  · dsimp only at ok matched ⊢
    split at ok
    · cases ok
    split at ok
    · cases ok
    simp [*, Except.map]
  have each {all rows} (value)
      (ungated : (assess strict tool all rows value).standing.isGated = false) :
      (assess lax laxer all rows value).standing.isGated = false := by
    rw [assess_standing] at ungated ⊢
    have := stricter_literal (argument := value.argument) (datum := value.datum) worlds tools
    grind
  have fixed (world : World) (tool all rows value) :
      (assess world tool all rows value).standing = .fixed ↔ value.standing = .fixed := by
    rw [assess_standing, literalStanding]
    (repeat' split) <;> simp [*]
  have := worlds.guarded tools
  have := tools.confirmCall
  have := tools.emptyCalls
  simp only [needsPane, Bool.or_eq_false_iff, List.any_eq_false, List.forall_mem_map, List.all_map,
    Function.comp_def, fixed, Bool.not_eq_true] at passes ⊢
  generalize List.all .. = allFixed at passes ⊢
  exact ⟨⟨fun value mem => each value (passes.1.1 value mem), by grind⟩, by grind⟩

theorem askToCall_runs_nothing {request checked batch job calls} :
    (askToCall world request tool checked batch).next ≠ .run job calls := by
  cases checked <;> simp only [askToCall, stop, openPane, openAmong] <;> (repeat' split) <;>
    simp [refuse, tellStopped]

/-- A call that runs with no pane under stricter options, from the same store or one with fewer live
copies, runs with no pane without them. -/
theorem stricter_only_shrinks (worlds : strict.Stricter lax) {request name template job calls}
    (runs : (call strict request name template).next = .run job calls) :
    ∃ job, (call lax request name template).next = .run job calls := by
  unfold call at runs
  split at runs
  · cases runs
  rename_i tool found
  dsimp only at runs
  split at runs
  · cases runs
  rename_i sound
  unfold dispatch at runs
  split at runs
  case h_2 => split at runs <;> first | cases runs | exact absurd runs askToCall_runs_nothing
  rename_i checked ok
  split at runs
  · exact absurd runs askToCall_runs_nothing
  rename_i passes
  cases runs
  have literal : hasHandles strict.env template = false :=
    Bool.eq_false_iff.mpr fun refers => passes (handles_need_pane refers sound ok)
  obtain ⟨laxer, pinned, tools⟩ := worlds.tools name tool found
  rw [worlds.env] at literal
  have resolved : lax.resolver.arguments template = .ok (strict.resolver.resolved template) := by
    obtain ⟨_, spent⟩ := (checkCall_ok ok).1
    have same : lax.resolver.arguments template = strict.resolver.arguments template := by
      simp only [World.resolver, worlds.env]
      exact arguments_literal literal
    rw [same, Resolver.arguments, spent]
    rfl
  obtain ⟨values, fits, passes⟩ :=
    stricter_check worlds tools (checkCall_ok ok).2 (Bool.eq_false_iff.mpr passes)
  have server : tool.server = laxer.server := congrArg (·.server) tools.same
  have definition : tool.definition = laxer.definition := congrArg (·.definition) tools.same
  have sound : checkTemplate lax.env laxer template true = none := by
    simpa only [checkTemplate, Tool.isFixed, tools.fixed, worlds.env, literal, Bool.not_false, if_true]
      using sound
  simp [call, Option.mem_def.mp pinned, literal, sound, checkCall, resolved, Except.bind, fits,
    dispatch, passes, permit, server, definition]

/-- Bytes with a live confirmed copy for a tool, or for the argument that they are at, are never
gated as a literal on their way to it. This holds under every option: a lease acts by ending the
copy's life. -/
theorem confirmed_is_not_gated {calls checked} {value : PaneValue} {block : Readable}
    (stored : block ∈ world.facts.readables) (live : world.state.isLive block)
    (confirmed : block.label = .confirmed (.tool tool.name) ∨
      ∃ its, value.argument = some its ∧ block.label = .confirmed (.argument tool.name its))
    (ok : check world tool calls = .ok checked) (mem : value ∈ checked.values)
    (literal : value.from_ = []) (same : block.datum = value.datum) :
    value.standing.isGated = false := by
  rcases check_standing ok mem with ⟨fixed, _⟩ | standing
  · rw [fixed]; rfl
  rw [standing, if_pos literal]
  have found {scope} (label : block.label = .confirmed scope) :=
    World.confirmed_isSome.mpr ⟨block, stored, live, label, same⟩
  exact literal_passes.mpr
    (.inr (.inl (confirmation_isSome.mpr (confirmed.imp found (.imp fun _ => .imp_right found)))))

end Permit
