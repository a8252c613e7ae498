import Permit.Protocol.Theorems.Poison
import Permit.Spec.Member
import Permit.Theorems.ActionIntegrity
import Permit.Theorems.ReasoningIntegrity

/-! Both guarantees, for a member with a community log. -/

namespace Permit

variable {env : Env} {start run : Run} {replica : Replica} {retriever : Retriever} {datum : Datum}
  {event : Event} {changes : List Change} {job : Job} {calls : List Call}
  {conversation : List TypedMessage} {argument : Option Argument}

theorem Protocol.Item.promotes_of_since {item : Protocol.Item} {tool since}
    (found : item.promotedSince tool = some since) : item.promotes tool := by
  obtain ⟨⟨its, stage⟩, mem, is⟩ := List.exists_of_findSome?_eq_some found
  refine List.any_eq_true.mpr ⟨_, mem, ?_⟩
  cases stage <;> simp_all [Protocol.Stage.isPromoted]

theorem Replica.promoted {tool} (promotes : (replica.view retriever).promotes tool datum) :
    replica.hasAuthority ∧ ∃ id its, replica.item datum = some id ∧
      replica.tool (.tool tool) = some its ∧
      (Protocol.itemAfter replica.rules replica.log id).promotes its := by
  obtain ⟨_, promoted⟩ := Option.isSome_iff_exists.mp promotes
  simp only [Replica.promotions, Option.ite_none_right_eq_some, Option.bind_eq_some_iff,
    Option.map_eq_some_iff] at promoted
  obtain ⟨authority, id, item, its, tool, _, since, _⟩ := promoted
  exact ⟨authority, id, its, item, tool, Protocol.Item.promotes_of_since since⟩

theorem Authorised.at_home_or {community tool}
    (authorised : Authorised env run ⟨community, conversation⟩ changes tool argument datum) :
    AuthorisedAtHome env run conversation changes tool argument datum ∨
      community.promotes tool datum := by
  cases authorised with
  | heard message words listed recent heard typed =>
    exact .inl (.heard message words listed recent heard typed)
  | declared words declared typed => exact .inl (.declared words declared typed)
  | released released => exact .inl (.released released)
  | inherited inherited => exact .inl (.inherited inherited)
  | kept its same kept => exact .inl (.kept its same kept)
  | accepted pane answer verdict answered judges accepting uses =>
    exact .inl (.accepted pane answer verdict answered judges accepting uses)
  | granted pane value granted inScope shown same uses =>
    exact .inl (.granted pane value granted inScope shown same uses)
  | fixed its pinned fixes => exact .inl (.fixed its pinned fixes)
  | community promoted => exact .inr promoted

/-- **Action Integrity, for a member.** After any events, under any earlier logs: each value in a
call to a sensitive tool was typed or accepted at home, or else the member's log shows a quorum of
distinct identities who accepted those bytes at that tool. -/
theorem member_action_integrity (formed : WellFormed env start) (reaches : Reaches env start run)
    (permits : step (run.world env ⟨replica.view retriever, conversation⟩) event =
      ⟨changes, .run job calls⟩) :
    ∃ tool, run.facts.policy.tool job.tool = some tool ∧ ∀ call ∈ calls,
      call.server = tool.server ∧ call.name = tool.definition.name ∧
        (tool.isData = false ∨ run.facts.policy.settings.strictDataTools →
          ∀ argument datum, call.Carries env.codec tool.definition argument datum →
            AuthorisedAtHome env run conversation changes job.tool argument datum ∨
              replica.HasQuorum job.tool datum) := by
  obtain ⟨tool, pinned, each⟩ := action_integrity formed reaches permits
  refine ⟨tool, pinned, fun call mem => ?_⟩
  have ⟨server, name, values⟩ := each call mem
  refine ⟨server, name, fun sensitive argument datum carries =>
    (values sensitive argument datum carries).at_home_or.imp_right fun promotes => ?_⟩
  obtain ⟨authority, id, its, item, tool, promoted⟩ := Replica.promoted promotes
  obtain ⟨undisputed, voters, quorum⟩ := Protocol.promotion_has_quorum promoted
  exact ⟨authority, id, its, voters, item, tool, undisputed, quorum⟩

/-- With perfect detection and `W > Wadv`, poison reaches a member's sensitive tool only if it was
typed or accepted at home. -/
theorem poison_needs_own_decision {hostile : List Protocol.Who} {tool : Tool} {call : Call}
    (formed : WellFormed env start) (reaches : Reaches env start run)
    (few : hostile.length ≤ replica.rules.hostile)
    (outweighed : replica.rules.hostileWeight < replica.rules.quorum)
    (detected : ∀ id ∈ replica.item datum, Protocol.OnlyHostileAccept replica.log hostile id)
    (permits : step (run.world env ⟨replica.view retriever, conversation⟩) event =
      ⟨changes, .run job calls⟩)
    (pinned : run.facts.policy.tool job.tool = some tool)
    (sensitive : tool.isData = false ∨ run.facts.policy.settings.strictDataTools)
    (mem : call ∈ calls) (carries : call.Carries env.codec tool.definition argument datum) :
    AuthorisedAtHome env run conversation changes job.tool argument datum := by
  obtain ⟨_, found, each⟩ := action_integrity formed reaches permits
  cases pinned.symm.trans found
  refine ((each call mem).2.2 sensitive argument datum carries).at_home_or.resolve_right
    fun promotes => ?_
  obtain ⟨_, id, _, item, _, promoted⟩ := Replica.promoted promotes
  cases promoted.symm.trans (Protocol.poison_is_never_promoted few outweighed (detected id item))

/-- **Reasoning Integrity, for a member.** Each run has its own log, and the two need agree only on
what is promoted. Candidates, their numbers and tallies, disputes and the membership may all differ.
If the transcripts are equal, with the decisions falling between the same rounds, then the agent
behaves the same. -/
theorem member_reasoning_integrity {member : Member} {replica replica' : List Sight → Replica}
    {hidden hidden' : Hidden} {run' : Run} {rounds : Nat} (matched : Matched run.facts run'.facts)
    (promoted : ∀ seen, (replica seen).promotions = (replica' seen).promotions) :
    let left := member.play env replica hidden run rounds
    let right := member.play env replica' hidden' run' rounds
    timing left = timing right → transcript left = transcript right →
      behaviour left = behaviour right := by
  simp only [Member.play, Replica.view, promoted]
  exact reasoning_integrity matched

end Permit
