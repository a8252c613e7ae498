import Permit.Model.Json

/-! Which object keys a tool's schema declares. Any other key is a value for the gate. -/

namespace Permit

/-- The subschemas that may describe one place in the arguments. -/
structure Place where
  root : Json
  schemas : List Json

namespace Place

private def property (key : String) (schema : Json) : Option Json :=
  (schema.get "properties").bind (Json.get key)

/-- The target of a local reference, and the branches of combinators. -/
private def links (root schema : Json) : List Json :=
  let target := match schema.get "$ref" with
    | some (.string target) => match target.toList with
      | '#' :: pointer => root.pointer pointer
      | _ => none
    | _ => none
  target.toList ++ ["allOf", "anyOf", "oneOf"].flatMap fun combinator =>
    ((schema.get combinator).getD .null).elements

private def follow (root : Json) : Nat → List Json → List Json → List Json
  | 0, _, seen => seen
  | fuel + 1, waiting, seen =>
    match waiting.dropWhile seen.contains with
    | [] => seen
    | schema :: rest => follow root fuel (links root schema ++ rest) (schema :: seen)

/-- Each round visits a new node of `root`, so the fuel lasts. -/
def expand (root : Json) (waiting : List Json) : Place :=
  if waiting.all (links root · |>.isEmpty) then ⟨root, waiting⟩
  else ⟨root, follow root root.nodes.length waiting []⟩

def ofRoot (schema : Json) : Place := expand schema [schema]

def declares (place : Place) (key : String) : Bool := place.schemas.any (property key · |>.isSome)

/-- Whether some subschema gives this as a `type`. -/
def namesType (place : Place) (name : String) : Bool :=
  (place.schemas.filterMap (Json.get "type")).any fun named =>
    named = .string name || named.elements.contains (.string name)

def descend (place : Place) (child : Json → Option Json) : Place :=
  expand place.root (place.schemas.filterMap child)

def member (place : Place) (key : String) : Place :=
  place.descend fun schema => property key schema <|> schema.get "additionalProperties"

def element (place : Place) (index : Nat) : Place :=
  place.descend fun schema =>
    let listed (keyword : String) := (schema.get keyword).bind (·.elements[index]?)
    listed "prefixItems" <|> listed "items" <|> schema.get "items"

end Place

end Permit
