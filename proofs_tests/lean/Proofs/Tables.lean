import Proofs.Completeness
import Programs.Checker

/-!
# What the numbers of a proof mean

The checker compares row numbers and never builds a formula. Here we show that in any model of the
statement's class, the numbers obey the laws on which its rules rely.
-/

namespace ModalTrees

@[simp] theorem Reference.neg_mk (row minus) : -(⟨row, minus⟩ : Reference) = ⟨row, !minus⟩ := rfl
@[simp] theorem Reference.neg_neg (x : Reference) : - -x = x := by cases x; simp

/-- The composition of a list of relations. -/
@[simp] def Along {W : Type} (leads : Reference → W → W → Prop) : List Reference → W → W → Prop
  | [], w, v => w = v
  | r :: route, w, v => ∃ u, leads r w u ∧ Along leads route u v

/-- Truth and accessibility for a statement's numbers. -/
structure Interpretation (s : Statement) where
  World : Type
  holds : World → Reference → Prop
  leads : Reference → World → World → Prop
  holds_neg : ∀ w x, holds w (-x) ↔ ¬ holds w x
  leads_neg : ∀ r w v, leads (-r) w v ↔ leads r v w
  conjuncts : ∀ {x xs}, s.conjuncts x = some xs → ∀ w, holds w x ↔ ∀ a ∈ xs, holds w a
  iff : ∀ {row : Nat} {a b}, s.formulas[row]? = some (.iff a b) →
    ∀ w, holds w ⟨row, false⟩ ↔ (holds w a ↔ holds w b)
  bound : ∀ {x b}, s.bound x = some b →
    ∀ w, holds w x ↔ AtLeast b.n fun v => leads b.relation w v ∧ holds v b.operand
  has : ∀ {r p}, s.has r p → p.Of (leads r)
  universal : ∀ {r}, s.universal r → ∀ w v, leads r w v
  routes : ∀ {r}, s.routes r ≠ [] → ∀ w v, leads r w v ↔ ∃ route ∈ s.routes r, Along leads route w v
  assumptions : ∀ a ∈ s.assumptions, ∀ w, holds w a

/-- A row's entry is its meaning over a table that agrees with the final one on the earlier rows. -/
theorem getElem?_tabulate {α Row : Type} (meaning : Array α → Row → α) {rows : Array Row} {i : Nat}
    {row} (found : rows[i]? = some row) :
    ∃ earlier, (tabulate meaning rows)[i]? = some (meaning earlier row) ∧
      ∀ j < i, earlier[j]? = (tabulate meaning rows)[j]? := by
  have push (rows : List Row) (row) : tabulate meaning ⟨rows ++ [row]⟩ =
      (tabulate meaning ⟨rows⟩).push (meaning (tabulate meaning ⟨rows⟩) row) := by
    simp only [tabulate, ← Array.foldl_toList, List.foldl_append, List.foldl_cons, List.foldl_nil]
  have size (rows : List Row) : (tabulate meaning ⟨rows⟩).size = rows.length := by
    induction rows using snoc_induction with
    | nil => rfl
    | snoc _ _ ih => simp [push, ih]
  obtain ⟨rows⟩ := rows
  rw [List.getElem?_toArray] at found
  induction rows using snoc_induction with
  | nil => simp at found
  | snoc rows last ih =>
    simp only [push, Array.getElem?_push, size]
    by_cases i = rows.length
    · exact ⟨tabulate meaning ⟨rows⟩, by grind⟩
    · obtain ⟨earlier, _⟩ := ih (by grind)
      exact ⟨earlier, by grind⟩

namespace Statement
variable {s : Statement} {K : Kripke String (Option String)}

def relation (s : Statement) := lookUp .converse .all s.relationTable

theorem relation_row (ordered : s.Ordered) {i : Nat} {row} (found : s.relations[i]? = some row) :
    s.relation ⟨i, false⟩ = row.meaning s.relation := by
  obtain ⟨earlier, entry, agree⟩ :=
    getElem?_tabulate (fun table row => row.meaning (lookUp .converse .all table)) found
  have same (r) (operand : r ∈ row.operands) : lookUp .converse .all earlier r = s.relation r := by
    have := ordered.1 (row, i) (by simpa [List.mk_mem_zipIdx_iff_getElem?]) r operand
    simp [relation, relationTable, lookUp, agree _ this]
  refine Eq.trans (b := row.meaning (lookUp .converse .all earlier)) ?_ ?_
  · rw [relation, lookUp, relationTable]; simp [entry]
  · cases row <;> simp [RelationRow.operands] at same <;> simp [RelationRow.meaning, same]

theorem formula_row (ordered : s.Ordered) {i : Nat} {row} (found : s.formulas[i]? = some row) :
    s.formula ⟨i, false⟩ = row.meaning s.relation s.formula := by
  obtain ⟨earlier, entry, agree⟩ :=
    getElem?_tabulate (fun table row => row.meaning s.relation (lookUp .not .top table)) found
  change s.formulaTable[i]? = _ at entry
  change ∀ j < i, _ = s.formulaTable[j]? at agree
  have same (a) (operand : a ∈ row.operands) : lookUp .not .top earlier a = s.formula a := by
    have := ordered.2 (row, i) (by simpa [List.mk_mem_zipIdx_iff_getElem?]) a operand
    simp [formula, lookUp, agree _ this]
  refine Eq.trans (b := row.meaning s.relation (lookUp .not .top earlier)) ?_ ?_
  · rw [formula, lookUp]; simp [entry]
  · cases row with
    | and operands | or operands =>
      simp only [FormulaRow.meaning, List.map_congr_left (l := operands) same]
    | letter => rfl
    | diamond _ n a | box _ n a => cases n <;> simp [FormulaRow.meaning, same a (.head _)]
    | not a => simp [FormulaRow.meaning, same a (.head _)]
    | implies a b | iff a b =>
      simp [FormulaRow.meaning, same a (.head _), same b (.tail _ (.head _))]

theorem formula_minus (i) : s.formula ⟨i, true⟩ = .not (s.formula ⟨i, false⟩) := rfl

theorem relation_minus (i) : s.relation ⟨i, true⟩ = .converse (s.relation ⟨i, false⟩) := rfl

theorem holds_neg (w x) : K.full.Holds w (s.formula (-x)) ↔ ¬ K.full.Holds w (s.formula x) := by
  rcases x with ⟨_, _ | _⟩ <;> simp [formula_minus]

theorem leads_neg (r w v) : K.Leads (s.relation (-r)) w v ↔ K.Leads (s.relation r) v w := by
  rcases r with ⟨_, _ | _⟩ <;> simp [relation_minus, Kripke.Leads]

theorem holds_conjuncts (ordered : s.Ordered) {x xs} (h : s.conjuncts x = some xs) (w) :
    K.full.Holds w (s.formula x) ↔ ∀ a ∈ xs, K.full.Holds w (s.formula a) := by
  obtain ⟨i, minus⟩ := x
  simp only [conjuncts] at h
  split at h <;> cases h <;> rename_i found <;>
    simp [formula_minus, formula_row ordered found, FormulaRow.meaning, holds_neg,
      holds_conjunction, holds_disjunction]

theorem holds_bound (ordered : s.Ordered) {x b} (h : s.bound x = some b) (w) :
    K.full.Holds w (s.formula x) ↔ AtLeast b.n fun v =>
      K.Leads (s.relation b.relation) w v ∧ K.full.Holds v (s.formula b.operand) := by
  obtain ⟨i, minus⟩ := x
  simp only [bound] at h
  split at h <;> cases h <;> rename_i n _ found <;> cases n <;>
    simp [formula_minus, formula_row ordered found, FormulaRow.meaning, holds_neg, AtLeast.zero]

theorem of_has (ordered : s.Ordered)
    (frame : ∀ name properties, .plain name properties ∈ s.relations →
      ∀ p ∈ properties, p.Of (K.relation name))
    {r p} (h : s.has r p) : p.Of (K.Leads (s.relation r)) := by
  obtain ⟨i, minus⟩ := r
  obtain ⟨kept, listed⟩ := Bool.and_eq_true_iff.1 h
  have forward : p.Of (K.Leads (s.relation ⟨i, false⟩)) := by
    split at listed
    next found =>
      rw [relation_row ordered found]
      exact frame _ _ (Array.mem_of_getElem? found) p (by simpa using listed)
    next found =>
      rw [relation_row ordered found]
      cases p <;> first | cases listed; done | skip
      case serial => exact fun w => ⟨w, trivial⟩
      all_goals simp [Property.Of, RelationRow.meaning, Kripke.Leads]
    next => cases listed
  cases minus
  · exact forward
  · obtain rfl | rfl | rfl : p = .reflexive ∨ p = .symmetric ∨ p = .transitive := by
      simpa using kept
    · exact forward
    · exact fun w v => forward v w
    · exact fun w v u first second => forward u v w second first

theorem leads_universal (ordered : s.Ordered) {r} (h : s.universal r) (w v) :
    K.Leads (s.relation r) w v := by
  obtain ⟨i, minus⟩ := r
  simp only [universal] at h
  split at h
  next found =>
    cases minus <;>
      simp [relation_minus, relation_row ordered found, RelationRow.meaning, Kripke.Leads]
  next => cases h

theorem leads_routes (ordered : s.Ordered) {r} (h : s.routes r ≠ []) (w v) :
    K.Leads (s.relation r) w v ↔
      ∃ route ∈ s.routes r, Along (fun r => K.Leads (s.relation r)) route w v := by
  obtain ⟨i, minus⟩ := r
  rcases found : s.relations[i]? with _ | row
  · simp [routes, found] at h
  cases row <;> cases minus <;> simp [routes, found] at h <;>
    simp [routes, found, relation_minus, relation_row ordered found, RelationRow.meaning,
      Kripke.Leads, leads_neg, and_comm]

/-- To be valid, it is enough to hold in every interpretation. -/
theorem valid_of_interpretations (ordered : s.Ordered)
    (h : ∀ (I : Interpretation s) w, I.holds w s.goal) : s.Valid := fun K frame assumptions =>
  h { World := K.World
      holds w x := K.full.Holds w (s.formula x)
      leads r := K.Leads (s.relation r)
      holds_neg, leads_neg, assumptions
      conjuncts := holds_conjuncts ordered
      iff found w := by simp [formula_row ordered found, FormulaRow.meaning]
      bound := holds_bound ordered
      has := of_has ordered frame
      universal := leads_universal ordered
      routes := leads_routes ordered }

end Statement
end ModalTrees
