import Permit.Model.Decision

/-! Mutations. An `Entry` goes into the log for ever; its `Content` stays erasable. -/

namespace Permit

inductive Outcome
  | succeeded | failed | unknown
  deriving DecidableEq, Repr

def Outcome.max : Outcome → Outcome → Outcome
  | .succeeded, other | other, .succeeded => other
  | .failed, .failed => .failed
  | _, _ => .unknown

inductive Withdrawer
  | agent | owner
  deriving DecidableEq, Repr

inductive Entry
  | readable (id : ReadableId) (label : Label) (basis : Basis) (jsonType : JsonType) (day : Day)
  | withdrawn (id : ReadableId) (by_ : Withdrawer)
  | restored (id : ReadableId)
  | pinned (id : ReadableId) (pinned : Bool)
  | lapsed (through : ReadableId)
  | untrusted (id : UntrustedId) (handle : Option Handle) (origin : Origin) (jsonType : JsonType)
      (day : Day) (bytes : Nat)
  | evicted (through : UntrustedId) (bytes : Nat) (only : Option EvictionClass)
  | issued (handle : Handle)
  | started (handle : Handle) (tool : Option String) (pane : Option PaneId)
  | ended (handle : Handle) (outcome : Outcome) (told : Bool) (bits : Nat)
  | stopped (isEmpty : Bool)
  | grantEnded (grant : GrantId)
  | opened (pane : PaneId)
  | decided (pane : PaneId) (decision : Decision)
  | pending (pane : PaneId)
  | closed (pane : PaneId) (closing : Closing)
  | preview
  | notice
  | policy
  | day (day : Day)
  deriving DecidableEq, Repr

/-- Whether it is put before the user. -/
def Entry.isTranscript : Entry → Bool
  | .opened _ | .decided .. | .pending _ | .closed .. | .stopped _ | .preview | .notice => true
  | .ended _ _ told _ => told
  | _ => false

/-- The message of a notice. -/
inductive Message
  /-- The words of an `Event.notice`. -/
  | given (text : String)
  | previewNotShown (obstacle : Obstacle)
  | noteNotStored (obstacle : Obstacle)
  | agentForgot (id : ReadableId)
  | staysPinned (id : ReadableId)
  | callIsStale (pane : PaneId)
  | requestStopped (tool : Option String) (obstacle : Obstacle)
  | noAnswer (handle : Handle)
  /-- `number` counts from 1, and is given in a batch only. -/
  | callEnded (number : Option Nat) (tool : String) (handle : Handle) (outcome : Outcome)
  | outputNotKept (tool : String) (handle : Handle) (reason : String)
  | interrupted (handle : Handle)
  | pasteNotKept
  | pinned (server : String) (tools : Nat)
  deriving DecidableEq, Repr

structure Notice where
  message : Message
  quote : Option String
  deriving DecidableEq, Repr

inductive Content
  | none
  | readable (datum : Datum)
  | untrusted (payload : Payload)
  | calls (calls : List Arguments)
  | pane (pane : Pane)
  | preview (text : String)
  | notice (notice : Notice)
  | policy (policy : Policy)
  deriving DecidableEq, Repr

structure Change where
  entry : Entry
  parents : List BlockRef
  content : Content
  deriving DecidableEq, Repr

end Permit
