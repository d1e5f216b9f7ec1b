import Lean.Data.Json
import Definitions

/-!
# The poster's definitions, run on request

`tests/test_poster.py` sends one JSON request on each line. No theorem depends on this file.
-/

namespace ModalTrees.PosterOracle
open Lean (Json FromJson fromJson? toJson)

abbrev Point := Fin 2 → Rat

structure Request where
  strict : Bool
  tree : Json
  epsilon : Int
  subset : List (Array Int × String)
  full : List (Array Int × String)
  deriving FromJson

partial def readTree (comparison : Comparison) :
    Json → Except String (ThresholdTree (Fin 2) Rat String)
  | .str c => pure (.leaf c)
  | .arr #[feature, threshold, left, right] =>
    return .cut ⟨.ofNat 2 (← feature.getNat?), comparison, ← threshold.getInt?⟩
      (← readTree comparison left) (← readTree comparison right)
  | other => throw s!"not a tree: {other}"

def points (rows : List (Array Int × String)) : List (Point × String) :=
  rows.map fun (row, label) => (fun j => row[j.val]!, label)

def gini (shares : String → Rat) : Rat :=
  (["a", "b", "c"].map fun c => shares c * (1 - shares c)).sum

def answer (request : Request) : Except String Json := do
  let T ← readTree (if request.strict then .lt else .le) request.tree
  let (subset, full) := (points request.subset, points request.full)
  let ε : Rat := request.epsilon
  return .mkObj [
    ("accuracy", toString (accuracy T.predict full)),
    ("importances", toJson ([0, 1].map fun j => toString (T.importance gini j full))),
    ("clears", decide (T.Clears ε subset)),
    ("balanced", decide (Balanced (Represents ε) (full.length / subset.length) subset full))]

end ModalTrees.PosterOracle

def main : IO Unit := do
  for line in ← (← IO.getStdin).lines do
    let answered := Lean.Json.parse line >>= Lean.fromJson? >>= ModalTrees.PosterOracle.answer
    IO.println (← .ofExcept answered : Lean.Json).compress
