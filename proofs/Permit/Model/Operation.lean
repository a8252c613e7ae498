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
  fields : List (String × String) := []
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
  | rememberAll (texts : List String) (confirm : Bool)
  | forget (id : ReadableId)
  | schema (tool : String)
  | call (tool : String) (arguments : Arguments)
  | map (list : Handle) (each : Repeated)
  deriving DecidableEq, Repr

inductive Obstacle
  | empty (reference : String)
  | notAList | emptyList | listTooLong | tooLarge
  | misfit (reason : String)
  | unmatched (argument : String)
  /-- What is wrong with the row of a batch at this place. -/
  | inRow (row : Nat) (cause : Obstacle)
  deriving DecidableEq, Repr

/-- Whether there was nothing to use, and not something that is unfit. -/
def Obstacle.isEmptiness : Obstacle → Bool
  | .empty _ | .emptyList => true
  | .inRow _ cause => cause.isEmptiness
  | _ => false

/-- Why the arguments break the schema, if they do. -/
def Obstacle.quote : Obstacle → Option String
  | .misfit reason => some reason
  | .inRow _ cause => cause.quote
  | _ => none

/-- Whether one row of a batch can have it, and not only every row or all together. -/
def Obstacle.isOfARow : Obstacle → Bool
  | .empty reference => "$item".toList.isPrefixOf reference.toList
  | .misfit _ | .unmatched _ => true
  | _ => false

/-- The message of an `invalid` reply. Its strings are already abridged where the kernel does so. -/
inductive Complaint
  | choicesAndKind
  | tooManyEntries
  | fieldsAndKind
  | badFields
  | noteCount
  | tooLong (what : String) (bytes limit : Nat)
  | emptyText
  | tooDeep
  | badPath (reason : String)
  | unknownTool (name : String)
  | misfit (reason : String)
  | sendLess (obstacle : Obstacle)
  | notAllowed (obstacle : Obstacle)
  deriving DecidableEq, Repr

def within (what : String) (bytes limit : Nat) : Option Complaint :=
  if bytes > limit then some (.tooLong what bytes limit) else none

namespace Query

def wanted (query : Query) : Option Kind :=
  query.kind.or (if query.choices.isEmpty then none else some .choice)

def about (query : Query) : String :=
  "; ".intercalate <| [query.path.getD query.question].filter (!·.isEmpty) ++
    query.fields.map fun (name, wanted) => s!"{name}: {wanted}"

def admits (query : Query) (answer : Datum) : Bool :=
  match query.wanted with
  | none => query.fields.isEmpty || answer.jsonType = .object
  | some .text | some .email | some .url => answer.jsonType = .string
  | some .list => answer.jsonType = .array
  | some .number => answer.jsonType = .number
  | some .boolean => answer.jsonType = .boolean
  | some .date => answer.isDate
  | some .choice => answer.jsonType = .string && query.choices.contains answer.text

def checkFields (query : Query) : Option Complaint :=
  let isName (name : String) := !name.isEmpty && name.toList.all fun c => c.isAlphanum || c = '_'
  let bytes := query.fields.map fun (name, wanted) => name.utf8ByteSize + wanted.utf8ByteSize
  if query.fields.isEmpty then none
  else if query.wanted.any (· ≠ .list) then some .fieldsAndKind
  else if query.fields.length > QUERY_FIELDS || !query.fields.all (isName ·.1) then some .badFields
  else within "`fields`" bytes.sum QUESTION_BYTES

def check (query : Query) : Option Complaint :=
  if decide (query.wanted = some .choice) = query.choices.isEmpty then some .choicesAndKind
  else if max query.from_.length query.choices.length > LIST_LENGTH then some .tooManyEntries
  else
    query.checkFields <|>
    within "`question`" query.question.utf8ByteSize QUESTION_BYTES <|>
    within "`path`" (query.path.getD "").utf8ByteSize QUESTION_BYTES <|>
    within "`choices`" (query.choices.map String.utf8ByteSize).sum QUESTION_BYTES

end Query

def Operation.checkText (text : String) : Option Complaint :=
  if text.isEmpty then some .emptyText else within "`text`" text.utf8ByteSize BLOCK_BYTES

/-- The limit that an operation breaks on its face, if any. -/
def Operation.check : Operation → Option Complaint
  | .recall words _ => within "`query`" words.utf8ByteSize QUESTION_BYTES
  | .query asked => asked.check
  | .show text | .remember text _ | .map _ (.remember text) => checkText text
  | .rememberAll texts _ =>
    if texts.isEmpty || texts.length > REVIEW_BLOCKS then some .noteCount else
    texts.findSome? checkText <|> within "`text`" (texts.map String.utf8ByteSize).sum BLOCK_BYTES
  | .call _ arguments | .map _ (.call _ arguments) =>
    if arguments.any (nestsDeeperThan ·.2 JSON_DEPTH) then some .tooDeep else none
  | .confirm .. | .forget _ | .schema _ => none

end Permit
