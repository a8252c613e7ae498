import Permit.Lemmas.Keeping
import Permit.Lemmas.Store

/-! The empty store is well formed, and every step keeps a store so. -/

namespace Permit

variable {env : Env} {history more : History} {run : Run} {context : Context} {event : Event}

theorem logOf_append : logOf (history ++ more) = logOf history ++ logOf more := List.flatMap_append

theorem panesOf_append : panesOf (history ++ more) = panesOf history ++ panesOf more := by
  simp [panesOf, logOf_append]

theorem logOf_advance : logOf (run.advance env context event).history =
    logOf run.history ++ (step (run.world env context) event).changes := by
  simp [Run.advance, logOf]

theorem WasAnswered.later {pane answer} :
    WasAnswered env history pane answer → WasAnswered env (history ++ more) pane answer
  | ⟨before, record, after, split, rest⟩ => ⟨before, record, after ++ more, by simp [split], rest⟩

theorem WasApproved.later {pane} :
    WasApproved env history pane → WasApproved env (history ++ more) pane
  | ⟨answer, answered, rest⟩ => ⟨answer, answered.later, rest⟩

theorem Vouches.later {block} (vouches : Vouches env history block) :
    Vouches env (history ++ more) block := by
  unfold Vouches at vouches ⊢
  split at vouches
  · obtain ⟨words, ⟨record, mem, enters⟩, same⟩ := vouches
    exact ⟨words, ⟨record, List.mem_append_left _ mem, enters⟩, same⟩
  · obtain ⟨pane, answer, answered, kept⟩ := vouches
    exact ⟨pane, answer, answered.later, kept⟩

theorem Fresh.keepsLittle {world pane} (fresh : Fresh world pane) :
    pane.KeepsLittle world.env world.policy where
  release _ _ subject := by have := fresh.suits; rw [subject] at this; exact this
  call _ _ _ subject := by
    have suits := fresh.suits
    rw [subject] at suits
    obtain ⟨agent, tool, _, found, ok⟩ := suits
    exact ⟨agent, fun _ mem _ kept => ⟨tool, found, check_keeps ok mem kept⟩⟩

theorem PaneStatus.IsBacked.later {status : PaneStatus} (backed : status.IsBacked env history) :
    status.IsBacked env (history ++ more) :=
  ⟨panesOf_append ▸ List.mem_append_left _ backed.shown,
    fun decision mem accepts => (backed.accepted decision mem accepts).later,
    fun closed => (backed.released closed).later⟩

theorem same_pane {a b : Pane} {panes : List Pane} (numbered : panes.Pairwise (·.id < ·.id))
    (ha : a ∈ panes) (hb : b ∈ panes) (same : a.id = b.id) : a = b := by
  induction numbered <;> grind

namespace WellFormed

variable (formed : WellFormed env run)
include formed

theorem approved {status} (ready : Ready (run.world env context) status) :
    WasApproved env run.history status.pane :=
  have ⟨decision, mem, accepts⟩ := ready.accepted
  (formed.panes _ ready.stored).accepted decision mem accepts

theorem answered {status answer} (genuine : answer ≠ .dismiss)
    (recorded : Recorded (run.world env context) event
      (step (run.world env context) event).changes status answer) :
    WasAnswered env (run.advance env context event).history status.pane answer :=
  ⟨run.history, _, [], rfl, (formed.panes _ recorded.1.stored).shown,
    (recorded.1.given.resolve_left genuine).1, recorded.2⟩

theorem advance_numbered :
    (panesOf (run.advance env context event).history).Pairwise (·.id < ·.id) := by
  rw [panesOf, logOf_advance, List.filterMap_append, List.pairwise_append]
  refine ⟨formed.numbered, step_picks_one (by simp +contextual [Change.isPivotal]), ?_⟩
  intro old shown new mem
  obtain ⟨change, mem, opens⟩ := List.mem_filterMap.mp mem
  rw [((step_lawful _ _ change mem).opens opens).1]
  exact Nat.lt_succ_of_le (formed.counted old shown)

theorem advance_blocks : ∀ block ∈ (run.advance env context event).facts.readables,
    Vouches env (run.advance env context event).history block ∨ run.Inherits block := by
  let history := (run.advance env context event).history
  refine commit_keeps
    (holds := (∀ block ∈ ·.readables, Vouches env history block ∨ run.Inherits block))
    (fun block mem => (formed.blocks block mem).imp_left (·.later))
    fun change mem facts before block new => ?_
  rcases mem_onReadables new with ⟨old, mem, _, rfl⟩ | ⟨_, entry, content⟩
  · exact before old mem
  have lawful := step_lawful _ _ change mem
  simp only [Lawful, entry, content, Content.readable.injEq, exists_eq_left'] at lawful
  refine .inl ?_
  unfold Vouches
  generalize block.label = label at lawful
  cases label with
  | typed =>
    obtain ⟨words, enters, same⟩ := lawful
    exact ⟨words, ⟨_, List.mem_append_right _ (.head _), enters, change, mem,
      by simp [Change.stores, entry]⟩, same⟩
  | confirmed scope =>
    obtain ⟨status, answer, recorded, kept⟩ := lawful
    refine ⟨_, answer, formed.answered ?_ recorded, kept⟩
    rintro rfl
    obtain ⟨_, ⟨_, _, _, ⟨⟩⟩, _⟩ := kept.accepted

theorem advance_panes : ∀ status ∈ (run.advance env context event).facts.panes,
    status.IsBacked env (run.advance env context event).history := by
  let history := (run.advance env context event).history
  have start (status) (mem : status ∈ run.facts.panes) : status.IsBacked env history :=
    (formed.panes status mem).later
  refine commit_keeps (holds := (∀ status ∈ ·.panes, status.IsBacked env history)) start
    fun change mem facts before status new => ?_
  have lawful := step_lawful _ _ change mem
  have same {a b : PaneStatus} (ha : a ∈ run.facts.panes) (hb : b ∈ facts.panes) :=
    same_pane formed.advance_numbered (start a ha).shown (before b hb).shown
  cases mem_onPanes new with
  | opened opens =>
    refine ⟨List.mem_filterMap.mpr ⟨change, ?_, opens⟩, nofun, nofun⟩
    exact logOf_advance ▸ List.mem_append_right _ mem
  | @decided old decision stored entry =>
    simp only [Lawful, entry] at lawful
    obtain ⟨status, id, deciding⟩ := lawful
    refine ⟨(before old stored).shown, ?_, (before old stored).released⟩
    rintro _ ⟨⟩ accepts
    have genuine : decision.answer ≠ .dismiss := fun dismissed => by
      rw [dismissed] at accepts; cases accepts
    show WasApproved env history old.pane
    rw [← same deciding.stored stored id]
    exact ⟨_, formed.answered genuine ⟨deciding, change, mem, _, _, id ▸ entry⟩, accepts,
      (deciding.given.resolve_left genuine).2⟩
  | @closed old closing stored entry =>
    refine ⟨(before old stored).shown, (before old stored).accepted, ?_⟩
    rintro ⟨⟩
    simp only [Lawful, entry] at lawful
    obtain ⟨status, id, ready⟩ := lawful rfl
    show WasApproved env history old.pane
    exact same ready.stored stored id ▸ (formed.approved ready).later
  | same stored => exact before _ stored

/-- A mark that only an unmarked pane can get, and that is never lost, is logged once. -/
theorem advance_remembers {pick : Change → Option PaneId} {marked : PaneStatus → Bool}
    (before : run.facts.Remembers ((logOf run.history).filterMap pick) marked)
    (pivotal : ∀ change, (pick change).isSome → change.isPivotal)
    (fresh : ∀ change ∈ (step (run.world env context) event).changes, ∀ id ∈ pick change,
      ∃ status ∈ run.facts.panes, status.pane.id = id ∧ marked status = false)
    (marks : ∀ change panes status, PaneAfter change panes status → change.opens = none →
      (pick change = some status.pane.id ∨ ∀ old ∈ panes, old.pane.id = status.pane.id →
        marked old) →
      marked status)
    (apart : ∀ change, (pick change).isSome → change.opens = none) :
    (run.advance env context event).facts.Remembers
      ((logOf (run.advance env context event).history).filterMap pick) marked := by
  rw [logOf_advance, List.filterMap_append]
  have issued : ∀ id ∈ (logOf run.history).filterMap pick ++
      (step (run.world env context) event).changes.filterMap pick,
      id ≤ run.facts.state.counters.panes := by
    refine List.forall_mem_append.mpr ⟨before.issued, fun id mem => ?_⟩
    obtain ⟨change, mem, picked⟩ := List.mem_filterMap.mp mem
    obtain ⟨status, stored, rfl, _⟩ := fresh change mem id picked
    exact formed.counted _ (formed.panes _ stored).shown
  refine ⟨List.nodup_append.mpr ⟨before.once, step_picks_one pivotal, ?_⟩,
    fun id mem => Nat.le_trans (issued id mem) (step_counts_up (world := run.world env context)),
    fun id listed => ?_⟩
  · rintro id old _ new rfl
    obtain ⟨change, mem, picked⟩ := List.mem_filterMap.mp new
    obtain ⟨status, stored, same, unmarked⟩ := fresh change mem id picked
    simp [before.marked id old status stored same] at unmarked
  let holds (facts : Facts) := ∀ status ∈ facts.panes, status.pane.id = id → marked status
  have keeps : ∀ change ∈ (step (run.world env context) event).changes, ∀ facts,
      holds facts → holds (facts.apply change) := by
    rintro change mem facts held status new rfl
    cases opens : change.opens with
    | none => exact marks _ _ _ (mem_onPanes new) opens (.inr held)
    | some pane =>
      have ⟨next, entry⟩ := (step_lawful _ _ change mem).opens opens
      cases mem_onPanes new with
      | opened again =>
        cases opens.symm.trans again
        exact absurd (next ▸ issued _ listed) (Nat.not_succ_le_self _)
      | decided _ other | closed _ other => cases entry.symm.trans other
      | same stored => exact held _ stored rfl
  rcases List.mem_append.mp listed with old | new
  · exact commit_keeps (before.marked id old) keeps
  · obtain ⟨change, mem, picked⟩ := List.mem_filterMap.mp new
    refine commit_makes mem (fun facts status new same => ?_) keeps
    exact marks _ _ _ (mem_onPanes new) (apart _ (picked ▸ rfl)) (.inl (same ▸ picked))

/-- Every step keeps the store well formed. -/
theorem advance (context : Context) (event : Event) :
    WellFormed env (run.advance env context event) where
  blocks := formed.advance_blocks
  offers := by
    rintro _ pane ⟨record, recorded, rfl, change, mem, opens⟩
    rcases List.mem_append.mp recorded with old | new
    · exact formed.offers _ pane ⟨record, old, rfl, change, mem, opens⟩
    · cases List.mem_singleton.mp new
      exact ((step_lawful _ _ change mem).fresh opens).keepsLittle
  panes := formed.advance_panes
  numbered := formed.advance_numbered
  counted pane mem := by
    rw [panesOf, logOf_advance, List.filterMap_append] at mem
    rcases List.mem_append.mp mem with old | new
    · exact Nat.le_trans (formed.counted pane old)
        (step_counts_up (world := run.world env context))
    · obtain ⟨change, mem, opens⟩ := List.mem_filterMap.mp new
      exact Nat.le_of_eq (step_counts_opened mem opens).symm
  decided := by
    refine formed.advance_remembers formed.decided (by simp +contextual [Change.isPivotal]) ?_ ?_ ?_
    · intro change mem id picked
      have lawful := step_lawful _ _ change mem
      obtain ⟨entry, _, _⟩ := change
      cases entry <;> cases picked
      obtain ⟨status, id, deciding⟩ := lawful
      exact ⟨status, deciding.stored, id, by have := deciding.isOpen; simp_all [PaneStatus.isOpen]⟩
    · rintro _ _ _ (_ | _ | _ | _) <;> grind [Change.decides]
    · rintro ⟨entry, _, _⟩ picked
      cases entry <;> first | rfl | cases picked
  used := by
    refine formed.advance_remembers formed.used (by simp +contextual [Change.isPivotal]) ?_ ?_ ?_
    · intro change mem id picked
      have lawful := step_lawful _ _ change mem
      obtain ⟨entry, _, _⟩ := change
      cases entry <;> simp [Change.uses] at picked
      obtain ⟨status, id, ready⟩ := lawful picked.1
      exact ⟨status, ready.stored, id.trans picked.2, by simp [ready.live]⟩
    · rintro _ _ _ (_ | _ | _ | _) <;> grind [Change.uses]
    · rintro ⟨entry, _, _⟩ picked
      cases entry <;> first | rfl | cases picked
  running := step_runs_issued (world := run.world env context) formed.running

theorem reaches {later : Run} (reaches : Reaches env run later) : WellFormed env later := by
  induction reaches with
  | start => exact formed
  | advance context event _ before => exact before.advance context event

end WellFormed

/-- No step adds to what was inherited. -/
theorem Reaches.inherited {later : Run} (reaches : Reaches env run later) :
    later.inherited = run.inherited := by
  induction reaches with
  | start => rfl
  | advance _ _ _ before => exact before

/-- The blocks of release 0.1.0 make a well-formed start, whatever they hold. -/
theorem wellFormed_upgraded (env : Env) (facts : Facts) (idle : facts.state.running = [])
    (old : ∀ block ∈ facts.readables, block.basis ≠ .conversation ∧ block.label.argument = none) :
    WellFormed env
      { facts := { facts with panes := [] }
        inherited := facts.readables.map fun block => (block.label, block.datum) } :=
  have none {α} {p : α → Prop} : ∀ item ∈ [], p item := List.forall_mem_nil p
  ⟨fun block mem => .inr ⟨List.mem_map_of_mem mem, old block mem⟩,
    (fun _ _ ⟨_, mem, _⟩ => nomatch mem), none, .nil, none, ⟨.nil, none, none⟩, ⟨.nil, none, none⟩,
    fun _ (mem : _ ∈ facts.state.running) => by rw [idle] at mem; cases mem⟩

/-- A new store is well formed, whatever its policy and its untrusted tier. -/
theorem wellFormed_new (env : Env) (policy : Policy) (untrusteds : List Untrusted) :
    WellFormed env { facts := { policy, untrusteds } } :=
  wellFormed_upgraded env { policy, untrusteds } rfl (List.forall_mem_nil _)

end Permit
