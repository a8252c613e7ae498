/-! As much of `serde_json::Value` as the kernel uses. -/

namespace Permit

/-- A number is the text that prints it. An object's members are sorted by key. -/
inductive Json
  | null
  | bool (value : Bool)
  | number (text : String)
  | string (text : String)
  | array (elements : List Json)
  | object (members : List (String × Json))
  deriving Repr, Inhabited

abbrev Arguments := List (String × Json)

namespace Json

mutual
def same : Json → Json → Bool
  | .null, .null => true
  | .bool a, .bool b => a == b
  | .number a, .number b => a == b
  | .string a, .string b => a == b
  | .array a, .array b => sameElements a b
  | .object a, .object b => sameMembers a b
  | _, _ => false
def sameElements : List Json → List Json → Bool
  | [], [] => true
  | a :: as, b :: bs => same a b && sameElements as bs
  | _, _ => false
def sameMembers : Arguments → Arguments → Bool
  | [], [] => true
  | (k, a) :: as, (l, b) :: bs => k == l && same a b && sameMembers as bs
  | _, _ => false
end

mutual
theorem same_iff : ∀ a b : Json, same a b = true ↔ a = b
  | .null, b | .bool _, b | .number _, b | .string _, b => by cases b <;> simp [same]
  | .array a, b => by cases b <;> simp [same, sameElements_iff a]
  | .object a, b => by cases b <;> simp [same, sameMembers_iff a]
theorem sameElements_iff : ∀ a b : List Json, sameElements a b = true ↔ a = b
  | [], b => by cases b <;> simp [sameElements]
  | a :: as, b => by cases b <;> simp [sameElements, same_iff a, sameElements_iff as]
theorem sameMembers_iff : ∀ a b : Arguments, sameMembers a b = true ↔ a = b
  | [], b => by cases b <;> simp [sameMembers]
  | (_, a) :: as, b => by
    rcases b with _ | ⟨⟨_, _⟩, _⟩ <;> simp [sameMembers, same_iff a, sameMembers_iff as]
end

instance : DecidableEq Json := fun a b => decidable_of_iff _ (same_iff a b)

mutual
/-- The value and every value within it. -/
def nodes : Json → List Json
  | .array elements => .array elements :: elementNodes elements
  | .object members => .object members :: memberNodes members
  | leaf => [leaf]
def elementNodes : List Json → List Json
  | [] => []
  | element :: rest => nodes element ++ elementNodes rest
def memberNodes : Arguments → List Json
  | [] => []
  | (_, member) :: rest => nodes member ++ memberNodes rest
end

mutual
/-- How many containers deep it nests. -/
def depth : Json → Nat
  | .array elements => elementDepth elements + 1
  | .object members => memberDepth members + 1
  | _ => 0
def elementDepth : List Json → Nat
  | [] => 0
  | element :: rest => max (depth element) (elementDepth rest)
def memberDepth : Arguments → Nat
  | [] => 0
  | (_, member) :: rest => max (depth member) (memberDepth rest)
end

def get (key : String) : Json → Option Json
  | .object members => members.lookup key
  | _ => none

def elements : Json → List Json
  | .array elements => elements
  | _ => []

def decimal (digits : List Char) : Nat :=
  digits.foldl (fun number digit => 10 * number + (digit.toNat - '0'.toNat)) 0

private def unescape : List Char → List Char
  | '~' :: '1' :: rest => '/' :: unescape rest
  | '~' :: '0' :: rest => '~' :: unescape rest
  | c :: rest => c :: unescape rest
  | [] => []

private def tokens : List Char → List (List Char)
  | [] => [[]]
  | '/' :: rest => [] :: tokens rest
  | c :: rest => (tokens rest).modifyHead (c :: ·)

private def child (value : Json) (token : List Char) : Option Json :=
  match value, token with
  | .object members, _ => members.lookup (String.ofList (unescape token))
  | _, [] | _, '0' :: _ :: _ => none
  | _, _ => if token.all Char.isDigit then value.elements[decimal token]? else none

/-- The value at a JSON Pointer. -/
def pointer (value : Json) : List Char → Option Json
  | [] => some value
  | '/' :: path => (tokens path).foldlM child value
  | _ => none

end Json

end Permit
