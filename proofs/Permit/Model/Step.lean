import Permit.Model.Step.Deciding
import Permit.Model.Step.Memory
import Permit.Model.Step.Notes
import Permit.Model.Step.Pins
import Permit.Model.Step.Publishing
import Permit.Model.Step.Results
import Permit.Model.Step.Resume

/-! The step function: one event in, changes and one effect out. -/

namespace Permit

/-- An operation that no pane is waiting for. -/
def begin (world : World) (request : Request) : Operation → Step
  | .recall words limit => ⟨[], .reply (recall world words limit)⟩
  | .query asked => query world asked
  | .show text => showText world text
  | .confirm handle tool => confirm world request handle tool
  | .remember text ask => remember world request text ask
  | .rememberAll texts ask => rememberAll world request texts ask
  | .forget id => forget world id
  | .schema tool => schema world tool
  | .call tool arguments => call world request tool arguments
  | .map list (.call tool arguments) => mapCall world request list tool arguments
  | .map list (.remember text) => mapRemember world list text

def operate (world : World) (operation : Operation) : Step :=
  match operation.check with
  | some complaint => invalid complaint
  | none =>
    match world.livePane (.agent operation) with
    | some status => resume world status false
    | none => begin world (.agent operation) operation

def onlyIf (condition : Prop) [Decidable condition] (change : Change) : Step :=
  ⟨if condition then [change] else [], .done⟩

def step (world : World) (event : Event) : Step :=
  let state := world.state
  match event with
  | .agent operation => operate world operation
  | .collect pane over => collect world pane over
  | .answered handle query finding => answered world handle query finding
  | .returned job results => returned world job results
  | .decide pane digest answer decider => decidePane world pane digest answer decider
  | .typed text => typed world .keyboard text
  | .heard text => typed world .conversation text
  | .pasted text about => pasted world text about
  | .forget id => ownerForgets world id
  | .restore id => restore world id
  | .retyped id text => retyped world id text
  | .deposit brought => deposit world brought
  | .review blocks => review world blocks
  | .publish id warnings => publish world id warnings
  | .pin id pinned => pin world id pinned
  | .recallPinned => ⟨[], .reply (recallPinned world)⟩
  | .consult pane rule => ⟨consult world pane rule, .done⟩
  | .consultGrants pane => ⟨consultGrants world pane, .done⟩
  | .runAccepted pane => runAhead world pane
  | .endGrant grant => endGrant world grant
  | .unanswered pane => onlyIf (state.livePanes.lookup pane = some false) (close pane .unanswered)
  | .configure settings => ⟨configure world settings, .done⟩
  | .offer server definitions => ⟨offer world server definitions, .done⟩
  | .notice message quote => ⟨[notify (.given message) quote], .done⟩
  | .day day => onlyIf (day ≠ state.day) (log (.day day))
  | .lapse through =>
    onlyIf (state.lapsedThrough < through ∧ through ≤ state.counters.readable)
      (log (.lapsed through))
  | .expire pane =>
    onlyIf (state.livePanes.lookup pane).isSome
      (close pane ((state.ran.lookup pane).elim .expired (.ran ·.handle)))
  | .evict through bytes only =>
    onlyIf (state.evictedThrough < through ∧ through ≤ state.counters.untrusted)
      (log (.evicted through bytes only))
  | .abandon handle => ⟨abandon world handle, .done⟩

end Permit
