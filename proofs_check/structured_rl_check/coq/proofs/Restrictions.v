(* The optimality equation of an ergodic φ(C) has one solution, up to a constant in the bias. *)

From StructuredRL Require Export Divergence Gaps.

Section Restrictions.
Context {spaces : Spaces}.

(* The maximum principle, along the policy that is tight for the first solution. *)
Lemma solutions_ordered φ C g h g' h' : ergodic_within φ C → solves_within φ C g h → solves_within φ C g' h' →
  g <= g' ∧ (g' <= g → ∃ shift, ∀ x, h x = h' x + shift).
Proof.
  intros irreducible [_ [f tight]%(choose_policy (fun z => C z ∧ gap φ g h z = 0))] [bounds _].
  destruct (finite_argmax (fun x => h x - h' x) first_state) as [top highest].
  set (most := h top - h' top) in *.
  pose (depth x := most - (h x - h' x)).
  assert (deep : ∀ x, 0 <= depth x) by (intros x; specialize (highest x); unfold depth; lra).
  assert (drift : ∀ x, mean (p φ (play f x)) depth <= depth x + g' - g).
  { intros x.
    destruct (tight x) as [inside%bounds zero].
    rewrite gap_play in inside, zero.
    unfold depth, B in *.
    linearity.
    lra. }
  assert (level : depth top = 0) by (unfold depth, most; ring).
  split; [generalize (drift top) (mean_at_least (p φ (play f top)) _ _ deep); lra|].
  exists most.
  intros x.
  enough (depth x = 0) by (unfold depth in *; lra).
  clearbody most.
  induction (irreducible f (fun x => proj1 (tight x)) top x) as [|x y ? step _ IH]; [easy|].
  apply IH.
  generalize (drift x) (deep y) (term_le_mean (p φ (play f x)) depth y deep).
  nra.
Qed.

Lemma solutions_agree φ C g h g' h' : ergodic_within φ C → solves_within φ C g h → solves_within φ C g' h' →
  g = g' ∧ ∃ shift, ∀ x, h x = h' x + shift.
Proof.
  intros irreducible first second.
  destruct (solutions_ordered φ C g h g' h'), (solutions_ordered φ C g' h' g h); auto using Rle_antisym.
Qed.

(* Let ψ agree with φ on O. A solution for ψ(C) that is tight only within O also solves φ(O). *)
Lemma tight_within_O s ψ g h : ergodic_within (phi_of s) (C_of s) → (∀ z, O_of s z → same_at (phi_of s) ψ z) →
  solves_within (phi_of s) (C_of s) (g_of s) (h_of s) → solves_within ψ (C_of s) g h →
  (∀ z, ¬ O_of s z → 0 < gap ψ g h z) → ∀ z, gap ψ g h z = gap ψ (g_of s) (h_of s) z.
Proof.
  intros irreducible agrees [_ tight] [bounds also_tight] loose z.
  assert (same : ∀ z, O_of s z → gap (phi_of s) g h z = gap ψ g h z).
  { intros z' ?%agrees.
    unfold gap.
    now rewrite (B_same (phi_of s) ψ). }
  destruct (solutions_agree (phi_of s) (O_of s) g h (g_of s) (h_of s)) as (-> & shift & shifted).
  - intros f inside.
    apply irreducible, inside.
  - split; [intros z' inside; rewrite same by easy; apply bounds, inside|].
    intros x.
    destruct (also_tight x) as (a & _ & zero).
    assert (O_of s (at_state x a)) by (apply NNPP; intros ?%loose; lra).
    exists a.
    now rewrite same.
  - split; [intros z' [_ zero]; now right|].
    intros x.
    destruct (tight x) as (a & ?).
    now exists a.
  - now apply gap_shift with shift.
Qed.

(* If ψ challenges nowhere, the solution for φ(C) solves ψ(C) too. *)
Lemma unchallenged_solution s ψ g h : ergodic_within ψ (C_of s) → (∀ z, O_of s z → same_at (phi_of s) ψ z) →
  solves_within (phi_of s) (C_of s) (g_of s) (h_of s) → solves_within ψ (C_of s) g h →
  (∀ z, ¬ O_of s z → 0 < gap ψ (g_of s) (h_of s) z) → ∀ z, gap ψ g h z = gap ψ (g_of s) (h_of s) z.
Proof.
  intros irreducible agrees [_ tight] solution loose z.
  assert (zero : ∀ z, O_of s z → gap ψ (g_of s) (h_of s) z = 0).
  { intros z' inside.
    unfold gap.
    rewrite (B_same (phi_of s) ψ) by auto.
    apply inside. }
  destruct (solutions_agree ψ (C_of s) g h (g_of s) (h_of s) irreducible solution) as (-> & shift & shifted).
  - split.
    + intros z' _.
      destruct (classic (O_of s z')) as [?%zero|?%loose]; lra.
    + intros x.
      destruct (tight x) as (a & inside).
      exists a.
      split; [apply inside|now apply zero].
  - now apply gap_shift with shift.
Qed.
End Restrictions.

Theorem restricted_key_lemma_holds : restricted_key_lemma.
Proof.
  intros spaces s ψ g h threshold irreducible solution other dominated agrees.
  assert (also : ergodic_within ψ (C_of s)) by (intros f ? x y; now apply (reaches_dominated (phi_of s)), irreducible).
  assert (loose : ∀ g h, ¬ (∃ z, ¬ O_of s z ∧ gap ψ g h z <= zeta_of s) → ∀ z, ¬ O_of s z → 0 < gap ψ g h z).
  { intros ? ? none z ?.
    apply (Rle_lt_trans _ _ _ threshold), Rnot_le_lt.
    eauto. }
  split; intros (z & outside & small); apply NNPP; intros none; apply none; exists z; (split; [easy|]).
  - now rewrite (tight_within_O s ψ g h irreducible agrees solution other (loose _ _ none)).
  - now rewrite (unchallenged_solution s ψ g h also agrees solution other (loose _ _ none)) in small.
Qed.
