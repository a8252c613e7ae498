import Driver.Text

/-! What the model takes as given. `crates/differential/src/world.rs` has the twin of each. -/

namespace Driver
open Permit

/-- The scripts without spaces that the generator writes: Han and Hiragana. -/
private def unspacedScript (c : Char) : Nat :=
  if 0x4E00 ≤ c.toNat && c.toNat ≤ 0x9FFF then 1
  else if 0x3041 ≤ c.toNat && c.toNat ≤ 0x3096 then 2
  else 0

private def sameWord (a b : Char) : Bool :=
  !isWhiteSpace a && !isWhiteSpace b && unspacedScript a = unspacedScript b && a != '。'

private def opening : List Char := "\"'“”([{<「".toList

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

/-- With `stale`, the retriever also finds blocks that are no longer live. -/
def env (stale : Bool) : Env where
  codec
  isTypedValue
  isAlphanumeric c := c.isAlphanum || c = 'é' || unspacedScript c ≠ 0
  checkArguments := misfit fun _ => false
  checkTemplate := misfit (· matches .null)
  checkPath path := if charAt path 0 = '$' then none else some "no root"
  search blocks isLive query limit :=
    ((blocks.filter fun block => (stale || isLive block) && contains block.datum.text query).take
      limit).map (·.id)
  digest pane := pane.id

def promoting (promoted : List Promoted) (before : Community) : Community where
  listing := before.listing
  promotes tool datum := promoted.any fun item => item.tool = tool && item.datum = datum
  search query limit := (promoted.filter (contains ·.datum.text query)).take limit

end Driver
