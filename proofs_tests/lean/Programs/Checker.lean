import Definitions
import Std.Data.HashSet

/-!
# The checker for `proof/1`

Rule for rule the same as `logic/proofs/checker.py`. Nothing here needs to be trusted:
`checker_sound` says that whatever `Statement.check` accepts is valid.
-/

namespace ModalTrees
open Std (HashSet)

instance : Neg Reference := ⟨fun x => ⟨x.row, !x.minus⟩⟩

/-- A disjunction of literals, which a step claims to be true at every world. -/
abbrev Clause := List Reference

inductive Hint where
  | step (number : Nat)
  | definition (row : Nat)

inductive Rule where
  | assumption | definition | axiom (name : String)
  | propagation (hints : List Hint)
  | pigeonhole (hints : List Hint) (pigeons holes : List Clause)
  | modal (premise : Nat)
  | count (premise : Nat) (weights : List Nat)

structure Step where
  clause : Clause
  rule : Rule

/-- "At least `n` successors by the relation satisfy the operand." -/
structure Bound where
  relation : Reference
  n : Nat
  operand : Reference

def RelationRow.operands : RelationRow → List Reference
  | plain .. | all | any => []
  | converse r | star r => [r]
  | compose r s | union r s => [r, s]

def FormulaRow.operands : FormulaRow → List Reference
  | letter _ => []
  | and operands | or operands => operands
  | not a | diamond _ _ a | box _ _ a => [a]
  | implies a b | iff a b => [a, b]

/-! ## Propositional reasoning -/

def withoutRepeats : Clause → Clause
  | x :: y :: rest => if x = y then withoutRepeats (y :: rest) else x :: withoutRepeats (y :: rest)
  | short => short

/-- One list for all clauses with the same literals. -/
def normal (clause : Clause) : Clause :=
  withoutRepeats (clause.mergeSort fun x y => 2 * x.row + x.minus.toNat ≤ 2 * y.row + y.minus.toNat)

/-- Unit propagation. Adds to `left` each clause without its false literals, and gives `none` at a
contradiction. -/
def propagate (refuted : HashSet Reference) (left : List Clause) :
    List Clause → Option (List Clause)
  | [] => some left
  | clause :: later =>
    match clause.filter (!refuted.contains ·) with
    | [] => none
    | x :: others =>
      propagate (if others.all (· = x) then refuted.insert (-x) else refuted)
        ((x :: others) :: left) later

/-- What the hinted clauses leave open if `clause` is false. -/
def leftOpen (clause : Clause) (hinted : List Clause) : Option (List Clause) :=
  let refuted := HashSet.ofList clause
  if clause.any (refuted.contains <| -·) then none else propagate refuted [] hinted

/-- The open clauses put more pigeons than holes on seats, of which each hole can fill only one. -/
def overfull (left pigeons holes : List Clause) : Bool :=
  let known := HashSet.ofList (left.map normal)
  holes.length < pigeons.length && pigeons.flatten.Nodup && pigeons.flatten.isPerm holes.flatten &&
    pigeons.all (known.contains <| normal ·) &&
    holes.all fun hole => hole.Pairwise fun a b => known.contains (normal [-a, -b])

namespace Statement
variable (s : Statement)

/-! ## What the numbers mean -/

/-- Each row refers only to earlier rows of its table. -/
abbrev Ordered : Prop :=
  (∀ entry ∈ s.relations.toList.zipIdx, ∀ r ∈ entry.1.operands, r.row < entry.2) ∧
  ∀ entry ∈ s.formulas.toList.zipIdx, ∀ a ∈ entry.1.operands, a.row < entry.2

def has (r : Reference) (p : Property) : Bool :=
  (!r.minus || p ∈ [.reflexive, .symmetric, .transitive]) &&
    match s.relations[r.row]? with
    | some (.plain _ properties) => p ∈ properties
    | some .all => p ∈ [.serial, .reflexive, .symmetric, .transitive, .euclidean]
    | _ => false

def universal (r : Reference) : Bool := s.relations[r.row]? matches some .all

/-- The compositions whose union a relation is, if it is built so. -/
def routes (r : Reference) : List (List Reference) :=
  let forward := match s.relations[r.row]? with
    | some (.converse a) => [[-a]]
    | some (.compose a b) => [[a, b]]
    | some (.union a b) => [[a], [b]]
    | _ => []
  if r.minus then forward.map fun route => route.reverse.map (-·) else forward

/-- The literals whose conjunction `x` is. -/
def conjuncts (x : Reference) : Option (List Reference) :=
  match x.minus, s.formulas[x.row]? with
  | false, some (.and operands) => operands
  | true, some (.or operands) => operands.map (-·)
  | false, some (.not a) => [-a]
  | true, some (.implies a b) => [a, -b]
  | _, _ => none

def bound (x : Reference) : Option Bound :=
  match x.minus, s.formulas[x.row]? with
  | false, some (.diamond r n a) => some ⟨r, n, a⟩
  | true, some (.box r n a) => some ⟨r, n, -a⟩
  | _, _ => none

/-- `(r, a)` if the literal is `[r]a`. -/
def box (x : Reference) : Option (Reference × Reference) :=
  match s.bound (-x) with
  | some ⟨r, 1, a⟩ => (r, -a)
  | _ => none

/-- `a` if the literal is `[r]a`. -/
def inside (x r : Reference) : Option Reference :=
  match s.box x with
  | some (r', a) => if r' = r then a else none
  | none => none

def insideAll (x : Reference) (route : List Reference) : Option Reference := route.foldlM s.inside x

def conjunctionClauses (x : Reference) : List Clause :=
  match s.conjuncts x with
  | some operands => operands.map ([-x, ·]) ++ [x :: operands.map (-·)]
  | none => []

def definitionOf (row : Nat) : List Clause :=
  let f : Reference := ⟨row, false⟩
  match s.formulas[row]? with
  | some (.iff a b) => [[-f, -a, b], [-f, a, -b], [f, a, b], [f, -a, -b]]
  | _ => s.conjunctionClauses f ++ s.conjunctionClauses (-f)

def definitions : HashSet Clause :=
  .ofList (((List.range s.formulas.size).flatMap s.definitionOf).map normal)

def hinted (proved : Array Clause) (hints : List Hint) : List Clause :=
  hints.flatMap fun
    | .step number => proved[number]?.toList
    | .definition row => s.definitionOf row

/-! ## Modal reasoning -/

/-- From `a | b | c` infer `[r]a | <r>b | <r>c`. -/
def modal (premise : Clause) : Clause → Bool
  | [] => false
  | x :: others => (s.box x).any fun (r, a) =>
    let allowed := HashSet.ofList (a :: others.filterMap fun y => (s.inside (-y) r).map (-·))
    premise.all allowed.contains

/-- The axioms of the form `[r]a -> y`. -/
def follows (r a box y : Reference) : String → Bool
  | "T" => s.has r .reflexive && y = a
  | "D" => s.has r .serial && s.inside (-y) r = some (-a)
  | "4" => s.has r .transitive && s.inside y r = some box
  | "Loeb" => s.has r .gl && (s.inside y r).any fun b => s.conjuncts (-a) = some [y, -b]
  | "Grz" => s.has r .grz &&
    match s.conjuncts (-a) with
    | some [z, notY] => notY = -y && (s.inside z r).any fun c =>
      match s.conjuncts (-c) with
      | some [y', notBoxY] => y' = y && s.inside (-notBoxY) r = some y
      | _ => false
    | _ => false
  | "inclusion" =>
    if s.universal r then (s.box y).any (·.2 = a)
    else (s.routes r).any (s.insideAll y · = some a) ||
      s.has r .symmetric && s.inside y (-r) = some a
  | _ => false

/-- The axioms of the form `[r]a | y`. -/
def alternative (r a box y : Reference) : String → Bool
  | "5" => s.has r .euclidean && s.inside y r = some (-box)
  | "B" => s.inside (-a) (-r) = some y || s.has r .symmetric && s.inside (-a) r = some y
  | "functional" => s.has r .functional && s.inside y r = some (-a)
  | _ => false

/-- `[s]a & [t]a -> [s|t]a`, and `[s][t]a -> [s;t]a`. -/
def decomposition : Clause → Bool
  | [] => false
  | x :: others => (s.box x).any fun (r, a) =>
    s.routes r ≠ [] && (s.routes r).length ≤ others.length &&
      ((s.routes r).zip others).all fun (route, y) => s.insideAll (-y) route = some a

def isAxiom (name : String) (clause : Clause) : Bool :=
  if name = "decomposition" then s.decomposition clause else
  match clause with
  | [x, y] => (s.box (-x)).any (fun (r, a) => s.follows r a (-x) y name) ||
    (s.box x).any fun (r, a) => s.alternative r a x y name
  | _ => false

/-- What a false literal says of the `r`-successors: at least, or fewer than, `n` satisfy the
operand. -/
structure Tally where
  atLeast : Bool
  n : Nat
  operand : Reference
  weight : Nat

def tally (r x : Reference) (weight : Nat) : Option Tally :=
  match s.bound x, s.bound (-x) with
  | some b, _ => if b.relation = r then some ⟨false, b.n, b.operand, weight⟩ else none
  | _, some b => if b.relation = r then some ⟨true, b.n, b.operand, weight⟩ else none
  | _, _ => none

/-- The least that the tally adds to the successors' total score. -/
def Tally.total (t : Tally) : Int := if t.atLeast then t.weight * t.n else -(t.weight * (t.n - 1))

/-- The most that it adds to the score of a successor at which the `known` literals are true. -/
def Tally.most (t : Tally) (known : Reference → Bool) : Int :=
  if t.atLeast then (if known (-t.operand) then 0 else t.weight)
  else (if known t.operand then -t.weight else 0)

/-- If the clause is false, some successors add up to a positive score. But none has one, whichever
of the premise's cases holds there. -/
def count (premise clause : Clause) (weights : List Nat) : Bool :=
  (clause.head?.bind fun x => s.bound x <|> s.bound (-x)).any fun first =>
    let tallies := (clause.zip weights).filterMap fun (x, weight) => s.tally first.relation x weight
    weights.length = clause.length && tallies.length = clause.length &&
      0 < (tallies.map (·.total)).sum && premise.all fun x =>
        let known := HashSet.ofList (x :: (s.conjuncts x).getD [])
        (tallies.map (·.most known.contains)).sum ≤ 0

/-! ## Proofs -/

def justified (definitions : HashSet Clause) (proved : Array Clause) (clause : Clause) : Rule → Bool
  | .assumption => clause matches [_] && clause.all (· ∈ s.assumptions)
  | .definition => definitions.contains (normal clause)
  | .axiom name => s.isAxiom name clause
  | .propagation hints => (leftOpen clause (s.hinted proved hints)).isNone
  | .pigeonhole hints pigeons holes =>
    (leftOpen clause (s.hinted proved hints)).all (overfull · pigeons holes)
  | .modal premise => proved[premise]?.any (s.modal · clause)
  | .count premise weights => proved[premise]?.any (s.count · clause weights)

def checkFrom (definitions : HashSet Clause) (proved : Array Clause) :
    List Step → Except String Unit
  | [] => if proved.back? = some [s.goal] then .ok () else .error "the last step is not the goal"
  | step :: later =>
    if s.justified definitions proved step.clause step.rule
    then checkFrom definitions (proved.push step.clause) later
    else .error s!"step {proved.size + 1} does not follow"

def check (steps : List Step) : Except String Unit :=
  if s.Ordered then s.checkFrom s.definitions #[] steps else .error "a row refers to a later one"

end Statement
end ModalTrees
