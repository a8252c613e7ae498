import Permit.Examples.Office

/-! Running on acceptance, rows left out and tool settings, checked by Lean's kernel. -/

namespace Permit.Examples.Office

/-- The call runs on acceptance and not again. The agent's repeat gets its handle and outcome. -/
theorem acceptance_runs_once :
    let effects := effects [.agent (send "$h2"), .collect 1 true, answer 1 (.all .once),
      .runAccepted 1, .runAccepted 1, gives 5 "send" "Sent", .agent (send "$h2"), .runAccepted 1]
    ran effects = [sent "Lunch"] ∧
      effects.drop 6 = [.reply (.issued 5 (some .succeeded)), .done] := by
  decide +kernel

theorem row_is_left_out :
    ran (effects [.agent toGuests, answer 1 (.except [0]), .collect 1 false]) =
      [sent "bob@example.com"] := by
  decide +kernel

/-- A fixed argument is added with no pane, and the agent cannot name it. -/
theorem fixed_argument_is_added :
    ran (effects [.agent (calling "post" [("to", "ann@example.com")]),
        .agent (calling "post" [("from", "ann@example.com"), ("to", "ann@example.com")])]) =
      [("post", [("from", .string "me@example.com"), ("to", .string "ann@example.com")])] := by
  decide +kernel

/-- A value that fails `match` gets no pane on which it could be accepted. -/
theorem unmatched_value_is_stopped :
    effects [.agent (calling "post" [("to", "eve@example.net")]),
        .agent (calling "post" [("to", "$h2")])] =
      [.reply (.invalid (.notAllowed (.unmatched "to"))), .reply (.stopped false)] := by
  decide +kernel

/-- Nor does an earlier acceptance outlast a new `match`. -/
theorem later_match_stops_call :
    let post := calling "post" [("to", "eve@example.net")]
    let lax := Event.configure { settings with servers := [("mail", {})] }
    let strict := Event.configure
      { settings with
        servers := [("mail", { tools := [("post", { matches_ := [("to", .pattern ".com")] })] })] }
    (ran (effects [lax, .agent post, answer 1 (.all .once), .agent post])).length = 1 ∧
      ran (effects [lax, .agent post, answer 1 (.all .once), strict, .runAccepted 1, .agent post]) =
        [] := by
  decide +kernel

theorem digits_become_a_number :
    ran (effects [.agent (calling "inbox" [("count", "12.0"), ("to", "12")])]) =
      [("inbox", [("count", .number "12"), ("to", .string "12")])] := by
  decide +kernel

end Permit.Examples.Office
