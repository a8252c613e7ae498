import Permit.Lemmas.Store
import Permit.Spec.Play

/-! Two steps that neither the agent nor any later step can tell apart, unless the transcript
does. -/

namespace Permit

def World.bare (world : World) : World :=
  { world with facts := world.facts.bare, community.listing := fun _ _ => none }

def Step.bare (step : Step) : Step := ⟨step.changes.map (·.bare), step.next.bare⟩

variable {a b : Facts} {change other : Change} {changes others : List Change}

@[simp] theorem Pane.bare_bare (pane : Pane) : pane.bare.bare = pane.bare := by
  simp [Pane.bare, PaneValue.bare, Function.comp_def]

@[simp] theorem PaneStatus.bare_bare (status : PaneStatus) : status.bare.bare = status.bare := by
  simp [PaneStatus.bare]

@[simp] theorem Facts.bare_bare (facts : Facts) : facts.bare.bare = facts.bare := by
  simp [Facts.bare, State.bare]

@[simp] theorem Change.bare_bare (change : Change) : change.bare.bare = change.bare := by
  obtain ⟨_, _, content⟩ := change
  cases content <;> simp [Change.bare, Content.bare]

theorem onPanes_bare (change : Change) (panes : List PaneStatus) :
    (change.onPanes panes).map (·.bare) = change.bare.onPanes (panes.map (·.bare)) := by
  obtain ⟨entry, _, content⟩ := change
  cases entry
  case opened => cases content <;> rfl
  case decided | closed =>
    simp only [Change.onPanes, Change.bare, List.map_map]
    refine List.map_congr_left fun status _ => ?_
    simp only [Function.comp, apply_ite PaneStatus.bare]
    rfl
  all_goals rfl

theorem apply_bare (facts : Facts) (change : Change) : (facts.apply change).bare =
    ⟨(facts.bare.state.apply change.bare.entry).bare, change.bare.onPolicy facts.bare.policy,
      change.bare.onReadables facts.bare.readables, [], change.bare.onPanes facts.bare.panes⟩ := by
  obtain ⟨entry, _, content⟩ := change
  simp only [Facts.bare, Facts.apply, onPanes_bare, Facts.mk.injEq, and_true]
  cases entry
  case policy | readable => cases content <;> exact ⟨rfl, rfl, rfl⟩
  all_goals exact ⟨rfl, rfl, rfl⟩

theorem apply_congr (same : a.bare = b.bare) (alike : change.bare = other.bare) :
    (a.apply change).bare = (b.apply other).bare := by
  rw [apply_bare, apply_bare, same, alike]

theorem commit_congr (same : a.bare = b.bare) (alike : changes.map (·.bare) = others.map (·.bare)) :
    (a.commit changes).bare = (b.commit others).bare := by
  induction changes generalizing a b others with
  | nil => cases List.map_eq_nil_iff.mp alike.symm; exact same
  | cons _ _ rest =>
    obtain ⟨_, _, rfl, first, later⟩ := List.map_eq_cons_iff.mp alike.symm
    simp only [Facts.commit, List.foldl_cons]
    exact rest (apply_congr same first.symm) later.symm

@[simp] theorem gistOf_append : gistOf (changes ++ others) = gistOf changes ++ gistOf others := by
  simp [gistOf]

theorem gistOf_bare : gistOf (changes.map (·.bare)) = gistOf changes := by
  simp only [gistOf, List.filter_map, List.map_map, Function.comp_def, Change.bare_bare]
  rfl

theorem gistOf_transcriptOf : gistOf (transcriptOf changes) = gistOf changes := by
  simp only [gistOf, transcriptOf, List.filter_filter]
  congr 2
  funext change
  cases change.entry.isTranscript <;> simp

/-- Neither gist is a proper prefix of the other, so a transcript shows where this step ends. If
they are equal, then so are the effects and the states after. -/
structure Alike (a b : Facts) (left right : Step) : Prop where
  aligned : ∀ later others, gistOf left.changes ++ later = gistOf right.changes ++ others →
    gistOf left.changes = gistOf right.changes
  same : gistOf left.changes = gistOf right.changes →
    (a.commit left.changes).bare = (b.commit right.changes).bare ∧ left.next.bare = right.next.bare

variable {left right : Step}

theorem Alike.of_length (length : (gistOf left.changes).length = (gistOf right.changes).length)
    (same : gistOf left.changes = gistOf right.changes →
      (a.commit left.changes).bare = (b.commit right.changes).bare ∧
        left.next.bare = right.next.bare) : Alike a b left right :=
  ⟨fun _ _ equal => List.append_inj_left equal length, same⟩

theorem Alike.symm (alike : Alike a b left right) : Alike b a right left :=
  ⟨fun _ _ equal => (alike.aligned _ _ equal.symm).symm,
    fun equal => (alike.same equal.symm).imp Eq.symm Eq.symm⟩

/-- The transcript tells the two steps apart at once. -/
theorem Alike.apart (first : gistOf left.changes = change :: changes)
    (second : gistOf right.changes = other :: others) (differ : change.entry ≠ other.entry) :
    Alike a b left right := by
  have differ : change ≠ other := fun same => differ (same ▸ rfl)
  constructor <;> simp [first, second, differ]

theorem Alike.of_bare (same : a.bare = b.bare) (alike : left.bare = right.bare) :
    Alike a b left right := by
  have changes : left.changes.map (·.bare) = right.changes.map (·.bare) :=
    congrArg (·.changes) alike
  refine .of_length ?_ fun _ => ⟨commit_congr same changes, congrArg (·.next) alike⟩
  rw [← gistOf_bare, changes, gistOf_bare]

theorem Alike.refl (same : a.bare = b.bare) : Alike a b left left := .of_bare same rfl

/-- These changes stay out of the gist, and lead to this state but for the untrusted tier. -/
structure Quietly (facts : Facts) (changes : List Change) (after : Facts) : Prop where
  gist : gistOf changes = []
  same : (facts.commit changes).bare = after.bare

theorem Quietly.nil : Quietly a [] a := ⟨rfl, rfl⟩

theorem Quietly.append {after} (first : Quietly a changes a) (second : Quietly a others after) :
    Quietly a (changes ++ others) after :=
  ⟨by simp [first.gist, second.gist],
    commit_append ▸ (commit_congr first.same rfl).trans second.same⟩

theorem Quietly.map {α} {items : List α} {make : α → Change}
    (each : ∀ item, Quietly a [make item] a) :
    Quietly a (items.map make) a := by
  induction items with
  | nil => exact .nil
  | cons item _ rest => exact (each item).append rest

theorem quietly_notify {message quote} : Quietly a [notify message quote] a := ⟨rfl, rfl⟩

theorem quietly_store {state earlier handle origin payload parents}
    (issued : handle.getD 0 ≤ a.state.counters.handles) :
    Quietly a [storeUntrusted state earlier handle origin payload parents] a := by
  refine ⟨rfl, ?_⟩
  simp only [Facts.commit, List.foldl, Facts.apply, storeUntrusted, State.apply,
    Nat.max_eq_left issued]
  rfl

/-- The state once the next handle is issued. -/
def Facts.issue (facts : Facts) : Facts := facts.apply (log (.issued facts.state.nextHandle))

theorem issue_congr (same : a.bare = b.bare) : a.issue.bare = b.issue.bare :=
  apply_congr same (congrArg (fun facts => (log (.issued facts.state.nextHandle)).bare) same)

theorem quietly_issue {state earlier origin payload parents} :
    Quietly a [storeUntrusted state earlier (some a.state.nextHandle) origin payload parents]
      a.issue := by
  refine ⟨rfl, ?_⟩
  have next : max a.state.counters.handles a.state.nextHandle = a.state.nextHandle :=
    Nat.max_eq_right (Nat.le_succ _)
  simp only [Facts.commit, List.foldl, Facts.apply, storeUntrusted, State.apply, Option.getD_some,
    next]
  rfl

theorem Alike.after {a' b'} (alike : Alike a' b' left right) (first : Quietly a changes a')
    (second : Quietly b others b') : Alike a b (left.after changes) (right.after others) := by
  constructor <;> simp only [Step.after, gistOf_append, first.gist, second.gist, List.nil_append]
  · exact alike.aligned
  · intro gist
    rw [commit_append, commit_append, commit_congr first.same rfl, commit_congr second.same rfl]
    exact alike.same gist

theorem Alike.quietly {a' b' next} (same : a'.bare = b'.bare) (first : Quietly a changes a')
    (second : Quietly b others b') : Alike a b ⟨changes, next⟩ ⟨others, next⟩ := by
  simpa [Step.after] using (Alike.refl (left := ⟨[], next⟩) same).after first second

variable {world twin : World}

/-- What can be computed without the untrusted tier is the same in both worlds. -/
theorem blind {α} (same : world.bare = twin.bare) (f : World → α)
    (ignores : ∀ world, f world = f world.bare := by intro _; rfl) : f world = f twin := by
  rw [ignores, same, ← ignores]

theorem facts_bare (same : world.bare = twin.bare) : world.facts.bare = twin.facts.bare :=
  congrArg (·.facts) same

theorem Facts.pane_bare (facts : Facts) (id : PaneId) :
    (facts.pane id).map (·.bare) = facts.bare.pane id := by
  simp only [Facts.pane, Facts.bare, List.find?_map]
  rfl

theorem World.livePane_bare (world : World) (request : Request) :
    (world.livePane request).map (·.bare) = world.bare.livePane request := by
  simp only [World.livePane, World.bare, Facts.bare, List.find?_map]
  rfl

end Permit
