import Permit.Model.Conversation
import Permit.Model.Keeping
import Permit.Model.Schema
import Permit.Model.Template

/-! The gate: which values a call carries, and which of them need a decision. -/

namespace Permit

/-- Whether the tool is gated as a sensitive one. -/
def isGuarded (world : World) (tool : Tool) : Bool :=
  !tool.isData || world.policy.settings.strictDataTools

/-- The live copy that is confirmed for all of `tool`, or else for this argument. -/
def confirmation (world : World) (tool : Tool) (argument : Option Argument) (datum : Datum) :
    Option ReadableId :=
  (world.confirmed (.tool tool.name) datum).or
    (argument.bind fun argument => world.confirmed (.argument tool.name argument) datum)

def literalStanding (world : World) (tool : Tool) (argument : Option Argument) (datum : Datum) :
    Standing :=
  if !isGuarded world tool then .dataLiteral else
  match confirmation world tool argument datum with
  | some id => .confirmed id
  | none =>
    if world.community.promotes tool.name datum then .community else
    match world.typed datum.text with
    | some id => if world.policy.settings.firstUse then .firstUse id else .typed id
    | none => .unknown

def needsPane (world : World) (tool : Tool) (values : List PaneValue) : Bool :=
  values.any (·.standing.isGated) || tool.confirmsEveryCall ||
    (values.isEmpty && isGuarded world tool && !tool.allowsEmptyCalls)

/-- A place in a call's arguments. It has no `argument` from the first undeclared key on. -/
structure Spot where
  place : Place
  argument : Option Argument

def Spot.member (spot : Spot) (key : String) : Spot :=
  ⟨spot.place.member key, if spot.place.declares key then spot.argument.map (· ++ [key]) else none⟩

def Spot.element (spot : Spot) (index : Nat) : Spot := ⟨spot.place.element index, spot.argument⟩

/-- Collects the leaves and undeclared keys of one call. Each starts out gated. -/
structure Walk where
  codec : Codec
  call : Nat
  marks : Marks

namespace Walk

def leaf (walk : Walk) (at_ : String) (argument : Option Argument) (isKey : Bool) (datum : Datum)
    (from_ : List UntrustedId) : PaneValue :=
  { call := walk.call, at_, isKey, datum, standing := .fromHandle, from_, confirmedBefore := false
    target := argument.map fun argument => { argument } }

def origin (walk : Walk) (at_ : String) (from_ : List UntrustedId) : List UntrustedId :=
  (walk.marks.lookup at_).getD from_

mutual
def value (walk : Walk) (at_ : String) (spot : Spot) (from_ : List UntrustedId) :
    Json → List PaneValue
  | .object all =>
    if all.isEmpty then
      [walk.leaf at_ spot.argument false (.of walk.codec (.object [])) (walk.origin at_ from_)]
    else members walk at_ spot (walk.origin at_ from_) all
  | .array all =>
    if all.isEmpty then
      [walk.leaf at_ spot.argument false (.of walk.codec (.array [])) (walk.origin at_ from_)]
    else elements walk at_ spot (walk.origin at_ from_) 0 all
  | leaf => [walk.leaf at_ spot.argument false (.of walk.codec leaf) (walk.origin at_ from_)]
def elements (walk : Walk) (at_ : String) (spot : Spot) (from_ : List UntrustedId) (index : Nat) :
    List Json → List PaneValue
  | [] => []
  | element :: rest =>
    value walk (elementPointer at_ index) (spot.element index) from_ element ++
      elements walk at_ spot from_ (index + 1) rest
def members (walk : Walk) (at_ : String) (spot : Spot) (from_ : List UntrustedId) :
    Arguments → List PaneValue
  | [] => []
  | (key, member) :: rest =>
    (if spot.place.declares key then []
      else [walk.leaf (pointer at_ key) none true (.string key) from_]) ++
      (value walk (pointer at_ key) (spot.member key) from_ member ++
        members walk at_ spot from_ rest)
end

end Walk

def exceedsLimits (values : List PaneValue) : Bool :=
  values.length > CALL_VALUES ||
    (values.map fun value => value.at_.utf8ByteSize + value.datum.text.utf8ByteSize).sum >
      BLOCK_BYTES

def leaves (codec : Codec) (tool : ToolDefinition) (calls : List Resolved) : List PaneValue :=
  let root : Spot := ⟨.ofRoot tool.schema, some []⟩
  calls.zipIdx.flatMap fun (call, index) =>
    Walk.members ⟨codec, index, call.from_⟩ "" root [] call.arguments

def listingIfGated (world : World) (tool : Tool) (standing : Standing) (datum : Datum) :
    Option Listing :=
  if standing.isGated then world.community.listing (.tool tool.name) datum else none

def judge (world : World) (tool : Tool) (value : PaneValue) : PaneValue :=
  let standing :=
    if value.from_.isEmpty then literalStanding world tool value.argument value.datum
    else value.standing
  { value with
    standing
    confirmedBefore :=
      if value.from_.isEmpty then standing matches .confirmed _
      else (confirmation world tool value.argument value.datum).isSome
    listing := listingIfGated world tool standing value.datum
    written := if standing = .unknown then world.written value.datum.text else none }

/-- A value with its standing and its target, among `all` the values of so many `rows`. -/
def assess (world : World) (tool : Tool) (all : List PaneValue) (rows : Nat) (value : PaneValue) :
    PaneValue :=
  mark world.env tool all rows (judge world tool value)

/-- The values of these calls, each with its standing. -/
def callValues (world : World) (tool : Tool) (calls : List Resolved) :
    Except Obstacle (List PaneValue) :=
  let values := leaves world.env.codec tool.definition calls
  if exceedsLimits values then .error .tooLarge else
  .ok (values.map (assess world tool values calls.length))

/-- The values that a `confirm` puts to the user: the whole for reading, or else its leaves and
keys. -/
def releaseValues (world : World) (scope : Scope) (datum : Datum) (from_ : UntrustedId) :
    Except Obstacle (List PaneValue) :=
  let walk : Walk := ⟨world.env.codec, 0, []⟩
  let values := match scope.tool? with
    | none => [walk.leaf "" none false datum [from_]]
    | some _ => walk.value "" ⟨.ofRoot .null, none⟩ [from_] (datum.toJson world.env.codec)
  if exceedsLimits values then .error .tooLarge else
  .ok (values.map fun value =>
    { value with
      confirmedBefore := (world.confirmed scope value.datum).isSome
      listing := world.community.listing scope value.datum })

end Permit
