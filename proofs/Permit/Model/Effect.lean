import Permit.Model.Reply

/-! What a step asks of its caller. -/

namespace Permit

structure Job where
  handle : Handle
  tool : String
  batch : Bool
  parents : List BlockRef
  deriving DecidableEq, Repr

structure Call where
  server : String
  name : String
  arguments : Arguments
  deriving DecidableEq, Repr

inductive Refusal
  | emptyText
  | textTooLarge
  | noSuchBlock (id : ReadableId)
  | lapsed (id : ReadableId)
  | forgotten (id : ReadableId)
  | notTyped (id : ReadableId)
  | notConfirmed (id : ReadableId)
  | noSuchNote (id : UntrustedId)
  | reviewSize
  | tooMuchPinned
  | tooManyPanes
  | notOpen (id : PaneId)
  | wrongDigest (id : PaneId)
  | onlyDismiss (id : PaneId)
  | wrongAnswer (id : PaneId)
  | wrongDecider (id : PaneId)
  | notRunning (handle : Handle)
  | wrongGrant (id : PaneId)
  | tooManyGrants
  | noSuchGrant (id : GrantId)
  deriving DecidableEq, Repr

inductive Next
  | done
  | reply (reply : Reply)
  | read (handle : Handle) (query : Query)
  /-- A permit. -/
  | run (job : Job) (calls : List Call)
  | wait (pane : PaneId)
  | stored (id : ReadableId)
  | refused (refusal : Refusal)
  deriving DecidableEq, Repr

structure Step where
  changes : List Change
  next : Next
  deriving DecidableEq, Repr

end Permit
