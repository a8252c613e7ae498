import Permit.Examples.Setup
import Permit.Theorems.Handles

/-! A literal does not vouch for a handle that holds the same bytes. -/

namespace Permit.Examples

/-- So a gate that passed `cc` here would break `handle_is_gated`, whatever `$h1` holds. -/
theorem twin_is_not_written {datum} :
    ¬Written env false "" (.object [("cc", .string "$h1"), ("to", .string "a")])
      "/cc" false datum := by
  generalize place : "/cc" = at_
  intro written
  cases written with
  | leaf leaf => cases leaf
  | member mem written =>
    simp only [List.mem_cons, Prod.mk.injEq, List.not_mem_nil, or_false] at mem
    rcases mem with ⟨rfl, rfl⟩ | ⟨rfl, rfl⟩ <;> cases written
    case inl.text texts plain =>
      rw [show pieces env "$h1" false = [.handle 1 []] by decide +kernel] at plain
      cases texts <;> cases plain
    case inr.text => exact absurd place (by decide +kernel)
    all_goals rename_i notText; exact notText _ rfl

end Permit.Examples
