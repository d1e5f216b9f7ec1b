import Lean.Data.Json
import Programs.Draft

/-!
# The definitions, run on request

`tests/test_definitions.py` sends one JSON request on each line, and compares the answers with the
Python library's. No theorem depends on this file.
-/

namespace ModalTrees.Oracle
open Lean (Json FromJson fromJson? toJson)
variable {P M : Type}

/-! ## Truth in finite models

These are decision procedures, so Lean checks that they compute `Model.Holds` itself.
-/

@[reducible] def decideHolds (K : Model P M) (letters : ∀ w p, Decidable (K.valuation w p))
    (diamonds : ∀ m X w, DecidablePred X → Decidable (K.diamond m X w)) (w : K.World) :
    (f : Formula P M) → Decidable (K.Holds w f)
  | .top | .bot | .letter _ => by unfold Model.Holds; infer_instance
  | .not f | .diamond _ f | .box _ f => by
    have := (decideHolds K letters diamonds · f)
    have (m X) [known : DecidablePred X] := diamonds m X w known
    unfold Model.Holds; infer_instance
  | .and f g | .or f g | .implies f g | .iff f g => by
    have := decideHolds K letters diamonds w f
    have := decideHolds K letters diamonds w g
    unfold Model.Holds; infer_instance

instance {size n} {X : Fin size → Prop} [DecidablePred X] : Decidable (AtLeast n X) :=
  decidable_of_iff (n ≤ ((List.finRange size).filter (X ·)).length) ⟨
    fun enough => ⟨_, List.length_take_of_le enough,
      ((List.nodup_finRange size).filter _).sublist (List.take_sublist ..),
      fun v member => by simpa using List.mem_of_mem_take member⟩,
    fun ⟨vs, length, distinct, all⟩ =>
      length ▸ distinct.length_le_of_subset fun v member => by simpa using all v member⟩

structure FiniteModel where
  letters : Array (List String)
  edges : List (Nat × Nat × String)
  deriving FromJson

abbrev FiniteModel.kripke (m : FiniteModel) : Kripke String String :=
  ⟨Fin m.letters.size, fun w p => p ∈ m.letters[w], fun r w v => (w.val, v.val, r) ∈ m.edges⟩

/-- Modalities as `(relation, grade)`, and truth at each world. -/
class Language (M : Type) where
  read : String × Nat → Except String M
  write : M → String × Nat
  holds (m : FiniteModel) : Fin m.letters.size → Formula String M → Bool

instance : Language String where
  read | (r, 1) => pure r | _ => throw "a grade in plain modal logic"
  write r := (r, 1)
  holds m w f :=
    (decideHolds m.kripke.plain inferInstance (fun _ _ _ _ => inferInstance) w f).decide

deriving instance DecidableEq for Graded

instance : Language (Graded String) where
  read | (r, n + 1) => pure { relation := r, grade := n + 1 } | _ => throw "the grade 0"
  write m := (m.relation, m.grade)
  holds m w f :=
    (decideHolds m.kripke.graded inferInstance (fun _ _ _ _ => inferInstance) w f).decide

/-! ## Reading and writing -/

variable [Language M] [DecidableEq M]

partial def readFormula : Json → Except String (Formula String M)
  | .bool value => pure (if value then .top else .bot)
  | .str p => pure (.letter p)
  | .arr #["~", f] => .not <$> readFormula f
  | .arr #["&", f, g] => .and <$> readFormula f <*> readFormula g
  | .arr #["|", f, g] => .or <$> readFormula f <*> readFormula g
  | .arr #["->", f, g] => .implies <$> readFormula f <*> readFormula g
  | .arr #["<->", f, g] => .iff <$> readFormula f <*> readFormula g
  | .arr #["<>", m, f] => .diamond <$> (fromJson? m >>= Language.read) <*> readFormula f
  | .arr #["[]", m, f] => .box <$> (fromJson? m >>= Language.read) <*> readFormula f
  | other => throw s!"not a formula: {other}"

def write : Formula String M → Json
  | .top => true | .bot => false | .letter p => p
  | .not f => .arr #["~", write f]
  | .and f g => .arr #["&", write f, write g]
  | .or f g => .arr #["|", write f, write g]
  | .implies f g => .arr #["->", write f, write g]
  | .iff f g => .arr #["<->", write f, write g]
  | .diamond m f => .arr #["<>", toJson (Language.write m), write f]
  | .box m f => .arr #["[]", toJson (Language.write m), write f]

def readDecision (json : Json) : Except String (Decision String M) := do
  match ← readFormula json with
  | .top => pure .top | .letter p => pure (.letter p) | .diamond m .top => pure (.diamondTop m)
  | .bot => pure .bot | .not (.letter p) => pure (.notLetter p) | .box m .bot => pure (.boxBot m)
  | _ => throw s!"not a decision: {json}"

def readNode (text : String) : Node := text.toList.map fun c => if c = 'L' then .left else .right

def writeNode (v : Node) : String := .ofList (v.map fun | .left => 'L' | .right => 'R')

/-- A node, such as `LR`, with the decision into it, where it points, and a leaf's class. -/
structure Row where
  node : String
  decision : Json
  back : String
  label : Option String
  deriving FromJson

def readTree (rows : List Row) : Except String (Tree String M String) := do
  let table ← rows.mapM fun row =>
    return (readNode row.node, ← readDecision row.decision, readNode row.back, row.label)
  let find v := (table.lookup v).getD (.top, v, none)
  let rec shape (v : Node) : Nat → Shape
    | 0 => .leaf
    | fuel + 1 =>
      if (find v).2.2.isSome then .leaf
      else .split (shape (v ++ [.left]) fuel) (shape (v ++ [.right]) fuel)
  return ⟨shape [] rows.length, (find · |>.2.1), (find · |>.2.2.getD ""), (find · |>.1)⟩

def byNode (nodes : List Node) (value : Node → Json) : Json :=
  .mkObj (nodes.map fun v => (writeNode v, value v))

/-! ## Answers -/

structure Request where
  graded : Bool
  tree : List Row
  classes : List String
  formula : Json
  model : FiniteModel
  deriving FromJson

set_option synthInstance.maxSize 512 in
def answer (M : Type) [Language M] [DecidableEq M] (request : Request) : Except String Json := do
  let τ : Tree String M String ← readTree request.tree
  let f : Formula String M ← readFormula request.formula
  let worlds := (List.finRange request.model.letters.size).map (Language.holds request.model)
  let spelled := (witness f).toTree
  return .mkObj [
    ("legal", decide τ.Legal),
    ("shape", decide τ.BackEdgesInternal),
    ("condition 1", decide τ.Condition1),
    ("condition 2", decide τ.Condition2),
    ("condition 3", decide τ.Condition3),
    ("condition 4", decide τ.Condition4),
    ("condition 5", decide τ.Condition5),
    ("path formulas", byNode τ.shape.nodes fun v => toJson <|
      (List.range (v.length + 1)).map fun i => write (pathFormula (τ.path (v.take i) (v.drop i)))),
    ("leaf formulas", byNode τ.shape.leaves fun v => write (τ.leafFormula v)),
    ("class formulas", toJson (request.classes.map fun c => write (τ.classFormula c))),
    ("runs", toJson (worlds.map fun holds => writeNode (τ.run holds))),
    ("truth", toJson (worlds.map (· f))),
    ("witness", byNode spelled.shape.nodes fun v => .arr #[
      write (spelled.decision v).formula, writeNode (spelled.back v),
      if v ∈ spelled.shape.splits then .null
      else (spelled.label v).elim "other" (if · then "yes" else "no")])]

end ModalTrees.Oracle

open ModalTrees Oracle in
def main : IO Unit := do
  for line in ← (← IO.getStdin).lines do
    let request : Request ← .ofExcept (Lean.Json.parse line >>= Lean.fromJson?)
    let answered := if request.graded then answer (Graded String) request else answer String request
    IO.println (← .ofExcept answered : Lean.Json).compress
