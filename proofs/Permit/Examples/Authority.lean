import Permit.Examples.Scenarios

/-! What lets a literal pass and what does not, checked by Lean's kernel. -/

namespace Permit.Examples

/-- Whether a call runs with no pane, after these events and in this conversation. -/
def passes (events : List Event) (operation : Operation) (conversation := talk) : Bool :=
  (effects (events ++ [.agent operation]) conversation).getLast? matches some (.run ..)

def passing (tool argument value : String) : Operation := .call tool [(argument, .string value)]

def accepting (operation : Operation) : List Event :=
  [.agent operation, answer 1 (.all .accept), .collect 1 false]

/-- The same words pass if they were heard, and not if they were remembered or typed over a message,
even where the conversation claims their block. -/
theorem remembered_word_is_gated :
    let bob := "bob@example.com"
    passes [.heard bob] (send bob) [⟨2, 0⟩] ∧ !passes [.typed bob] (send bob) [⟨2, 0⟩] ∧
      !passes [.retyped 1 bob] (send bob) [⟨2, 0⟩] := by
  decide +kernel

theorem expired_word_is_gated :
    passes [] (send "ann@example.com") [⟨1, 59⟩] ∧
      !passes [] (send "ann@example.com") [⟨1, 60⟩] := by
  decide +kernel

/-- Its pane quotes its own conversation's message, and says where the value was written. -/
theorem other_conversation_is_gated :
    let run := after (start "") [.heard "Hello", .agent (send "ann@example.com")] [⟨2, 0⟩]
    (panesOf run.history).map (·.instruction.map (·.text)) = [some "Hello"] ∧
      (panesOf run.history).flatMap (·.values.map (·.written.map (·.id))) = [some 1] := by
  decide +kernel

/-- A declared value passes with no conversation, for as long as it is declared. -/
theorem declared_value_passes :
    let declare := Event.configure { settings with declared := ["me@example.com"] }
    passes [declare] (send "me@example.com") [] ∧
      !passes [declare, .configure settings, .restore 2] (send "me@example.com") [⟨2, 0⟩] := by
  decide +kernel

/-- A value that was kept for `to` passes there, also in an array, and not at `cc`. -/
theorem other_argument_is_gated :
    let eve := "eve@example.net"
    passes (accepting (send "$h1")) (.call "send" [("to", .array [.string eve])]) ∧
      !passes (accepting (send "$h1")) (passing "send" "cc" eve) := by
  decide +kernel

/-- A `confirm` for the tool covers every argument. -/
theorem released_value_passes :
    passes (accepting (.confirm 1 "send")) (passing "send" "cc" "eve@example.net") := by
  decide +kernel

/-- Free text and amounts ask each time, except at `cc` of `fax`, which `keep` names. -/
theorem text_and_amounts_are_not_kept : ∀ value ∈ ["see you", "100"],
    !passes (accepting (passing "send" "cc" value)) (passing "send" "cc" value) ∧
      passes (accepting (passing "fax" "cc" value)) (passing "fax" "cc" value) := by
  decide +kernel

/-- Of a batch, only what every row has is kept. -/
theorem differing_rows_are_not_kept :
    let query : Query := { question := "Who is coming?" }
    let run := after (start "") <|
      [.agent (.query query), .answered 2 query (.ok ⟨guests, [], true⟩)] ++
      accepting (.map 2 (.call "send" [("cc", .string "me"), ("to", .string "$item")]))
    (run.facts.readables.map fun block => (block.label, block.datum.text)) =
      [(.confirmed (.argument "send" ["cc"]), "me"), (.typed, "Pay ann@example.com")] := by
  decide +kernel

end Permit.Examples
