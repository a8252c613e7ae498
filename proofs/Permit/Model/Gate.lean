import Permit.Model.Conversation
import Permit.Model.Fitting
import Permit.Model.Keeping
import Permit.Model.Roots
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
    (values.all (·.standing = .fixed) && isGuarded world tool && !tool.allowsEmptyCalls)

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

/-- The values of one argument of a call. Unless the owner has fixed it, each starts out gated. -/
def Walk.argument (walk : Walk) (tool : Tool) (member : String × Json) : List PaneValue :=
  let standing := if tool.isFixed member.1 then .fixed else .fromHandle
  (walk.members "" ⟨.ofRoot tool.definition.schema, some []⟩ [] [member]).map
    ({ · with standing })

def leaves (codec : Codec) (tool : Tool) (calls : List Resolved) : List PaneValue :=
  calls.zipIdx.flatMap fun (call, index) =>
    call.arguments.flatMap (Walk.argument ⟨codec, index, call.from_⟩ tool)

mutual
/-- The strings, numbers and booleans in a value that lies at `keys`, each with the keys that lead
to it, declared or not. -/
def scalars (keys : Argument) : Json → List (Argument × Json)
  | .object members => memberScalars keys members
  | .array elements => elementScalars keys elements
  | .null => []
  | scalar => [(keys, scalar)]
def elementScalars (keys : Argument) : List Json → List (Argument × Json)
  | [] => []
  | element :: rest => scalars keys element ++ elementScalars keys rest
def memberScalars (keys : Argument) : Arguments → List (Argument × Json)
  | [] => []
  | (key, member) :: rest => scalars (keys ++ [key]) member ++ memberScalars keys rest
end

/-- `Leaves::check_matches`: the first `match` setting that a value fails. -/
def unmatched (env : Env) (tool : Tool) (calls : List Arguments) : Option (String × Match) :=
  tool.matches_.find? fun (name, setting) =>
    (calls.flatMap (memberScalars [])).any fun (keys, scalar) =>
      keys.liesWithin name && !env.isMatch setting (Datum.of env.codec scalar).text

def listingIfGated (world : World) (tool : Tool) (standing : Standing) (datum : Datum) :
    Option Listing :=
  if standing.isGated then world.community.listing (.tool tool.name) datum else none

def judge (world : World) (tool : Tool) (value : PaneValue) : PaneValue :=
  let standing :=
    if value.standing = .fixed then .fixed
    else if value.from_.isEmpty then literalStanding world tool value.argument value.datum
    else .fromHandle
  { value with
    standing
    confirmedBefore :=
      if value.standing = .fixed || value.from_.isEmpty then standing matches .confirmed _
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
  let values := leaves world.env.codec tool calls
  if exceedsLimits values then .error .tooLarge else
  match unmatched world.env tool (calls.map (·.arguments)) with
  | some (name, _) => .error (.unmatched name)
  | none => .ok (values.map (assess world tool values calls.length))

/-- The servers from whose output these blocks were made, unless anything else had a part in
them. -/
def serversOf (world : World) (blocks : List UntrustedId) : Option (List String) :=
  let found := blocks.filterMap (roots world)
  if blocks.all (roots world · |>.isSome) then some (sortedSet (found.flatMap (·.servers))) else none

def noteServers (world : World) (value : PaneValue) : PaneValue :=
  { value with target := value.target.map ({ · with servers := serversOf world value.from_ }) }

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
