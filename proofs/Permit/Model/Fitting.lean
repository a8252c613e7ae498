import Permit.Model.Datum
import Permit.Model.Policy
import Permit.Model.Schema

/-! Making arguments fit their tool: the owner's fixed values, and numbers written the other way. -/

namespace Permit

def WHOLE_DIGITS : Nat := 18
def DECIMAL_DIGITS : Nat := 15

/-- The text without the zeros that end its fraction, if it is a number in plain digits that JSON
writes back the same. -/
def shortestDigits (text : String) : Option String := do
  let sign := if text.toList.head? = some '-' then ['-'] else []
  let (whole, fraction) ← decimalParts (text.toList.drop sign.length)
  let fraction := (fraction.reverse.dropWhile (· = '0')).reverse
  let isZero : Bool := whole = ['0']
  guard (isZero || whole.head? ≠ some '0')
  if fraction.isEmpty then
    guard ((sign.isEmpty || !isZero) && whole.length ≤ WHOLE_DIGITS)
    return String.ofList (sign ++ whole)
  else
    guard (!(isZero && ['0', '0', '0', '0'].isPrefixOf fraction) &&
      whole.length + fraction.length ≤ DECIMAL_DIGITS)
    return String.ofList (sign ++ whole ++ '.' :: fraction)

def Place.takesNumbers (place : Place) : Bool :=
  place.namesType "number" || place.namesType "integer"

mutual
def convert (place : Place) : Json → Json
  | .object members => .object (convertMembers place members)
  | .array elements => .array (convertElements place 0 elements)
  | .number text =>
    if place.namesType "string" && !place.takesNumbers && (shortestDigits text).isSome
    then .string text else .number text
  | .string text =>
    if place.takesNumbers && !place.namesType "string"
    then (shortestDigits text).elim (.string text) .number else .string text
  | other => other
def convertElements (place : Place) (index : Nat) : List Json → List Json
  | [] => []
  | element :: rest =>
    convert (place.element index) element :: convertElements place (index + 1) rest
def convertMembers (place : Place) : Arguments → Arguments
  | [] => []
  | (key, member) :: rest => (key, convert (place.member key) member) :: convertMembers place rest
end

/-- Converts what the schema wants as the other type, and then sets the fixed arguments. -/
def fit (tool : Tool) (arguments : Arguments) : Arguments :=
  tool.fixed.foldr (fun fixed => mapInsert fixed.1 fixed.2)
    ((convertMembers (.ofRoot tool.definition.schema) arguments).filter (!tool.isFixed ·.1))

end Permit
