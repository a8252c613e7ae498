import Permit.Model.Step.Panes

/-! Pinning a server's definitions, and withholding later changes until the owner confirms them. -/

namespace Permit

def setPin (policy : Policy) (server : String) (pin : Pin) : Change :=
  setPolicy { policy with pins := mapInsert server pin policy.pins }

/-- Puts changed definitions to the owner, in place of any `earlier` pane about that server. -/
def askToRepin (world : World) (server : String) (pin : Pin) (offered : Definitions)
    (earlier : Option PaneId) : List Change :=
  earlier.toList.map (close · .stale) ++
    if pin.definitions ≠ offered ∧ pin.refused ≠ some offered then
      let pane := newPane world (.server server) (.definitions server pin.definitions offered) [] []
      (openAmong (world.state.livePanes.filter (some ·.1 ≠ earlier))
        (world.state.ran.filter (some ·.1 ≠ earlier)) pane).changes
    else []

def Subject.offers : Subject → Definitions → Bool
  | .definitions _ _ shown, offered => shown = offered
  | _, _ => false

def offer (world : World) (server : String) (offered : Definitions) : List Change :=
  if (world.policy.settings.servers.lookup server).isNone then [] else
  match world.policy.pins.lookup server with
  | none =>
    [notify (.pinned server offered.tools.length) none, setPin world.policy server ⟨offered, none⟩]
  | some pin =>
    let earlier := world.livePane (.server server)
    if earlier.any (·.pane.subject.offers offered) then []
    else askToRepin world server pin offered (earlier.map (·.pane.id))

def settleDefinitions (policy : Policy) (subject : Subject) (answer : Answer) : List Change :=
  match subject with
  | .definitions server _ offered =>
    match policy.pins.lookup server, answer with
    | some _, .all .accept => [setPin policy server ⟨offered, none⟩]
    | some pin, .all .reject => [setPin policy server { pin with refused := offered }]
    | _, _ => []
  | _ => []

end Permit
