import Permit.Model.Step

/-!
An executable model of `crates/core/kernel`, file for file and name for name.

It differs from the Rust in form only:

* A function returns its changes as a list, where the Rust pushes them onto a `Turn`.
* The store is the concrete `Facts`, a fold over the changes.
* Trusted text functions are fields of `Env`, over which the theorems quantify.
* A message is a constructor that carries its data, not English.
* `TypedMessage` and `Writing` are the Rust's `Message` and `Written`.
* A `BTreeSet` or `BTreeMap` is a sorted list, and `from`, `at` and `matches` end in `_`.
-/
