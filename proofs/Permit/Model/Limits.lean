/-! Bounds on what one operation may bring or cause. -/

namespace Permit

def BLOCK_BYTES : Nat := 8388608
def JSON_DEPTH : Nat := 50
def LIST_LENGTH : Nat := 1000
def CALL_VALUES : Nat := 20000
def OPEN_PANES : Nat := 100
def QUESTION_BYTES : Nat := 65536
def RECALL_BLOCKS : Nat := 100
def RECALL_BYTES : Nat := 32768
def REVIEW_BLOCKS : Nat := 100
def PINNED_BLOCKS : Nat := 32
def PINNED_BYTES : Nat := 4096
def PANE_SOURCES : Nat := 64
def TRACED_BLOCKS : Nat := 64
def GRANTS : Nat := 100
def QUERY_FIELDS : Nat := 32
def EXCERPT_CHARS : Nat := 400

end Permit
