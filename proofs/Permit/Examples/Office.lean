import Permit.Examples.Setup

/-! A larger world for the examples: two servers, tool settings, and the default rules. -/

namespace Permit.Examples.Office

def tools (names : List String) : Definitions :=
  let properties := [("amount", .object []), ("body", .object []), ("cc", .object []),
    ("count", .object [("type", .string "integer")]), ("from", .object []), ("to", .object [])]
  { tools := names.map fun name =>
    (name, { name, description := "", schema := .object [("properties", .object properties)] }) }

/-- `post` is always from us, and only to an address that ends in `.com`. -/
def settings (budget : Nat := 128) : Settings :=
  let post : ToolRules :=
    { fixed := [("from", .string "me@example.com")], matches_ := [("to", .pattern ".com")] }
  { typedForMs := 60, smallAnswerBits := budget, roundTripAll := true, roundTripNames := true
    outcome := true
    servers := [("mail", { dataTools := ["inbox"], tools := [("post", post)] }),
      ("web", { dataTools := ["search"] })] }

def gives (handle : Handle) (tool text : String) : Event :=
  .returned ⟨handle, tool, false, []⟩ [{ outcome := .succeeded, text }]

/-- `$h1` holds a paste, `$h2` a mail, `$h3` a search's result, and `$h4` the `guests`, read from
the mail. The user has just spoken, so the budget is whole. -/
def office (mail := "Lunch") (budget : Nat := 128) : Run :=
  let query : Query := { question := "Who is coming?" }
  after {} [.configure (settings budget), .offer "mail" (tools ["inbox", "post", "send"]),
    .offer "web" (tools ["search"]), .pasted "secret" "",
    .agent (.call "inbox" []), gives 2 "inbox" mail, .agent (.call "search" []),
    gives 3 "search" "News", .agent (.query query),
    .answered 4 query (.ok ⟨guests, [.untrusted 2], true⟩), .heard "Pay ann@example.com"]

def calling (tool : String) (arguments : List (String × String)) : Operation :=
  .call tool (arguments.map fun (key, text) => (key, .string text))

def toGuests : Operation := .map 4 (.call "send" [("to", .string "$item")])

def effects (events : List Event) (run := office) : List Next :=
  ((after run events).history.drop run.history.length).map (·.step.next.bare)

end Permit.Examples.Office
