import Proofs.Correctness

/-!
# ε-representativeness

A point within `ε` of another is on the same side of every threshold that is further than `ε` from
either, so the two go the same way. Everything else is counting along an assignment.
-/

namespace ModalTrees
open Lean.Grind Std

/-! ## Counting along an assignment -/

section Counting
variable {X : Type} {related related' : X → X → Prop} {slots subset full : List X} {γ : Nat}

theorem Assignable.imp (h : Assignable related slots full)
    (weaker : ∀ s ∈ slots, ∀ x ∈ full, related s x → related' s x) :
    Assignable related' slots full :=
  let ⟨pairs, left, right, all⟩ := h
  ⟨pairs, left, right, fun pair member => weaker _ (left.mem_iff.2 (List.mem_map_of_mem member)) _
    (right.mem_iff.2 (List.mem_map_of_mem member)) (all pair member)⟩

theorem Assignable.length (h : Assignable related slots full) : full.length = slots.length := by
  obtain ⟨pairs, left, right, -⟩ := h
  simp [left.length_eq, right.length_eq]

/-- Two counts differ by at most the number of slots whose point may disagree with them. -/
theorem Assignable.countP_close {test risky : X → Bool} (h : Assignable related slots full)
    (same : ∀ s x, related s x → risky s = false → test x = test s) :
    full.countP test ≤ slots.countP test + slots.countP risky ∧
    slots.countP test ≤ full.countP test + slots.countP risky := by
  obtain ⟨pairs, left, right, all⟩ := h
  rw [left.countP_eq, left.countP_eq, right.countP_eq]
  clear left right
  induction pairs with
  | nil => simp
  | cons pair pairs ih =>
    have := same _ _ (all pair (by simp))
    have := ih fun pair member => all pair (by simp [member])
    simp only [List.map_cons, List.countP_cons]
    grind

theorem Assignable.countP {test : X → Bool} (h : Assignable related slots full)
    (same : ∀ s x, related s x → test x = test s) : full.countP test = slots.countP test := by
  have := h.countP_close (risky := fun _ => false) fun s x h _ => same s x h
  simp only [List.countP_false, Function.const] at this
  omega

theorem Assignable.filter {test : X → Bool} (h : Assignable related slots full)
    (same : ∀ s x, related s x → test x = test s) :
    Assignable (fun s x => related s x ∧ test s) (slots.filter test) (full.filter test) := by
  obtain ⟨pairs, left, right, all⟩ := h
  refine ⟨pairs.filter (test ·.1),
    by simpa [List.filter_map, Function.comp_def] using left.filter test, ?_, by grind⟩
  rw [← List.filter_congr fun pair member => same _ _ (all pair member)]
  simpa [List.filter_map, Function.comp_def] using right.filter test

/-- The poster's balance gives an assignment: each point goes to its only representative. -/
theorem Balanced.assignable [DecidableRel related] (h : Balanced related γ subset full) :
    Assignable related (copies γ subset) full := by
  induction subset generalizing full with
  | nil =>
    obtain rfl : full = [] :=
      List.eq_nil_iff_forall_not_mem.2 fun x member => by simpa using h.1 x member
    exact ⟨[], by simp [copies]⟩
  | cons s subset ih =>
    obtain ⟨unique, sizes⟩ := h
    simp only [List.countP_cons, List.forall_mem_cons] at unique sizes
    have taken (x) (member : x ∈ full) (own : related s x) : ∀ s' ∈ subset, ¬ related s' x := by
      simpa [own] using unique x member
    obtain ⟨pairs, left, right, all⟩ := ih (full := full.filter (!related s ·))
      ⟨by grind, fun s' member => by
        rw [← sizes.2 s' member, List.countP_filter]
        exact List.countP_congr (by grind)⟩
    refine ⟨(full.filter (related s ·)).map (s, ·) ++ pairs, ?_, ?_, by grind⟩
    · simpa [copies, Function.comp_def, List.map_const', ← List.countP_eq_length_filter, sizes.1]
        using left.append_left (List.replicate γ s)
    · simpa [Function.comp_def]
        using (List.filter_append_perm _ full).symm.trans (right.append_left _)

theorem mem_copies {s : X} (h : s ∈ copies γ subset) : s ∈ subset := by grind [copies]

theorem mem_weighted {s : X} {weights} (h : s ∈ weighted weights) : s ∈ weights.map (·.1) := by
  grind [weighted]

theorem countP_copies (test : X → Bool) :
    (copies γ subset).countP test = γ * subset.countP test := by
  induction subset with
  | nil => rfl
  | cons s _ ih =>
    simp only [copies, List.flatMap_cons, List.countP_append, List.countP_replicate] at ih ⊢
    cases h : test s <;> simp [ih, h, Nat.mul_add, Nat.add_comm]

theorem length_copies : (copies γ subset).length = γ * subset.length := by
  simpa using countP_copies (γ := γ) (subset := subset) fun _ => true

theorem filter_copies (test : X → Bool) :
    (copies γ subset).filter test = copies γ (subset.filter test) := by
  induction subset <;> grind [copies]

theorem share_copies (positive : 0 < γ) (test : X → Bool) :
    share test (copies γ subset) = share test subset := by
  have : (γ : Rat) ≠ 0 := by simpa using Nat.ne_of_gt positive
  simp only [share, countP_copies, length_copies, Rat.natCast_mul]
  grind

theorem Assignable.share {test : X → Bool} (h : Assignable related slots full)
    (same : ∀ s x, related s x → test x = test s) : share test full = share test slots := by
  simp only [ModalTrees.share, h.countP same, h.length]

theorem Assignable.share_close {test risky : X → Bool} (h : Assignable related slots full)
    (same : ∀ s x, related s x → risky s = false → test x = test s) :
    distance (ModalTrees.share test full) (ModalTrees.share test slots) ≤
      ModalTrees.share risky slots := by
  have scale {a b c : Nat} (le : a ≤ b + c) :
      (a / slots.length : Rat) ≤ b / slots.length + c / slots.length := by
    have nonneg : 0 ≤ (slots.length : Rat)⁻¹ := by
      rcases Nat.eq_zero_or_pos slots.length with none | some
      · simp [none]
      · exact Rat.le_of_lt (Rat.inv_pos.2 (Rat.natCast_pos.2 some))
    simpa [Rat.div_def, Rat.add_mul] using
      Rat.mul_le_mul_of_nonneg_right (Rat.natCast_le_natCast.2 le) nonneg
  have := scale (h.countP_close same).1
  have := scale (h.countP_close same).2
  simp only [ModalTrees.share, distance, h.length]
  grind

end Counting

/-! ## A point and its representative go the same way -/

variable {α J C : Type} [CommRing α] [LE α] [LT α] [DecidableLE α] [DecidableLT α]

/-- The sides that a point takes. -/
def ThresholdTree.way : ThresholdTree J α C → (J → α) → List Bool
  | leaf _, _ => []
  | cut t l r, x => t.passes x :: if t.passes x then l.way x else r.way x

omit [CommRing α] in
theorem ThresholdTree.predict_congr {T : ThresholdTree J α C} {s x} (same : T.way x = T.way s) :
    T.predict x = T.predict s := by
  induction T <;> grind [way, predict]

attribute [local instance] Semiring.natCast in
/-- If points go where their representatives go, each node sees the same shares of the classes. -/
theorem ThresholdTree.importance_eq [DecidableEq J] [DecidableEq C] {T : ThresholdTree J α C} {γ}
    (positive : 0 < γ) {subset full : List ((J → α) × C)} (impurity j)
    (h : Assignable (fun s x => T.way x.1 = T.way s.1 ∧ s.2 = x.2) (copies γ subset) full) :
    T.importance impurity j full = γ * T.importance impurity j subset := by
  have mass {related} {subset full : List ((J → α) × C)}
      (h : Assignable related (copies γ subset) full) (labels : ∀ s x, related s x → s.2 = x.2) :
      (full.length * impurity fun c => share (·.2 = c) full : α) =
        γ * (subset.length * impurity fun c => share (·.2 = c) subset) := by
    have shares (c : C) : share (·.2 = c) full = share (·.2 = c) subset := by
      rw [h.share (by grind), share_copies positive]
    simp only [shares, h.length, length_copies, Semiring.natCast_mul, Semiring.mul_assoc]
  induction T generalizing subset full with
  | leaf => simp only [importance]; grind
  | cut t l r ihl ihr =>
    have left := h.filter (test := (t.passes ·.1)) (by grind [way])
    have right := h.filter (test := (!t.passes ·.1)) (by grind [way])
    rw [filter_copies] at left right
    simp only [importance, mass h (by grind), mass left (by grind), mass right (by grind),
      ihl (left.imp (by grind [way])), ihr (right.imp (by grind [way]))]
    split <;> grind

variable [LawfulOrderLT α] [IsLinearOrder α] [OrderedRing α] {ε : α}

theorem Test.passes_eq {t : Test J α} {s x : J → α}
    (near : distance (s t.feature) (x t.feature) ≤ ε)
    (clear : ε < t.margin s ∨ ε < t.margin x) : t.passes x = t.passes s := by
  simp only [passes, margin, distance] at *
  cases t.comparison <;> grind

theorem ThresholdTree.way_eq {T : ThresholdTree J α C} {s x : (J → α) × C} (near : Near ε s x)
    (clear : (∀ μ ∈ T.margins s.1, ε < μ) ∨ ∀ μ ∈ T.margins x.1, ε < μ) :
    T.way x.1 = T.way s.1 := by
  induction T with
  | leaf => rfl
  | cut t l r ihl ihr =>
    simp only [margins, List.forall_mem_cons] at clear
    have same := Test.passes_eq (near t.feature) (clear.imp (·.1) (·.1))
    simp only [way, same] at clear ⊢
    split <;> rename_i side
    · rw [ihl (by simpa only [if_pos side] using clear.imp (·.2) (·.2))]
    · rw [ihr (by simpa only [if_neg side] using clear.imp (·.2) (·.2))]

theorem Assignable.sameWay {T : ThresholdTree J α C} {slots full}
    (h : Assignable (Represents ε) slots full) (clear : T.Clears ε slots ∨ T.Clears ε full) :
    Assignable (fun s x => T.way x.1 = T.way s.1 ∧ s.2 = x.2) slots full :=
  h.imp fun s hs x hx ⟨near, label⟩ => ⟨T.way_eq near (clear.imp (· s hs) (· x hx)), label⟩

variable [DecidableEq C] {T : ThresholdTree J α C} {slots full : List ((J → α) × C)}

theorem accuracy_eq (h : Assignable (Represents ε) slots full)
    (clear : T.Clears ε slots ∨ T.Clears ε full) :
    accuracy T.predict full = accuracy T.predict slots :=
  (h.sameWay clear).share fun s x ⟨way, label⟩ => by simp [T.predict_congr way, label]

theorem accuracy_close (h : Assignable (Represents ε) slots full) :
    distance (accuracy T.predict full) (accuracy T.predict slots) ≤
      share (fun s => (T.margins s.1).any (· ≤ ε)) slots :=
  h.share_close fun s x ⟨near, label⟩ safe => by
    simp [T.predict_congr (T.way_eq near (.inl (by grind))), label]

/-! ## Modal trees -/

theorem Tree.mem_path {P M C : Type} {τ : Tree P M C} {u v : Node} {e} (h : e ∈ τ.path u v) :
    ∃ a, a ≠ [] ∧ a <+: u ++ v ∧ e.decision = τ.decision a := by
  induction v generalizing u with
  | nil => cases h
  | cons side v ih =>
    rcases List.mem_cons.1 h with rfl | h
    · exact ⟨u ++ [side], by simp [edge]⟩
    · simpa using ih h

omit [DecidableEq C] in
/-- Near instances agree at each world on each of the tree's letters, and so on its formulas. -/
theorem Tree.leafAt_eq {R W : Type} {τ : Tree (Test J α) R C} (relation) (initial : W)
    {s x : (W × J → α) × C} (near : Near ε s x)
    (clear : ∀ w test, τ.Asks test →
      ε < test.margin (fun j => s.1 (w, j)) ∨ ε < test.margin fun j => x.1 (w, j)) :
    τ.leafAt (featureModel relation x.1) initial =
      τ.leafAt (featureModel relation s.1) initial := by
  refine leafAt_congr fun v node => holds_pathFormula_congr _ (fun e member w => ?_) _
  obtain ⟨a, notRoot, ⟨rest, above⟩, same⟩ := mem_path member
  have agree (test) (asked : e.decision = .letter test ∨ e.decision = .notLetter test) :=
    Test.passes_eq (near (w, test.feature))
      (clear w test ⟨a, Shape.prefix_mem (v := rest) (by rwa [above]), notRoot, same ▸ asked⟩)
  generalize e.decision = d at agree
  cases d <;> simp [Decision.formula, agree]

theorem modal_accuracy_eq {R W : Type} {τ : Tree (Test J α) R C} (relation) (initial : W)
    {slots full} (h : Assignable (Represents ε) slots full)
    (clear : τ.Clears ε slots ∨ τ.Clears ε full) :
    accuracy (fun x => τ.classify (featureModel relation x) initial) full =
      accuracy (fun x => τ.classify (featureModel relation x) initial) slots := by
  refine (h.imp (related' := fun s x => s.2 = x.2 ∧ τ.leafAt (featureModel relation x.1) initial =
    τ.leafAt (featureModel relation s.1) initial) fun s hs x hx ⟨near, label⟩ =>
      ⟨label, ?_⟩).share ?_
  · exact Tree.leafAt_eq _ _ near fun w test asked =>
      clear.imp (· s hs w test asked) (· x hx w test asked)
  · simp +contextual [Tree.classify]

end ModalTrees
