import Permit.Spec.Play

/-! The terms of the supporting theorems. -/

namespace Permit

/-- Where the text of a reply comes from. The replies that are not listed hold no text. -/
def Reply.IsAccountedFor (env : Env) (run : Run) (context : Context) (event : Event) :
    Reply → Prop
  | .recalled blocks tooLarge _ => ∀ item ∈ blocks ++ tooLarge,
    (∃ block ∈ run.facts.readables, run.facts.state.isLive block ∧ item = .ofReadable block) ∨
      ∃ query limit, ∃ promoted ∈ context.community.search query limit, item = .ofPromoted promoted
  | .released text => ∃ pane scope datum,
    WasApproved env run.history pane ∧ pane.subject = .release scope datum ∧ text = datum.text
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

/-- The owner has switched this rule on, and the pane is of the kind that it covers: a request to
read a handle, or a call to a data tool that is listed for it. -/
def Rule.Covers (policy : Policy) (pane : Pane) : Rule → Prop
  | .smallAnswers =>
    policy.settings.smallAnswerBits.isSome ∧ ∃ handle, pane.request = .agent (.confirm handle none)
  | .roundTrip => ∃ name calls batch tool,
    pane.subject = .call name calls batch ∧ name ∈ policy.settings.roundTrip ∧
      policy.tool name = some tool ∧ tool.isData ∧ tool.confirmsEveryCall = false

/-- The same tool, perhaps under `confirm_call`, or no longer a data tool. -/
structure Tool.Stricter (strict lax : Tool) : Prop where
  same : { strict with rules := lax.rules } = lax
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
