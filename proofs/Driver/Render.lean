import Driver.English
import Driver.Text

/-! Writes a step as the same JSON text as `crates/testing/differential/src/render.rs`. -/

namespace Driver
open Permit

class Render (α : Type) where
  render : α → String → String

export Render (render)

/-- A value of any type, ready to be appended. -/
def Writer := String → String

variable {α : Type} [Render α]

/-- Appends a member to an object that is still open, if it has a value. -/
def optionalMember (lead : String) (value : Option α) (out : String) : String :=
  match value with
  | none => out
  | some value => render value (out ++ lead)

def unlessEmpty {β : Type} (items : List β) : Option (List β) :=
  if items.isEmpty then none else some items

def unlessFalse (flag : Bool) : Option Bool := if flag then some true else none

syntax objectMember := str ("?")? ":" term

/-- `object! { "a": x, "b"?: y }` writes those members, in that order. One with a question mark, which
may not be the first, is left out if it is `none`. -/
macro "object!" "{" members:objectMember,+ "}" : term => do
  let mut body ← `(out)
  for member in members.getElems, place in [0:members.getElems.size] do
    let key := (member.raw[0].isStrLit?).getD ""
    let lead := Lean.Syntax.mkStrLit ((if place = 0 then "{\"" else ",\"") ++ key ++ "\":")
    let value : Lean.Term := ⟨member.raw[3]⟩
    body ← if member.raw[1].isNone then `(render $value ($body ++ $lead))
      else `(optionalMember $lead $value $body)
  `(show Writer from fun (out : String) => String.push $body '}')

@[inline] instance : Render Writer := ⟨fun writer out => writer out⟩
instance : Render Json := ⟨writeValue⟩
instance : Render String := ⟨writeString⟩
instance : Render Bool := ⟨fun value out => out ++ toString value⟩
instance : Render Nat := ⟨fun number out => out ++ toString number⟩
instance : Render (Option α) :=
  ⟨fun | some value, out => render value out | none, out => out ++ "null"⟩
instance : Render (List α) := ⟨fun items out => (writeEach render items (out.push '[')).push ']'⟩

instance : Render (List (String × α)) := ⟨fun members out =>
  let member | (key, value), out => render value ((writeString key out).push ':')
  (writeEach member members (out.push '{')).push '}'⟩

instance : Render JsonType := ⟨fun
  | .string => render "string" | .number => render "number" | .boolean => render "boolean"
  | .null => render "null" | .array => render "array" | .object => render "object"⟩

instance : Render Datum := ⟨fun datum => object! { "type": datum.jsonType, "text": datum.text }⟩

instance : Render BlockRef := ⟨fun
  | .readable id => object! { "readable": id }
  | .untrusted id => object! { "untrusted": id }⟩

instance : Render Scope := ⟨fun
  | .read => render "read"
  | .tool name => object! { "tool": name }
  | .argument tool argument =>
    object! { "argument": object! { "tool": tool, "argument": argument } }⟩

instance : Render Label := ⟨fun
  | .typed => render "typed"
  | .confirmed scope => object! { "confirmed": scope }⟩

instance : Render Origin := ⟨fun
  | .tool name => object! { "tool": name }
  | .reader byPath choices verbatim =>
    object! { "reader": object! { "by_path": byPath, "choices": choices, "verbatim": verbatim } }
  | .note => render "note" | .notes => render "notes"
  | .paste => render "paste" | .salvage => render "salvage"
  | .imported => render "import" | .edit => render "edit" | .tidy => render "tidy"
  | .community => render "community" | .lesson => render "lesson"⟩

instance : Render EvictionClass := ⟨fun
  | .output => render "output" | .notes => render "notes" | .pastes => render "pastes"⟩

instance : Render Payload := ⟨fun it =>
  object! { "datum": it.datum, "extra": it.extra, "about": it.about }⟩

instance : Render Source := ⟨fun it => object! {
  "id": it.id, "origin": it.origin, "day": it.day, "about": it.about, "parents": it.parents }⟩

instance : Render Kind := ⟨fun
  | .text => render "text" | .list => render "list" | .email => render "email"
  | .url => render "url" | .number => render "number" | .date => render "date"
  | .boolean => render "boolean" | .choice => render "choice"⟩

instance : Render Query := ⟨fun it => object! {
  "question": it.question, "from": it.from_, "kind": it.kind, "choices": it.choices,
  "path": it.path, "fields"?: unlessEmpty it.fields }⟩

instance : Render Repeated := ⟨fun
  | .call tool arguments => object! { "call": object! { "tool": tool, "arguments": arguments } }
  | .remember text => object! { "remember": object! { "text": text } }⟩

instance : Render Operation := ⟨fun
  | .recall words limit => object! { "recall": object! { "query": words, "limit": limit } }
  | .query asked => object! { "query": asked }
  | .show text => object! { "show": object! { "text": text } }
  | .confirm handle tool => object! { "confirm": object! { "handle": handle, "tool": tool } }
  | .remember text ask => object! { "remember": object! { "text": text, "confirm": ask } }
  | .rememberAll texts ask =>
    object! { "remember_all": object! { "texts": texts, "confirm": ask } }
  | .forget id => object! { "forget": object! { "id": id } }
  | .schema tool => object! { "schema": object! { "tool": tool } }
  | .call tool arguments => object! { "call": object! { "tool": tool, "arguments": arguments } }
  | .map list each => object! { "map": object! { "list": list, "each": each } }⟩

instance : Render Match := ⟨fun
  | .pattern pattern => render pattern
  | .origin origin => object! { "origin": origin }⟩

instance : Render ToolRules := ⟨fun it => object! {
  "keep": it.keep, "content": it.content, "fixed"?: unlessEmpty it.fixed,
  "title"?: unlessEmpty it.title, "hidden"?: unlessFalse it.hidden,
  "match"?: unlessEmpty it.matches_ }⟩

instance : Render ServerRules := ⟨fun it => object! {
  "data_tools": it.dataTools, "confirm_call": it.confirmCall,
  "danger_allow_empty_calls": it.dangerAllowEmptyCalls, "tools": it.tools }⟩

instance : Render Settings := ⟨fun it => object! {
  "typed_for_ms": it.typedForMs,
  "first_use": it.firstUse, "strict_data_tools": it.strictDataTools, "lease_ms": it.leaseMs,
  "small_answer_bits": it.smallAnswerBits, "round_trip": it.roundTrip,
  "round_trip_all": it.roundTripAll, "round_trip_names": it.roundTripNames, "outcome": it.outcome,
  "declared": it.declared, "servers": it.servers, "client_servers": it.clientServers,
  "deciders": it.deciders }⟩

instance : Render ToolDefinition := ⟨fun it => object! {
  "name": it.name, "description": it.description, "schema": it.schema, "output"?: it.output }⟩

instance : Render Definitions := ⟨fun it =>
  object! { "instructions": it.instructions, "tools": it.tools }⟩

instance : Render Pin := ⟨fun it =>
  object! { "definitions": it.definitions, "refused": it.refused }⟩

instance : Render Policy := ⟨fun it =>
  object! { "settings": it.settings, "pins": it.pins, "declared": it.declared }⟩

instance : Render Request := ⟨fun
  | .agent operation => object! { "agent": operation }
  | .review blocks => object! { "review": blocks }
  | .server name => object! { "server": name }
  | .publish id => object! { "publish": id }⟩

def renderObstacle : Obstacle → Writer
  | .empty reference => object! { "empty": reference }
  | .misfit reason => object! { "misfit": reason }
  | .unmatched argument => object! { "unmatched": argument }
  | .inRow row cause => object! { "in_row": ([render row, renderObstacle cause] : List Writer) }
  | .notAList => render "not_a_list" | .emptyList => render "empty_list"
  | .listTooLong => render "list_too_long" | .tooLarge => render "too_large"

instance : Render Obstacle := ⟨renderObstacle⟩

instance : Render Replaced := ⟨fun it => object! {
  "value": it.value, "id": it.id, "label": it.label, "day": it.day, "datum": it.datum }⟩

instance : Render Subject := ⟨fun
  | .call tool calls batch =>
    object! { "call": object! { "tool": tool, "calls": calls, "batch": batch } }
  | .release scope datum => object! { "release": object! { "scope": scope, "datum": datum } }
  | .keep replaces => object! { "keep": object! { "replaces": replaces } }
  | .definitions server pinned offered =>
    object! { "definitions": object! { "server": server, "pinned": pinned, "offered": offered } }
  | .publish warnings => object! { "publish": object! { "warnings": warnings } }
  | .blocked tool obstacle => object! { "blocked": object! { "tool": tool, "obstacle": obstacle } }⟩

instance : Render Standing := ⟨fun
  | .firstUse id => object! { "first_use": id }
  | .typed id => object! { "typed": id }
  | .confirmed id => object! { "confirmed": id }
  | .fromHandle => render "from_handle" | .unknown => render "unknown"
  | .community => render "community" | .dataLiteral => render "data_literal"
  | .fixed => render "fixed"⟩

instance : Render Listing := ⟨fun it => object! {
  "item": it.item, "tool": it.tool, "endorsements": it.endorsements, "quorum": it.quorum,
  "disputed": it.disputed }⟩

instance : Render Target := ⟨fun it => object! {
  "argument": it.argument, "is_kept": it.isKept, "is_content": it.isContent,
  "servers"?: it.servers }⟩

instance : Render Writing := ⟨fun it => object! { "id": it.id, "day": it.day }⟩

instance : Render PaneValue := ⟨fun it => object! {
  "call": it.call, "at": it.at_, "is_key": it.isKey, "datum": it.datum, "standing": it.standing,
  "from": it.from_, "confirmed_before": it.confirmedBefore, "listing"?: it.listing,
  "target"?: it.target, "written"?: it.written }⟩

instance : Render Instruction := ⟨fun it => object! { "id": it.id, "day": it.day, "text": it.text }⟩

instance : Render Pane := ⟨fun it => object! {
  "id": it.id, "day": it.day, "request": it.request, "subject": it.subject, "values": it.values,
  "sources": it.sources, "instruction": it.instruction,
  "takes_grant"?: unlessFalse it.takesGrant }⟩

instance : Render Verdict := ⟨fun
  | .accept => render "accept" | .once => render "once" | .reject => render "reject"⟩

instance : Render Ceiling := ⟨fun it => object! { "argument": it.argument, "most": it.most }⟩

instance : Render Grant := ⟨fun it => object! {
  "tool": it.tool, "per_day": it.perDay, "free": it.free, "servers": it.servers,
  "ceilings": it.ceilings }⟩

instance : Render Answer := ⟨fun
  | .all verdict => object! { "all": verdict }
  | .each verdicts => object! { "each": verdicts }
  | .dismiss => render "dismiss"
  | .except rows => object! { "except": rows }
  | .always grant rows => object! { "always": object! { "grant": grant, "left_out": rows } }⟩

instance : Render Rule := ⟨fun
  | .smallAnswers => render "small_answers" | .roundTrip => render "round_trip"⟩

instance : Render Decider := ⟨fun
  | .person .terminal => object! { "person": "terminal" }
  | .person .elicitation => object! { "person": "elicitation" }
  | .person .page => object! { "person": "page" }
  | .command command => object! { "command": command }
  | .model name => object! { "model": name }
  | .rule rule bits => object! { "rule": object! { "rule": rule, "bits": bits } }
  | .grant grant uses => object! { "grant": object! { "grant": grant, "uses": uses } }⟩

instance : Render Charge := ⟨fun
  | .spends bits => object! { "spends": bits }
  | .refills => render "refills"⟩

instance : Render Decision := ⟨fun it =>
  object! { "answer": it.answer, "decider": it.decider, "keeps": it.keeps, "charge": it.charge }⟩

instance : Render Closing := ⟨fun
  | .ran handle => object! { "ran": handle }
  | .released => render "released" | .declined => render "declined"
  | .unanswered => render "unanswered" | .expired => render "expired"
  | .stale => render "stale" | .settled => render "settled"⟩

instance : Render Outcome := ⟨fun
  | .succeeded => render "succeeded" | .failed => render "failed" | .unknown => render "unknown"⟩

instance : Render Basis := ⟨fun
  | .keyboard => render "keyboard" | .conversation => render "conversation"
  | .configuration => render "configuration"
  | .accepted pane value => object! { "accepted": object! { "pane": pane, "value": value } }⟩

instance : Render Withdrawer := ⟨fun | .agent => render "agent" | .owner => render "owner"⟩

instance : Render Entry := ⟨fun
  | .readable id label basis jsonType day => object! { "readable": object! {
    "id": id, "label": label, "basis": basis, "json_type": jsonType, "day": day } }
  | .withdrawn id by_ => object! { "withdrawn": object! { "id": id, "by": by_ } }
  | .restored id => object! { "restored": object! { "id": id } }
  | .pinned id pinned => object! { "pinned": object! { "id": id, "pinned": pinned } }
  | .lapsed through => object! { "lapsed": object! { "through": through } }
  | .untrusted id handle origin jsonType day bytes => object! { "untrusted": object! {
    "id": id, "handle": handle, "origin": origin, "json_type": jsonType, "day": day,
    "bytes": bytes } }
  | .evicted through bytes only =>
    object! { "evicted": object! { "through": through, "bytes": bytes, "only"?: only } }
  | .issued handle => object! { "issued": object! { "handle": handle } }
  | .started handle tool pane =>
    object! { "started": object! { "handle": handle, "tool": tool, "pane": pane } }
  | .ended handle outcome told bits => object! { "ended": object! {
    "handle": handle, "outcome": outcome, "told": told, "bits"?: (some bits).filter (· > 0) } }
  | .stopped isEmpty => object! { "stopped": object! { "is_empty": isEmpty } }
  | .grantEnded grant => object! { "grant_ended": object! { "grant": grant } }
  | .opened pane => object! { "opened": object! { "pane": pane } }
  | .decided pane decision => object! { "decided": object! { "pane": pane, "decision": decision } }
  | .pending pane => object! { "pending": object! { "pane": pane } }
  | .closed pane closing => object! { "closed": object! { "pane": pane, "closing": closing } }
  | .day day => object! { "day": day }
  | .preview => render "preview" | .notice => render "notice" | .policy => render "policy"⟩

instance : Render Content := ⟨fun
  | .none => render "none"
  | .readable datum => object! { "readable": datum }
  | .untrusted payload => object! { "untrusted": payload }
  | .calls calls => object! { "calls": calls }
  | .pane pane => object! { "pane": pane }
  | .preview text => object! { "preview": text }
  | .notice it => object! { "notice": object! { "message": tell it.message, "quote": it.quote } }
  | .policy policy => object! { "policy": policy }⟩

instance : Render Change := ⟨fun it => object! {
  "entry": it.entry, "transcript": it.entry.isTranscript, "parents": it.parents,
  "content": it.content }⟩

instance : Render Recalled := ⟨fun it => object! {
  "id": it.id, "text": it.text, "label": it.label, "scope": it.scope, "argument"?: it.argument,
  "day": it.day }⟩

instance : Render Reply := ⟨fun
  | .ok => object! { "status": "ok" }
  | .issued handle outcome =>
    object! { "status": "ok", "handle": s!"$h{handle}", "outcome"?: outcome }
  | .answered handle found => object! { "status": "ok", "handle": s!"$h{handle}", "found"?: found }
  | .stopped isEmpty => object! { "status": "invalid", "message": stopped isEmpty }
  | .kept count asked => object! { "status": "ok", "message": kept count asked }
  | .noSchema => object! { "status": "ok", "message": noSchema }
  | .noted handle => object! { "status": "ok", "handle": s!"$h{handle}", "message": noted }
  | .released text => object! { "status": "ok", "text": text }
  | .recalled blocks tooLarge more =>
    object! { "status": "ok", "blocks": blocks, "message"?: leftOut tooLarge more }
  | .declined => object! { "status": "declined", "message": declined }
  | .crowded => object! { "status": "declined", "message": crowded }
  | .pending => object! { "status": "pending", "message": pending }
  | .invalid complaint => object! { "status": "invalid", "message": complain complaint }⟩

instance : Render Refusal := ⟨fun
  | .emptyText => render "empty_text"
  | .textTooLarge => render "text_too_large"
  | .noSuchBlock id => object! { "no_such_block": id }
  | .lapsed id => object! { "lapsed": id }
  | .noSuchNote id => object! { "no_such_note": id }
  | .forgotten id => object! { "forgotten": id }
  | .notTyped id => object! { "not_typed": id }
  | .notConfirmed id => object! { "not_confirmed": id }
  | .reviewSize => render "review_size"
  | .tooMuchPinned => render "too_much_pinned"
  | .tooManyPanes => render "too_many_panes"
  | .notOpen id => object! { "not_open": id }
  | .wrongDigest id => object! { "wrong_digest": id }
  | .onlyDismiss id => object! { "only_dismiss": id }
  | .wrongAnswer id => object! { "wrong_answer": id }
  | .wrongDecider id => object! { "wrong_decider": id }
  | .notRunning handle => object! { "not_running": handle }
  | .wrongGrant id => object! { "wrong_grant": id }
  | .tooManyGrants => render "too_many_grants"
  | .noSuchGrant id => object! { "no_such_grant": id }⟩

instance : Render Job := ⟨fun it =>
  object! { "handle": it.handle, "tool": it.tool, "batch": it.batch, "parents": it.parents }⟩

instance : Render Call := ⟨fun it => object! {
  "server": it.server, "name": it.name, "about": excerpt (codec.print (.object it.arguments)),
  "arguments": it.arguments }⟩

instance : Render Next := ⟨fun
  | .done => render "done"
  | .reply reply => object! { "reply": reply }
  | .read handle asked => object! { "read": object! { "handle": handle, "query": asked } }
  | .run job calls => object! { "run": object! { "job": job, "calls": calls } }
  | .wait pane => object! { "wait": pane }
  | .stored id => object! { "stored": id }
  | .refused refusal => object! { "refused": refusal }⟩

instance : Render Counters := ⟨fun it => object! {
  "handles": it.handles, "readable": it.readable, "untrusted": it.untrusted, "panes": it.panes }⟩

instance : Render Ran := ⟨fun it => object! { "handle": it.handle, "outcome": it.outcome }⟩

instance : Render GrantUse := ⟨fun it => object! { "tool": it.tool, "used_today": it.usedToday }⟩

def byNumber {β : Type} (members : List (Nat × β)) : List (String × β) :=
  members.map fun (number, member) => (toString number, member)

instance : Render State := ⟨fun it => object! {
  "day": it.day, "counters": it.counters, "live_panes": byNumber it.livePanes,
  "running": it.running, "instruction": it.instruction, "pinned": it.pinned,
  "bits_spent": it.bitsSpent,
  "lapsed_through": it.lapsedThrough, "evicted_through": it.evictedThrough,
  "untrusted_bytes": it.untrustedBytes,
  "ran"?: unlessEmpty (byNumber it.ran), "grants"?: unlessEmpty (byNumber it.grants) }⟩

/-- The state `after` a step is left out if the step changed nothing. -/
def renderStep (step : Step) (after : State) : String → String :=
  object! {
    "next": step.next, "changes": step.changes,
    "state": if step.changes.isEmpty then none else some after }

end Driver
