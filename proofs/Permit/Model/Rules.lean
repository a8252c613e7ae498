import Permit.Model.Roots

/-! The rules and grants that may accept a pane for the owner. -/

namespace Permit.Rules

def DATE_BITS : Nat := 22
def BITS_PER_DIGIT : Nat := 4
def ID_BYTES : Nat := 256

/-- The bits that the answer would release. -/
def smallAnswer (world : World) (pane : Pane) : Option Nat := do
  let _ ← world.policy.settings.smallAnswerBits
  let (.agent (.confirm _ none), [value]) := (pane.request, pane.values) | none
  let source ← value.from_.head?.bind pane.source
  match source.origin, value.datum.jsonType with
  | .reader _ (others + 1) _, _ => some (others.log2 + 1)
  | _, .boolean => some 1
  | _, .number => some (BITS_PER_DIGIT * value.datum.text.utf8ByteSize)
  | _, _ => if value.datum.isDate then some DATE_BITS else none

/-- What a block was made from, if all of it is the output of `tool`'s server. -/
def ownOutput (world : World) (tool : Tool) (block : UntrustedId) : Option Roots :=
  (roots world block).filter fun roots => !roots.hasOwnWords && roots.servers.all (· = tool.server)

def isMadeOf (value : PaneValue) (isAllowed : Char → Bool) : Bool :=
  let text := value.datum.text.toList
  !value.isKey && (value.datum.jsonType = .string || value.datum.jsonType = .number) &&
    !text.isEmpty && value.datum.text.utf8ByteSize ≤ ID_BYTES && text.all isAllowed &&
    !(text.zip text.tail).contains ('.', '.')

def isOfAnId (c : Char) : Bool := c.isAlphanum || ['-', '_', '.', ':', '@', '+', '='].contains c

def isLetter (c : Char) : Bool :=
  [(0xC0, 0x24F), (0x386, 0x52F), (0x3041, 0x3096), (0x30A1, 0x30FC), (0x4E00, 0x9FFF),
    (0xAC00, 0xD7A3)].any fun (first, last) => first ≤ c.toNat && c.toNat ≤ last

def isOfAName (c : Char) : Bool := isOfAnId c || [' ', '\'', ',', '&'].contains c || isLetter c

def occurs (part : List Char) : List Char → Bool
  | [] => part.isEmpty
  | first :: rest => part.isPrefixOf (first :: rest) || occurs part rest

def hasLeaf (codec : Codec) (document : Json) (text : String) : Bool :=
  document.nodes.any fun
    | .array _ | .object _ => false
    | leaf => (Datum.of codec leaf).text = text

def saysUrl (word : String) : Bool :=
  let backwards := (word.toList.map Char.toLower).reverse.dropWhile (· = 's')
  ["url", "uri", "iri", "href", "link"].any fun name =>
    name.toList.isPrefixOf backwards.reverse || name.toList.reverse.isPrefixOf backwards

/-- Whether the schema names or formats anything as a URL. -/
def takesUrls (schema : Json) : Bool :=
  schema.nodes.any fun
    | .object members => members.any fun
      | (key, .string format) => saysUrl key || (key = "format" && saysUrl format)
      | (key, _) => saysUrl key
    | _ => false

/-- Whether the tool takes a URL at any argument that is neither fixed nor held by `match`. -/
def takesOpenUrls (tool : Tool) : Bool :=
  let isOpen (name : String) := !tool.isFixed name && !tool.matches_.any (·.1 = name)
  takesUrls <| match tool.definition.schema with
    | .object members => .object <| members.map fun
      | ("properties", .object properties) =>
        ("properties", .object (properties.filter (isOpen ·.1)))
      | other => other
    | other => other

/-- Whether the value's argument has a `match` setting, and the value fits it. -/
def isMatched (env : Env) (tool : Tool) (value : PaneValue) : Bool :=
  tool.matches_.any fun (name, setting) =>
    value.argument.any (·.liesWithin name) && env.isMatch setting value.datum.text

/-- The bits that would go back to the server. -/
def roundTrip (world : World) (pane : Pane) : Option Nat := do
  let .call name _ _ := pane.subject | none
  let tool ← world.policy.tool name
  let settings := world.policy.settings
  guard ((settings.roundTripAll || settings.roundTrip.contains tool.name) && tool.isData &&
    !tool.confirmsEveryCall)
  let mayFetch := takesOpenUrls tool
  let bits ← pane.gated.mapM fun (value, _) => do
    let [block] := value.from_ | none
    let output ← ownOutput world tool block
    let (codec, text) := (world.env.codec, value.datum.text)
    let isField := output.outputs.any fun it => (it.documents codec).any (hasLeaf codec · text)
    let occurs := isField || output.outputs.any (occurs text.toList ·.datum.text.toList)
    guard (if isMatched world.env tool value then occurs else
      !mayFetch && (output.byPath && isMadeOf value isOfAnId && isField ||
        settings.roundTripNames && !output.isGuess && isMadeOf value isOfAName && occurs))
    return 8 * text.utf8ByteSize
  if bits.sum > 0 then some bits.sum else none

def withinBudget (world : World) (decider : Decider) (bits : Nat) : Option (Decider × Charge) :=
  if world.state.affords world.policy.settings bits then some (decider, .spends bits) else none

/-- The rule as this pane's decider, and what it costs, if it accepts the pane and the budget
allows. -/
def accepts (world : World) (rule : Rule) (pane : Pane) : Option (Decider × Charge) :=
  match rule with
  | .smallAnswers =>
    (smallAnswer world pane).bind fun bits =>
      withinBudget world (.rule rule bits) (max bits YES_OR_NO)
  | .roundTrip =>
    (roundTrip world pane).bind fun bits => withinBudget world (.rule rule bits) YES_OR_NO

/-- Whether this live grant covers the pane, and has the uses left. -/
def isCovered (facts : Facts) (pane : Pane) (live : GrantId × GrantUse) : Bool :=
  (facts.pane live.1).any fun shown => shown.decision.any fun decision =>
    decision.answer.grant.any fun grant =>
      live.2.usedToday + pane.rows ≤ grant.perDay &&
        grant.covers shown.pane decision.answer.leftOut pane &&
        !pane.repeatsAny shown.pane decision.answer.leftOut.contains

/-- Whether one of these calls ran on acceptance, and the agent has not collected it. -/
def hasJustRun (world : World) (tool : Tool) (pane : Pane) : Bool :=
  world.state.ran.any fun ran => (world.facts.pane ran.1).any fun earlier =>
    earlier.pane.subject.calls tool.name && pane.repeatsAny earlier.pane fun _ => true

/-- Like `accepts`, for the oldest live grant that covers the pane. -/
def granted (world : World) (pane : Pane) : Option (Decider × Charge) :=
  match pane.subject with
  | .call name _ _ =>
    ((world.policy.tool name).filter fun tool =>
      !tool.confirmsEveryCall && !hasJustRun world tool pane).bind fun tool =>
      (world.state.grants.find? fun live =>
        live.2.tool = tool.name && isCovered world.facts pane live).bind fun live =>
          withinBudget world (.grant live.1 pane.rows) YES_OR_NO
  | _ => none

end Permit.Rules
