import Proofs.Drafts

/-!
# Propositional completeness

A formula is compiled into a tree by short-circuit evaluation. On a path of literals that are all
true, the path formula of one more edge says no more than that edge's decision.
-/

namespace ModalTrees
open Draft
variable {P M C : Type} {K : Model P M} {w : K.World} {π ρ : Path P M} {d yes no : Draft P M C}

/-- The tree that goes on with `yes` if the formula holds, and with `no` if not. -/
def branch : Formula P M → (yes no : Draft P M C) → Draft P M C
  | .top, yes, _ => yes
  | .letter p, yes, no => fork ⟨.left, .letter p, 0⟩ yes 0 no
  | .not f, yes, no => branch f no yes
  | .and f g, yes, no => branch f (branch g yes no) no
  | .or f g, yes, no => branch f yes (branch g yes no)
  | .implies f g, yes, no => branch f (branch g yes no) yes
  | .iff f g, yes, no => branch f (branch g yes no) (branch g no yes)
  | _, _, no => no

inductive Draft.Literals : Draft P M C → Prop
  | leaf (c) : Literals (leaf c)
  | fork (p) {l r} : Literals l → Literals r → Literals (fork ⟨.left, .letter p, 0⟩ l 0 r)

namespace Draft.Literals

theorem branch (f : Formula P M) (hy : yes.Literals) (hn : no.Literals) :
    (branch f yes no).Literals := by
  induction f generalizing yes no <;> grind [ModalTrees.branch, Literals.fork]

theorem pointers (h : d.Literals) (k) : d.pointers k = 0 := by
  induction h generalizing k <;> simp [Draft.pointers, *]

theorem legalBelow (h : d.Literals) (inner : Inner π) (loop : (π.getLastD pass).up = 0) :
    d.LegalBelow π := by
  induction h generalizing π with
  | leaf => exact loop
  | fork p l r ihl ihr =>
    exact ⟨inner, ⟨by simp [l.pointers], ihl (inner.append (Inner.nil.cons _ rfl)) (by simp)⟩,
      by simp [r.pointers], ihr (inner.append (Inner.nil.cons _ rfl)) (by simp [Edge.sibling])⟩

theorem subtree (h : d.Literals) (v) : (d.subtree v).Literals := by
  induction v generalizing d with
  | nil => exact h
  | cons side v ih => cases h <;> cases side <;> exact ih (by simp [child, Literals.leaf, *])

theorem propositional (h : d.Literals) : d.toTree.Propositional := by
  intro v node
  rcases List.eq_nil_or_concat v with rfl | ⟨u, side, rfl⟩
  · simp [toTree]
  rw [List.concat_eq_append] at *
  have split := mem_splits.1 (Shape.parent_mem node)
  have literals := h.subtree u
  simp only [toTree, entry_snoc]
  generalize d.subtree u = t at split literals
  cases literals
  · cases split
  · cases side <;> simp [edge, Edge.sibling, Decision.negation, List.take_of_length_le]

end Draft.Literals

/-- A path of true literals, without back-edges. -/
def TrueLiterals (K : Model P M) (w : K.World) (π : Path P M) : Prop :=
  ∀ e ∈ π, e.up = 0 ∧ K.Holds w e.decision.formula ∧
    ∃ p, e.decision = .letter p ∨ e.decision = .notLetter p

theorem TrueLiterals.holds (h : TrueLiterals K w π) (last : Edge P M) :
    Inner π ∧ (K.Holds w (pathFormula (π ++ [last])) ↔ K.Holds w last.decision.formula) := by
  induction π with
  | nil => simp
  | cons e π ih =>
    obtain ⟨side, d, up⟩ := e
    obtain ⟨⟨loop, holds, p, literal⟩, rest⟩ := List.forall_mem_cons.1 h
    obtain ⟨inner, means⟩ := ih rest
    dsimp only at loop holds literal
    subst loop
    rw [List.cons_append, pathFormula_open inner]
    rcases literal with rfl | rfl <;> refine ⟨inner.cons side rfl, ?_⟩ <;>
      cases side == last.side <;> simp [table, holds, means]

/-- The draft gives `w` the class `c`, below any path of true literals. -/
def Draft.Gives (d : Draft P M C) (K : Model P M) (w : K.World) (c : C) : Prop :=
  ∀ π, TrueLiterals K w π → d.run K w π = c

theorem gives_branch {f : Formula P M} {c : C} (propositional : f.Propositional)
    (hy : K.Holds w f → yes.Gives K w c) (hn : ¬ K.Holds w f → no.Gives K w c) :
    (branch f yes no).Gives K w c := by
  induction f generalizing yes no with
  | top => exact hy trivial
  | bot => exact hn id
  | diamond | box => cases propositional
  | not _ f => exact f propositional (by simp_all) (by simp_all)
  | and _ _ f g | or _ _ f g | implies _ _ f g | iff _ _ f g =>
    have straight := @g yes no propositional.2
    have crossed := @g no yes propositional.2
    simp only [Model.Holds] at hy hn
    refine f propositional.1 ?_ ?_ <;> clear f g <;> intro answer <;>
      simp [answer] at hy hn <;> grind
  | letter p =>
    intro π known
    rw [branch, run, propext (known.holds _).2]
    split <;> rename_i answer
    · exact hy answer _ (List.forall_mem_append.2 ⟨known, by simpa using answer⟩)
    · exact hn answer _ (List.forall_mem_append.2
        ⟨known, by simpa [Edge.sibling, Decision.negation, Decision.formula] using answer⟩)

open Classical in
theorem propositional_tree {f : Formula P M} (propositional : f.Propositional) :
    ∃ τ : Tree P M Bool, τ.Legal ∧ τ.Propositional ∧ ∀ (K : Model P M) w,
      (K.Holds w (τ.classFormula true) ↔ K.Holds w f) ∧
      (K.Holds w (τ.classFormula false) ↔ ¬ K.Holds w f) := by
  have literals := Literals.branch f (.leaf true) (.leaf false)
  have legal := literals.legalBelow .nil rfl
  refine ⟨_, legal_toTree legal, literals.propositional, fun K w => ?_⟩
  have : (branch f (leaf true) (leaf false)).Gives K w (K.Holds w f) :=
    gives_branch propositional (by simp +contextual [Gives, run]) (by simp +contextual [Gives, run])
  simp [Tree.holds_classFormula (condition5 _), classify_toTree legal,
    this [] (by simp [TrueLiterals])]

end ModalTrees
