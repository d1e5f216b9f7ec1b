import Lean.Data.Json.Parser
import Programs.Checker

/-!
# `lake exe check-proof FILE...`

Reads each file as `proof/1`, runs `Statement.check`, and prints what was proved. The exit status is
0 if all are proofs, 1 if one is wrong, and 2 if one is not in the format.

This file is not verified. A fault here cannot make the checker accept an invalid statement, but
could make it check or print another statement than the file's.
-/

namespace ModalTrees
open Lean (Json)

/-! ## Reading -/

def readList {α : Type} (read : Json → Option α) : Json → Option (List α)
  | .arr items => items.toList.mapM read
  | _ => none

def readNumber (json : Json) : Option Nat := json.getNat?.toOption

/-- A number that names one of the first `count` rows. -/
def readReference (count : Nat) (json : Json) : Option Reference := do
  let n ← json.getInt?.toOption
  guard (0 < n.natAbs ∧ n.natAbs ≤ count)
  return ⟨n.natAbs - 1, n < 0⟩

def properties : List (String × Property) :=
  [("serial", .serial), ("reflexive", .reflexive), ("symmetric", .symmetric),
    ("transitive", .transitive), ("euclidean", .euclidean), ("functional", .functional),
    ("gl", .gl), ("grz", .grz), ("irreflexive", .irreflexive), ("antisymmetric", .antisymmetric),
    ("connected", .connected), ("confluent", .confluent)]

def readRelation (earlier : Nat) (kind : String) (fields : List Json) : Option RelationRow :=
  let relation := readReference earlier
  let property (json : Json) := json.getStr?.toOption.bind (properties.lookup ·)
  match kind, fields with
  | "plain", [.null, listed] => .plain none <$> readList property listed
  | "plain", [.str name, listed] => .plain name <$> readList property listed
  | "all", [] => some .all
  | "any", [] => some .any
  | "converse", [r] => .converse <$> relation r
  | "star", [r] => .star <$> relation r
  | "compose", [r, s] => .compose <$> relation r <*> relation s
  | "union", [r, s] => .union <$> relation r <*> relation s
  | _, _ => none

def readFormula (relations earlier : Nat) (kind : String) (fields : List Json) :
    Option FormulaRow :=
  let literal := readReference earlier
  match kind, fields with
  | "letter", [.str name] => some (.letter name)
  | "not", [a] => .not <$> literal a
  | "and", [operands] => .and <$> readList literal operands
  | "or", [operands] => .or <$> readList literal operands
  | "implies", [a, b] => .implies <$> literal a <*> literal b
  | "iff", [a, b] => .iff <$> literal a <*> literal b
  | "diamond", [r, n, a] => .diamond <$> readReference relations r <*> readNumber n <*> literal a
  | "box", [r, n, a] => .box <$> readReference relations r <*> readNumber n <*> literal a
  | _, _ => none

def readStep (formulas earlier : Nat) (kind : String) (fields : List Json) : Option Step := do
  let clause := readList (readReference formulas)
  let step json := ((readReference earlier json).filter (!·.minus)).map (·.row)
  let hints := readList fun json =>
    .step <$> step json <|> ((readReference formulas json).filter (·.minus)).map (.definition ·.row)
  let rule : Option Rule := match kind, fields.tail with
    | "assumption", [] => some .assumption
    | "definition", [] => some .definition
    | "axiom", [.str name] => some (.axiom name)
    | "propagation", [hinted] => .propagation <$> hints hinted
    | "pigeonhole", [hinted, pigeons, holes] =>
      .pigeonhole <$> hints hinted <*> readList clause pigeons <*> readList clause holes
    | "modal", [premise] => .modal <$> step premise
    | "count", [premise, weights] => .count <$> step premise <*> readList readNumber weights
    | _, _ => none
  return ⟨← fields.head?.bind clause, ← rule⟩

def readTable {α : Type} (document : Json) (table : String)
    (read : Nat → String → List Json → Option α) : Except String (Array α) := do
  let .arr rows := document.getObjValD table | throw s!"{table} is not a list"
  rows.mapIdxM fun i row => do
    if let some (.str kind :: fields) := readList some row then
      if let some value := read i kind fields then return value
    throw s!"row {i + 1} of {table} is malformed"

def readProof (data : ByteArray) : Except String (Statement × List Step) := do
  let some text := String.fromUTF8? data | throw "it is not UTF-8"
  let document ← (Json.parse (text.dropPrefix '\uFEFF').copy).mapError
    (s!"it is not JSON, or is cut short: {·}")
  let keys := ["assumptions", "format", "formulas", "goal", "relations", "steps"]
  unless document.getObj?.toOption.map (·.keys) == some keys &&
    document.getObjValD "format" == "proof/1" do
    throw s!"it is not a proof/1 object with just the keys {", ".intercalate keys}"
  let relations ← readTable document "relations" readRelation
  let formulas ← readTable document "formulas" (readFormula relations.size)
  let steps ← readTable document "steps" (readStep formulas.size)
  let literal := readReference formulas.size
  match readList literal (document.getObjValD "assumptions"),
    literal (document.getObjValD "goal") with
  | some assumptions, some goal => return (⟨relations, formulas, assumptions, goal⟩, steps.toList)
  | _, _ => throw "the goal or an assumption is not the number of a formula"

/-! ## Printing -/

/-- Counts down the nodes that may still be written, since shared rows can stand for huge
formulas. -/
abbrev Writing := StateT Nat Option String

def spend : StateT Nat Option Unit := fun | 0 => none | left + 1 => some ((), left)

def writeName (name : String) : String :=
  let bare := name.front.isAlpha && name.all (fun c => c.isAlphanum || c = '_')
  if bare && name ∉ ["true", "false"] then name else name.quote

def Relation.write (r : Relation (Option String)) : Writing := spend >>= fun _ =>
  match r with
  | plain name => pure (name.elim "" writeName)
  | all => pure "@all"
  | any => pure "."
  | converse r => return s!"{← r.write}^-1"
  | star r => return s!"{← r.write}*"
  | compose r s => return s!"({← r.write};{← s.write})"
  | union r s => return s!"({← r.write}|{← s.write})"

def Formula.write (f : Formula String (Graded (Relation (Option String)))) : Writing :=
  spend >>= fun _ =>
  let grade n := if n = 1 then "" else s!"\{{n}}"
  match f with
  | top => pure "true"
  | bot => pure "false"
  | letter p => pure (writeName p)
  | not f => return s!"~{← f.write}"
  | and f g => return s!"({← f.write} & {← g.write})"
  | or f g => return s!"({← f.write} | {← g.write})"
  | implies f g => return s!"({← f.write} -> {← g.write})"
  | iff f g => return s!"({← f.write} <-> {← g.write})"
  | diamond m f => return s!"<{← m.relation.write}>{grade m.grade}{← f.write}"
  | box m f => return s!"[{← m.relation.write}]{grade m.grade}{← f.write}"

def Statement.lines (s : Statement) : List String :=
  let table := s.formulaTable
  let written (x : Reference) := ((lookUp .not .top table x).write.run' 2000).getD
    s!"the formula numbered {if x.minus then "-" else ""}{x.row + 1}, which is too long to print"
  let frame := s.relations.toList.filterMap fun
    | .plain name listed@(_ :: _) =>
      let words := (properties.filter (·.2 ∈ listed)).map (·.1)
      some s!"frame: <{name.elim "" writeName}> is {", ".intercalate words}"
    | _ => none
  s!"valid: {written s.goal}" :: frame ++ s.assumptions.map (s!"assuming: {written ·}")

def checkFile (path : String) : IO (UInt32 × List String) := do
  let data ← (IO.FS.readBinFile path).toBaseIO
  match (data.mapError toString).bind readProof with
  | .error reason => return (2, [s!"not a proof: {reason}"])
  | .ok (statement, steps) =>
    match statement.check steps with
    | .error reason => return (1, [s!"wrong proof: {reason}"])
    | .ok () => return (0, statement.lines)

end ModalTrees

def main (paths : List String) : IO UInt32 := do
  if paths.isEmpty then
    IO.eprintln "usage: check-proof FILE..."
    return 2
  paths.foldlM (init := 0) fun worst path => do
    let (status, lines) ← ModalTrees.checkFile path
    IO.println s!"{path}: {"\n  ".intercalate lines}"
    return max worst status
