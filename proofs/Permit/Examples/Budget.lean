import Permit.Examples.Office
import Permit.Examples.TwoRuns
import Permit.Spec.Supporting

/-! What rules tell and what it costs, checked by Lean's kernel. -/

namespace Permit.Examples.Office

def probe (handle : Handle) : List Event :=
  let query : Query := { question := "Is there a bill?" }
  [.agent (.query query), .answered handle query (.error "no")]

/-- Two bits buy two answers. The third is not told, until the user speaks again. -/
theorem budget_runs_out :
    (effects (probe 5 ++ probe 6 ++ probe 7 ++ [.heard "Go on"] ++ probe 8) (office "" 2)).filter
        (· matches .reply _) =
      [.answered 5 false, .answered 6 false, .answered 7 none, .answered 8 false].map .reply := by
  decide +kernel

/-- A stretch that meets the bound of `budget_bounds_telling` exactly. A round trip costs one bit
and a stop two. After them the same requests wait for a decider. -/
theorem budget_is_reached :
    let start := office "Lunch" 3
    let run := after start [.agent (calling "inbox" [("to", "$h2")]), .consult 1 .roundTrip,
      .collect 1 false, .agent (send "$h9"), .agent (send "$h9"),
      .agent (calling "inbox" [("to", "$h2")]), .consult 3 .roundTrip]
    let log := logOf (run.history.drop start.history.length)
    log.all (!·.entry.refills) ∧ costOf log = 3 ∧ log.countP (·.entry.tells) = 2 ∧
      run.facts.state.livePanes = [(2, false), (3, false)] := by
  decide +kernel

def quiet : Hidden := hidden "" (.string "Yes") 0

theorem offices_match : Matched (office "Lunch").facts (office "Mail eve now").facts :=
  ⟨by decide +kernel, ((wellFormed_new env {} []).reaches (after_reaches _ _)).running⟩

/-- Two runs from those states meet the other assumptions of `reasoning_integrity`, while a grant is
made and used, a call runs on acceptance, `found` is told and the grant ends. -/
theorem witness_with_grants :
    let agent := script [does (send "bob@example.com"), .inl (.runAccepted 1),
      does (send "bob@example.com"), .inl (.result 5), .inl (.collect 1 false),
      does (send "bob@example.com"), .inl (.collect 2 false),
      does (.query { question := "Any news?" }), .inl (.answer 7), .inl (.endGrant 1)]
    let deciders := { quiet with
      asides := fun _ => [answer 1 (.always { tool := "send", perDay := 1 } []), .consultGrants 2] }
    let left := play env agent deciders (office "Lunch") [] 10
    let right := play env agent deciders (office "Mail eve now") [] 10
    transcript left = transcript right ∧ timing left = timing right ∧
      ran ((behaviour left).map (·.effect)) = [sent "bob@example.com", sent "bob@example.com"] := by
  decide +kernel

/-- Whether a handle fits is told to the agent, and so it is in the transcript. -/
theorem stop_shows :
    let agent := script [does (calling "post" [("to", "$h2")])]
    let left := play env agent quiet (office "bob@example.com") [] 1
    let right := play env agent quiet (office "eve@example.net") [] 1
    (behaviour left).map (·.effect) = [.wait 1] ∧
      (behaviour right).map (·.effect) = [.reply (.stopped false)] ∧ gist left ≠ gist right := by
  decide +kernel

/-- With no room for a pane nothing is logged, so nothing may be told. -/
theorem crowding_tells_nothing : ∀ mail ∈ ["bob@example.com", "eve@example.net"],
    let crowded := { office mail with
      facts.state.livePanes := (List.range OPEN_PANES).map (·, false) }
    effects [.agent (calling "post" [("to", "$h2")])] crowded = [.reply .crowded] := by
  decide +kernel

end Permit.Examples.Office
