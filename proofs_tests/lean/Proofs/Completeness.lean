import Proofs.Resets

/-!
# Strong completeness

`Chains.lean` and `Resets.lean` work in one additive model. The disjoint union of all Kripke models
is one, whether its diamonds count or not, and so one tree serves them all.
-/

namespace ModalTrees
variable {P M R C : Type}

/-! ## Counting -/

namespace AtLeast
variable {W : Type} {X Y : W → Prop} {n k : Nat}

theorem zero : AtLeast 0 X := ⟨[], by simp⟩

theorem one : AtLeast 1 X ↔ ∃ v, X v :=
  ⟨fun ⟨[v], _, _, all⟩ => ⟨v, all v (by simp)⟩, fun ⟨v, x⟩ => ⟨[v], by simpa⟩⟩

theorem mono (h : AtLeast n X) (more : ∀ v, X v → Y v) : AtLeast n Y :=
  let ⟨vs, length, distinct, all⟩ := h
  ⟨vs, length, distinct, fun v member => more v (all v member)⟩

theorem fewer (h : AtLeast n X) (le : k ≤ n) : AtLeast k X :=
  let ⟨vs, length, distinct, all⟩ := h
  ⟨vs.take k, by grind, distinct.sublist (List.take_sublist ..),
    fun v member => all v (List.mem_of_mem_take member)⟩

theorem add (hX : AtLeast n X) (hY : AtLeast k Y) (disjoint : ∀ v, X v → ¬ Y v) :
    AtLeast (n + k) fun v => X v ∨ Y v := by
  obtain ⟨xs, _, _, _⟩ := hX
  obtain ⟨ys, _, _, _⟩ := hY
  exact ⟨xs ++ ys, by grind, by grind [List.nodup_append], by grind⟩

open Classical in
theorem split (h : AtLeast n fun v => X v ∨ Y v) :
    ∃ i j, i + j = n ∧ AtLeast i X ∧ AtLeast j Y := by
  obtain ⟨vs, rfl, distinct, all⟩ := h
  exact ⟨_, _, by simpa using (List.filter_append_perm (X ·) vs).length_eq,
    ⟨vs.filter (X ·), rfl, distinct.filter _, by grind⟩,
    ⟨vs.filter (!X ·), rfl, distinct.filter _, by grind⟩⟩

end AtLeast

theorem Kripke.additive_plain (K : Kripke P R) : K.plain.Additive fun _ => [] :=
  ⟨by grind, by simp, by grind⟩

/-- The ways to write a grade as the sum of two. -/
def Graded.parts (m : Graded R) : List (Graded R × Graded R) :=
  (List.finRange (m.grade - 1)).map fun (i : Fin _) =>
    ({ relation := m.relation, grade := i + 1 },
      { relation := m.relation, grade := m.grade - (i + 1) })

theorem Kripke.additive_graded (K : Kripke P R) : K.graded.Additive Graded.parts where
  monotone more h := h.mono (by grind)
  strict m w h := by simpa using AtLeast.one.1 (h.fewer m.positive)
  union m w X Y disjoint := by
    simp only [and_or_left]
    constructor
    · intro h
      obtain ⟨i, j, sum, hX, hY⟩ := h.split
      by_cases j = 0
      · exact .inl (hX.fewer (by omega))
      by_cases i = 0
      · exact .inr (.inl (hY.fewer (by omega)))
      exact .inr (.inr ⟨_, List.mem_map.2 ⟨⟨i - 1, by omega⟩, List.mem_finRange _, rfl⟩,
        hX.fewer (by grind), hY.fewer (by grind)⟩)
    · rintro (h | h | ⟨_, member, hX, hY⟩)
      · exact h.mono fun _ => .inl
      · exact h.mono fun _ => .inr
      · obtain ⟨i, -, rfl⟩ := List.mem_map.1 member
        exact (hX.add hY (by grind)).fewer (by grind)

/-! ## The union of a family of models -/

abbrev Model.union {I : Type 1} (K : I → Model.{0} P M) : Model P M :=
  ⟨Σ i, (K i).World, fun w => (K w.1).valuation w.2,
    fun m X w => (K w.1).diamond m (fun v => X ⟨w.1, v⟩) w.2⟩

variable {I : Type 1} {K : I → Model.{0} P M} {parts : M → List (M × M)}

theorem holds_union (i w) (f : Formula P M) : (Model.union K).Holds ⟨i, w⟩ f ↔ (K i).Holds w f := by
  induction f generalizing w <;> simp [*]

theorem additive_union (h : ∀ i, (K i).Additive parts) : (Model.union K).Additive parts :=
  ⟨fun more => (h _).monotone fun _ => more _, fun _ _ => (h _).strict _ _,
    fun _ _ _ _ disjoint => (h _).union _ _ fun _ => disjoint _⟩

/-! ## Trees for lists of rules -/

open Classical in
/-- The class of the first rule whose formula holds. -/
noncomputable def firstMatch (holds : Formula P M → Prop) (default : C) : List (Formula P M × C) → C
  | [] => default
  | (f, c) :: rules => if holds f then c else firstMatch holds default rules

theorem decides_firstMatch {L : Model P M} (additive : L.Additive parts) (default : C) (rules) :
    Decides L (fun w => firstMatch (L.Holds w) default rules) fun _ => True := by
  induction rules with
  | nil => exact .const default (by simp [firstMatch])
  | cons rule rules ih =>
    obtain ⟨t, movable, right⟩ := ih
    exact .cases (.formula additive rule.1) (.const rule.2 (by simp +contextual [firstMatch]))
      ⟨t, movable, by simp +contextual [firstMatch, right]⟩

theorem tree_of_rules (additive : ∀ i, (K i).Additive parts) (default : C) (rules) :
    ∃ τ : Tree P M C, τ.Legal ∧
      ∀ i w, τ.classify (K i) w = firstMatch ((K i).Holds w) default rules := by
  obtain ⟨t, movable, right⟩ := decides_firstMatch (additive_union additive) default rules
  have legal := movable.legal [] .nil
  refine ⟨t.toTree, Draft.legal_toTree legal, fun i w => ?_⟩
  have same : (K i).Holds w = (Model.union K).Holds ⟨i, w⟩ := by ext; rw [holds_union]
  rw [same]
  refine Eq.trans ?_ ((Draft.classify_toTree legal).trans (right ⟨i, w⟩ trivial))
  exact congrArg t.toTree.label (Tree.leafAt_congr fun _ _ => (holds_union i w _).symm)

theorem exact_tree (additive : ∀ i, (K i).Additive parts) (f : Formula P M) :
    ∃ τ : Tree P M Bool, τ.Legal ∧ ∀ i w,
      ((K i).Holds w (τ.classFormula true) ↔ (K i).Holds w f) ∧
      ((K i).Holds w (τ.classFormula false) ↔ ¬ (K i).Holds w f) := by
  obtain ⟨τ, legal, right⟩ := tree_of_rules additive false [(f, true)]
  exact ⟨τ, legal, by simp [Tree.holds_classFormula legal.2.2.2.2.2, right, firstMatch]⟩

end ModalTrees
