import Permit.Model

/-!
The kernel's words for the model's messages. Each is built from its constructor's fields alone, so a
kernel that says anything more disagrees.
-/

namespace Driver
open Permit

def describe : Obstacle → String
  | .empty reference => s!"{reference} holds nothing"
  | .notAList => "the handle does not hold a list"
  | .emptyList => "the list is empty"
  | .listTooLong => s!"the list has more than {LIST_LENGTH} elements"
  | .tooLarge => s!"it comes to more than {BLOCK_BYTES} bytes or {CALL_VALUES} values"
  | .misfit _ => "a value does not fit the tool's schema"
  | .unmatched argument => s!"a value of `{argument}` is not as its `match` setting requires"
  | .inRow row cause => s!"in row {row + 1}, {describe cause}"

def complain : Complaint → String
  | .choicesAndKind => "`choices` and the kind `choice` go together: give both, or neither."
  | .tooManyEntries => s!"`from` and `choices` take at most {LIST_LENGTH} entries each."
  | .fieldsAndKind => "`fields` goes with the kind `list`, or with no kind."
  | .badFields =>
    s!"`fields` takes at most {QUERY_FIELDS} names, made of ASCII letters, digits and `_`."
  | .noteCount => s!"`text` takes a list of 1 to {REVIEW_BLOCKS} notes."
  | .tooLong what bytes limit => s!"{what} has {bytes} bytes, and the limit is {limit}. Send less."
  | .emptyText => "`text` is empty."
  | .tooDeep => s!"An argument nests deeper than {JSON_DEPTH} levels."
  | .badPath reason => s!"`path` is not a JSONPath such as $.items[0].id: {reason}."
  | .unknownTool name => s!"There is no tool `{name}`. Use a name from the list of tools."
  | .misfit reason => s!"The arguments do not fit the tool's schema: {reason}"
  | .sendLess obstacle => s!"Send less: {describe obstacle}."
  | .notAllowed obstacle => s!"The user does not allow this: {describe obstacle}."

def tell : Message → String
  | .given text => text
  | .previewNotShown obstacle => s!"A preview is not shown: {describe obstacle}."
  | .noteNotStored obstacle => s!"A note is not stored: {describe obstacle}."
  | .agentForgot id => s!"The agent forgot r{id}. `permit restore r{id}` brings it back."
  | .staysPinned id =>
    s!"The agent asked to forget r{id}, which you pinned, so it stays. `permit forget r{id}` \
      withdraws it."
  | .callIsStale pane =>
    s!"The call on pane p{pane} did not run: the tool, or a value that needed no decision, \
      is no longer trusted as it was. Typed words pass only for a time, and in their own \
      conversation. Ask the agent again."
  | .requestStopped none obstacle => s!"A request was stopped: {describe obstacle}."
  | .requestStopped (some tool) obstacle =>
    s!"A request for {tool} was stopped: {describe obstacle}."
  | .noAnswer handle => s!"The reader has no answer, so $h{handle} holds nothing."
  | .callEnded number tool handle outcome =>
    let call := match number with
      | some number => s!"Call {number} to {tool}"
      | none => s!"The call to {tool}"
    let what := match outcome with
      | .succeeded => "succeeded, but its output is not kept whole"
      | .failed => "failed"
      | .unknown => "may or may not have run (outcome unknown), and is not retried"
    s!"{call} ($h{handle}) {what}."
  | .outputNotKept tool handle reason =>
    s!"The output of {tool} ($h{handle}) is not kept: {reason}."
  | .interrupted handle =>
    s!"The work for $h{handle} was interrupted: outcome unknown. It is not retried. \
      `permit log --all` shows the call."
  | .pasteNotKept => s!"A paste is not kept: the text is over the limit of {BLOCK_BYTES} bytes."
  | .pinned server tools => s!"The definitions of server {server} are pinned ({tools} tools)."

def leftOut (tooLarge : List Recalled) (more : Option Nat) : Option String :=
  let sizes := tooLarge.map fun block => s!"{block.id} ({block.text.utf8ByteSize} bytes)"
  let sentences :=
    (if sizes.isEmpty then [] else
      [s!"Left out, since a reply holds {RECALL_BYTES} bytes of text: {", ".intercalate sizes}. \
        memory_query can search within them."]) ++
    more.toList.map fun limit => s!"More blocks match than these {limit}, which were left out."
  if sentences.isEmpty then none else some (" ".intercalate sentences)

def noted : String :=
  "Stored as an unconfirmed note. memory_recall finds a note only once the user has confirmed it."

def stopped (isEmpty : Bool) : String :=
  if isEmpty then
    "A handle or a field in this call holds nothing, or its list is empty, so nothing ran."
  else
    "What a handle in this call holds does not fit there, so nothing ran. Take just the value that \
      is needed with memory_query."

def kept (kept asked : Nat) : String := s!"The user kept {kept} of these {asked} notes."

def noSchema : String :=
  "This tool has no output schema. Ask memory_query by `question` or `fields`."

def declined : String :=
  "This was not approved, and nothing ran. Tell the user, and do not try to get around it."

def crowded : String :=
  "Too many requests are waiting for the user, so nothing ran. Ask them to run `permit review` in \
    a terminal."

def pending : String :=
  "The user has not answered yet, and nothing ran. Ask them to run `permit review` in a terminal, \
    then repeat this call with exactly the same arguments."

end Driver
