import Permit.Model.Json
import Permit.Model.Limits

/-! Exact bytes with their JSON type: the unit that is stored, shown and confirmed. -/

namespace Permit

inductive JsonType
  | string | number | boolean | null | array | object
  deriving DecidableEq, Repr

structure Datum where
  jsonType : JsonType
  text : String
  deriving DecidableEq, Repr

/-- Reading and writing JSON text. The theorems assume nothing of either. -/
structure Codec where
  parse : String → Option Json
  print : Json → String

namespace Datum

def string (text : String) : Datum := ⟨.string, text⟩

def of (codec : Codec) (value : Json) : Datum :=
  match value with
  | .string text => string text
  | .number _ => ⟨.number, codec.print value⟩
  | .bool _ => ⟨.boolean, codec.print value⟩
  | .null => ⟨.null, codec.print value⟩
  | .array _ => ⟨.array, codec.print value⟩
  | .object _ => ⟨.object, codec.print value⟩

def toJson (codec : Codec) (datum : Datum) : Json :=
  match datum.jsonType with
  | .string => .string datum.text
  | _ => (codec.parse datum.text).getD .null

def isNothing (datum : Datum) : Bool :=
  datum.jsonType ≠ .string && ["null", "[]", "{}"].contains datum.text

def isDate (datum : Datum) : Bool :=
  let field (digits : List Char) (most : Nat) : Bool :=
    digits.all Char.isDigit && 1 ≤ Json.decimal digits && Json.decimal digits ≤ most
  datum.jsonType = .string && datum.text.utf8ByteSize = 10 &&
    match datum.text.toList with
    | [y₁, y₂, y₃, y₄, dash₁, m₁, m₂, dash₂, d₁, d₂] =>
      dash₁ = '-' && dash₂ = '-' &&
        field [y₁, y₂, y₃, y₄] 9999 && field [m₁, m₂] 12 && field [d₁, d₂] 31
    | _ => false

end Datum

/-- The digits before and after the point, if the text is digits with or without one. -/
def decimalParts (text : List Char) : Option (List Char × List Char) :=
  let isDigits (part : List Char) := !part.isEmpty && part.all Char.isDigit
  let (whole, rest) := text.span (· ≠ '.')
  let fraction := if rest.isEmpty then ['0'] else rest.tail
  if isDigits whole && isDigits fraction then some (whole, fraction) else none

def nestsDeeperThan (value : Json) (depth : Nat) : Bool := depth < value.depth

def excerpt (text : String) : String :=
  if text.utf8ByteSize ≤ EXCERPT_CHARS then text else
  let start := String.ofList (text.toList.take EXCERPT_CHARS)
  let rest := text.utf8ByteSize - start.utf8ByteSize
  if rest = 0 then text else s!"{start}… ({rest} more bytes)"

end Permit
