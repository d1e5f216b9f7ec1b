import Programs.Draft

/-!
# Path formulas

Definition 6 picks a row of its table by the shape of a formula. We show once that the row depends
only on whether the path's first and last edges go to the same side (`pathFormula_step`). Lemma 1
and the size bound then follow by induction, for every path, legal or not.
-/

namespace ModalTrees
variable {P M : Type} {K : Model P M}

attribute [simp] Model.Holds

@[simp] theorem Side.other_left : left.other = right := rfl
@[simp] theorem Side.other_right : right.other = left := rfl
@[simp] theorem Side.other_other (s : Side) : s.other.other = s := by cases s <;> rfl
@[simp] theorem Side.other_ne (s : Side) : s.other ≠ s := by cases s <;> simp
theorem Side.eq_other {s t : Side} (h : s ≠ t) : s = t.other := by cases s <;> cases t <;> simp_all

@[simp] theorem Decision.negation_negation (d : Decision P M) : d.negation.negation = d := by
  cases d <;> rfl

@[simp] theorem holds_negation (d : Decision P M) (w : K.World) :
    K.Holds w d.negation.formula ↔ ¬ K.Holds w d.formula := by
  cases d <;> simp [Decision.negation, Decision.formula]

theorem holds_conjunction (w : K.World) (fs : List (Formula P M)) :
    K.Holds w (conjunction fs) ↔ ∀ f ∈ fs, K.Holds w f := by
  rcases fs with _ | ⟨f, fs⟩
  · simp [conjunction]
  · induction fs generalizing f <;> simp_all [conjunction, and_assoc]

theorem holds_disjunction (w : K.World) (fs : List (Formula P M)) :
    K.Holds w (disjunction fs) ↔ ∃ f ∈ fs, K.Holds w f := by
  rcases fs with _ | ⟨f, fs⟩
  · simp [disjunction]
  · induction fs generalizing f <;> simp_all [disjunction, or_assoc]

/-! ## Unfolding the definition -/

theorem contributor_le (π : Path P M) : contributor π ≤ π.length := by
  unfold contributor
  split
  next found => have := List.mem_zipIdx (List.mem_of_find?_eq_some found); omega
  next => omega

@[simp] theorem pathFormula_nil : pathFormula ([] : Path P M) = .top := by simp [pathFormula]

@[simp] theorem pathFormula_one (e : Edge P M) : pathFormula [e] = e.decision.formula := by
  simp [pathFormula]

/-- Definition 6, with the first and the last edge named. -/
theorem pathFormula_unfold (first last : Edge P M) (π : Path P M) :
    pathFormula (first :: (π ++ [last])) =
      let c := contributor π
      let B := pathFormula (π.drop c ++ [last])
      let agree := ((π.drop c).headD last).side == first.side
      table (agree != B.implicative) first.decision (pathFormula (π.take c)) B := by
  have within := contributor_le π
  have leaving : (π ++ [last])[contributor π]? = some ((π.drop (contributor π)).headD last) := by
    rw [← List.head?_drop, List.drop_append_of_le_length within]
    cases π.drop _ <;> rfl
  obtain ⟨second, others, rest⟩ := List.exists_cons_of_ne_nil (l := π ++ [last]) (by simp)
  rw [rest, pathFormula, ← rest]
  simp only [List.dropLast_concat, leaving, List.take_append_of_le_length within,
    List.drop_append_of_le_length within]
  simp

/-- Induction for a path that is followed by a last edge: the recursion keeps that edge in `B`. -/
theorem tail_induction {motive : Path P M → Prop} (nil : motive [])
    (cons : ∀ first π, motive (π.drop (contributor π)) → motive (first :: π)) : ∀ π, motive π
  | [] => nil
  | first :: π => cons first π (tail_induction nil cons _)
termination_by π => π.length
decreasing_by simp; omega

/-- Induction along the whole recursion, into both `A` and `B`. -/
theorem path_induction {motive : Path P M → Prop} (nil : motive []) (one : ∀ e, motive [e])
    (step : ∀ first π last, motive (π.take (contributor π)) →
      motive (π.drop (contributor π) ++ [last]) → motive (first :: (π ++ [last])))
    (π : Path P M) : motive π := by
  induction length : π.length using Nat.strongRecOn generalizing π with | _ n shorter
  rcases π with _ | ⟨first, π⟩
  · exact nil
  rcases List.eq_nil_or_concat π with rfl | ⟨π, last, rfl⟩
  · exact one first
  rw [List.concat_eq_append] at *
  exact step first π last (shorter _ (by grind) _ rfl) (shorter _ (by grind) _ rfl)

theorem snoc_induction {α : Type} {motive : List α → Prop} (nil : motive [])
    (snoc : ∀ xs x, motive xs → motive (xs ++ [x])) (xs : List α) : motive xs := by
  rw [← xs.reverse_reverse]
  induction xs.reverse <;> simp [*]

/-- A path formula is implicative just when the first and last edges go to different sides. -/
theorem implicative_pathFormula (π : Path P M) (last : Edge P M) :
    (pathFormula (π ++ [last])).implicative = ((π.headD last).side != last.side) := by
  have decision (d : Decision P M) : d.formula.implicative = false := by cases d <;> rfl
  have row (x) (d : Decision P M) (A B) : (table x d A B).implicative = !x := by
    cases x <;> cases d <;> rfl
  induction π using tail_induction with
  | nil => simp [decision]
  | cons first π ih =>
    simp only [List.cons_append, pathFormula_unfold, row, List.headD_cons, ih]
    cases ((π.drop (contributor π)).headD last).side <;>
      cases first.side <;> cases last.side <;> rfl

/-- So those two sides choose the row. Nothing below unfolds Definition 6 again. -/
theorem pathFormula_step (first last : Edge P M) (π : Path P M) :
    pathFormula (first :: (π ++ [last])) = table (first.side == last.side) first.decision
      (pathFormula (π.take (contributor π))) (pathFormula (π.drop (contributor π) ++ [last])) := by
  simp only [pathFormula_unfold, implicative_pathFormula]
  cases ((π.drop (contributor π)).headD last).side <;> cases first.side <;> cases last.side <;> rfl

/-! ## Lemma 1 -/

/-- The two rows of the table are dual. This is all that Lemma 1 asks of the modalities. -/
theorem holds_table_dual {B B' : Formula P M} (opposite : ∀ v, K.Holds v B' ↔ ¬ K.Holds v B)
    (row d A) (w : K.World) : K.Holds w (table (!row) d A B') ↔ ¬ K.Holds w (table row d A B) := by
  cases row <;> cases d <;> simp [table, opposite]

/-- Taking the sibling of the last edge changes the row at each level, and negates the last `B`. -/
theorem holds_sibling (π : Path P M) (last : Edge P M) (up : Nat) (w : K.World) :
    K.Holds w (pathFormula (π ++ [last.sibling up])) ↔ ¬ K.Holds w (pathFormula (π ++ [last])) := by
  induction π using tail_induction generalizing w with
  | nil => simp [Edge.sibling]
  | cons first π ih =>
    have row : (first.side == (last.sibling up).side) = !(first.side == last.side) := by
      simp only [Edge.sibling]; cases first.side <;> cases last.side <;> rfl
    simp only [List.cons_append, pathFormula_step, row, holds_table_dual ih]

/-! ## What does not matter -/

/-- The last node's back-edge never counts. -/
theorem pathFormula_up (π : Path P M) (last : Edge P M) (up : Nat) :
    pathFormula (π ++ [{ last with up }]) = pathFormula (π ++ [last]) := by
  induction π using tail_induction with
  | nil => simp
  | cons first π ih => simp only [List.cons_append, pathFormula_step, ih]

def Edge.mirror (e : Edge P M) : Edge P M := { e with side := e.side.other }

/-- Swapping every side keeps the formula. -/
theorem pathFormula_mirror (π : Path P M) : pathFormula (π.map .mirror) = pathFormula π := by
  induction π using path_induction with
  | nil => rfl
  | one e => simp [Edge.mirror]
  | step first π last ihA ihB =>
    have same : contributor (π.map .mirror) = contributor π := by
      simp only [contributor, List.zipIdx_map, List.find?_map, Function.comp_def, Prod.map, id,
        Edge.mirror]
      cases List.find? _ (π.zipIdx 1) <;> rfl
    simp only [List.map_append, List.map_cons, List.map_nil, List.map_take, List.map_drop] at *
    rw [pathFormula_step, pathFormula_step, same, ihA, ihB]
    simp only [Edge.mirror]
    cases first.side <;> cases last.side <;> rfl

/-- Two valuations that agree on a path's decisions agree on its formula. -/
theorem holds_pathFormula_congr {W : Type} {V V' : W → P → Prop} {diamond} (π : Path P M)
    (agree : ∀ e ∈ π, ∀ w, Model.Holds ⟨W, V, diamond⟩ w e.decision.formula ↔
      Model.Holds ⟨W, V', diamond⟩ w e.decision.formula) (w : W) :
    Model.Holds ⟨W, V, diamond⟩ w (pathFormula π) ↔
      Model.Holds ⟨W, V', diamond⟩ w (pathFormula π) := by
  induction π using path_induction generalizing w with
  | nil => simp
  | one e => simpa using agree e (by simp) w
  | step first π last ihA ihB =>
    have A := ihA fun e h => agree e (by simp [List.mem_of_mem_take h])
    have B := ihB fun e h => agree e (by grind [List.mem_of_mem_drop])
    have decision := agree first (by simp) w
    rw [pathFormula_step]
    generalize first.decision = d at decision
    cases first.side == last.side <;> cases d <;> simp only [table, Model.Holds, A, B, decision]

/-! ## Size and shape -/

/-- An edge adds at most a decision of two nodes, two connectives and one `true`. -/
theorem size_pathFormula (π : Path P M) : (pathFormula π).size ≤ max 1 (5 * π.length - 3) := by
  have row (x) (d : Decision P M) (A B) : (table x d A B).size ≤ A.size + B.size + 4 := by
    cases x <;> cases d <;> simp [table, Decision.formula, Formula.size] <;> omega
  induction π using path_induction with
  | nil => simp [Formula.size]
  | one e => rw [pathFormula_one]; cases e.decision <;> simp [Decision.formula, Formula.size]
  | step first π last ihA ihB =>
    have := contributor_le π
    rw [pathFormula_step]
    refine Nat.le_trans (row ..) ?_
    simp only [List.length_take, List.length_append, List.length_drop, List.length_cons,
      List.length_nil] at *
    omega

theorem size_pathFormula_le {π : Path P M} (nonempty : π ≠ []) :
    (pathFormula π).size ≤ 5 * π.length := by
  have := size_pathFormula π
  have := List.length_pos_iff.2 nonempty
  omega

theorem inGrammar_pathFormula (π : Path P M) : InGrammar (pathFormula π) := by
  induction π using path_induction with
  | nil => rw [pathFormula_nil]; exact .decision .top
  | one e => rw [pathFormula_one]; exact .decision _
  | step first π last ihA ihB => rw [pathFormula_step]; exact .table _ _ ihA ihB

end ModalTrees
