import Driver.Decode
import Driver.Env
import Driver.Protocol
import Driver.Render

/-!
Runs the models for `crates/testing/differential`.

A request is a line with a length, then that many bytes: one run's inputs as JSON Lines. The answer
has the same form, with one line for each input. Every run starts from the empty state. A run that
begins by founding a community is the protocol's, and any other is the kernel's.
-/

namespace Driver
open Permit

def advance (world : World) (out : String) : Input → World × String
  | .event event =>
    let taken := step world event
    let facts := world.facts.commit taken.changes
    ({ world with facts }, renderStep taken facts.state out)
  | .community promoted => ({ world with community := promoting promoted world.community }, out)
  | .listings listed =>
    ({ world with community.listing := fun scope datum => listed.lookup (scope, datum) }, out)
  | .hints hints => ({ world with env := env hints }, out)
  | .conversation conversation => ({ world with conversation }, out)
  | .undeclare => ({ world with facts.policy.settings.declared := [] }, out)
  | .salvage text =>
    let found := storeUntrusted world.state 0 none .salvage { datum := .string text } []
    ({ world with facts := world.facts.apply found }, out)

partial def answer (request : String) (at_ : Nat) (world : World) (out : String) : IO String :=
  if skipBlanks request at_ = request.utf8ByteSize then pure out else
  match (readValue request at_).bind fun (value, stop) => (decode value).map (·, stop) with
  | none =>
    throw (.userError s!"unreadable input: {excerpt (slice request at_ request.utf8ByteSize)}")
  | some (input, stop) =>
    let (world, out) := advance world out input
    answer request stop world (out.push '\n')

partial def serve (input output : IO.FS.Stream) : IO Unit := do
  let header ← input.getLine
  unless header.isEmpty do
    let some length := header.trimAscii.toNat? | throw (.userError "expected a length")
    let some request := String.fromUTF8? (← input.read length.toUSize)
      | throw (.userError "expected UTF-8")
    let lines ←
      if occursAt request "{\"found\":" 0 then IO.ofExcept (Protocol.answer request)
      else answer request 0 ⟨env "exact", {}, [], {}⟩ ""
    output.putStr s!"{lines.utf8ByteSize}\n"
    output.putStr lines
    output.flush
    serve input output

end Driver

def main : IO Unit := do Driver.serve (← IO.getStdin) (← IO.getStdout)
