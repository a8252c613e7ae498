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

/-- `object! { "a": x, "b": y }` writes those members, in that order. -/
macro "object!" "{" members:(str ":" term),+ "}" : term => do
  let mut body ← `(out)
  for member in members.getElems, place in [0:members.getElems.size] do
    let key := (member.raw[0].isStrLit?).getD ""
    let lead := Lean.Syntax.mkStrLit ((if place = 0 then "{\"" else ",\"") ++ key ++ "\":")
    body ← `(render $(⟨member.raw[2]⟩) ($body ++ $lead))
  `(show Writer from fun (out : String) => String.push $body '}')

variable {α : Type} [Render α]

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
  "path": it.path }⟩

instance : Render Repeated := ⟨fun
  | .call tool arguments => object! { "call": object! { "tool": tool, "arguments": arguments } }
  | .remember text => object! { "remember": object! { "text": text } }⟩

instance : Render Operation := ⟨fun
  | .recall words limit => object! { "recall": object! { "query": words, "limit": limit } }
  | .query asked => object! { "query": asked }
  | .show text => object! { "show": object! { "text": text } }
  | .confirm handle tool => object! { "confirm": object! { "handle": handle, "tool": tool } }
  | .remember text ask => object! { "remember": object! { "text": text, "confirm": ask } }
  | .forget id => object! { "forget": object! { "id": id } }
  | .call tool arguments => object! { "call": object! { "tool": tool, "arguments": arguments } }
  | .map list each => object! { "map": object! { "list": list, "each": each } }⟩

instance : Render ToolRules := ⟨fun it => object! { "keep": it.keep, "content": it.content }⟩

instance : Render ServerRules := ⟨fun it => object! {
  "data_tools": it.dataTools, "confirm_call": it.confirmCall,
  "danger_allow_empty_calls": it.dangerAllowEmptyCalls, "tools": it.tools }⟩

instance : Render Settings := ⟨fun it => object! {
  "typed_for_ms": it.typedForMs,
  "first_use": it.firstUse, "strict_data_tools": it.strictDataTools, "lease_ms": it.leaseMs,
  "small_answer_bits": it.smallAnswerBits, "round_trip": it.roundTrip,
  "round_trip_names": it.roundTripNames, "outcome": it.outcome,
  "declared": it.declared, "servers": it.servers, "deciders": it.deciders }⟩

instance : Render ToolDefinition := ⟨fun it =>
  object! { "name": it.name, "description": it.description, "schema": it.schema }⟩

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

instance : Render Obstacle := ⟨fun
  | .empty reference => object! { "empty": reference }
  | .misfit reason => object! { "misfit": reason }
  | .notAList => render "not_a_list" | .emptyList => render "empty_list"
  | .listTooLong => render "list_too_long" | .tooLarge => render "too_large"⟩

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
  | .community => render "community" | .dataLiteral => render "data_literal"⟩

instance : Render Listing := ⟨fun it => object! {
  "item": it.item, "tool": it.tool, "endorsements": it.endorsements, "quorum": it.quorum,
  "disputed": it.disputed }⟩

instance : Render Target := ⟨fun it =>
  object! { "argument": it.argument, "is_kept": it.isKept, "is_content": it.isContent }⟩

instance : Render Writing := ⟨fun it => object! { "id": it.id, "day": it.day }⟩

/-- Appends a member to an object that is still open, if it has a value. -/
def member (key : String) (value : Option α) (out : String) : String :=
  match value with
  | none => out
  | some value => render value ((writeString key (out.push ',')).push ':')

instance : Render PaneValue := ⟨fun it out =>
  let out := out ++ "{\"call\":" |> render it.call
    |> member "at" (some it.at_) |> member "is_key" (some it.isKey)
    |> member "datum" (some it.datum) |> member "standing" (some it.standing)
    |> member "from" (some it.from_) |> member "confirmed_before" (some it.confirmedBefore)
    |> member "listing" it.listing |> member "target" it.target |> member "written" it.written
  out.push '}'⟩

instance : Render Instruction := ⟨fun it => object! { "id": it.id, "day": it.day, "text": it.text }⟩

instance : Render Pane := ⟨fun it => object! {
  "id": it.id, "day": it.day, "request": it.request, "subject": it.subject, "values": it.values,
  "sources": it.sources, "instruction": it.instruction }⟩

instance : Render Verdict := ⟨fun
  | .accept => render "accept" | .once => render "once" | .reject => render "reject"⟩

instance : Render Answer := ⟨fun
  | .all verdict => object! { "all": verdict }
  | .each verdicts => object! { "each": verdicts }
  | .dismiss => render "dismiss"⟩

instance : Render Rule := ⟨fun
  | .smallAnswers => render "small_answers" | .roundTrip => render "round_trip"⟩

instance : Render Decider := ⟨fun
  | .person .terminal => object! { "person": "terminal" }
  | .person .elicitation => object! { "person": "elicitation" }
  | .person .page => object! { "person": "page" }
  | .command command => object! { "command": command }
  | .model name => object! { "model": name }
  | .rule rule bits => object! { "rule": object! { "rule": rule, "bits": bits } }⟩

instance : Render Decision := ⟨fun it =>
  object! { "answer": it.answer, "decider": it.decider, "keeps": it.keeps }⟩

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
  | .evicted through bytes none =>
    object! { "evicted": object! { "through": through, "bytes": bytes } }
  | .evicted through bytes (some only) =>
    object! { "evicted": object! { "through": through, "bytes": bytes, "only": only } }
  | .issued handle => object! { "issued": object! { "handle": handle } }
  | .started handle tool pane =>
    object! { "started": object! { "handle": handle, "tool": tool, "pane": pane } }
  | .ended handle outcome told =>
    object! { "ended": object! { "handle": handle, "outcome": outcome, "told": told } }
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

instance : Render Recalled := ⟨fun it =>
  match it.argument with
  | none =>
    object! { "id": it.id, "text": it.text, "label": it.label, "scope": it.scope, "day": it.day }
  | argument => object! {
    "id": it.id, "text": it.text, "label": it.label, "scope": it.scope, "argument": argument,
    "day": it.day }⟩

instance : Render Reply := ⟨fun
  | .ok => object! { "status": "ok" }
  | .issued handle none => object! { "status": "ok", "handle": s!"$h{handle}" }
  | .issued handle outcome =>
    object! { "status": "ok", "handle": s!"$h{handle}", "outcome": outcome }
  | .noted handle => object! { "status": "ok", "handle": s!"$h{handle}", "message": noted }
  | .released text => object! { "status": "ok", "text": text }
  | .recalled blocks tooLarge more =>
    match leftOut tooLarge more with
    | none => object! { "status": "ok", "blocks": blocks }
    | message => object! { "status": "ok", "blocks": blocks, "message": message }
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
  | .notRunning handle => object! { "not_running": handle }⟩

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

instance : Render State := ⟨fun it => object! {
  "day": it.day, "counters": it.counters,
  "live_panes": it.livePanes.map fun (pane, decided) => (toString pane, decided),
  "running": it.running, "instruction": it.instruction, "pinned": it.pinned,
  "bits_spent": it.bitsSpent,
  "lapsed_through": it.lapsedThrough, "evicted_through": it.evictedThrough,
  "untrusted_bytes": it.untrustedBytes }⟩

/-- The state `after` a step is left out if the step changed nothing. -/
def renderStep (step : Step) (after : State) : String → String :=
  object! {
    "next": step.next, "changes": step.changes,
    "state": if step.changes.isEmpty then none else some after }

end Driver
