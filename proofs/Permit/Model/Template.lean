import Permit.Model.World

/-!
Handles and `$item` in what the agent writes, and their resolution.

The Rust resolver makes one pass. Here there are three: what it would cost, up to the first
obstacle; the resolved value; and the places that came from blocks.
-/

namespace Permit

inductive Piece
  | text (text : String)
  /-- A handle, and the fields after it, each with its dot. -/
  | handle (handle : Handle) (fields : List Char)
  /-- The fields after `$item`, each with its dot. -/
  | item (fields : List Char)
  deriving DecidableEq, Repr

def Piece.isText : Piece → Bool
  | .text _ => true
  | _ => false

private def fields (isName : Char → Bool) : List Char → Bool → List Char
  | '.' :: c :: rest, _ => if isName c then '.' :: c :: fields isName rest true else []
  | c :: rest, true => if isName c then c :: fields isName rest true else []
  | _, _ => []

/-- The reference that starts `text`, just after its dollar sign, and what follows it. -/
def reference (env : Env) (text : List Char) (inMap : Bool) : Option (Piece × List Char) :=
  let isName (c : Char) := env.isAlphanumeric c || c = '_'
  match text with
  | 'h' :: rest =>
    let (digits, rest) := rest.span Char.isDigit
    if digits.isEmpty then none else
    let fields := fields isName rest false
    some (.handle (min (Json.decimal digits) (2 ^ 64 - 1)) fields, rest.drop fields.length)
  | 'i' :: 't' :: 'e' :: 'm' :: rest =>
    if !inMap || rest.head?.any isName then none else
    let fields := fields isName rest false
    some (.item fields, rest.drop fields.length)
  | _ => none

private def scan (env : Env) (inMap : Bool) : Nat → List Char → List Piece
  | 0, _ | _, [] => []
  | fuel + 1, text =>
    let (plain, rest) := text.span (· ≠ '$')
    let (dollars, rest) := rest.span (· = '$')
    let found := reference env rest inMap
    let plain := plain ++ dollars.take (if found.isSome then dollars.length / 2 else dollars.length)
    (if plain.isEmpty then [] else [.text (String.ofList plain)]) ++
      match found, dollars.length % 2 with
      | some (piece, after), 1 => piece :: scan env inMap fuel after
      | _, _ => scan env inMap fuel rest

/-- Before a reference, `$$` is a plain dollar sign. `$item` is a reference only `inMap`. -/
def pieces (env : Env) (text : String) (inMap : Bool) : List Piece :=
  scan env inMap text.utf8ByteSize text.toList

mutual
def refersToHandle (env : Env) : Json → Bool
  | .string text => (pieces env text false).any (!·.isText)
  | .array elements => anyRefersToHandle env elements
  | .object members => hasHandles env members
  | _ => false
def anyRefersToHandle (env : Env) : List Json → Bool
  | [] => false
  | element :: rest => refersToHandle env element || anyRefersToHandle env rest
/-- Whether any string in these arguments refers to a handle. -/
def hasHandles (env : Env) : Arguments → Bool
  | [] => false
  | (_, member) :: rest => refersToHandle env member || hasHandles env rest
end

/-- The JSON Pointer of a member of the value at `parent`. -/
def pointer (parent key : String) : String :=
  key.toList.foldl (init := parent.push '/') fun text c =>
    if c = '~' then text ++ "~0" else if c = '/' then text ++ "~1" else text.push c

def elementPointer (parent : String) (index : Nat) : String := parent.push '/' ++ toString index

structure Item where
  value : Json
  list : UntrustedId

/-- The bytes that one part of a template takes from the budget, or why it cannot be resolved. -/
abbrev Cost := Except Obstacle Nat

/-- What is left of a budget after these costs. -/
def spend : Nat → List Cost → Except Obstacle Nat
  | left, [] => .ok left
  | _, .error obstacle :: _ => .error obstacle
  | left, .ok bytes :: rest => if left < bytes then .error .tooLarge else spend (left - bytes) rest

/-- By JSON Pointer, the places that came from blocks. -/
abbrev Marks := List (String × List UntrustedId)

structure Resolved where
  arguments : Arguments
  from_ : Marks

structure Resolver where
  env : Env
  held : Handle → Except Obstacle (UntrustedId × Datum)
  item : Option Item := none

def World.resolver (world : World) : Resolver where
  env := world.env
  held handle :=
    match world.facts.held handle with
    | some { id, payload := some payload, .. } => .ok (id, payload.datum)
    | _ => .error (.empty s!"$h{handle}")

/-- What a piece stands for, and the block that it comes from. -/
abbrev Part := Except Obstacle (Option UntrustedId × Datum)

/-- A string that is one reference stands for that value, of whatever type. Any other string is
composed as text. -/
def compose (parts : List Part) : Datum × List UntrustedId :=
  let found := parts.filterMap Except.toOption
  let datum := match found with
    | [(_, datum)] => datum
    | _ => .string (String.join (found.map (·.2.text)))
  (datum, sortedSet (found.filterMap (·.1)))

def partCosts (parts : List Part) : List Cost :=
  parts.map (Except.map (max ·.2.text.utf8ByteSize 1))

def fieldPath (fields : List Char) : List Char := fields.map fun c => if c = '.' then '/' else c

/-- A part of the object or array that a handle holds, as JSON or as its text. After any other value
the fields are plain text, as in `$h3.pdf`. -/
def partOf (codec : Codec) (handle : Handle) (fields : List Char) (held : Datum) :
    Except Obstacle Datum :=
  if fields.isEmpty then .ok held else
  match (codec.parse held.text).filter (· matches .object _ | .array _) with
  | none => .ok (.string (held.text ++ String.ofList fields))
  | some document =>
    match document.pointer (fieldPath fields) with
    | some part =>
      if nestsDeeperThan part JSON_DEPTH then .error .tooLarge else .ok (.of codec part)
    | none => .error (.empty (s!"$h{handle}" ++ String.ofList fields))

namespace Resolver

def part (resolver : Resolver) : Piece → Part
  | .text text => .ok (none, .string text)
  | .handle handle fields =>
    (resolver.held handle).bind fun (id, held) =>
      (partOf resolver.env.codec handle fields held).map (some id, ·)
  | .item fields =>
    match resolver.item, resolver.item.bind (·.value.pointer (fieldPath fields)) with
    | some item, some part => .ok (some item.list, .of resolver.env.codec part)
    | _, _ => .error (.empty ("$item" ++ String.ofList fields))

def parts (resolver : Resolver) (template : String) : List Part :=
  (pieces resolver.env template resolver.item.isSome).map resolver.part

def string (resolver : Resolver) (template : String) : Except Obstacle (Datum × List UntrustedId) :=
  let parts := resolver.parts template
  (spend BLOCK_BYTES (partCosts parts)).map fun _ => compose parts

/-- Resolves several strings on one budget. -/
def strings (resolver : Resolver) (templates : List String) :
    Except Obstacle (List (Datum × List UntrustedId)) :=
  let parts := templates.map resolver.parts
  (spend BLOCK_BYTES (parts.flatMap partCosts)).map fun _ => parts.map compose

mutual
def costs (resolver : Resolver) (at_ : String) : Json → List Cost
  | .string template => .ok at_.utf8ByteSize :: partCosts (resolver.parts template)
  | .array elements => .ok at_.utf8ByteSize :: elementCosts resolver at_ 0 elements
  | .object members => .ok at_.utf8ByteSize :: memberCosts resolver at_ members
  | _ => [.ok at_.utf8ByteSize]
def elementCosts (resolver : Resolver) (at_ : String) (index : Nat) : List Json → List Cost
  | [] => []
  | element :: rest =>
    costs resolver (elementPointer at_ index) element ++ elementCosts resolver at_ (index + 1) rest
def memberCosts (resolver : Resolver) (at_ : String) : Arguments → List Cost
  | [] => []
  | (key, member) :: rest =>
    costs resolver (pointer at_ key) member ++ memberCosts resolver at_ rest
end

mutual
def replace (resolver : Resolver) : Json → Json
  | .string template => (compose (resolver.parts template)).1.toJson resolver.env.codec
  | .array elements => .array (replaceElements resolver elements)
  | .object members => .object (replaceMembers resolver members)
  | other => other
def replaceElements (resolver : Resolver) : List Json → List Json
  | [] => []
  | element :: rest => replace resolver element :: replaceElements resolver rest
def replaceMembers (resolver : Resolver) : Arguments → Arguments
  | [] => []
  | (key, member) :: rest => (key, replace resolver member) :: replaceMembers resolver rest
end

mutual
def marks (resolver : Resolver) (at_ : String) : Json → Marks
  | .string template =>
    let blocks := (compose (resolver.parts template)).2
    if blocks.isEmpty then [] else [(at_, blocks)]
  | .array elements => elementMarks resolver at_ 0 elements
  | .object members => memberMarks resolver at_ members
  | _ => []
def elementMarks (resolver : Resolver) (at_ : String) (index : Nat) : List Json → Marks
  | [] => []
  | element :: rest =>
    marks resolver (elementPointer at_ index) element ++ elementMarks resolver at_ (index + 1) rest
def memberMarks (resolver : Resolver) (at_ : String) : Arguments → Marks
  | [] => []
  | (key, member) :: rest =>
    marks resolver (pointer at_ key) member ++ memberMarks resolver at_ rest
end

def resolved (resolver : Resolver) (template : Arguments) : Resolved :=
  ⟨resolver.replaceMembers template, resolver.memberMarks "" template⟩

def arguments (resolver : Resolver) (template : Arguments) : Except Obstacle Resolved :=
  (spend BLOCK_BYTES (resolver.memberCosts "" template)).map fun _ => resolver.resolved template

/-- The elements of the list that a `map` names, and the block that holds it. -/
def elements (resolver : Resolver) (list : Handle) : Except Obstacle (UntrustedId × List Json) := do
  let (block, datum) ← resolver.held list
  match datum.jsonType, datum.toJson resolver.env.codec with
  | .array, .array [] => .error .emptyList
  | .array, .array elements =>
    if elements.length > LIST_LENGTH then .error .listTooLong else .ok (block, elements)
  | _, _ => .error .notAList

/-- Resolves a template once for each element of a list, all on one budget. -/
def each {α : Type} (resolver : Resolver) (list : Handle) (costs : Resolver → List Cost)
    (resolve : Resolver → α) : Except Obstacle (List α) := do
  let (list, elements) ← resolver.elements list
  let resolvers := elements.map fun value => { resolver with item := some ⟨value, list⟩ }
  let _ ← resolvers.foldlM (fun left resolver => spend left (costs resolver)) BLOCK_BYTES
  return resolvers.map resolve

end Resolver

end Permit
