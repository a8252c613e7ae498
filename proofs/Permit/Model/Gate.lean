import Permit.Model.Schema
import Permit.Model.Template

/-! The gate: which values a call carries, and which of them need a decision. -/

namespace Permit

/-- Whether the tool is gated as a sensitive one. -/
def isGuarded (world : World) (tool : Tool) : Bool :=
  !tool.isData || world.policy.settings.strictDataTools

def literalStanding (world : World) (tool : Tool) (datum : Datum) : Standing :=
  if !isGuarded world tool then .dataLiteral else
  match world.confirmed (.tool tool.name) datum with
  | some id => .confirmed id
  | none =>
    if world.community.promotes tool.name datum then .community else
    match world.typed datum.text with
    | some id => if world.policy.settings.firstUse then .firstUse id else .typed id
    | none => .unknown

def needsPane (world : World) (tool : Tool) (values : List PaneValue) : Bool :=
  values.any (·.standing.isGated) || tool.confirmsEveryCall ||
    (values.isEmpty && isGuarded world tool && !tool.allowsEmptyCalls)

/-- Collects the leaves and undeclared keys of one call. Each starts out gated. -/
structure Walk where
  codec : Codec
  call : Nat
  marks : Marks

namespace Walk

def leaf (walk : Walk) (at_ : String) (isKey : Bool) (datum : Datum) (from_ : List UntrustedId) :
    PaneValue :=
  { call := walk.call, at_, isKey, datum, standing := .fromHandle, from_, confirmedBefore := false }

def origin (walk : Walk) (at_ : String) (from_ : List UntrustedId) : List UntrustedId :=
  (walk.marks.lookup at_).getD from_

mutual
def value (walk : Walk) (at_ : String) (place : Place) (from_ : List UntrustedId) :
    Json → List PaneValue
  | .object all =>
    if all.isEmpty then [walk.leaf at_ false (.of walk.codec (.object [])) (walk.origin at_ from_)]
    else members walk at_ place (walk.origin at_ from_) all
  | .array all =>
    if all.isEmpty then [walk.leaf at_ false (.of walk.codec (.array [])) (walk.origin at_ from_)]
    else elements walk at_ place (walk.origin at_ from_) 0 all
  | leaf => [walk.leaf at_ false (.of walk.codec leaf) (walk.origin at_ from_)]
def elements (walk : Walk) (at_ : String) (place : Place) (from_ : List UntrustedId) (index : Nat) :
    List Json → List PaneValue
  | [] => []
  | element :: rest =>
    value walk (elementPointer at_ index) (place.element index) from_ element ++
      elements walk at_ place from_ (index + 1) rest
def members (walk : Walk) (at_ : String) (place : Place) (from_ : List UntrustedId) :
    Arguments → List PaneValue
  | [] => []
  | (key, member) :: rest =>
    (if place.declares key then [] else [walk.leaf (pointer at_ key) true (.string key) from_]) ++
      (value walk (pointer at_ key) (place.member key) from_ member ++
        members walk at_ place from_ rest)
end

end Walk

def exceedsLimits (values : List PaneValue) : Bool :=
  values.length > CALL_VALUES ||
    (values.map fun value => value.at_.utf8ByteSize + value.datum.text.utf8ByteSize).sum >
      BLOCK_BYTES

def leaves (codec : Codec) (tool : ToolDefinition) (calls : List Resolved) : List PaneValue :=
  let root := Place.ofRoot tool.schema
  calls.zipIdx.flatMap fun (call, index) =>
    Walk.members ⟨codec, index, call.from_⟩ "" root [] call.arguments

def listingIfGated (world : World) (tool : Tool) (standing : Standing) (datum : Datum) :
    Option Listing :=
  if standing.isGated then world.community.listing (.tool tool.name) datum else none

def judge (world : World) (tool : Tool) (value : PaneValue) : PaneValue :=
  if value.from_.isEmpty then
    let standing := literalStanding world tool value.datum
    { value with
      standing, confirmedBefore := standing matches .confirmed _,
      listing := listingIfGated world tool standing value.datum }
  else
    { value with
      confirmedBefore := (world.confirmed (.tool tool.name) value.datum).isSome
      listing := listingIfGated world tool value.standing value.datum }

/-- The values of these calls, each with its standing. -/
def callValues (world : World) (tool : Tool) (calls : List Resolved) :
    Except Obstacle (List PaneValue) :=
  let values := leaves world.env.codec tool.definition calls
  if exceedsLimits values then .error .tooLarge else .ok (values.map (judge world tool))

/-- The values that a `confirm` puts to the user: the whole for reading, or else its leaves and
keys. -/
def releaseValues (world : World) (scope : Scope) (datum : Datum) (from_ : UntrustedId) :
    Except Obstacle (List PaneValue) :=
  let walk : Walk := ⟨world.env.codec, 0, []⟩
  let values := match scope with
    | .read => [walk.leaf "" false datum [from_]]
    | .tool _ => walk.value "" (.ofRoot .null) [from_] (datum.toJson world.env.codec)
  if exceedsLimits values then .error .tooLarge else
  .ok (values.map fun value =>
    { value with
      confirmedBefore := (world.confirmed scope value.datum).isSome
      listing := world.community.listing scope value.datum })

end Permit
