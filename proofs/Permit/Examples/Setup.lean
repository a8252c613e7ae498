import Permit.Spec.Play

/-! A small world for the examples: one mail server, with a data tool and a sensitive one. -/

namespace Permit.Examples

def words (text : String) : List (List Char) := text.toList.splitOn ' '

def guests : Json := .array [.string "ann@example.com", .string "bob@example.com"]

/-- Stand-ins for the trusted functions. The only JSON text that they know is that of `guests`, and
a pattern is how a value must end. -/
def env : Env where
  codec := ⟨fun _ => guests, fun _ => "[guests]"⟩
  isTypedValue typed value := (words typed).contains value.toList
  isOneWord text := !text.toList.contains ' '
  readsAsNumber text := text.toList.all Char.isDigit
  isAlphanumeric := Char.isAlphanum
  checkArguments _ _ := none
  checkTemplate _ _ := none
  checkPath _ := none
  isMatch
    | .pattern ending, text => ending.toList.isSuffixOf text.toList
    | .origin _, _ => false
  search blocks _ _ _ := blocks.map (·.id)
  searchKept blocks _ _ _ := blocks.map (·.id)
  digest pane := pane.id

def settings : Settings :=
  let rules : ServerRules := { dataTools := ["read"], tools := [("fax", { keep := ["cc"] })] }
  { typedForMs := 60, servers := [("mail", rules)] }

def definitions : Definitions :=
  let schema : Json := .object [("properties", .object [("cc", .object []), ("to", .object [])])]
  { tools := ["fax", "read", "send"].map fun name => (name, { name, description := "", schema }) }

/-- The conversation of `start`, just after its one message. -/
def talk : List TypedMessage := [⟨1, 0⟩]

def after (run : Run) (events : List Event) (conversation := talk) : Run :=
  events.foldl (·.advance env { conversation } ·) run

theorem after_reaches (run : Run) (events : List Event) : Reaches env run (after run events) :=
  events.foldlRecOn _ .start fun _ reaches event _ => reaches.advance _ event

/-- The user has asked for something, and has pasted a mail, which `$h1` holds. -/
def start (mail : String) : Run :=
  after {} [.configure settings, .offer "mail" definitions, .heard "Pay ann@example.com",
    .pasted mail ""]

def send (to : String) : Operation := .call "send" [("to", .string to)]

def answer (pane : PaneId) (answer : Answer) : Event := .decide pane pane answer (.person .terminal)

/-- The tools that ran, with their arguments. -/
def ran (effects : List Next) : List (String × Arguments) :=
  effects.flatMap fun
    | .run _ calls => calls.map fun call => (call.name, call.arguments)
    | _ => []

def sent (to : String) : String × Arguments := ("send", [("to", .string to)])

end Permit.Examples
