import Proofs.Completeness

/-!
# Bisimulation

Bisimilar worlds satisfy the same formulas, so they reach the same leaf. In finite models the
converse holds (Hennessy and Milner). So each instance of a dataset has a formula that sets it apart
from the others, and a tree can try these formulas in turn.
-/

namespace ModalTrees
variable {P M R C : Type}

def Equivalent (K L : Model P M) (w : K.World) (v : L.World) : Prop :=
  ∀ f, K.Holds w f ↔ L.Holds v f

/-- A relation keeps all formulas if it keeps letters, and carries diamonds both ways. -/
theorem equivalent_of_diamonds {K L : Model P M} {Z : K.World → L.World → Prop}
    (letters : ∀ w v, Z w v → ∀ p, K.valuation w p ↔ L.valuation v p)
    (diamonds : ∀ w v, Z w v → ∀ m {X Y}, (∀ w v, Z w v → (X w ↔ Y v)) →
      (K.diamond m X w ↔ L.diamond m Y v)) {w v} (related : Z w v) : Equivalent K L w v := by
  intro f
  induction f generalizing w v with
  | letter p => exact letters w v related p
  | diamond m f ih => exact diamonds w v related m fun _ _ => ih
  | box m f ih => exact not_congr (diamonds w v related m fun _ _ h => not_congr (ih h))
  | _ => simp only [Model.Holds] <;> grind

/-- One formula holds at `w` and at none of finitely many worlds that differ from it. -/
theorem isolate.{u} (K : Model.{0} P M) (w : K.World) {I : Type u} (L : I → Model.{0} P M)
    (v : ∀ i, (L i).World) (others : List I) :
    ∃ f, K.Holds w f ∧ ∀ i ∈ others, (L i).Holds (v i) f → Equivalent K (L i) w (v i) := by
  induction others with
  | nil => exact ⟨.top, by simp⟩
  | cons i others ih =>
    obtain ⟨f, here, there⟩ := ih
    by_cases same : Equivalent K (L i) w (v i)
    · exact ⟨f, here, by grind⟩
    obtain ⟨g, differs⟩ := Classical.not_forall.1 same
    by_cases K.Holds w g
    · exact ⟨f.and g, by simp; grind⟩
    · exact ⟨f.and g.not, by simp; grind⟩

theorem Equivalent.flip {K L : Model P M} : flip (Equivalent K L) = Equivalent L K := by
  ext
  exact forall_congr' fun _ => Iff.comm

variable {K L : Kripke P R} {w : K.World} {v : L.World}

theorem Bisimilar.equivalent (h : Bisimilar eachMatched K L w v) :
    Equivalent K.plain L.plain w v := by
  obtain ⟨Z, related, step⟩ := h
  refine equivalent_of_diamonds (Z := Z) (fun w v h => (step w v h).1)
    (fun w v h r X Y same => ?_) related
  have := (step w v h).2 r
  simp only [eachMatched, flip] at this
  grind

theorem Bisimilar.equivalent_graded (h : Bisimilar countsMatched K L w v) :
    Equivalent K.graded L.graded w v := by
  obtain ⟨Z, related, step⟩ := h
  refine equivalent_of_diamonds (Z := Z) (fun w v h => (step w v h).1)
    (fun w v h m X Y same => ?_) related
  obtain ⟨forth, back⟩ := (step w v h).2 m.relation
  constructor <;> rintro ⟨worlds, length, distinct, all⟩
  · exact (length ▸ forth worlds distinct (by grind)).mono (by grind)
  · exact (length ▸ back worlds distinct (by grind)).mono (by grind [flip])

theorem Equivalent.forth (h : Equivalent K.plain L.plain w v) (finite : L.Finite) (r) :
    eachMatched (Equivalent K.plain L.plain) (K.relation r w) (L.relation r v) := by
  intro w' step
  obtain ⟨worlds, all⟩ := finite
  obtain ⟨f, here, only⟩ := isolate K.plain w' (fun _ => L.plain) id worlds
  obtain ⟨v', step', there⟩ := (h (.diamond r f)).1 ⟨w', step, here⟩
  exact ⟨v', step', only v' (all v') there⟩

theorem Equivalent.forth_graded (h : Equivalent K.graded L.graded w v) (finite : L.Finite) (r) :
    countsMatched (Equivalent K.graded L.graded) (K.relation r w) (L.relation r v) := by
  intro ws distinct steps
  obtain ⟨worlds, all⟩ := finite
  obtain ⟨f, isolates⟩ := Classical.axiomOfChoice fun w' =>
    isolate K.graded w' (fun _ => L.graded) id worlds
  by_cases none : ws.length = 0
  · exact none ▸ .zero
  have := (h (.diamond { relation := r, grade := ws.length } (disjunction (ws.map f)))).1
    ⟨ws, rfl, distinct, fun w' member => ⟨steps w' member,
      (holds_disjunction ..).2 ⟨_, List.mem_map_of_mem member, (isolates w').1⟩⟩⟩
  refine AtLeast.mono this fun v' ⟨step, holds⟩ => ⟨step, ?_⟩
  obtain ⟨_, disjunct, holds⟩ := (holds_disjunction ..).1 holds
  obtain ⟨w', member, rfl⟩ := List.mem_map.1 disjunct
  exact ⟨w', member, (isolates w').2 v' (all v') holds⟩

theorem Equivalent.bisimilar (h : Equivalent K.plain L.plain w v) (hK : K.Finite) (hL : L.Finite) :
    Bisimilar eachMatched K L w v :=
  ⟨Equivalent K.plain L.plain, h, fun _ _ h => ⟨fun p => h (.letter p), fun r =>
    ⟨h.forth hL r,
      Equivalent.flip (K := K.plain) (L := L.plain) ▸ forth (fun f => (h f).symm) hK r⟩⟩⟩

theorem Equivalent.bisimilar_graded (h : Equivalent K.graded L.graded w v) (hK : K.Finite)
    (hL : L.Finite) : Bisimilar countsMatched K L w v :=
  ⟨Equivalent K.graded L.graded, h, fun _ _ h => ⟨fun p => h (.letter p), fun r =>
    ⟨h.forth_graded hL r,
      Equivalent.flip (K := K.graded) (L := L.graded) ▸ forth_graded (fun f => (h f).symm) hK r⟩⟩⟩

theorem separating_tree [Inhabited C] {I : Type 1} {K : I → Model.{0} P M} {parts}
    (additive : ∀ i, (K i).Additive parts) (initial : ∀ i, (K i).World) (label : I → C)
    (data : List I)
    (apart : data.Pairwise fun i j => ¬ Equivalent (K i) (K j) (initial i) (initial j)) :
    ∃ τ : Tree P M C, τ.Legal ∧ ∀ i ∈ data, τ.classify (K i) (initial i) = label i := by
  suffices ∃ rules, ∀ i ∈ data, firstMatch ((K i).Holds (initial i)) default rules = label i by
    obtain ⟨rules, right⟩ := this
    obtain ⟨τ, legal, follows⟩ := tree_of_rules additive (default : C) rules
    exact ⟨τ, legal, by simpa only [follows]⟩
  induction apart with
  | nil => exact ⟨[], by simp⟩
  | @cons i others apart _ ih =>
    obtain ⟨rules, right⟩ := ih
    obtain ⟨f, here, only⟩ := isolate (K i) (initial i) K initial others
    exact ⟨(f, label i) :: rules, by grind [firstMatch]⟩

end ModalTrees
