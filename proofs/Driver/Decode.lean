import Driver.Text

/-! Reads the inputs that `crates/testing/differential/src/input.rs` writes. -/

namespace Driver
open Permit

class Decode (α : Type) where
  decode : Json → Option α

export Decode (decode)

variable {α β : Type} [Decode α] [Decode β]

def field (object : Json) (key : String) : Option α := (object.get key).bind decode

/-- A member that is left out when it has its `usual` value. -/
def fieldOr (usual : α) (object : Json) (key : String) : Option α :=
  (object.get key).elim (some usual) decode

/-- An enum's variant, and its fields if it has any. -/
@[inline] def variant (read : String → Json → Option β) : Json → Option β
  | .string name => read name .null
  | .object [(name, fields)] => read name fields
  | _ => none

def named (names : List (String × β)) : Json → Option β := variant fun name _ => names.lookup name

instance : Decode Json := ⟨some⟩
instance : Decode String := ⟨fun | .string text => some text | _ => none⟩
instance : Decode Bool := ⟨fun | .bool value => some value | _ => none⟩
instance : Decode Nat := ⟨fun | .number text => some (Json.decimal text.toList) | _ => none⟩
instance : Decode (Option α) := ⟨fun | .null => some none | value => (decode value).map some⟩
instance : Decode (List α) := ⟨fun | .array elements => elements.mapM decode | _ => none⟩

instance : Decode (List (String × α)) := ⟨fun
  | .object members => members.mapM fun (key, member) => (decode member).map (key, ·)
  | _ => none⟩

instance : Decode (Except α β) := ⟨variant fun
  | "Ok", value => (decode value).map .ok
  | "Err", reason => (decode reason).map .error
  | _, _ => none⟩

instance : Decode BlockRef := ⟨variant fun
  | "readable", id => (decode id).map .readable
  | "untrusted", id => (decode id).map .untrusted
  | _, _ => none⟩

instance : Decode Kind := ⟨named [("text", .text), ("list", .list), ("email", .email),
  ("url", .url), ("number", .number), ("date", .date), ("boolean", .boolean), ("choice", .choice)]⟩

instance : Decode Query := ⟨fun j => return ⟨← field j "question", ← field j "from",
  ← field j "kind", ← field j "choices", ← field j "path", ← fieldOr [] j "fields"⟩⟩

instance : Decode Repeated := ⟨variant fun
  | "call", j => return .call (← field j "tool") (← field j "arguments")
  | "remember", j => return .remember (← field j "text")
  | _, _ => none⟩

instance : Decode Operation := ⟨variant fun
  | "call", j => return .call (← field j "tool") (← field j "arguments")
  | "recall", j => return .recall (← field j "query") (← field j "limit")
  | "query", j => return .query (← decode j)
  | "show", j => return .show (← field j "text")
  | "confirm", j => return .confirm (← field j "handle") (← field j "tool")
  | "remember", j => return .remember (← field j "text") (← field j "confirm")
  | "remember_all", j => return .rememberAll (← field j "texts") (← field j "confirm")
  | "forget", j => return .forget (← field j "id")
  | "schema", j => return .schema (← field j "tool")
  | "map", j => return .map (← field j "list") (← field j "each")
  | _, _ => none⟩

instance : Decode Finding :=
  ⟨fun j => return ⟨← field j "value", ← field j "read", ← field j "verbatim"⟩⟩

instance : Decode Job := ⟨fun j =>
  return ⟨← field j "handle", ← field j "tool", ← field j "batch", ← field j "parents"⟩⟩

instance : Decode EvictionClass :=
  ⟨named [("output", .output), ("notes", .notes), ("pastes", .pastes)]⟩

instance : Decode Outcome :=
  ⟨named [("succeeded", .succeeded), ("failed", .failed), ("unknown", .unknown)]⟩

instance : Decode ToolResult := ⟨fun j => return ⟨← field j "outcome", ← field j "text",
  j.get "structured", ← field j "parts", ← field j "loss", ← field j "about"⟩⟩

instance : Decode Verdict := ⟨named [("accept", .accept), ("once", .once), ("reject", .reject)]⟩

instance : Decode Ceiling := ⟨fun j => return ⟨← field j "argument", ← field j "most"⟩⟩

instance : Decode Grant := ⟨fun j => return ⟨← field j "tool", ← field j "per_day",
  ← field j "free", ← field j "servers", ← field j "ceilings"⟩⟩

instance : Decode Answer := ⟨variant fun
  | "all", verdict => (decode verdict).map .all
  | "each", verdicts => (decode verdicts).map .each
  | "dismiss", _ => some .dismiss
  | "except", rows => (decode rows).map .except
  | "always", j => return .always (← field j "grant") (← field j "left_out")
  | _, _ => none⟩

instance : Decode Channel :=
  ⟨named [("terminal", .terminal), ("elicitation", .elicitation), ("page", .page)]⟩

instance : Decode Rule := ⟨named [("small_answers", .smallAnswers), ("round_trip", .roundTrip)]⟩

instance : Decode Decider := ⟨variant fun
  | "person", channel => (decode channel).map .person
  | "command", command => (decode command).map .command
  | "model", name => (decode name).map .model
  | "rule", j => return .rule (← field j "rule") (← field j "bits")
  | "grant", j => return .grant (← field j "grant") (← field j "uses")
  | _, _ => none⟩

instance : Decode Match := ⟨fun
  | .string pattern => some (.pattern pattern)
  | j => (field j "origin").map .origin⟩

instance : Decode ToolRules := ⟨fun j => return ⟨← field j "keep", ← field j "content",
  ← fieldOr [] j "fixed", ← fieldOr [] j "title", ← fieldOr false j "hidden",
  ← fieldOr [] j "match"⟩⟩

instance : Decode ServerRules := ⟨fun j => return ⟨← field j "data_tools", ← field j "confirm_call",
  ← field j "danger_allow_empty_calls", ← field j "tools"⟩⟩

instance : Decode Settings := ⟨fun j => return ⟨← field j "typed_for_ms", ← field j "first_use",
  ← field j "strict_data_tools", ← field j "lease_ms", ← field j "small_answer_bits",
  ← field j "round_trip", ← field j "round_trip_all", ← field j "round_trip_names",
  ← field j "outcome", ← field j "declared", ← field j "servers", ← field j "client_servers",
  ← field j "deciders"⟩⟩

instance : Decode ToolDefinition := ⟨fun j =>
  return ⟨← field j "name", ← field j "description", ← field j "schema", j.get "output"⟩⟩

instance : Decode Definitions := ⟨fun j => return ⟨← field j "instructions", ← field j "tools"⟩⟩

instance : Decode JsonType := ⟨named [("string", .string), ("number", .number),
  ("boolean", .boolean), ("null", .null), ("array", .array), ("object", .object)]⟩

instance : Decode Intake := ⟨variant fun
  | "community", jsonType => (decode jsonType).map .community
  | name, _ =>
    [("import", Intake.imported), ("paste", .paste), ("edit", .edit), ("tidy", .tidy),
      ("lesson", .lesson)].lookup name⟩

instance : Decode Deposit := ⟨fun j => return ⟨← field j "intake", ← field j "text",
  ← field j "about", j.get "claims", ← field j "parents"⟩⟩

instance : Decode Event := ⟨variant fun
  | "agent", j => return .agent (← decode j)
  | "collect", j => return .collect (← field j "pane") (← field j "over")
  | "answered", j => return .answered (← field j "handle") (← field j "query") (← field j "finding")
  | "returned", j => return .returned (← field j "job") (← field j "results")
  | "decide", j =>
    return .decide (← field j "pane") (← field j "digest") (← field j "answer")
      (← field j "decider")
  | "consult", j => return .consult (← field j "pane") (← field j "rule")
  | "consult_grants", j => return .consultGrants (← decode j)
  | "run_accepted", j => return .runAccepted (← decode j)
  | "end_grant", j => return .endGrant (← decode j)
  | "unanswered", j => return .unanswered (← decode j)
  | "typed", j => return .typed (← decode j)
  | "heard", j => return .heard (← decode j)
  | "pasted", j => return .pasted (← field j "text") (← field j "about")
  | "forget", j => return .forget (← decode j)
  | "restore", j => return .restore (← decode j)
  | "retyped", j => return .retyped (← field j "id") (← field j "text")
  | "deposit", j => return .deposit (← decode j)
  | "review", j => return .review (← decode j)
  | "publish", j => return .publish (← field j "id") (← field j "warnings")
  | "pin", j => return .pin (← field j "id") (← field j "pinned")
  | "recall_pinned", _ => some .recallPinned
  | "configure", j => return .configure (← decode j)
  | "offer", j => return .offer (← field j "server") (← field j "definitions")
  | "notice", j => return .notice (← field j "message") (← field j "quote")
  | "day", j => return .day (← decode j)
  | "lapse", j => return .lapse (← field j "through")
  | "expire", j => return .expire (← decode j)
  | "evict", j => return .evict (← field j "through") (← field j "bytes") (← field j "only")
  | "abandon", j => return .abandon (← decode j)
  | _, _ => none⟩

instance : Decode Datum := ⟨fun j => return ⟨← field j "type", ← field j "text"⟩⟩

instance : Decode Promoted := ⟨fun j =>
  return ⟨← field j "id", ← field j "tool", ← field j "datum", ← field j "day"⟩⟩

instance : Decode Scope := ⟨variant fun
  | "read", _ => some .read
  | "tool", name => (decode name).map .tool
  | "argument", j => return .argument (← field j "tool") (← field j "argument")
  | _, _ => none⟩

instance : Decode Listing := ⟨fun j => return ⟨← field j "item", ← field j "tool",
  ← field j "endorsements", ← field j "quorum", ← field j "disputed"⟩⟩

instance : Decode ((Scope × Datum) × Listing) := ⟨fun j =>
  return ((← field j "scope", ← field j "datum"), ← field j "listing")⟩

instance : Decode TypedMessage := ⟨fun j => return ⟨← field j "id", ← field j "age_ms"⟩⟩

/-- An event, or a change in the world that is no step of the kernel's. -/
inductive Input
  | event (event : Event)
  | community (promoted : List Promoted)
  | listings (listed : List ((Scope × Datum) × Listing))
  | hints (name : String)
  | conversation (messages : List TypedMessage)
  | undeclare
  | salvage (text : String)

instance : Decode Input := ⟨fun
  | .object [("community", promoted)] => (decode promoted).map .community
  | .object [("listings", listed)] => (decode listed).map .listings
  | .object [("hints", .string hints)] => some (.hints hints)
  | .object [("conversation", messages)] => (decode messages).map .conversation
  | .string "undeclare" => some .undeclare
  | .object [("salvage", .string text)] => some (.salvage text)
  | event => (decode event).map .event⟩

end Driver
