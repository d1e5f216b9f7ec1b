import Proofs.ClauseRules

/-!
# The counting rule is sound

A world may have infinitely many successors, but finitely many of them witness all its "at least"
tallies, and these still obey the "fewer than" ones. Add up their scores in two orders: tally by
tally the sum is positive, and successor by successor it is not.
-/

namespace ModalTrees
open Classical Statement

section Sums
variable {A B : Type}

theorem sum_le_sum {f g : A → Int} {xs : List A} (h : ∀ x ∈ xs, f x ≤ g x) :
    (xs.map f).sum ≤ (xs.map g).sum := by
  induction xs with
  | nil => simp
  | cons x xs ih =>
    simpa using Int.add_le_add (h x (by simp)) (ih fun y member => h y (by simp [member]))

theorem sum_sum_nonpos {f : A → B → Int} {xs : List A} {ys : List B}
    (h : ∀ y, (xs.map (f · y)).sum ≤ 0) : (xs.map fun x => (ys.map (f x)).sum).sum ≤ 0 := by
  have add (g k : A → Int) (xs : List A) :
      (xs.map fun x => g x + k x).sum = (xs.map g).sum + (xs.map k).sum := by
    induction xs <;> grind
  induction ys with
  | nil => clear h; induction xs <;> simp_all
  | cons y ys ih =>
    have := h y
    simp only [List.map_cons, List.sum_cons, add]
    omega

theorem sum_indicator (X : A → Prop) (c : Int) (xs : List A) :
    (xs.map fun x => if X x then c else 0).sum = c * xs.countP (X ·) := by
  induction xs with
  | nil => simp
  | cons x xs ih => by_cases X x <;> simp [*, Int.mul_add, Int.add_comm]

theorem atLeast_iff_countP {X : A → Prop} {xs : List A} (distinct : xs.Nodup) (n) :
    AtLeast n (fun x => x ∈ xs ∧ X x) ↔ n ≤ xs.countP (X ·) := by
  rw [List.countP_eq_length_filter]
  constructor
  · rintro ⟨vs, rfl, different, all⟩
    exact different.length_le_of_subset fun v member => by simpa using all v member
  · exact AtLeast.fewer ⟨_, rfl, distinct.filter _, by simp⟩

end Sums

namespace Interpretation
variable {s : Statement} (I : Interpretation s) {r : Reference} {w : I.World} {t : Tally}

/-- The tally is true of the worlds in `X`. -/
def Obeys (X : I.World → Prop) (t : Tally) : Prop :=
  AtLeast t.n (fun v => X v ∧ I.holds v t.operand) ↔ t.atLeast

theorem obeys_tally {x weight} (h : s.tally r x weight = some t) (fails : ¬ I.holds w x) :
    I.Obeys (I.leads r w) t := by
  unfold tally at h
  split at h
  next found =>
    obtain ⟨rfl, ⟨⟩⟩ := Option.ite_none_right_eq_some.1 h
    simpa [Obeys, ← I.bound found]
  next found _ =>
    obtain ⟨rfl, ⟨⟩⟩ := Option.ite_none_right_eq_some.1 h
    simpa [Obeys, ← I.bound found]
  next => cases h

/-- Finitely many worlds are enough for finitely many tallies. -/
theorem finite_witnesses {X} {tallies : List Tally} (h : ∀ t ∈ tallies, I.Obeys X t) :
    ∃ vs : List I.World, vs.Nodup ∧ (∀ v ∈ vs, X v) ∧
      ∀ t ∈ tallies, t.atLeast → AtLeast t.n fun v => v ∈ vs ∧ I.holds v t.operand := by
  induction tallies with
  | nil => exact ⟨[], by simp⟩
  | cons t tallies ih =>
    obtain ⟨first, others⟩ := List.forall_mem_cons.1 h
    obtain ⟨vs, distinct, inside, enough⟩ := ih others
    by_cases lower : t.atLeast
    case neg => exact ⟨vs, distinct, inside, List.forall_mem_cons.2 ⟨(absurd · lower), enough⟩⟩
    obtain ⟨new, length, different, all⟩ := first.2 lower
    have joined (v) : v ∈ new ++ vs.filter (· ∉ new) ↔ v ∈ new ∨ v ∈ vs := by grind
    refine ⟨new ++ vs.filter (· ∉ new),
      List.nodup_append.2 ⟨different, distinct.filter _, by grind⟩, ?_⟩
    simp only [joined, List.forall_mem_cons]
    exact ⟨fun v => (·.elim (all v · |>.1) (inside v)),
      fun _ => ⟨new, length, different, fun v member => ⟨.inl member, (all v member).2⟩⟩,
      fun t member lower => (enough t member lower).mono fun _ => And.imp_left .inr⟩

noncomputable def score (t : Tally) (v : I.World) : Int :=
  if I.holds v t.operand then (if t.atLeast then t.weight else -t.weight) else 0

theorem total_le_scores {vs : List I.World} (distinct : vs.Nodup) (h : I.Obeys (· ∈ vs) t) :
    t.total ≤ (vs.map (I.score t)).sum := by
  rw [Obeys, atLeast_iff_countP distinct] at h
  unfold score Tally.total
  rw [sum_indicator]
  split <;> rename_i kind
  · exact Int.mul_le_mul_of_nonneg_left (by have := h.2 kind; omega) (by omega)
  · rw [Int.neg_mul]
    exact Int.neg_le_neg (Int.mul_le_mul_of_nonneg_left (by have := mt h.1 kind; omega) (by omega))

theorem score_le_most {known : Reference → Bool} {v} (given : ∀ x, known x → I.holds v x) :
    I.score t v ≤ t.most known := by
  have := given t.operand
  have := given (-t.operand)
  simp only [score, Tally.most, holds_neg] at *
  grind

theorem count_sound {premise clause weights} (h : s.count premise clause weights)
    (valid : ∀ w, I.Satisfies w premise) (w) : I.Satisfies w clause := by
  refine Classical.byContradiction fun fails => ?_
  obtain ⟨first, -, h⟩ := (Option.any_eq_true ..).1 h
  extract_lets tallies at h
  simp only [Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true] at h
  obtain ⟨⟨-, positive⟩, eachCase⟩ := h
  have obeyed (t) (member : t ∈ tallies) : I.Obeys (I.leads first.relation w) t := by
    obtain ⟨⟨x, _⟩, paired, found⟩ := List.mem_filterMap.1 member
    exact I.obeys_tally found fun holds => fails ⟨x, (List.of_mem_zip paired).1, holds⟩
  obtain ⟨vs, distinct, successors, enough⟩ := I.finite_witnesses obeyed
  have byTally := sum_le_sum fun t member => I.total_le_scores (t := t) distinct
    ⟨fun many => (obeyed t member).1 (many.mono fun v => And.imp_left (successors v)),
      enough t member⟩
  have bySuccessor := sum_sum_nonpos (f := I.score) (xs := tallies) (ys := vs) fun v => by
    obtain ⟨x, member, holds⟩ := valid v
    refine Int.le_trans (sum_le_sum fun t _ => I.score_le_most fun y known => ?_)
      (eachCase x member)
    cases parts : s.conjuncts x with
    | none => simp_all
    | some xs =>
      obtain rfl | part : y = x ∨ y ∈ xs := by simpa [parts] using known
      · exact holds
      · exact (I.conjuncts parts v).1 holds y part
  exact Int.not_le.2 positive (Int.le_trans byTally bySuccessor)

end Interpretation
end ModalTrees
