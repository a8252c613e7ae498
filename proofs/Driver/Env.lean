import Driver.Text

/-! What the model takes as given. `crates/testing/differential/src/world.rs` has the twin of each. -/

namespace Driver
open Permit

/-- The scripts without spaces that the generator writes: Han and Hiragana. -/
private def unspacedScript (c : Char) : Nat :=
  if 0x4E00 ≤ c.toNat && c.toNat ≤ 0x9FFF then 1
  else if 0x3041 ≤ c.toNat && c.toNat ≤ 0x3096 then 2
  else 0

private def sameWord (a b : Char) : Bool :=
  !isWhiteSpace a && !isWhiteSpace b && unspacedScript a = unspacedScript b && a != '。'

private def opening : List Char := "\"'“”([{<¿「".toList

private def closing : List Char := "\"'“”)]}>」.,;:!?。".toList

private def before (text : String) (at_ : Nat) : Nat := (String.Pos.Raw.prev text ⟨at_⟩).byteIdx

/-- Whether a word ends just before `at_`, or one starts there. -/
private def isBoundary (text : String) (at_ : Nat) : Bool :=
  at_ = 0 || at_ = text.utf8ByteSize || !sameWord (charAt text (before text at_)) (charAt text at_)

private partial def startsWord (text : String) (at_ : Nat) : Bool :=
  isBoundary text at_ ||
    (opening.contains (charAt text (before text at_)) && startsWord text (before text at_))

private partial def endsWord (text : String) (at_ : Nat) : Bool :=
  isBoundary text at_ ||
    (closing.contains (charAt text at_) && endsWord text (at_ + (charAt text at_).utf8Size))

/-- Unlike the kernel, it splits no words: it looks to both sides of each occurrence. -/
def isTypedValue (typed value : String) : Bool :=
  let fits (start : Nat) :=
    let stop := start + value.utf8ByteSize
    !isWhiteSpace (charAt typed start) && !isWhiteSpace (charAt typed (before typed stop)) &&
      startsWord typed start && endsWord typed stop
  !value.isEmpty && occurs fits typed value

/-- Of the invisible characters it knows those that the generator writes. -/
def isOneWord (text : String) : Bool :=
  let isPlain (c : Char) :=
    0x20 < c.toNat && !(0x7F ≤ c.toNat && c.toNat ≤ 0x9F) && !isWhiteSpace c &&
      ![0xAD, 0x200B, 0x2800].contains c.toNat
  text.utf8ByteSize ≤ 256 && text.toList.all isPlain &&
    text.toList.countP (unspacedScript · ≠ 0) ≤ 20

/-- Digits of ASCII, and the Arabic-Indic ones. -/
private def isDigit (c : Char) : Bool := c.isDigit || (0x660 ≤ c.toNat && c.toNat ≤ 0x669)

private def isLetter (c : Char) : Bool := c.isAlpha || c = 'é' || c = 'À' || unspacedScript c ≠ 0

/-- Digits, perhaps with a point, and then an exponent. -/
private def hasExponent (digits : List Char) : Bool :=
  let rest := match digits.dropWhile Char.isDigit with
    | '.' :: fraction => fraction.dropWhile Char.isDigit
    | rest => rest
  match rest.map Char.toLower with
  | 'e' :: '+' :: power | 'e' :: '-' :: power | 'e' :: power => power.all Char.isDigit
  | _ => false

private def isHexadecimal (text : List Char) : Bool :=
  match (text.dropWhile ['+', '-'].contains).map Char.toLower with
  | '0' :: 'x' :: digits =>
    1 ≤ digits.length && digits.length ≤ 32 &&
      digits.all fun c => c.isDigit || ('a' ≤ c && c ≤ 'f')
  | _ => false

def readsAsNumber (text : String) : Bool :=
  let all := text.toList
  let (before, rest) := all.span (!isDigit ·)
  let (after, backwards) := rest.reverse.span (!isDigit ·)
  let isName :=
    all.contains '@' || (before.any isLetter && before.getLast?.any "-_/#".toList.contains)
  isHexadecimal all ||
    (!backwards.isEmpty && !isName &&
      ((!before.any isLetter && after.all isLetter) || (before ++ after).countP isLetter ≤ 4) &&
      (backwards.all (fun c => isDigit c || ".,_'/".toList.contains c) ||
        hasExponent backwards.reverse))

/-- A small part of JSON Schema: `required`, and top-level properties of type `string`. -/
def misfit (excused : Json → Bool) (tool : ToolDefinition) (arguments : Arguments) :
    Option String :=
  let missing := ((tool.schema.get "required").getD .null).elements.findSome? fun
    | .string key => if (arguments.lookup key).isSome then none else some s!"{key} is required"
    | _ => none
  missing <|> arguments.findSome? fun (key, value) =>
    match ((tool.schema.get "properties").bind (·.get key)).bind (·.get "type"), value with
    | _, .string _ => none
    | some (.string "string"), _ =>
      if excused value then none else some s!"{codec.print value} is not a string"
    | _, _ => none

/-- A pattern is how a value starts, and an origin is any part of it. -/
def isMatch : Match → String → Bool
  | .pattern start, text => occurs (· = 0) text start
  | .origin part, text => contains text part

/-- Some `hints` make it lie: it also finds blocks that are no longer live, or of the other kind. -/
private def retrieve (hints : String) (isKept : Bool) (blocks : List Readable)
    (isLive : Readable → Bool) (query : String) (limit : Nat) : List ReadableId :=
  let isFound (block : Readable) :=
    (hints = "stale" || isLive block) &&
      (hints = "any_label" || block.label.argument.isSome = isKept) &&
      contains block.datum.text query
  ((blocks.filter isFound).take limit).map (·.id)

def env (hints : String) : Env where
  codec
  isTypedValue
  isOneWord
  readsAsNumber
  isAlphanumeric c := isLetter c || isDigit c
  checkArguments := misfit fun _ => false
  checkTemplate := misfit (· matches .null)
  checkPath path := if charAt path 0 = '$' then none else some "no root"
  isMatch
  search := retrieve hints false
  searchKept := retrieve hints true
  digest pane := pane.id

def promoting (promoted : List Promoted) (before : Community) : Community where
  listing := before.listing
  promotes tool datum := promoted.any fun item => item.tool = tool && item.datum = datum
  search query limit := (promoted.filter (contains ·.datum.text query)).take limit

end Driver
