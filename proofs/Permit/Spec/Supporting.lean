import Permit.Spec.Play

/-! The terms of the supporting theorems. -/

namespace Permit

/-- Where the text of a reply comes from. The replies that are not listed hold no text. -/
def Reply.IsAccountedFor (env : Env) (run : Run) (context : Context) (event : Event) :
    Reply → Prop
  | .recalled blocks tooLarge _ => ∀ item ∈ blocks ++ tooLarge,
    (∃ block ∈ run.facts.readables, run.facts.state.isLive block ∧ item = .ofReadable block) ∨
      ∃ query limit, ∃ promoted ∈ context.community.search query limit, item = .ofPromoted promoted
  | .released text =>
    (∃ pane answer scope datum, WasApproved env run.history pane answer ∧
      pane.subject = .release scope datum ∧ text = datum.text) ∨
    ∃ name tool output, event = .agent (.schema name) ∧ run.facts.policy.tool name = some tool ∧
      tool.definition.output = some output ∧ text = env.codec.print output
  | .invalid complaint => ∀ other, Matched run.facts other →
    (step { run.world env context with facts := other } event).next = .reply (.invalid complaint)
  | _ => True

/-- `Written env inMap here json at_ isKey datum`: in `json`, which lies at the pointer `here`, the
agent itself wrote `datum` at the pointer `at_`, as a key or as a leaf with no reference in it. The
place matters, since a handle may hold the same bytes as a literal elsewhere in the call. -/
inductive Written (env : Env) (inMap : Bool) : String → Json → String → Bool → Datum → Prop
  | text {here template} (texts : List String) :
    pieces env template inMap = texts.map .text →
      Written env inMap here (.string template) here false (.string (String.join texts))
  | leaf {here json} : json.IsLeaf → (∀ text, json ≠ .string text) →
    Written env inMap here json here false (.of env.codec json)
  | key {here members key member} : (key, member) ∈ members →
    Written env inMap here (.object members) (pointer here key) true (.string key)
  | member {here members key member at_ isKey datum} :
    (key, member) ∈ members → Written env inMap (pointer here key) member at_ isKey datum →
      Written env inMap here (.object members) at_ isKey datum
  | element {here elements index element at_ isKey datum} :
    elements[index]? = some element →
      Written env inMap (elementPointer here index) element at_ isKey datum →
      Written env inMap here (.array elements) at_ isKey datum

/-- The same datum, or a number and its digits. -/
inductive Datum.ConvertsTo (codec : Codec) : Datum → Datum → Prop
  | same {datum} : ConvertsTo codec datum datum
  | digits {text} :
    (shortestDigits text).isSome → ConvertsTo codec (.of codec (.number text)) (.string text)
  | number {text digits} :
    shortestDigits text = some digits → ConvertsTo codec (.string text) (.of codec (.number digits))

/-- The owner fixed this value of a call, or the agent wrote it out at that very place, perhaps as
the other of a number and its digits. -/
def PaneValue.IsOwn (env : Env) (tool : Tool) (inMap : Bool) (template : Arguments)
    (value : PaneValue) : Prop :=
  tool.Fixes env.codec value.argument value.datum ∨ ∃ written,
    Written env inMap "" (.object template) value.at_ value.isKey written ∧
      written.ConvertsTo env.codec value.datum

/-- `Holds json keys scalar`: these keys lead to this string, number or boolean, at any positions in
arrays, whether or not a schema declares them. -/
inductive Json.Holds : Json → Argument → Json → Prop
  | string {text} : Holds (.string text) [] (.string text)
  | number {text} : Holds (.number text) [] (.number text)
  | bool {value} : Holds (.bool value) [] (.bool value)
  | member {members key member keys scalar} : (key, member) ∈ members → Holds member keys scalar →
    Holds (.object members) (key :: keys) scalar
  | element {elements element keys scalar} : element ∈ elements → Holds element keys scalar →
    Holds (.array elements) keys scalar

/-- `MadeFrom facts id ancestor`: the block `id` is `ancestor`, or was made from it by way of blocks
that are no tool's output. -/
inductive MadeFrom (facts : Facts) (id : UntrustedId) : UntrustedId → Prop
  | itself : MadeFrom facts id id
  | parent {middle block parent} : MadeFrom facts id middle → facts.untrusted middle = some block →
    (∀ name, block.origin ≠ .tool name) → .untrusted parent ∈ block.parents →
    MadeFrom facts id parent

/-- All that had a part in the block is the output of one of these servers, a note, or a reader's
answer from other blocks. So no paste or import had. -/
def Facts.TracesTo (facts : Facts) (id : UntrustedId) (servers : List String) : Prop :=
  ∀ ancestor, MadeFrom facts id ancestor → ∃ block, facts.untrusted ancestor = some block ∧
    (block.isDerived ∨ ∃ server ∈ servers, block.server facts.policy = some server)

/-- It starts the calls on this pane. -/
def Change.starts (change : Change) (id : PaneId) : Bool :=
  match change.entry with
  | .started _ _ pane => pane = some id
  | _ => false

/-- A rule or a grant accepts a pane, or `outcome` says how work ended or why it cannot start. -/
def Entry.tells : Entry → Bool
  | .decided _ decision => (decision.decider matches .rule .. | .grant ..)
  | .ended _ _ told _ => told
  | .stopped _ => true
  | _ => false

/-- The bits that it takes from the budget. -/
def Entry.cost : Entry → Nat
  | .decided _ { charge := .spends bits, .. } | .ended _ _ _ bits => bits
  | .stopped _ => ONE_OF_SEVERAL
  | _ => 0

def Entry.refills : Entry → Bool
  | .readable _ _ .keyboard _ _ | .readable _ _ .conversation _ _ | .day _
  | .decided _ { charge := .refills, .. } => true
  | _ => false

def costOf (changes : List Change) : Nat := (changes.map (·.entry.cost)).sum

/-- The owner has switched this rule on, and the pane is of the kind that it covers: a request to
read a handle, or a call to a data tool, if it is listed or all are covered. -/
def Rule.Covers (policy : Policy) (pane : Pane) : Rule → Prop
  | .smallAnswers =>
    policy.settings.smallAnswerBits.isSome ∧ ∃ handle, pane.request = .agent (.confirm handle none)
  | .roundTrip => ∃ name calls batch tool,
    pane.subject = .call name calls batch ∧
      (policy.settings.roundTripAll ∨ name ∈ policy.settings.roundTrip) ∧
      policy.tool name = some tool ∧ tool.isData ∧ tool.confirmsEveryCall = false

/-- The same tool, perhaps under `confirm_call` or more of `match`, or no longer a data tool. -/
structure Tool.Stricter (strict lax : Tool) : Prop where
  same : { strict with rules := lax.rules } = lax
  fixed : strict.fixed = lax.fixed
  matches_ : lax.matches_ ⊆ strict.matches_
  data : strict.isData → lax.isData
  confirmCall : lax.confirmsEveryCall → strict.confirmsEveryCall
  emptyCalls : strict.allowsEmptyCalls → lax.allowsEmptyCalls

/-- A world with any or all of the stricter options, and the same store or one with fewer live
copies. Two runs need not stay so related: a stricter pane can leave a copy that the other lacks. -/
structure World.Stricter (strict lax : World) : Prop where
  env : strict.env = lax.env
  community : strict.community = lax.community
  conversation : strict.conversation ⊆ lax.conversation
  typedFor : strict.policy.settings.typedForMs ≤ lax.policy.settings.typedForMs
  declared : strict.policy.settings.declared ⊆ lax.policy.settings.declared ∧
    strict.policy.declared ⊆ lax.policy.declared
  firstUse : lax.policy.settings.firstUse → strict.policy.settings.firstUse
  strictDataTools : lax.policy.settings.strictDataTools → strict.policy.settings.strictDataTools
  /-- A lease makes more confirmations lapse. -/
  lease : lax.state.lapsedThrough ≤ strict.state.lapsedThrough
  /-- Accepting once leaves fewer copies. -/
  acceptOnce : strict.facts.readables ⊆ lax.facts.readables
  tools : ∀ name, ∀ tool ∈ strict.policy.tool name, ∃ laxer ∈ lax.policy.tool name,
    tool.Stricter laxer

end Permit
