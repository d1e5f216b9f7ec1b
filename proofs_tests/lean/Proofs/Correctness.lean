import Proofs.Paths

/-!
# Lemma 1, Theorem 1 and Theorem 2 for trees

By Lemma 1 a model satisfies the formula of just one child of each node. So the nodes whose whole
branch it satisfies are those that the run visits, and just one leaf formula holds.
-/

namespace ModalTrees
variable {P M C : Type} {K : Model P M} {w : K.World} {τ : Tree P M C}

theorem Shape.length_le_height {s : Shape} {v : Node} (h : v ∈ s.leaves) : v.length ≤ s.height := by
  induction s generalizing v <;> grind [leaves, height]

/-- A node's ancestors are splits. -/
theorem Shape.parent_mem {s : Shape} {u v : Node} {side} (h : u ++ side :: v ∈ s.nodes) :
    u ∈ s.splits := by
  induction s generalizing u with
  | leaf => simp [nodes, splits, leaves] at h
  | split l r ihl ihr => rcases u with _ | ⟨_ | _, u⟩ <;> simp_all [nodes, splits, leaves]

theorem Shape.prefix_mem {s : Shape} {u v : Node} (h : u ++ v ∈ s.nodes) : u ∈ s.nodes := by
  cases v with
  | nil => simpa using h
  | cons => exact List.mem_append_left _ (parent_mem h)

theorem Shape.child_mem {s : Shape} {v : Node} (h : v ∈ s.splits) (side) :
    v ++ [side] ∈ s.nodes := by
  have root (s : Shape) : [] ∈ s.splits ∨ [] ∈ s.leaves := by cases s <;> simp [splits, leaves]
  induction s generalizing v with
  | leaf => simp [splits] at h
  | split l r ihl ihr =>
    rcases v with _ | ⟨_ | _, v⟩
    · cases side <;> simp [nodes, splits, leaves, root]
    all_goals simp_all [nodes, splits, leaves]

namespace Tree

theorem path_append (u a b : Node) : τ.path u (a ++ b) = τ.path u a ++ τ.path (u ++ a) b := by
  induction a generalizing u <;> simp [path, *]

theorem path_snoc (u a : Node) (side) :
    τ.path u (a ++ [side]) = τ.path u a ++ [τ.edge (u ++ a) side] :=
  path_append ..

@[simp] theorem length_path (u a : Node) : (τ.path u a).length = a.length := by
  induction a generalizing u <;> simp [path, *]

/-- Lemma 1. Condition 5 makes the right edge the sibling of the left one. -/
theorem holds_left_iff (five : τ.Condition5) (u a : Node) (split : u ++ a ∈ τ.shape.splits) :
    K.Holds w (pathFormula (τ.path u (a ++ [.left]))) ↔
      ¬ K.Holds w (pathFormula (τ.path u (a ++ [.right]))) := by
  have : τ.edge (u ++ a) .right = (τ.edge (u ++ a) .left).sibling (τ.edge (u ++ a) .right).up := by
    simp only [edge, Edge.sibling, five _ split, Side.other_left]
  rw [path_snoc, path_snoc, this, holds_sibling, Classical.not_not]

/-! ## The run -/

theorem descend_eq (answer) (v : Node) (s : Shape) :
    ∃ u ∈ s.leaves, run.descend τ answer v s = v ++ u := by
  induction s generalizing v with
  | leaf => simp [run.descend, Shape.leaves]
  | split l r ihl ihr =>
    obtain ⟨a, _, _⟩ := ihl (v ++ [.left])
    obtain ⟨b, _, _⟩ := ihr (v ++ [.right])
    rw [run.descend]
    split
    · exact ⟨.left :: a, by simp [Shape.leaves, *]⟩
    · exact ⟨.right :: b, by simp [Shape.leaves, *]⟩

theorem run_mem (answer) : τ.run answer ∈ τ.shape.leaves := by
  obtain ⟨u, leaf, h⟩ := τ.descend_eq answer [] τ.shape
  simpa [run, h]

/-- The run asks about the left child of each node on its way, and nothing else. -/
theorem run_congr {answer answer' : Formula P M → Bool}
    (same : ∀ u : Node, u.Above (τ.run answer) →
      answer' (τ.formula (u ++ [.left])) = answer (τ.formula (u ++ [.left]))) :
    τ.run answer' = τ.run answer := by
  suffices ∀ v s, (∀ u : Node, u.Above (run.descend τ answer v s) →
      answer' (τ.formula (u ++ [.left])) = answer (τ.formula (u ++ [.left]))) →
      run.descend τ answer' v s = run.descend τ answer v s from this _ _ same
  clear same
  intro v s same
  induction s generalizing v with
  | leaf => rfl
  | split l r ihl ihr =>
    obtain ⟨u, leaf, h⟩ := τ.descend_eq answer v (.split l r)
    have here :=
      same v (by rw [h]; exact ⟨by simp, by grind [Shape.leaves, List.self_eq_append_right]⟩)
    simp only [run.descend, here] at same ⊢
    split <;> rename_i asked
    · exact ihl _ (by simpa only [if_pos asked] using same)
    · exact ihr _ (by simpa only [if_neg asked] using same)

theorem holds_leafFormula_snoc (v : Node) (side) : K.Holds w (τ.leafFormula (v ++ [side])) ↔
    K.Holds w (τ.leafFormula v) ∧ K.Holds w (τ.formula (v ++ [side])) := by
  simp only [leafFormula, holds_conjunction, List.forall_mem_map, List.mem_range,
    List.length_append, List.length_singleton]
  rw [Nat.forall_lt_succ_right, List.take_of_length_le (by simp)]
  refine and_congr_left' (forall_congr' fun depth => imp_congr_right fun _ => ?_)
  rw [List.take_append_of_le_length (by omega)]

open Classical in
/-- Below `v`, a leaf's formula holds just when `v`'s does and the run from `v` ends there. -/
theorem holds_leafFormula_below (five : τ.Condition5) (s : Shape) (v : Node)
    (inside : ∀ u ∈ s.splits, v ++ u ∈ τ.shape.splits) : ∀ u ∈ s.leaves,
    (K.Holds w (τ.leafFormula (v ++ u)) ↔
      K.Holds w (τ.leafFormula v) ∧ run.descend τ (fun f => K.Holds w f) v s = v ++ u) := by
  induction s generalizing v with
  | leaf => simp [Shape.leaves, run.descend]
  | split l r ihl ihr =>
    have opposite : K.Holds w (τ.formula (v ++ [.left])) ↔
      ¬ K.Holds w (τ.formula (v ++ [.right])) :=
      holds_left_iff five [] v (by simpa using inside [] (by simp [Shape.splits]))
    have left := ihl (v ++ [.left]) fun u _ => by simpa using inside _ (by simpa [Shape.splits])
    have right := ihr (v ++ [.right]) fun u _ => by simpa using inside _ (by simpa [Shape.splits])
    obtain ⟨a, -, endsLeft⟩ := τ.descend_eq (fun f => K.Holds w f) (v ++ [.left]) l
    obtain ⟨b, -, endsRight⟩ := τ.descend_eq (fun f => K.Holds w f) (v ++ [.right]) r
    simp only [List.append_assoc, List.singleton_append, holds_leafFormula_snoc] at *
    simp only [Shape.leaves, List.forall_mem_append, List.forall_mem_map, run.descend]
    by_cases K.Holds w (τ.formula (v ++ [.right])) <;> simp_all

theorem holds_leafFormula (five : τ.Condition5) {v : Node} (leaf : v ∈ τ.shape.leaves) :
    K.Holds w (τ.leafFormula v) ↔ τ.leafAt K w = v := by
  have root : K.Holds w (τ.leafFormula []) := by simp [leafFormula, conjunction, formula, path]
  simpa [root, leafAt, run] using holds_leafFormula_below (w := w) five τ.shape [] (by simp) v leaf

/-- Theorem 2. -/
theorem holds_classFormula [DecidableEq C] (five : τ.Condition5) (c : C) :
    K.Holds w (τ.classFormula c) ↔ τ.classify K w = c := by
  have reached : τ.leafAt K w ∈ τ.shape.leaves := run_mem _
  have := @holds_leafFormula _ _ _ K w τ five
  simp only [classFormula, holds_disjunction, leavesOf, classify, List.mem_map, List.mem_filter]
  grind

/-- Two models that agree on the tree's formulas reach the same leaf. -/
theorem leafAt_congr {L : Model P M} {v : L.World}
    (same : ∀ u ∈ τ.shape.nodes, (K.Holds w (τ.formula u) ↔ L.Holds v (τ.formula u))) :
    τ.leafAt K w = τ.leafAt L v := by
  refine run_congr fun u ⟨⟨rest, leaf⟩, proper⟩ => ?_
  rcases rest with _ | ⟨side, rest⟩
  · simp [← leaf] at proper
  · have : u ++ side :: rest ∈ τ.shape.nodes := leaf ▸ List.mem_append_right _ (run_mem _)
    simpa using same _ (Shape.child_mem (Shape.parent_mem this) .left)

/-- Theorem 1: the run has at most `h` questions, each of at most `5h` nodes. -/
theorem few_questions (τ : Tree P M C) (answer : Formula P M → Bool) :
    ∃ questions : List (Formula P M), questions.length ≤ τ.shape.height ∧
      (∀ f ∈ questions, InGrammar f ∧ f.size ≤ 5 * τ.shape.height) ∧
      ∀ answer', (∀ f ∈ questions, answer' f = answer f) → τ.run answer' = τ.run answer := by
  have short := Shape.length_le_height (τ.run_mem answer)
  refine ⟨(List.range (τ.run answer).length).map fun depth =>
    τ.formula ((τ.run answer).take depth ++ [.left]), by simpa, ?_, fun answer' same => ?_⟩
  · simp only [List.forall_mem_map, List.mem_range]
    refine fun depth _ => ⟨inGrammar_pathFormula _, Nat.le_trans (size_pathFormula _) ?_⟩
    simp only [length_path, List.length_append, List.length_take, List.length_singleton]
    omega
  · refine run_congr fun u ⟨above, proper⟩ => same _ (List.mem_map.2 ⟨u.length, ?_, ?_⟩)
    · have := above.length_le
      have := mt above.eq_of_length proper
      grind
    · rw [← List.prefix_iff_eq_take.1 above]

end Tree
end ModalTrees
