import Permit.Protocol.Model.Community

/-!
An executable model of `crates/community/protocol`.

It differs from the Rust in form only:

* What the Rust keeps a count of is derived here: a tally's weight and pools from the endorsements,
  a panel's votes from its seats, and an identity's open disputes from the items.
* Every item is aged at every epoch, where the Rust may visit only those that are due.
* Numbers have no upper limit.
* `class` and `end` are `source` and `finish`.
-/
