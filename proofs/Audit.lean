import Lean.Environment
import Lean.Util.FoldConsts
import Lean.Util.Path

/-!
Run by `check`, with the root modules as arguments. Fails if a Lean file in this folder is not
imported from a root, if `Permit` imports anything but itself and the prelude, or if any declaration
rests on an axiom beyond Lean's three. An unfinished proof rests on one.
-/

open Lean System

def allowed : List Name := [``propext, ``Quot.sound, ``Classical.choice]

def sourceModules : IO (Array Name) := do
  let files ← FilePath.walkDir "." fun folder => pure (folder.fileName != some ".lake")
  let modules := (files.filter (·.extension == some "lean")).map fun file =>
    (file.withExtension "").components.tail.foldl Name.str .anonymous
  return modules.filter (· != `Audit)

/-- One walk over all that these declarations rest on. Asking for each one's axioms takes minutes. -/
def strayAxioms (env : Environment) (declarations : Array Name) : Array String := Id.run do
  let isStray (name : Name) := env.find? name matches some (.axiomInfo _) && !allowed.contains name
  let mut found := (declarations.filter isStray).map (s!"{·} is an axiom")
  let mut waiting := declarations
  let mut seen := Std.HashSet.ofArray declarations
  while let some name := waiting.back? do
    waiting := waiting.pop
    for used in (env.find? name).elim {} (·.getUsedConstantsAsSet) do
      if isStray used then
        found := found.push s!"{name} rests on the axiom {used}"
      if !seen.contains used then
        seen := seen.insert used
        waiting := waiting.push used
  return found

/-- With `Lean` imported, a metaprogram could add a theorem that the kernel never checked. The
compiled headers are read, since an import has many spellings and may be indirect. -/
def strayImports (env : Environment) : Array String :=
  (env.header.moduleNames.zip env.header.moduleData).flatMap fun (name, data) =>
    if name.getRoot != `Permit then #[] else
    (data.imports.filter (![`Permit, `Init].contains ·.module.getRoot)).map
      (s!"{name} may not import {·.module}")

def main (roots : List String) : IO UInt32 := do
  initSearchPath (← findSysroot)
  let env ← importModules (roots.toArray.map ({ module := ·.toName })) {}
  let modules ← sourceModules
  let orphans := modules.filter (env.getModuleIdx? · |>.isNone)
  let declarations := (modules.filterMap env.getModuleIdx?).flatMap
    (env.header.moduleData[·]!.constNames)
  let problems :=
    orphans.map (s!"nothing imports {·}") ++ strayImports env ++ strayAxioms env declarations
  problems.forM IO.eprintln
  if !problems.isEmpty then return 1
  IO.println s!"{declarations.size} declarations rest on no axiom beyond {allowed}."
  return 0
