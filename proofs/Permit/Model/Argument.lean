/-! The arguments of a tool, as confirmations and settings name them. -/

namespace Permit

/-- The declared keys that lead to a value in a call. Positions in an array are left out. -/
abbrev Argument := List String

def Argument.name (argument : Argument) : String := ".".intercalate argument

/-- Whether a setting's `name`, such as `message.to`, is this argument or one that holds it. -/
def Argument.liesWithin (argument : Argument) (name : String) : Bool :=
  (List.range argument.length).any fun depth => Argument.name (argument.take (depth + 1)) = name

end Permit
