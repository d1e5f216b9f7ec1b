import Proofs.Correctness
import Proofs.Nesting

/-!
# From drafts to trees

A draft has its own notions of legality and of a run, both by recursion. They give Definition 3's
conditions (`legal_toTree`) and Definition 7's run (`classify_toTree`).
-/

namespace ModalTrees.Draft
variable {P M C : Type} {K : Model P M} {w : K.World} {d t : Draft P M C} {π ρ : Path P M}
  {u v : Node} {c : C}

@[simp] def IsFork : Draft P M C → Prop
  | leaf _ => False
  | fork .. => True

/-- How many nodes strictly below the draft's root point `k` levels above that root. -/
def pointers (k : Nat) : Draft P M C → Nat
  | leaf _ => 0
  | fork e t up t' =>
    ((if e.up = k + 1 then 1 else 0) + t.pointers (k + 1)) +
    ((if up = k + 1 then 1 else 0) + t'.pointers (k + 1))

/-- The draft may hang at the end of `π`. The count of pointers is condition 2. -/
def LegalBelow (π : Path P M) : Draft P M C → Prop
  | leaf _ => (π.getLastD pass).up = 0
  | fork e t up t' => Inner π ∧ (t.pointers 0 ≤ 1 ∧ t.LegalBelow (π ++ [e])) ∧
    (t'.pointers 0 ≤ 1 ∧ t'.LegalBelow (π ++ [e.sibling up]))

open Classical in
/-- The class that `w` gets from a draft that hangs at the end of `π`. -/
noncomputable def run (K : Model P M) (w : K.World) (π : Path P M) : Draft P M C → C
  | leaf c => c
  | fork e t up t' =>
    if K.Holds w (pathFormula (π ++ [e])) then t.run K w (π ++ [e])
    else t'.run K w (π ++ [e.sibling up])

/-! ## Walking down a draft -/

theorem subtree_append : d.subtree (u ++ v) = (d.subtree u).subtree v := by
  induction u generalizing d <;> simp [subtree, *]

theorem path_append : d.path (u ++ v) = d.path u ++ (d.subtree u).path v := by
  induction u generalizing d <;> simp [path, subtree, *]

@[simp] theorem length_path : (d.path v).length = v.length := by
  induction v generalizing d <;> simp [path, *]

@[simp] theorem entry_snoc (side) : d.entry (v ++ [side]) = (d.subtree v).edge side := by
  simp [entry, path_append, path]

@[simp] theorem side_edge (side) : (d.edge side).side = side := by
  rcases d with _ | ⟨⟨_ | _⟩⟩ <;> cases side <;> rfl

@[simp] theorem subtree_leaf : (leaf c : Draft P M C).subtree v = leaf c := by
  induction v <;> simp [subtree, child, *]

theorem shape_fork (h : d.IsFork) :
    d.shape = .split (d.child .left).shape (d.child .right).shape := by
  rcases d with _ | ⟨⟨_ | _⟩⟩ <;> first | rfl | cases h

theorem mem_splits : v ∈ d.shape.splits ↔ (d.subtree v).IsFork := by
  induction v generalizing d with
  | nil => cases d <;> simp [shape, subtree, apply_ite Shape.splits, Shape.splits]; split <;> simp
  | cons side v ih =>
    cases d with
    | leaf => simp [shape, Shape.splits]
    | fork => rw [shape_fork (by simp)]; cases side <;> simp [Shape.splits, subtree, ih]

theorem mem_internal : v ∈ d.shape.internal ↔ (d.subtree v).IsFork ∧ v ≠ [] := by
  simp [Shape.internal, mem_splits]

theorem IsFork.above (h : (d.subtree v).IsFork) (above : u <+: v) : (d.subtree u).IsFork := by
  obtain ⟨rest, rfl⟩ := above
  rw [subtree_append] at h
  generalize d.subtree u = t at h
  cases t <;> simp_all

/-- The edge into an ancestor, as an edge of the path. -/
theorem getElem_path (above : u <+: v) (notRoot : u ≠ []) :
    ∃ _ : u.length - 1 < (d.path v).length, (d.path v)[u.length - 1] = d.entry u := by
  obtain ⟨rest, rfl⟩ := above
  obtain ⟨u, side, rfl⟩ := (List.eq_nil_or_concat u).resolve_left notRoot
  simp [path_append, path, show d.entry (u ++ [side]) = _ from entry_snoc side]

theorem LegalBelow.child (h : d.LegalBelow π) (side) :
    (d.child side).pointers 0 ≤ 1 ∧ (d.child side).LegalBelow (π ++ [d.edge side]) := by
  cases d with
  | leaf => simp [Draft.child, edge, pointers, LegalBelow, pass]
  | fork => simp only [Draft.child, edge]; split; exact h.2.1; exact h.2.2

theorem LegalBelow.subtree (h : d.LegalBelow π) (v) : (d.subtree v).LegalBelow (π ++ d.path v) := by
  induction v generalizing d π with
  | nil => simpa [Draft.subtree, path]
  | cons side v ih => simpa [Draft.subtree, path] using ih (h.child side).2

theorem LegalBelow.inner (h : d.LegalBelow []) (split : (d.subtree v).IsFork) :
    Inner (d.path v) := by
  have := h.subtree v
  generalize d.subtree v = t at *
  cases t
  · cases split
  · exact this.1

/-- Only a split points above itself, and never as far as the root. -/
theorem LegalBelow.up_lt (h : d.LegalBelow []) (points : (d.entry v).up ≠ 0) :
    (d.subtree v).IsFork ∧ (d.entry v).up < v.length := by
  have split : (d.subtree v).IsFork := by
    have := h.subtree v
    generalize d.subtree v = t at *
    cases t
    · exact points this
    · trivial
  have notRoot : v ≠ [] := by rintro rfl; exact points rfl
  obtain ⟨within, last⟩ := d.getElem_path (List.prefix_refl v) notRoot
  have := (h.inner split).within _ within
  grind [length_path]

/-! ## Condition 2 -/

theorem pointers_eq (k) : d.pointers k =
    ((if (d.edge .left).up = k + 1 then 1 else 0) + (d.child .left).pointers (k + 1)) +
    ((if (d.edge .right).up = k + 1 then 1 else 0) + (d.child .right).pointers (k + 1)) := by
  rcases d with _ | ⟨⟨_ | _⟩⟩ <;> simp [pointers, edge, child, pass, Edge.sibling] <;> grind

/-- The node `v`, strictly below the draft's root, points `k` levels above that root. -/
def Points (d : Draft P M C) (k : Nat) : Node → Prop
  | [] => False
  | side :: v => (v = [] ∧ (d.edge side).up = k + 1) ∨ (d.child side).Points (k + 1) v

theorem Points.one {k} (h : d.Points k v) : 1 ≤ d.pointers k := by
  induction v generalizing d k with
  | nil => cases h
  | cons side v ih =>
    have := @ih (d.child side) (k + 1)
    rw [pointers_eq]
    cases side <;> grind [Points]

theorem Points.two {k} (hu : d.Points k u) (hv : d.Points k v) (different : u ≠ v) :
    2 ≤ d.pointers k := by
  induction u generalizing d k v with
  | nil => cases hu
  | cons side u ih =>
    rcases v with _ | ⟨side', v⟩
    · cases hv
    have := @ih (d.child side) v (k + 1)
    have := @Points.one _ _ _ (d.child side) u (k + 1)
    have := @Points.one _ _ _ (d.child side') v (k + 1)
    simp only [Points, ne_eq, List.cons.injEq] at hu hv different
    rw [pointers_eq]
    cases side <;> cases side' <;> grind

theorem points_of_edge {side k} (h : ((d.subtree v).edge side).up = v.length + 1 + k) :
    d.Points k (v ++ [side]) := by
  induction v generalizing d k with
  | nil => exact .inl ⟨rfl, by simpa [subtree, Nat.add_comm] using h⟩
  | cons first v ih => exact .inr (ih (by simp only [subtree, List.length_cons] at h; omega))

/-! ## The five conditions -/

theorem back_prefix : d.toTree.back v <+: v := List.take_prefix ..

theorem length_back : (d.toTree.back v).length = v.length - (d.entry v).up := by simp [toTree]

theorem LegalBelow.back_ne (h : d.LegalBelow []) : d.toTree.back v ≠ v ↔ (d.entry v).up ≠ 0 := by
  refine ⟨fun _ _ => by simp_all [toTree], fun points same => ?_⟩
  have := (h.up_lt points).2
  have := same ▸ d.length_back (v := v)
  omega

/-- A node with a back-edge is one of those that `pointers` counts at its target. -/
theorem LegalBelow.points (h : d.LegalBelow []) (points : d.toTree.back v ≠ v) :
    ∃ rest, v = d.toTree.back v ++ rest ∧ (d.subtree (d.toTree.back v)).Points 0 rest := by
  obtain ⟨rest, eq⟩ := d.back_prefix (v := v)
  have length := d.length_back (v := v)
  have := (h.up_lt (h.back_ne.1 points)).2
  generalize d.toTree.back v = target at *
  subst eq
  obtain ⟨rest, side, rfl⟩ := (List.eq_nil_or_concat rest).resolve_left (by simpa using points)
  rw [List.concat_eq_append, ← List.append_assoc, entry_snoc, subtree_append] at length this
  exact ⟨rest ++ [side], by simp, points_of_edge (by grind)⟩

theorem LegalBelow.backEdgesInternal (h : d.LegalBelow []) (points : d.toTree.back v ≠ v) :
    v ∈ d.shape.internal ∧ d.toTree.back v ∈ d.shape.internal := by
  obtain ⟨split, short⟩ := h.up_lt (h.back_ne.1 points)
  have := d.length_back (v := v)
  exact ⟨mem_internal.2 ⟨split, by grind⟩, mem_internal.2 ⟨split.above back_prefix, by grind⟩⟩

theorem LegalBelow.condition2 (h : d.LegalBelow []) : d.toTree.Condition2 := by
  intro u _ v _ different hu hv same
  obtain ⟨a, ha, pointsA⟩ := h.points hu
  obtain ⟨b, hb, pointsB⟩ := h.points hv
  have notRoot := (mem_internal.1 (h.backEdgesInternal hv).2).2
  rw [same] at ha pointsA
  generalize d.toTree.back v = target at *
  have two := pointsA.two pointsB (by grind)
  obtain ⟨parent, side, rfl⟩ := (List.eq_nil_or_concat target).resolve_left notRoot
  have one := ((h.subtree parent).child side).1
  simp only [List.concat_eq_append, subtree_append, Draft.subtree] at two
  omega

theorem _root_.ModalTrees.Node.above_iff : u.Above v ↔ u <+: v ∧ u.length < v.length :=
  and_congr_right fun h => by have := h.length_le; have := h.eq_of_length; grind

theorem LegalBelow.condition3 (h : d.LegalBelow []) : d.toTree.Condition3 := by
  intro u hu v hv
  obtain ⟨-, uNotRoot⟩ := mem_internal.1 hu
  obtain ⟨split, vNotRoot⟩ := mem_internal.1 hv
  simp only [Node.above_iff, length_back]
  intro ⟨backAbove, _⟩ ⟨uAbove, _⟩
  obtain ⟨_, uEdge⟩ := d.getElem_path uAbove uNotRoot
  obtain ⟨within, vEdge⟩ := d.getElem_path (List.prefix_refl v) vNotRoot
  have := List.length_pos_iff.2 uNotRoot
  have nested := (h.inner split).nested _ within (u.length - 1) (by omega)
  have inside := (h.inner split).within _ within
  rw [uEdge] at nested
  rw [vEdge] at nested inside
  exact ⟨List.prefix_of_prefix_length_le backAbove back_prefix (by simp only [length_back]; omega),
    by omega⟩

theorem LegalBelow.condition4 (h : d.LegalBelow []) : d.toTree.Condition4 := by
  intro v hv must
  obtain ⟨split, notRoot⟩ := mem_internal.1 hv
  obtain ⟨_, last⟩ := d.getElem_path (List.prefix_refl v) notRoot
  exact h.back_ne.2 ((h.inner split).pointsAbove _ (last ▸ List.getElem_mem _) must)

theorem condition5 (d : Draft P M C) : d.toTree.Condition5 := by
  intro v hv
  have split := mem_splits.1 hv
  simp only [toTree, entry_snoc]
  generalize d.subtree v = t at split
  rcases t with _ | ⟨⟨_ | _⟩⟩ <;> simp_all [edge, Edge.sibling]

theorem legal_toTree (h : d.LegalBelow []) : d.toTree.Legal :=
  ⟨fun _ _ => h.backEdgesInternal, fun _ _ => back_prefix, h.condition2, h.condition3, h.condition4,
    d.condition5⟩

/-! ## Formulas and runs -/

theorem edge_toTree (h : d.LegalBelow []) (side) :
    d.toTree.edge v side = (d.subtree v).edge side := by
  have short := h.up_lt (v := v ++ [side])
  have onSide := (d.subtree v).side_edge side
  simp only [Tree.edge, back_prefix, if_true, length_back]
  simp only [toTree, entry_snoc] at short ⊢
  generalize (d.subtree v).edge side = e at *
  cases e
  grind

theorem formula_toTree (h : d.LegalBelow []) (v) : d.toTree.formula v = pathFormula (d.path v) := by
  refine congrArg pathFormula ?_
  induction v using snoc_induction with
  | nil => rfl
  | snoc v side ih => simp [Tree.path_snoc, path_append, path, ih, edge_toTree h]

open Classical in
/-- By Lemma 1 it does not matter which of the two edges a fork asks about. -/
theorem run_eq (split : d.IsFork) : d.run K w π =
    if K.Holds w (pathFormula (π ++ [d.edge .left]))
    then (d.child .left).run K w (π ++ [d.edge .left])
    else (d.child .right).run K w (π ++ [d.edge .right]) := by
  rcases d with _ | ⟨⟨_ | _⟩⟩
  · cases split
  · simp [run, edge, child]
  · simp [run, edge, child, holds_sibling]

open Classical in
theorem classify_toTree (h : d.LegalBelow []) : d.toTree.classify K w = d.run K w [] := by
  suffices ∀ s v, (d.subtree v).shape = s →
      (d.subtree (Tree.run.descend d.toTree (fun f => K.Holds w f) v s)).label =
        (d.subtree v).run K w (d.path v) from this _ [] rfl
  intro s
  induction s with
  | leaf =>
    intro v shape
    rw [Tree.run.descend]
    generalize d.subtree v = t at shape
    cases t
    · rfl
    · rw [shape_fork (by simp)] at shape
      cases shape
  | split l r ihl ihr =>
    intro v eq
    have split : (d.subtree v).IsFork := by cases h : d.subtree v <;> simp_all [shape]
    rw [shape_fork split, Shape.split.injEq] at eq
    have left := ihl (v ++ [.left]) (by simpa [subtree_append, subtree] using eq.1)
    have right := ihr (v ++ [.right]) (by simpa [subtree_append, subtree] using eq.2)
    simp only [subtree_append, subtree, path_append, path] at left right
    simp only [run_eq split, Tree.run.descend, formula_toTree h, path_append, path,
      decide_eq_true_eq]
    split <;> assumption

/-! ## Spines -/

/-- How many nodes of a path point `k` levels above its start. -/
def pointersOn (k : Nat) : Path P M → Nat
  | [] => 0
  | e :: π => (if e.up = k + 1 then 1 else 0) + pointersOn (k + 1) π

theorem pointers_spine (k) :
    (spine c π t).pointers k = pointersOn k π + t.pointers (k + π.length) := by
  induction π generalizing k <;> grind [spine, pointers, pointersOn]

theorem pointersOn_eq_zero {k} (h : ∀ i (_ : i < π.length), π[i].up ≠ i + k + 1) :
    pointersOn k π = 0 := by
  induction π generalizing k with
  | nil => rfl
  | cons e π ih =>
    have := h 0 (by simp)
    have := @ih (k + 1) fun i _ => by have := h (i + 1); grind
    grind [pointersOn]

/-- Along one branch, condition 3 implies condition 2. -/
theorem pointersOn_le_one (h : Nested π) (k) : pointersOn k π ≤ 1 := by
  induction π generalizing k with
  | nil => simp [pointersOn]
  | cons e π ih =>
    have := ih h.tail (k + 1)
    have (_ : e.up = k + 1) : pointersOn (k + 1) π = 0 := pointersOn_eq_zero fun i _ => by
      have := h (i + 1) (by simpa) 0 (by omega)
      grind
    grind [pointersOn]

theorem legalBelow_spine (inner : Inner (ρ ++ π)) (nested : Nested π)
    (legal : t.LegalBelow (ρ ++ π)) (apart : ∀ k < π.length, t.pointers k = 0) :
    (spine c π t).LegalBelow ρ := by
  induction π generalizing ρ with
  | nil => simpa [spine] using legal
  | cons e π ih =>
    refine ⟨inner.left, ⟨?_, ih (by simpa) nested.tail (by simpa) (by grind)⟩,
      by simp [pointers, LegalBelow, Edge.sibling]⟩
    have := pointersOn_le_one nested.tail 0
    grind [pointers_spine]

theorem run_spine (h : Follows K w (ρ ++ π)) : (spine c π t).run K w ρ = t.run K w (ρ ++ π) := by
  induction π generalizing ρ with
  | nil => simp [spine]
  | cons e π ih =>
    have : K.Holds w (pathFormula (ρ ++ [e])) := by simp [Follows] at h; exact h.2.1
    simp [spine, run, this, ih (ρ := ρ ++ [e]) (by simpa)]

theorem run_spine_or_exit :
    (spine c π t).run K w ρ = t.run K w (ρ ++ π) ∨ (spine c π t).run K w ρ = c := by
  induction π generalizing ρ with
  | nil => simp [spine]
  | cons e π ih => have := @ih (ρ ++ [e]); grind [spine, run]

theorem path_spine (v) : (spine c π t).path (π.map (·.side) ++ v) = π ++ t.path v := by
  induction π <;> simp [spine, path, edge, child, *]

theorem subtree_spine (v) : (spine c π t).subtree (π.map (·.side) ++ v) = t.subtree v := by
  induction π <;> simp [spine, subtree, child, *]

theorem mem_leaves_spine (h : v ∈ t.shape.leaves) :
    π.map (·.side) ++ v ∈ (spine c π t).shape.leaves := by
  induction π with
  | nil => exact h
  | cons e π ih => cases side : e.side <;> simp [spine, shape, Shape.leaves, side, ih]

end ModalTrees.Draft
