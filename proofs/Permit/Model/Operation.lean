import Permit.Model.Datum
import Permit.Model.Ids

/-! What the agent may ask, and the checks that need nothing but the request itself. -/

namespace Permit

inductive Kind
  | text | list | email | url | number | date | boolean | choice
  deriving DecidableEq, Repr

structure Query where
  question : String
  from_ : List Handle := []
  kind : Option Kind := none
  choices : List String := []
  path : Option String := none
  deriving DecidableEq, Repr

inductive Repeated
  | call (tool : String) (arguments : Arguments)
  | remember (text : String)
  deriving DecidableEq, Repr

inductive Operation
  | recall (query : String) (limit : Nat)
  | query (query : Query)
  | show (text : String)
  | confirm (handle : Handle) (tool : Option String)
  | remember (text : String) (confirm : Bool)
  | forget (id : ReadableId)
  | call (tool : String) (arguments : Arguments)
  | map (list : Handle) (each : Repeated)
  deriving DecidableEq, Repr

inductive Obstacle
  | empty (reference : String)
  | notAList | emptyList | listTooLong | tooLarge
  | misfit (reason : String)
  deriving DecidableEq, Repr

/-- The message of an `invalid` reply. Its strings are already abridged where the kernel does so. -/
inductive Complaint
  | choicesAndKind
  | tooManyEntries
  | tooLong (what : String) (bytes limit : Nat)
  | emptyText
  | tooDeep
  | badPath (reason : String)
  | unknownTool (name : String)
  | misfit (reason : String)
  | sendLess (obstacle : Obstacle)
  deriving DecidableEq, Repr

def within (what : String) (bytes limit : Nat) : Option Complaint :=
  if bytes > limit then some (.tooLong what bytes limit) else none

namespace Query

def wanted (query : Query) : Option Kind :=
  query.kind.or (if query.choices.isEmpty then none else some .choice)

def admits (query : Query) (answer : Datum) : Bool :=
  match query.wanted with
  | none => true
  | some .text | some .email | some .url => answer.jsonType = .string
  | some .list => answer.jsonType = .array
  | some .number => answer.jsonType = .number
  | some .boolean => answer.jsonType = .boolean
  | some .date => answer.isDate
  | some .choice => answer.jsonType = .string && query.choices.contains answer.text

def check (query : Query) : Option Complaint :=
  if decide (query.wanted = some .choice) = query.choices.isEmpty then some .choicesAndKind
  else if max query.from_.length query.choices.length > LIST_LENGTH then some .tooManyEntries
  else
    within "`question`" query.question.utf8ByteSize QUESTION_BYTES <|>
    within "`path`" (query.path.getD "").utf8ByteSize QUESTION_BYTES <|>
    within "`choices`" (query.choices.map String.utf8ByteSize).sum QUESTION_BYTES

end Query

/-- The limit that an operation breaks on its face, if any. -/
def Operation.check : Operation → Option Complaint
  | .recall words _ => within "`query`" words.utf8ByteSize QUESTION_BYTES
  | .query asked => asked.check
  | .show text | .remember text _ | .map _ (.remember text) =>
    if text.isEmpty then some .emptyText else within "`text`" text.utf8ByteSize BLOCK_BYTES
  | .call _ arguments | .map _ (.call _ arguments) =>
    if arguments.any (nestsDeeperThan ·.2 JSON_DEPTH) then some .tooDeep else none
  | .confirm .. | .forget _ => none

end Permit
