(* An alternative Q to an estimate of the law P can be pushed a little further from P, at almost the same divergence.
   This makes Kinf lower semicontinuous, even where it is infinite. *)

From StructuredRL Require Export Stability.

Section Continuity.
Context {I : finType} (P : law I).

Lemma chance_at_most_one (Q : law I) i : Q i <= 1.
Proof.
  rewrite <- (chance_total _ Q).
  apply term_le_sum, chance_nonnegative.
Qed.

(* A law at a bounded divergence cannot nearly drop an outcome of P. *)
Lemma alternatives_have_floor k : for_small (fun floor => ∀ i, 0 < P i → ∀ estimate Q : law I,
  P i / 2 <= estimate i → keeps_support estimate Q → kl estimate Q <= k → floor <= Q i).
Proof.
  apply for_small_all.
  intros i.
  apply for_small_if.
  intros possible.
  pose (height := 2 * (Rabs k + 1) / P i).
  assert (P i * height = 2 * (Rabs k + 1)) by (unfold height; field; lra).
  pose proof (Rle_abs k).
  assert (0 <= height) by (pose proof (Rabs_pos k); nra).
  apply (for_small_weaken (multiples_vanish (exp height) 1 Rlt_0_1)).
  intros floor _ small estimate Q half support bounded.
  pose (here j := if i == j then 1 else 0).
  pose proof (kl_above_logarithms _ _ support (fun j => exp (height * here j))
    (fun _ => Rlt_le _ _ (exp_pos _)) (fun _ _ => exp_pos _)) as bound.
  assert (chances : ∀ law : law I, mean law here = law i) by (intros; apply sum_indicator).
  rewrite (mean_ext _ _ (fun j => height * here j)), mean_scale, chances in bound by (intros; apply ln_exp).
  rewrite (mean_ext _ _ (fun j => 1 + (exp height - 1) * here j)) in bound.
  - rewrite mean_plus, mean_constant, mean_scale, chances in bound.
    generalize (exp_pos height) (chance_nonnegative _ Q i).
    assert (Rabs k + 1 <= height * estimate i) by nra.
    nra.
  - intros j.
    unfold here.
    destruct (i == j); rewrite ?Rmult_1_r, ?Rmult_0_r, ?exp_0; ring.
Qed.

Lemma law_beyond (Q : law I) β : 0 <= β → (∀ i, 0 < P i → β <= Q i) → ∃ Q' : law I, ∀ i, Q' i = Q i + β * (Q i - P i).
Proof.
  intros nonnegative room.
  unshelve eexists {| chance i := Q i + β * (Q i - P i) |}; [| |easy].
  - intros i.
    generalize (chance_nonnegative _ Q i) (chance_at_most_one P i).
    destruct (chance_nonnegative _ P i) as [?%room| <-]; nra.
  - rewrite sum_add, sum_scale, sum_minus, !chance_total.
    ring.
Qed.

Lemma log_ratios_bounded floor : 0 < floor →
  ∃ W, ∀ i (Q : law I), (0 < P i → floor <= Q i) → - W <= ln (P i / Q i) <= - W + 2 * W.
Proof.
  intros positive.
  destruct (finite_bound (fun i => ln (P i))) as (W & _ & bounded).
  exists (W + Rabs (ln floor)).
  intros i Q above.
  specialize (bounded i).
  destruct (chance_nonnegative _ P i) as [possible|impossible].
  - specialize (above possible).
    rewrite ln_quotient by lra.
    pose proof (ln_monotone _ _ positive above).
    generalize (ln_below_tangent (Q i)) (chance_at_most_one Q i).
    split_Rabs; lra.
  - replace (P i / Q i) with (P i) by (rewrite <- impossible; lra).
    pose proof (Rabs_pos (ln floor)).
    lra.
Qed.

Lemma alternative_moves_on k slack : 0 < slack → for_small (fun β => for_small (fun ε => ∀ estimate Q : law I,
  l1_distance estimate P <= ε → keeps_support estimate P → keeps_support estimate Q → kl estimate Q <= k →
  ∃ Q', keeps_support P Q' ∧ kl P Q' <= kl estimate Q + slack ∧ ∀ f, mean Q' f = mean Q f + β * (mean Q f - mean P f))).
Proof.
  intros positive.
  destruct (for_small_some (alternatives_have_floor k)) as (floor & floor_positive & has_floor).
  destruct (log_ratios_bounded (floor / 2)) as [W bounded]; [lra|].
  apply (for_small_given (multiples_vanish 2 _ floor_positive)).
  apply (for_small_weaken (multiples_vanish 4 (slack * floor) ltac:(nra))).
  intros β ? ? ?.
  apply (for_small_weaken (for_small_and (near_laws_keep_half P) (multiples_vanish (2 * W) _ positive))).
  intros ε ? [half ?] estimate Q close seen support cheap.
  assert (above : ∀ i, 0 < P i → floor <= Q i) by eauto.
  destruct (law_beyond Q β) as [Q' beyond]; [lra|intros i ?%above; lra|].
  assert (near : ∀ i, Q i - β <= Q' i).
  { intros i.
    rewrite beyond.
    generalize (chance_nonnegative _ Q i) (chance_at_most_one P i).
    nra. }
  assert (still_above : ∀ i, 0 < P i → floor / 2 <= Q' i) by (intros i ?%above; specialize (near i); lra).
  exists Q'.
  repeat split.
  - intros i ?%still_above.
    lra.
  - assert (ratio_positive : ∀ i, 0 < P i → 0 < P i / Q' i).
    { intros i possible.
      specialize (still_above i possible).
      apply Rdiv_lt_0_compat; lra. }
    assert (1 + 𝔼 i ~ estimate, ln (P i / Q' i) <= kl estimate Q + 𝔼 i ~ Q, P i / Q' i).
    { apply (kl_above_logarithms _ _ support (fun i => P i / Q' i)); [|auto].
      intros i.
      destruct (chance_nonnegative _ P i) as [?%ratio_positive| <-]; lra. }
    assert (𝔼 i ~ Q, P i / Q' i <= 1 + slack / 2).
    { rewrite <- (mean_constant P (1 + _)).
      apply sum_le.
      intros i.
      destruct (chance_nonnegative _ P i) as [possible| <-]; [|lra].
      generalize (still_above i possible) (near i).
      intros.
      enough (Q i / Q' i <= 1 + slack / 2) by nra.
      apply divide_le; nra. }
    assert (kl P Q' - 𝔼 i ~ estimate, ln (P i / Q' i) <= 2 * W / 2 * l1_distance P estimate).
    { apply (mean_difference _ _ _ (- W)).
      auto. }
    rewrite (l1_distance_symmetric P) in *.
    assert (0 <= l1_distance estimate P) by (apply sum_nonnegative; auto using Rabs_pos).
    enough (W * l1_distance estimate P <= slack / 2) by lra.
    destruct (Rle_dec 0 W); nra.
  - intros f.
    unfold mean.
    rewrite <- sum_minus, <- sum_scale, <- sum_add.
    apply sum_ext.
    intros i.
    rewrite beyond.
    ring.
Qed.
End Continuity.
