(* Pinsker's inequality and the Lagrangian bound, for laws on any finite set. *)

From Coquelicot Require Import Hierarchy Continuity Derive AutoDerive.
From StructuredRL Require Export Sums Statements.

(* A rational function that touches ln at 1 to the third order. *)
Lemma ln_above_rational x : 0 < x → (x - 1) * (5 * x + 1) / (2 * x * (x + 2)) <= ln x.
Proof.
  intros positive.
  pose (excess x := ln x - (x - 1) * (5 * x + 1) / (2 * x * (x + 2))).
  pose (slope x := (x - 1) * ((x - 1) / (x * (x + 2))) ^ 2).
  assert (derivative : ∀ y, 0 < y → is_derive excess y (slope y)).
  { intros.
    unfold excess, slope.
    auto_derive; [repeat split; nra|field; lra]. }
  assert (0 < Rmin 1 x) by (apply Rmin_pos; lra).
  destruct (MVT_gen excess 1 x slope) as (y & between & mean_value).
  - intros.
    apply derivative.
    lra.
  - intros y ?.
    apply continuity_pt_filterlim, (ex_derive_continuous excess).
    eexists.
    apply derivative.
    lra.
  - assert (0 <= (y - 1) * (x - 1)) by (revert between; unfold Rmin, Rmax; destruct Rle_dec; nra).
    assert (excess 1 = 0) by (unfold excess; rewrite ln_1; field).
    pose proof (pow2_ge_0 ((y - 1) / (y * (y + 2)))).
    enough (0 <= excess x) by (unfold excess in *; lra).
    unfold slope in mean_value.
    nra.
Qed.

Lemma kl_term_above_quadratic a b m : 0 <= a → 0 <= b → (0 < a → 0 < b) →
  a - b + m * (b - a) - m ^ 2 * (a + 2 * b) / 6 <= a * ln (a / b).
Proof.
  intros [positive| <-] nonnegative support.
  - specialize (support positive).
    eapply Rle_trans; [|apply Rmult_le_compat_l, ln_above_rational, Rdiv_lt_0_compat; lra].
    pose (square := (3 * (b - a) - m * (a + 2 * b)) ^ 2 / (6 * (a + 2 * b))).
    assert (0 <= square) by (apply le_divide; [lra|]; rewrite Rmult_0_l; apply pow2_ge_0).
    match goal with |- ?left <= ?right => replace right with (left + square) by (unfold square; field; lra) end.
    lra.
  - pose proof (Rmult_le_pos b _ nonnegative (pow2_ge_0 (m - 3 / 2))).
    lra.
Qed.

Section Laws.
Context {I : finType} (P Q : law I).

Lemma kl_same : (∀ i, P i = Q i) → kl P Q = 0.
Proof.
  intros same.
  apply sum_zero.
  intros i.
  rewrite <- same.
  destruct (Req_dec (P i) 0) as [->|]; [ring|].
  replace (P i / P i) with 1 by now field.
  rewrite ln_1.
  ring.
Qed.

(* Two laws differ on f by at most half its span times their distance. *)
Lemma mean_difference f low width : (∀ i, low <= f i <= low + width) →
  mean P f - mean Q f <= width / 2 * l1_distance P Q.
Proof.
  intros between.
  pose (middle := low + width / 2).
  replace (mean P f - mean Q f) with (𝔼 i ~ P, (f i - middle) - 𝔼 i ~ Q, (f i - middle)) by (linearity; ring).
  unfold mean, l1_distance.
  rewrite <- sum_minus, <- sum_scale.
  apply sum_le.
  intros i.
  specialize (between i).
  unfold middle.
  split_Rabs; nra.
Qed.

Hypothesis support : keeps_support P Q.

(* Pinsker's inequality for the mean of one function, with a free parameter t. *)
Lemma kl_above_means f low width t : (∀ i, low <= f i <= low + width) →
  t * (mean Q f - mean P f) - t ^ 2 * width ^ 2 / 8 <= kl P Q.
Proof.
  intros between.
  pose (m i := t * (f i - (low + width / 2))).
  pose (k := t ^ 2 * width ^ 2 / 24).
  apply Rle_trans with (𝔼 i ~ P, (1 - m i - k) + 𝔼 i ~ Q, (m i - 1 - 2 * k)).
  { unfold m.
    linearity.
    unfold k.
    lra. }
  unfold kl, mean.
  rewrite <- sum_add.
  apply sum_le.
  intros i.
  pose proof (chance_nonnegative _ P i).
  pose proof (chance_nonnegative _ Q i).
  eapply Rle_trans; [|apply (kl_term_above_quadratic _ _ (m i)); auto].
  assert (m i ^ 2 <= 6 * k).
  { specialize (between i).
    assert (0 <= t ^ 2 * ((f i - low) * (low + width - f i))) by (apply Rmult_le_pos; nra).
    unfold m, k.
    lra. }
  nra.
Qed.

Lemma kl_above_distance : l1_distance P Q ^ 2 / 2 <= kl P Q.
Proof.
  pose (sign i := if Rle_dec (P i) (Q i) then 1 else -1).
  assert (distance : mean Q sign - mean P sign = l1_distance P Q).
  { unfold mean.
    rewrite <- sum_minus.
    apply sum_ext.
    intros i.
    unfold sign.
    destruct Rle_dec; split_Rabs; lra. }
  eapply Rle_trans; [|apply (kl_above_means sign (-1) 2 (l1_distance P Q))].
  - rewrite distance.
    lra.
  - intros i.
    unfold sign.
    destruct Rle_dec; lra.
Qed.

Lemma kl_nonnegative : 0 <= kl P Q.
Proof.
  pose proof kl_above_distance.
  nra.
Qed.

Lemma kl_zero : kl P Q = 0 → ∀ i, P i = Q i.
Proof.
  intros zero i.
  pose proof kl_above_distance.
  assert (Rabs (P i - Q i) <= l1_distance P Q).
  { apply (term_le_sum (fun i => Rabs (P i - Q i))).
    auto using Rabs_pos. }
  assert (l1_distance P Q <= 0) by nra.
  split_Rabs; lra.
Qed.

(* By ln t ≤ t − 1, at t = w Q / P. *)
Lemma kl_above_logarithms w : (∀ i, 0 <= w i) → (∀ i, 0 < P i → 0 < w i) →
  1 + 𝔼 i ~ P, ln (w i) <= kl P Q + mean Q w.
Proof.
  intros nonnegative positive.
  replace (1 + 𝔼 i ~ P, ln (w i)) with (𝔼 i ~ P, (1 + ln (w i))) by now linearity.
  unfold kl, mean.
  rewrite <- sum_add.
  apply sum_le.
  intros i.
  destruct (chance_nonnegative _ P i) as [possible| <-].
  - specialize (positive i possible).
    specialize (support i possible).
    assert (ratio : 0 < P i / Q i) by now apply Rdiv_lt_0_compat.
    pose proof (ln_below_tangent _ (Rdiv_lt_0_compat _ _ positive ratio)) as tangent.
    rewrite ln_quotient in tangent by easy.
    replace (Q i * w i) with (P i * (w i / (P i / Q i))) by (field; lra).
    nra.
  - pose proof (Rmult_le_pos _ _ (chance_nonnegative _ Q i) (nonnegative i)).
    lra.
Qed.
End Laws.

Theorem pinsker_holds : pinsker.
Proof. exact @kl_above_distance. Qed.

Theorem lagrangian_bound_holds : lagrangian_bound.
Proof.
  intros I P Q price η ν support positive_rate nonnegative positive.
  assert (bound : 1 + 𝔼 i ~ P, ln ((ν + price i) / η) <= kl P Q + 𝔼 i ~ Q, (ν + price i) / η).
  { apply (kl_above_logarithms P Q support (fun i => (ν + price i) / η)); intros i.
    - specialize (nonnegative i).
      apply le_divide; lra.
    - auto using Rdiv_lt_0_compat. }
  assert (η * (𝔼 i ~ Q, (ν + price i) / η) = ν + mean Q price).
  { rewrite <- mean_scale, (mean_ext Q _ (fun i => ν + price i)) by (intros; field; lra).
    now linearity. }
  nra.
Qed.

Section Models.
Context {spaces : Spaces} (φ ψ : MDP).

Lemma reward_in_unit_span (v : Reward) : 0 <= reward_value v <= 0 + 1.
Proof.
  pose proof (reward_in_unit_interval v).
  lra.
Qed.

(* By Pinsker's inequality for each of the two laws, it takes this divergence to move B h. *)
Lemma KL_above_values z h low H : (∀ y, low <= h y <= low + H) →
  keeps_support (p φ z) (p ψ z) ∧ keeps_support (q φ z) (q ψ z) →
  2 * (B ψ h z - B φ h z) ^ 2 <= KL φ ψ z * (1 + H ^ 2).
Proof.
  intros within [next reward].
  pose (t := 4 * (B ψ h z - B φ h z) / (1 + H ^ 2)).
  pose proof (kl_above_means _ _ next _ _ _ t within).
  pose proof (kl_above_means _ _ reward (fun v => reward_value v) _ _ t reward_in_unit_span).
  replace (2 * _ ^ 2) with ((t * (B ψ h z - B φ h z) - t ^ 2 * (1 + H ^ 2) / 8) * (1 + H ^ 2))
    by (unfold t; field; nra).
  apply Rmult_le_compat_r; [nra|].
  clearbody t.
  unfold KL, B, r, Reward in *.
  lra.
Qed.

Lemma KL_same z : same_at φ ψ z → KL φ ψ z = 0.
Proof.
  intros [].
  unfold KL.
  rewrite !kl_same by easy.
  ring.
Qed.

Lemma B_same z h : same_at φ ψ z → B ψ h z = B φ h z.
Proof.
  intros [].
  unfold B, r.
  f_equal; now apply mean_same_law.
Qed.

Hypothesis dominated : φ ≪ ψ.

Lemma KL_nonnegative z : 0 <= KL φ ψ z.
Proof. apply Rplus_le_le_0_compat; apply kl_nonnegative, dominated. Qed.

Lemma KL_zero z : KL φ ψ z = 0 → same_at φ ψ z.
Proof.
  destruct (dominated z) as [next reward].
  unfold KL.
  intros zero.
  pose proof (kl_nonnegative _ _ next).
  pose proof (kl_nonnegative _ _ reward).
  split; apply kl_zero; auto; lra.
Qed.
End Models.
