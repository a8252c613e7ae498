import Permit.Model.Rules
import Permit.Model.Step.Review
import Permit.Model.Step.Servers

/-! Recording a decision, and the confirmed copies that it leaves. -/

namespace Permit

/-- A copy's scope and bytes, and the place of the value that it would be made of. -/
abbrev Copy := (Scope × Datum) × Nat

/-- The first of each scope and datum among these copies. -/
def distinctCopies : List (Scope × Datum) → List Copy → List Copy
  | _, [] => []
  | seen, copy :: rest =>
    if seen.contains copy.1 then distinctCopies seen rest
    else copy :: distinctCopies (copy.1 :: seen) rest

/-- An accepted value that the pane keeps gets a copy, unless it has a live one. Under a lease it
always gets one. -/
def keeps (world : World) (pane : Pane) (answer : Answer) : List Nat :=
  if pane.isOneWhole && !answer.acceptsAll then [] else
  let accepted := (pane.gated.zipIdx.filter (answer.verdict ·.2 = some .accept)).map (·.1)
  let wanted := accepted.filterMap fun gated =>
    (pane.keptScope gated.1).map fun scope => ((scope, gated.1.datum), gated.2)
  let needsCopy (copy : Copy) :=
    (world.policy.settings.leaseMs.isSome || (world.confirmed copy.1.1 copy.1.2).isNone) &&
      !stays world.facts pane copy.1.2
  ((distinctCopies [] wanted).filter needsCopy).map (·.2)

def copies (state : State) (pane : Pane) (keeps : List Nat) : List Change :=
  keeps.zipIdx.filterMap fun (place, earlier) =>
    pane.values[place]?.bind fun value => (pane.keptScope value).map fun scope =>
      storeReadable state earlier (.confirmed scope) (.accepted pane.id place) value.datum
        (untrustedRefs value.from_)

def record (world : World) (pane : Pane) (answer : Answer) (decider : Decider) (charge : Charge) :
    List Change :=
  let keeps := keeps world pane answer
  log (.decided pane.id ⟨answer, decider, keeps, charge⟩) :: (copies world.state pane keeps ++
    (withdrawReplaced world.facts pane answer ++
      ((if pane.request.isAgent then [] else [close pane.id .settled]) ++
        settleDefinitions world.policy pane.subject answer)))

/-- What the agent could have asked a program or a model for itself. -/
def isOneLesson (pane : Pane) : Bool :=
  match pane.subject, pane.values with
  | .keep [], [value] =>
    (value.from_.head?.bind pane.source).any fun it => [.note, .lesson, .community].contains it.origin
  | _, _ => false

def mayAnswer (decider : Decider) (pane : Pane) : Bool :=
  match decider, pane.request with
  | .person _, _ | .command _, .agent _ | .model _, .agent _
  | .command _, .publish _ | .model _, .publish _ => true
  | .command _, .review _ | .model _, .review _ => isOneLesson pane
  | _, _ => false

/-- Whether it has one verdict for each gated value, if it goes value by value, and whether it
leaves out only rows that there are, and not all. -/
def Answer.fits (pane : Pane) : Answer → Bool
  | .each verdicts => pane.takesEach && verdicts.length = pane.gated.length
  | .except rows | .always _ rows => rows.length < pane.rows && rows.all (· < pane.rows)
  | _ => true

/-- The answer to record, if this decider may give it on this pane. -/
def admitAnswer (env : Env) (pane : Pane) (digest : Digest) (answer : Answer) (decider : Decider) :
    Except Refusal Answer :=
  if digest ≠ env.digest pane then .error (.wrongDigest pane.id)
  else if !mayAnswer decider pane then .error (.wrongDecider pane.id)
  else if answer.grant.isSome && !decider.isPerson then .error (.wrongDecider pane.id)
  else if answer.grant.any (!·.fits pane) then .error (.wrongGrant pane.id)
  else if !answer.fits pane then .error (.wrongAnswer pane.id)
  else match pane.subject, answer with
    | .blocked .., _ => if answer.acceptsAll then .error (.onlyDismiss pane.id) else .ok .dismiss
    | .definitions .., .all .once => .error (.wrongAnswer pane.id)
    | _, _ => .ok answer

def decidePane (world : World) (id : PaneId) (digest : Digest) (answer : Answer)
    (decider : Decider) : Step :=
  match (world.facts.pane id).filter (·.isOpen) with
  | none => refuse (.notOpen id)
  | some status =>
    match admitAnswer world.env status.pane digest answer decider with
    | .ok answer =>
      if answer.grant.isSome && world.state.grants.length ≥ GRANTS then refuse .tooManyGrants else
      let charge := if decider.isPerson then .refills else .spends 0
      ⟨record world status.pane answer decider charge, .done⟩
    | .error refusal => refuse refusal

/-- A rule or a grant accepts once, or passes and leaves no trace. -/
def acceptOnce (world : World) (id : PaneId) (accepts : Pane → Option (Decider × Charge)) :
    List Change :=
  match (world.facts.pane id).filter (·.isOpen) with
  | none => []
  | some status =>
    match accepts status.pane with
    | none => []
    | some (decider, charge) => record world status.pane (.all .once) decider charge

def consult (world : World) (id : PaneId) (rule : Rule) : List Change :=
  acceptOnce world id (Rules.accepts world rule)

def consultGrants (world : World) (id : PaneId) : List Change :=
  acceptOnce world id (Rules.granted world)

def endGrant (world : World) (grant : GrantId) : Step :=
  if world.state.grants.any (·.1 = grant) then ⟨[log (.grantEnded grant)], .done⟩
  else refuse (.noSuchGrant grant)

end Permit
