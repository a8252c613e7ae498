import Permit.Model.Argument
import Permit.Model.Ids
import Permit.Model.Json

/-! The owner's options and the pinned tool definitions. -/

namespace Permit

def CONTENT : List String := ["body", "text", "content", "message", "subject", "description"]

/-- What a value must be like. `Env.isMatch` is the judge. -/
inductive Match
  | pattern (pattern : String)
  | origin (origin : String)
  deriving DecidableEq, Repr

structure ToolRules where
  keep : List String := []
  content : Option (List String) := none
  fixed : Arguments := []
  title : List String := []
  hidden : Bool := false
  matches_ : List (String × Match) := []
  deriving DecidableEq, Repr

structure ServerRules where
  dataTools : List String := []
  confirmCall : List String := []
  dangerAllowEmptyCalls : List String := []
  tools : List (String × ToolRules) := []
  deriving DecidableEq, Repr

structure Settings where
  typedForMs : Nat := 0
  firstUse : Bool := false
  strictDataTools : Bool := false
  leaseMs : Option Nat := none
  smallAnswerBits : Option Nat := none
  roundTrip : List String := []
  roundTripAll : Bool := false
  roundTripNames : Bool := false
  outcome : Bool := false
  declared : List String := []
  servers : List (String × ServerRules) := []
  clientServers : List (String × String) := []
  deciders : List String := []
  deriving DecidableEq, Repr

structure ToolDefinition where
  name : String
  description : String
  schema : Json
  output : Option Json := none
  deriving DecidableEq, Repr

structure Definitions where
  instructions : Option String := none
  tools : List (String × ToolDefinition) := []
  deriving DecidableEq, Repr

structure Pin where
  definitions : Definitions
  refused : Option Definitions
  deriving DecidableEq, Repr

structure Policy where
  settings : Settings := {}
  pins : List (String × Pin) := []
  declared : List (String × ReadableId) := []
  deriving DecidableEq, Repr

structure Tool where
  name : String
  server : String
  definition : ToolDefinition
  rules : ServerRules
  deriving DecidableEq, Repr

namespace Tool

def isData (tool : Tool) : Bool := tool.rules.dataTools.contains tool.definition.name

def ownRules (tool : Tool) : ToolRules := (tool.rules.tools.lookup tool.definition.name).getD {}

def isContent (tool : Tool) (argument : Argument) : Bool :=
  match tool.ownRules.content with
  | some listed => listed.any argument.liesWithin
  | none => argument.getLast?.any CONTENT.contains

def keeps (tool : Tool) (argument : Argument) : Bool := tool.ownRules.keep.any argument.liesWithin

def fixed (tool : Tool) : Arguments := tool.ownRules.fixed

def isFixed (tool : Tool) (name : String) : Bool := tool.fixed.any (·.1 = name)

def matches_ (tool : Tool) : List (String × Match) := tool.ownRules.matches_

def confirmsEveryCall (tool : Tool) : Bool := tool.rules.confirmCall.contains tool.definition.name

def allowsEmptyCalls (tool : Tool) : Bool :=
  tool.rules.dangerAllowEmptyCalls.contains tool.definition.name

end Tool

def Policy.claims (policy : Policy) (name : String) : List Tool :=
  policy.pins.filterMap fun (server, pin) =>
    (pin.definitions.tools.lookup name).bind fun definition =>
      (policy.settings.servers.lookup server).map fun rules => { name, server, definition, rules }

/-- A tool that the agent has. A name that two servers claim belongs to neither. -/
def Policy.tool (policy : Policy) (name : String) : Option Tool :=
  match policy.claims name with
  | [tool] => if tool.ownRules.hidden then none else some tool
  | _ => none

end Permit
