import Permit.Examples.Office

/-! What a grant lets through and what it does not, checked by Lean's kernel. -/

namespace Permit.Examples.Office

/-- Whether the grants alone let this operation run. -/
def isGranted (run : Run) (operation : Operation) : Bool :=
  let pane := run.facts.state.counters.panes + 1
  !(ran (effects [.agent operation, .consultGrants pane, .collect pane false] run)).isEmpty

def pay (amount body : String) (to := "bob@example.com") : Operation :=
  calling "send" [("amount", amount), ("body", body), ("to", to)]

def grant : Grant :=
  { tool := "send", perDay := 1, free := [["body"]], servers := ["mail"],
    ceilings := [⟨["amount"], 50⟩] }

/-- The person has made `grant` on a payment to Bob. -/
def granted : Run :=
  after office [.agent (pay "20" "$h2"), answer 1 (.always grant []), .collect 1 false]

theorem grant_passes_like_calls :
    [pay "50" "Thanks", pay "0.5" "Re: $h2"].all (isGranted granted) := by
  decide +kernel

/-- Over the ceiling, to another, from another server, from a paste, with one more argument or one
fewer, and at another tool. -/
theorem grant_stops_other_calls :
    [pay "50.01" "Hi", pay "20" "Hi" "eve@example.net", pay "20" "$h3", pay "20" "$h1",
      calling "send" [("amount", "20"), ("cc", "eve"), ("to", "bob@example.com")],
      calling "send" [("to", "bob@example.com")],
      calling "post" [("amount", "20"), ("to", "bob@example.com")]].all (!isGranted granted ·) := by
  decide +kernel

/-- A note does not hide where its text came from. -/
theorem note_keeps_its_servers :
    isGranted (after granted [.agent (.remember "$h2" false)]) (pay "20" "$h6") ∧
      !isGranted (after granted [.agent (.remember "$h1" false)]) (pay "20" "$h6") := by
  decide +kernel

/-- A use keeps nothing, and is the day's last. -/
theorem uses_are_counted :
    let used := after granted [.agent (pay "1" "Hi"), .consultGrants 2, .collect 2 false]
    used.facts.readables = office.facts.readables ∧ usesToday (logOf used.history) 1 = 1 ∧
      !isGranted used (pay "1" "Hi") ∧ isGranted (after used [.day "2030-01-02"]) (pay "1" "Hi") := by
  decide +kernel

theorem ended_grant_stops : !isGranted (after granted [.endGrant 1]) (pay "50" "Thanks") := by
  decide +kernel

theorem model_makes_no_grant :
    effects [.agent (pay "20" "Hi"), .decide 1 1 (.always grant []) (.model "verifier")] =
      [.wait 1, .refused (.wrongDecider 1)] := by
  decide +kernel

/-- A grant that is made on a batch covers each row that was not left out, and each row is a use. -/
theorem batch_grants_its_rows :
    let made (perDay leftOut) := after office
      [.agent toGuests, answer 1 (.always { tool := "send", perDay } leftOut), .collect 1 false]
    isGranted (made 2 []) toGuests ∧ !isGranted (made 1 []) toGuests ∧
      isGranted (made 1 []) (send "bob@example.com") ∧
      !isGranted (made 1 [1]) (send "bob@example.com") := by
  decide +kernel

end Permit.Examples.Office
