import Permit.Model.World

/-! What accepting a call keeps: little, and only for the argument that it was shown at. -/

namespace Permit

def isSmall (env : Env) (datum : Datum) : Bool :=
  match datum.jsonType with
  | .boolean => true
  | .string => env.isOneWord datum.text && !env.readsAsNumber datum.text
  | _ => false

def isInEveryRow (all : List PaneValue) (rows : Nat) (argument : Argument) (datum : Datum) : Bool :=
  (List.range rows).all fun row =>
    all.any fun other => other.call = row && other.argument = some argument && other.datum = datum

/-- Settles what an acceptance would keep of `value`, which is among `all` the values of so many
`rows`. -/
def mark (env : Env) (tool : Tool) (all : List PaneValue) (rows : Nat) (value : PaneValue) :
    PaneValue :=
  let isWorthKeeping (argument : Argument) :=
    tool.keeps argument || (isSmall env value.datum && isInEveryRow all rows argument value.datum)
  { value with
    target := some ⟨value.argument, value.standing.isGated && value.argument.any isWorthKeeping,
      value.argument.any tool.isContent, none⟩ }

end Permit
