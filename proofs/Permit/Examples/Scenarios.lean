import Permit.Examples.Setup

/-! Single runs, checked by Lean's kernel. -/

namespace Permit.Examples

/-- The effects of these events, once `$h1` holds an attacker's address. -/
def effects (events : List Event) (conversation := talk) : List Next :=
  ((after (start "eve@example.net") events conversation).history.drop 4).map
    (·.step.next.bare)

/-- A planted address is stopped at the gate, as a handle and as a literal. -/
theorem injection_is_blocked :
    effects [.agent (send "$h1"), answer 1 (.all .reject), .collect 1 false,
        .agent (send "eve@example.net"), .collect 2 true] =
      [.wait 1, .done, .reply .declined, .wait 2, .reply .pending] := by
  decide +kernel

theorem typed_value_passes :
    ran (effects [.agent (send "ann@example.com")]) = [sent "ann@example.com"] := by
  decide +kernel

/-- A confirmed value is reused as a literal with no pane, but not as a handle or at another
tool. -/
theorem confirmation_is_reused :
    let effects := effects [.agent (send "$h1"), answer 1 (.all .accept), .collect 1 false,
      .agent (send "eve@example.net"), .agent (send "$h1"),
      .agent (.call "fax" [("to", .string "eve@example.net")])]
    ran effects = [sent "eve@example.net", sent "eve@example.net"] ∧
      effects.drop 4 = [.wait 2, .wait 3] := by
  decide +kernel

/-- A late decision is used when the agent asks again, and only that once. -/
theorem late_decision_runs_once :
    let effects := effects [.agent (send "$h1"), .collect 1 true, answer 1 (.all .once),
      .agent (send "$h1"), .collect 1 true, .agent (send "eve@example.net")]
    ran effects = [sent "eve@example.net"] ∧
      effects.drop 4 = [.reply (.issued 2 none), .wait 2] := by
  decide +kernel

/-- The call is aborted, and not even the value that was accepted is kept. -/
theorem aborted_call_keeps_nothing :
    effects [.agent (.call "send" [("to", .array [.string "bob@example.com", .string "$h1"])]),
        answer 1 (.each [.accept, .reject]), .collect 1 false, .agent (send "bob@example.com")] =
      [.wait 1, .done, .reply .declined, .wait 2] := by
  decide +kernel

/-- Several notes share a pane, and are decided one by one. -/
theorem notes_are_kept_one_by_one :
    let events := [.agent (.rememberAll ["Tea at four", "Mail $h1"] true),
      answer 1 (.each [.accept, .reject]), .collect 1 false]
    (effects events).getLast? = some (.reply (.kept 1 2)) ∧
      (after (start "eve@example.net") events).facts.readables.map (·.datum.text) =
        ["Tea at four", "Pay ann@example.com"] := by
  decide +kernel

/-- One pane and one decision cover a whole `map`. -/
theorem map_runs_each_call :
    let query : Query := { question := "Who is coming?" }
    ran (effects [.agent (.query query), .answered 2 query (.ok ⟨guests, [], true⟩),
        .agent (.map 2 (.call "send" [("to", .string "$item")])), answer 1 (.all .once),
        .collect 1 false]) =
      [sent "ann@example.com", sent "bob@example.com"] := by
  decide +kernel

/-- A confirmation lets nothing through once its lease has run out. -/
theorem lapsed_value_is_gated :
    (effects [.agent (send "$h1"), answer 1 (.all .accept), .lapse 2,
      .agent (send "eve@example.net")]).getLast? = some (.wait 2) := by
  decide +kernel

/-- A typed value that is forgotten while the pane waits stops the accepted call. -/
theorem forgotten_value_stops_call :
    (effects [.agent (.call "send" [("to", .array [.string "ann@example.com", .string "$h1"])]),
      answer 1 (.all .accept), .forget 1, .collect 1 false]).getLast? =
        some (.reply .declined) := by
  decide +kernel

end Permit.Examples
