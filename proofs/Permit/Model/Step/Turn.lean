import Permit.Model.Event

/-! The changes and effects that steps are made of. -/

namespace Permit

def log (entry : Entry) : Change := ⟨entry, [], .none⟩

def notify (message : Message) (quote : Option String) : Change :=
  ⟨.notice, [], .notice ⟨message, quote.map excerpt⟩⟩

def close (pane : PaneId) (closing : Closing) : Change := log (.closed pane closing)

def setPolicy (policy : Policy) : Change := ⟨.policy, [], .policy policy⟩

/-- `earlier` counts the readable blocks that this step has stored already. -/
def storeReadable (state : State) (earlier : Nat) (label : Label) (basis : Basis) (datum : Datum)
    (parents : List BlockRef) : Change :=
  let id := state.counters.readable + earlier + 1
  ⟨.readable id label basis datum.jsonType state.day, parents, .readable datum⟩

/-- `earlier` counts the untrusted blocks that this step has stored already. -/
def storeUntrusted (state : State) (earlier : Nat) (handle : Option Handle) (origin : Origin)
    (payload : Payload) (parents : List BlockRef) : Change :=
  let id := state.counters.untrusted + earlier + 1
  ⟨.untrusted id handle origin payload.datum.jsonType state.day payload.bytes, parents,
    .untrusted payload⟩

def untrustedRefs (ids : List UntrustedId) : List BlockRef := ids.map .untrusted

def invalid (complaint : Complaint) : Step := ⟨[], .reply (.invalid complaint)⟩

def unknownTool (name : String) : Step := invalid (.unknownTool (excerpt name))

def refuse (refusal : Refusal) : Step := ⟨[], .refused refusal⟩

/-- The same step, with these changes made first. -/
def Step.after (step : Step) (earlier : List Change) : Step := ⟨earlier ++ step.changes, step.next⟩

end Permit
