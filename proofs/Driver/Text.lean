import Permit.Model

/-! JSON text, read and written as `serde_json` does. A number keeps its spelling. -/

namespace Driver
open Permit

/-- Zero past the end. -/
@[inline] def byteAt (text : String) (at_ : Nat) : UInt8 :=
  if inside : (⟨at_⟩ : String.Pos.Raw) < text.rawEndPos then text.getUTF8Byte ⟨at_⟩ inside else 0

@[inline] def charAt (text : String) (at_ : Nat) : Char := String.Pos.Raw.get text ⟨at_⟩

@[inline] def slice (text : String) (start stop : Nat) : String :=
  String.Pos.Raw.extract text ⟨start⟩ ⟨stop⟩

/-- The first place from `at_` on whose byte does not `belong`. Zero must not belong. -/
@[specialize] partial def skip (belongs : UInt8 → Bool) (text : String) (at_ : Nat) : Nat :=
  if belongs (byteAt text at_) then skip belongs text (at_ + 1) else at_

partial def occursAt (text part : String) (at_ : Nat) (matched := 0) : Bool :=
  matched = part.utf8ByteSize ||
    (byteAt text (at_ + matched) = byteAt part matched && occursAt text part at_ (matched + 1))

/-- Whether `part` occurs in `text` at a place that `fits`. -/
@[specialize] partial def occurs (fits : Nat → Bool) (text part : String) (at_ := 0) : Bool :=
  at_ + part.utf8ByteSize ≤ text.utf8ByteSize &&
    ((occursAt text part at_ && fits at_) || occurs fits text part (at_ + 1))

def contains (text part : String) : Bool := occurs (fun _ => true) text part

/-- Skips the bytes that stand for themselves between quotes. -/
def skipPlain (text : String) (at_ : Nat) : Nat :=
  skip (fun byte => byte ≥ 32 && byte != '"'.toUInt8 && byte != '\\'.toUInt8) text at_

def skipBlanks (text : String) (at_ : Nat) : Nat :=
  skip (fun byte => byte == 32 || byte == 10 || byte == 13 || byte == 9) text at_

private def shortEscapes : List (Char × Char) :=
  [('"', '"'), ('\\', '\\'), ('n', '\n'), ('r', '\r'), ('t', '\t'), ('b', '\x08'), ('f', '\x0c')]

private def hexadecimal (digits : String) : Nat :=
  digits.foldl (fun sum c => 16 * sum + if c.isDigit then c.toNat - 48 else c.toLower.toNat - 87) 0

/-- Each reader gives what it read and the place after it. This one starts after the quote. -/
private partial def readString (text : String) (at_ : Nat) (earlier := "") :
    Option (String × Nat) :=
  let stop := skipPlain text at_
  let read := if earlier.isEmpty then slice text at_ stop else earlier ++ slice text at_ stop
  match charAt text stop with
  | '"' => some (read, stop + 1)
  | '\\' =>
    match charAt text (stop + 1) with
    | 'u' =>
      let code := hexadecimal (slice text (stop + 2) (stop + 6))
      readString text (stop + 6) (read.push (.ofNat code))
    | letter => (shortEscapes.lookup letter).bind fun c => readString text (stop + 2) (read.push c)
  | _ => none

private def readNumber (text : String) (start : Nat) : Option (Json × Nat) := do
  let digits (at_ : Nat) : Option Nat :=
    let stop := skip (fun byte => 48 ≤ byte && byte ≤ 57) text at_
    if stop = at_ then none else some stop
  let first := if charAt text start = '-' then start + 1 else start
  let whole ← if charAt text first = '0' then some (first + 1) else digits first
  let fraction ← if charAt text whole = '.' then digits (whole + 1) else some whole
  let power := fraction + if ['+', '-'].contains (charAt text (fraction + 1)) then 2 else 1
  let stop ← if charAt text fraction = 'e' then digits power else some fraction
  return (.number (slice text start stop), stop)

mutual
partial def readValue (text : String) (at_ : Nat) : Option (Json × Nat) :=
  let at_ := skipBlanks text at_
  let word (spelling : String) (value : Json) :=
    if occursAt text spelling at_ then some (value, at_ + spelling.utf8ByteSize) else none
  match charAt text at_ with
  | '"' => (readString text (at_ + 1)).map fun (read, stop) => (.string read, stop)
  | '{' =>
    let next := skipBlanks text (at_ + 1)
    if charAt text next = '}' then some (.object [], next + 1)
    else (readMembers text next).map fun (members, stop) => (.object members, stop)
  | '[' =>
    let next := skipBlanks text (at_ + 1)
    if charAt text next = ']' then some (.array [], next + 1) else readElements text next []
  | 'n' => word "null" .null
  | 't' => word "true" (.bool true)
  | 'f' => word "false" (.bool false)
  | _ => readNumber text at_

partial def readElements (text : String) (at_ : Nat) (earlier : List Json) :
    Option (Json × Nat) := do
  let (element, stop) ← readValue text at_
  let next := skipBlanks text stop
  match charAt text next with
  | ',' => readElements text (next + 1) (element :: earlier)
  | ']' => some (.array (element :: earlier).reverse, next + 1)
  | _ => none

partial def readMembers (text : String) (at_ : Nat) : Option (Arguments × Nat) := do
  guard (charAt text at_ = '"')
  let (key, stop) ← readString text (at_ + 1)
  let colon := skipBlanks text stop
  guard (charAt text colon = ':')
  let (member, stop) ← readValue text (colon + 1)
  let next := skipBlanks text stop
  match charAt text next with
  | ',' =>
    let (rest, stop) ← readMembers text (skipBlanks text (next + 1))
    some (mapInsert key member rest, stop)
  | '}' => some ([(key, member)], next + 1)
  | _ => none
end

def parse (text : String) : Option Json := do
  let (value, stop) ← readValue text 0
  if skipBlanks text stop = text.utf8ByteSize then some value else none

private def writeChar (out : String) (c : Char) : String :=
  if c.toNat ≥ 32 && c != '"' && c != '\\' then out.push c else
  match shortEscapes.find? (·.2 = c) with
  | some (letter, _) => (out.push '\\').push letter
  | none => ((out ++ "\\u00").push (c.toNat / 16).digitChar).push (c.toNat % 16).digitChar

/-- Each writer appends to `out`, which lets one buffer grow in place. -/
def writeString (text out : String) : String :=
  let out := out.push '"'
  (if skipPlain text 0 = text.utf8ByteSize then out ++ text else text.foldl writeChar out).push '"'

@[specialize] def writeEach {α : Type} (write : α → String → String) (items : List α)
    (out : String) : String :=
  match items with
  | [] => out
  | first :: rest => rest.foldl (fun out item => write item (out.push ',')) (write first out)

partial def writeValue (value : Json) (out : String) : String :=
  match value with
  | .null => out ++ "null"
  | .bool value => out ++ toString value
  | .number text => out ++ text
  | .string text => writeString text out
  | .array elements => (writeEach writeValue elements (out.push '[')).push ']'
  | .object members =>
    let member | (key, value), out => writeValue value ((writeString key out).push ':')
    (writeEach member members (out.push '{')).push '}'

def codec : Codec := ⟨parse, (writeValue · "")⟩

end Driver
