import Permit.Lemmas.Grants
import Permit.Lemmas.Keeping

/-! The empty store is well formed, and every step keeps a store so. -/

namespace Permit

variable {env : Env} {history more : History} {run : Run} {context : Context} {event : Event}

theorem logOf_append : logOf (history ++ more) = logOf history ++ logOf more := List.flatMap_append

theorem panesOf_append : panesOf (history ++ more) = panesOf history ++ panesOf more := by
  simp [panesOf, logOf_append]

theorem logOf_advance : logOf (run.advance env context event).history =
    logOf run.history ++ (step (run.world env context) event).changes := by
  simp [Run.advance, logOf]

theorem WasDecided.later {pane answer how} :
    WasDecided history pane answer how → WasDecided (history ++ more) pane answer how
  | ⟨before, record, after, split, rest⟩ => ⟨before, record, after ++ more, by simp [split], rest⟩

theorem WasDecided.shown {pane answer how} (decided : WasDecided history pane answer how) :
    pane ∈ panesOf history := by
  obtain ⟨_, _, _, rfl, shown, _⟩ := decided
  exact panesOf_append ▸ List.mem_append_left _ shown

theorem WasDecided.logged {pane answer how} (decided : WasDecided history pane answer how) :
    ∃ change ∈ logOf history, ∃ decision,
      change.entry = .decided pane.id decision ∧ decision.answer = answer := by
  obtain ⟨_, record, _, rfl, _, _, change, mem, logged⟩ := decided
  exact ⟨change, List.mem_flatMap.mpr ⟨record, by simp, mem⟩, logged⟩

theorem WasApproved.later {pane answer} (approved : WasApproved env history pane answer) :
    WasApproved env (history ++ more) pane answer :=
  ⟨approved.accepts, approved.fits, approved.given.imp WasDecided.later (.imp_right WasDecided.later)⟩

theorem Vouches.later {block} (vouches : Vouches env history block) :
    Vouches env (history ++ more) block := by
  unfold Vouches at vouches ⊢
  split at vouches
  · obtain ⟨words, ⟨record, mem, enters⟩, same⟩ := vouches
    exact ⟨words, ⟨record, List.mem_append_left _ mem, enters⟩, same⟩
  · obtain ⟨pane, answer, answered, kept⟩ := vouches
    exact ⟨pane, answer, WasDecided.later answered, kept⟩

theorem Fresh.keepsLittle {world pane} (fresh : Fresh world pane) :
    pane.KeepsLittle world.env world.policy where
  release _ _ subject := by have := fresh.suits; rw [subject] at this; exact this
  call _ _ _ subject := by
    have suits := fresh.suits
    rw [subject] at suits
    obtain ⟨agent, tool, _, _, found, ok, values⟩ := suits
    exact ⟨agent, values ▸ List.forall_mem_map.mpr fun value mem _ kept =>
      ⟨tool, found, check_keeps (value := value) ok mem (noteServers_keptAt ▸ kept)⟩⟩

theorem PaneStatus.IsBacked.later {status : PaneStatus} (backed : status.IsBacked env history) :
    status.IsBacked env (history ++ more) :=
  ⟨panesOf_append ▸ List.mem_append_left _ backed.shown,
    fun decision mem accepts => (backed.accepted decision mem accepts).later,
    fun decision mem _ _ makes => WasDecided.later (backed.made decision mem _ _ makes)⟩

theorem same_pane {a b : Pane} {panes : List Pane} (numbered : panes.Pairwise (·.id < ·.id))
    (ha : a ∈ panes) (hb : b ∈ panes) (same : a.id = b.id) : a = b := by
  induction numbered <;> grind

theorem Change.entry_of_opens {change : Change} {pane} (opens : change.opens = some pane) :
    ∃ id, change.entry = .opened id := by
  unfold Change.opens at opens
  split at opens <;> simp_all

namespace WellFormed

variable (formed : WellFormed env run)
include formed

theorem approved {status decision} (ready : Ready (run.world env context) status decision)
    (accepts : decision.answer.acceptsAll) : WasApproved env run.history status.pane decision.answer :=
  (formed.panes _ ready.stored).accepted decision ready.decided accepts

theorem covered {pane id} (granting : Granting (run.world env context) pane id) :
    IsCovered env run.history pane id := by
  obtain ⟨use, live, tool, shown, stored, rfl, decision, decided, grant, leftOut, makes, left,
    covers⟩ := granting
  have made := (formed.panes _ stored).made decision decided grant leftOut makes
  have logged : use.IsLogged _ shown.pane.id := formed.grants.live _ live
  have ⟨change, mem, _, entry, answer⟩ := WasDecided.logged made
  have same : grant.tool = use.tool := logged.tool change mem _ entry grant (by rw [answer]; rfl)
  exact ⟨_, grant, leftOut, rfl, made, logged.live, logged.used ▸ left,
    Grant.covers_sound (same ▸ tool) covers⟩

theorem wasDecided {status decision} {how : History → Event → Prop}
    (recorded : Recorded (run.world env context) event
      (step (run.world env context) event).changes status decision) (holds : how run.history event) :
    WasDecided (run.advance env context event).history status.pane decision.answer how :=
  have ⟨change, mem, entry⟩ := recorded.2
  ⟨run.history, _, [], rfl, (formed.panes _ recorded.1.stored).shown, holds, change, mem, _, entry,
    rfl⟩

theorem wasApproved {status decision}
    (recorded : Recorded (run.world env context) event
      (step (run.world env context) event).changes status decision)
    (accepts : decision.answer.acceptsAll) :
    WasApproved env (run.advance env context event).history status.pane decision.answer := by
  cases recorded.1.grounds with
  | answered decides _ given fits =>
    rcases given with rfl | rfl
    · cases accepts
    · exact ⟨accepts, fits, .inl (formed.wasDecided recorded (.inl ⟨_, decides⟩))⟩
  | rule consults => exact ⟨accepts, rfl, .inl (formed.wasDecided recorded (.inr ⟨_, consults, rfl⟩))⟩
  | grant consults granting =>
    exact ⟨accepts, rfl, .inr ⟨rfl, formed.wasDecided recorded ⟨consults, _, formed.covered granting⟩⟩⟩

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
    obtain ⟨status, decision, recorded, kept, _⟩ := lawful
    have ⟨_, ⟨_, _, _, accepts⟩, _⟩ := kept.accepted
    exact ⟨_, _, formed.wasDecided recorded (.inl ⟨_, recorded.1.grounds.of_accept accepts⟩), kept⟩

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
    have recorded : Recorded _ _ _ status decision := ⟨deciding, change, mem, id ▸ entry⟩
    have same : status.pane = old.pane := same deciding.stored stored id
    refine ⟨(before old stored).shown, ?_, ?_⟩
    · rintro _ ⟨⟩ accepts
      show WasApproved env history old.pane _
      exact same ▸ formed.wasApproved recorded accepts
    · rintro _ ⟨⟩ grant leftOut makes
      have ⟨fits, channel, _, decides⟩ := deciding.grounds.of_always makes
      show WasDecided history old.pane _ _
      rw [← same]
      exact makes ▸ formed.wasDecided recorded ⟨fits, channel, makes ▸ decides⟩
  | @closed old _ stored =>
    have ⟨shown, accepted, made⟩ := before old stored
    exact ⟨shown, accepted, made⟩
  | same stored => exact before _ stored

/-- A mark that only an unmarked pane can get, and that is never lost, is logged once. -/
theorem advance_remembers {pick : Change → Option PaneId}
    {marked : State → PaneStatus → Prop}
    (before : run.facts.Remembers ((logOf run.history).filterMap pick) marked)
    (pivotal : ∀ change, (pick change).isSome → change.isPivotal)
    (fresh : ∀ change ∈ (step (run.world env context) event).changes, ∀ id ∈ pick change,
      ∃ status ∈ run.facts.panes, status.pane.id = id ∧ ¬marked run.facts.state status)
    (marks : ∀ change (facts : Facts) status, PaneAfter change facts.panes status →
      facts.ListsLivePanes → pick change = some status.pane.id →
      marked (facts.state.apply change.entry) status)
    (stays : ∀ change (facts : Facts) status, PaneAfter change facts.panes status →
      change.opens ≠ some status.pane →
      (∀ old ∈ facts.panes, old.pane.id = status.pane.id → marked facts.state old) →
      marked (facts.state.apply change.entry) status) :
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
    exact unmarked (before.marked id old status stored same)
  let holds (facts : Facts) :=
    ∀ status ∈ facts.panes, status.pane.id = id → marked facts.state status
  have keeps : ∀ change ∈ (step (run.world env context) event).changes, ∀ facts,
      holds facts → holds (facts.apply change) := by
    rintro change mem facts held status new rfl
    refine stays _ _ _ (mem_onPanes new) (fun opens => ?_) held
    have next := ((step_lawful _ _ change mem).opens opens).1
    exact absurd (next ▸ issued _ listed) (Nat.not_succ_le_self _)
  rcases List.mem_append.mp listed with old | new
  · exact commit_keeps (before.marked id old) keeps
  · obtain ⟨change, mem, picked⟩ := List.mem_filterMap.mp new
    exact commit_makes_given (given := (·.ListsLivePanes)) (holds := holds) mem formed.live
      (fun change mem _ => (step_lawful _ _ change mem).listsLivePanes)
      (fun facts lists status new same => marks _ _ _ (mem_onPanes new) lists (same ▸ picked)) keeps

theorem advance_decided : (run.advance env context event).facts.Remembers
    ((logOf (run.advance env context event).history).filterMap Change.decides)
    fun _ status => status.decision.isSome := by
  refine formed.advance_remembers formed.decided (by simp +contextual [Change.isPivotal]) ?_ ?_ ?_
  · intro change mem id picked
    have lawful := step_lawful _ _ change mem
    obtain ⟨entry, _, _⟩ := change
    cases entry <;> cases picked
    obtain ⟨status, id, deciding⟩ := lawful
    exact ⟨status, deciding.stored, id, by have := deciding.isOpen; simp_all [PaneStatus.isOpen]⟩
  · rintro _ _ _ (_ | _ | _ | _) <;> grind [Change.decides, → Change.entry_of_opens]
  · rintro _ _ _ (_ | _ | _ | _) <;> grind

theorem advance_used : (run.advance env context event).facts.Remembers
    ((logOf (run.advance env context event).history).filterMap Change.uses) PaneStatus.IsSpent := by
  refine formed.advance_remembers formed.used (by simp +contextual [Change.isPivotal]) ?_ ?_ ?_
  · intro change mem id picked
    obtain ⟨status, _, same, ready⟩ := (step_lawful _ _ change mem).ready picked
    exact ⟨status, ready.stored, same, by
      simp [PaneStatus.IsSpent, ready.live, show run.facts.state.ran.lookup _ = _ from ready.unrun]⟩
  · rintro change facts status after lists uses
    rcases Change.uses_eq_some uses with ⟨_, _, entry⟩ | entry <;> cases after
    case inl.same stored _ _ =>
      cases live : status.closing
      · refine .inr ?_
        simp only [entry, State.apply, Option.filter_some, lists _ stored live]
        exact lookup_mapInsert.mpr (.inl rfl)
      · exact .inl (by simp [live])
    all_goals grind [→ Change.entry_of_opens, PaneStatus.IsSpent]
  · rintro change facts status after unopened spent
    cases after with
    | opened opens => exact absurd opens unopened
    | closed => exact .inl rfl
    | @decided old _ stored entry =>
      exact (spent old stored rfl).imp_right (State.ran_stays (by simp [entry]))
    | same stored _ unclosed => exact (spent _ stored rfl).imp_right (State.ran_stays unclosed)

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
  decided := formed.advance_decided
  used := formed.advance_used
  running := step_runs_issued (world := run.world env context) formed.running
  live := commit_keeps (holds := (·.ListsLivePanes)) formed.live fun change mem _ =>
    (step_lawful _ _ change mem).listsLivePanes
  rows pane mem _ _ _ subject := by
    rw [panesOf, logOf_advance, List.filterMap_append] at mem
    rcases List.mem_append.mp mem with old | new
    · exact formed.rows pane old _ _ _ subject
    obtain ⟨change, mem, opens⟩ := List.mem_filterMap.mp new
    have suits := ((step_lawful _ _ change mem).fresh opens).suits
    rw [subject] at suits
    obtain ⟨_, _, _, _, _, ok, values⟩ := suits
    exact values ▸ List.forall_mem_map.mpr fun value mem => check_rows (value := value) ok mem
  grants := by
    have once := (formed.advance_decided (context := context) (event := event)).once
    rw [logOf_advance] at once ⊢
    refine formed.grants.commit once fun change mem id touches => ?_
    obtain ⟨live, mem, rfl⟩ := (step_lawful _ _ change mem).touches touches
    exact (formed.grants.live live mem).made

theorem reaches {later : Run} (reaches : Reaches env run later) : WellFormed env later := by
  induction reaches with
  | start => exact formed
  | advance context event _ before => exact before.advance context event

end WellFormed

theorem Reaches.extends {later : Run} (reaches : Reaches env run later) :
    ∃ more, later.history = run.history ++ more := by
  induction reaches with
  | start => exact ⟨[], (List.append_nil _).symm⟩
  | advance _ _ _ before =>
    obtain ⟨more, same⟩ := before
    exact ⟨more ++ [_], (congrArg (· ++ _) same).trans (List.append_assoc ..)⟩

/-- No step adds to what was inherited. -/
theorem Reaches.inherited {later : Run} (reaches : Reaches env run later) :
    later.inherited = run.inherited := by
  induction reaches with
  | start => rfl
  | advance _ _ _ before => exact before

/-- The blocks of release 0.1.0 make a well-formed start, whatever they hold. -/
theorem wellFormed_upgraded (env : Env) (facts : Facts) (idle : facts.state.running = [])
    (ungranted : facts.state.grants = [])
    (old : ∀ block ∈ facts.readables, block.basis ≠ .conversation ∧ block.label.argument = none) :
    WellFormed env
      { facts := { facts with panes := [] }
        inherited := facts.readables.map fun block => (block.label, block.datum) } :=
  have none {α} {p : α → Prop} : ∀ item ∈ [], p item := List.forall_mem_nil p
  { blocks := fun block mem => .inr ⟨List.mem_map_of_mem mem, old block mem⟩
    offers := fun _ _ ⟨_, mem, _⟩ => nomatch mem
    panes := none, numbered := .nil, counted := none, live := none, rows := none
    decided := ⟨.nil, none, none⟩, used := ⟨.nil, none, none⟩
    running := fun _ (mem : _ ∈ facts.state.running) => by rw [idle] at mem; cases mem
    grants.live := fun _ (mem : _ ∈ facts.state.grants) => by rw [ungranted] at mem; cases mem
    grants.unmade := fun _ _ => ⟨fun ⟨_, mem, _⟩ => (nomatch mem), rfl⟩ }

/-- A new store is well formed, whatever its policy and its untrusted tier. -/
theorem wellFormed_new (env : Env) (policy : Policy) (untrusteds : List Untrusted) :
    WellFormed env { facts := { policy, untrusteds } } :=
  wellFormed_upgraded env { policy, untrusteds } rfl rfl (List.forall_mem_nil _)

end Permit
