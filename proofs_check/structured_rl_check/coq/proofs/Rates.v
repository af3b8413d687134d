(* Sums against rates that may be infinite, and weak duality. *)

From StructuredRL Require Export Sums Statements.

Lemma infinity_times w : 0 < w → Rbar_mult p_infty w = p_infty.
Proof.
  intros.
  now apply is_Rbar_mult_unique, is_Rbar_mult_p_infty_pos.
Qed.

Section Rates.
Context {spaces : Spaces}.

Lemma weighted_finite (η : Pair → R) w : weighted η w = ∑ z, η z * w z.
Proof.
  unfold weighted, sum.
  generalize (elements Pair) as l.
  induction l as [|z l IH]; cbn [fold_right]; [easy|].
  now rewrite IH.
Qed.

Lemma weighted_single η w z : (∀ z', z' ≠ z → w z' = 0) → weighted η w = Rbar_mult (η z) (w z).
Proof.
  intros zero.
  unfold weighted.
  set (add := fun z' rest => _).
  assert (absent : ∀ l, ¬ In z l → fold_right add 0 l = 0).
  { induction l as [|z' l IH]; cbn [fold_right In]; intros; [easy|].
    rewrite IH by tauto.
    unfold add.
    now rewrite zero, Rbar_mult_0_r, Rbar_plus_0_r by tauto. }
  generalize (all_listed z).
  induction (listed_once Pair) as [|z' l fresh _ IH]; [easy|].
  intros [->|later]; cbn [fold_right].
  - rewrite absent by easy.
    apply Rbar_plus_0_r.
  - rewrite IH by easy.
    unfold add.
    now rewrite (zero z'), Rbar_mult_0_r, Rbar_plus_0_l by congruence.
Qed.

Variable η : Rates.
Hypothesis η_nonnegative : nonnegative η.

(* "real" turns an infinite rate into 0. *)
Lemma real_rate_nonnegative z : 0 <= real (η z).
Proof.
  specialize (η_nonnegative z).
  destruct (η z); simpl in *; lra.
Qed.

Lemma weighted_cases w : (∀ z, 0 <= w z) →
  (∃ z, η z = p_infty ∧ 0 < w z) ∧ weighted η w = p_infty ∨
  (∀ z, η z = p_infty → w z = 0) ∧ weighted η w = ∑ z, real (η z) * w z.
Proof.
  intros w_nonnegative.
  unfold weighted, sum.
  set (add := fun z rest => Rbar_plus _ rest).
  enough (listed : ∀ l, (∃ z, η z = p_infty ∧ 0 < w z) ∧ fold_right add 0 l = p_infty ∨
    (∀ z, In z l → η z = p_infty → w z = 0) ∧
    fold_right add 0 l = fold_right (fun z rest => real (η z) * w z + rest) 0 l).
  { destruct (listed (elements Pair)) as [|[]]; auto using all_listed. }
  induction l as [|z l IH]; [now right|].
  cbn [fold_right].
  unfold add at 1 3.
  assert (term : (η z = p_infty ∧ 0 < w z) ∧ Rbar_mult (η z) (w z) = p_infty ∨
    (η z = p_infty → w z = 0) ∧ Rbar_mult (η z) (w z) = real (η z) * w z).
  { specialize (η_nonnegative z).
    destruct (η z); [now right| |easy].
    destruct (w_nonnegative z) as [| <-]; [auto using infinity_times|].
    right.
    now rewrite Rbar_mult_0_r, Rmult_0_r. }
  destruct term as [[? ->]|[? ->]], IH as [[? ->]|[? ->]]; eauto.
  right.
  split; [|easy].
  intros z' [<-|]; auto.
Qed.

Lemma weighted_dominates k w w' : 0 < k → (∀ z, 0 <= w z <= k * w' z) → k ≤ weighted η w → 1 ≤ weighted η w'.
Proof.
  intros positive le enough.
  destruct (weighted_cases w') as [[_ ->]|[finite ->]]; [intros z; specialize (le z); nra|easy|].
  destruct (weighted_cases w) as [[(z & infinite & ?) _]|[_ value]]; [apply le| |].
  - specialize (le z).
    rewrite (finite z infinite) in le.
    lra.
  - rewrite value in enough.
    apply Rmult_le_reg_l with k; [easy|].
    rewrite Rmult_1_r, <- sum_scale.
    eapply Rle_trans; [exact enough|].
    apply sum_le.
    intros z.
    specialize (le z).
    pose proof (real_rate_nonnegative z).
    nra.
Qed.

Lemma one_pair_suffices k z a w : 0 < k → (∀ z, 0 <= w z) → 0 <= a <= k * w z →
  k ≤ Rbar_mult (η z) a → 1 ≤ weighted η w.
Proof.
  intros positive w_nonnegative le enough.
  apply (weighted_dominates k (fun z' => if z' == z then a else 0)); [easy| |].
  - intros z'.
    specialize (w_nonnegative z').
    destruct (@eqP _ z' z) as [->|]; nra.
  - rewrite (weighted_single _ _ z), eqb_same; [easy|].
    intros.
    now rewrite eqb_different.
Qed.

(* Rates that are at least some finite rates cost at least as much, and as much only where they are the same. *)
Lemma cost_above (least δ : Pair → R) : (∀ z, 0 <= δ z) → (∀ z, 0 < δ z → least z ≤ η z) →
  ∑ z, least z * δ z ≤ weighted η δ ∧ (weighted η δ ≤ ∑ z, least z * δ z → ∀ z, 0 < δ z → η z = least z).
Proof.
  intros gaps above.
  destruct (weighted_cases δ gaps) as [[_ ->]|[finite ->]]; [easy|].
  assert (real_above : ∀ z, 0 < δ z → η z = real (η z) ∧ least z <= real (η z)).
  { intros z positive.
    generalize (above z positive) (finite z).
    destruct (η z); [easy|intros _ zero; rewrite zero in positive by easy; lra|easy]. }
  assert (excess : ∀ z, 0 <= real (η z) * δ z - least z * δ z).
  { intros z.
    destruct (gaps z) as [positive| <-]; [destruct (real_above z positive); nra|lra]. }
  split.
  - apply sum_le.
    intros z.
    specialize (excess z).
    lra.
  - intros cheap z positive.
    pose proof (term_le_sum _ z excess) as le.
    rewrite sum_minus in le.
    destruct (real_above z positive) as [same ?].
    cbn [Rbar_le] in cheap.
    rewrite same.
    f_equal.
    nra.
Qed.
End Rates.

(* With 1 / ∞ = 0. *)
Lemma inverse_of_infimum {I} (set : I → Prop) (f : I → R) rate : Rbar_lt 0 (inf i ∈ set, f i) →
  real (Rbar_inv (inf i ∈ set, f i)) <= rate ↔ 0 <= rate ∧ ∀ i, set i → 1 <= rate * f i.
Proof.
  intros positive.
  pose proof (fun i member => infimum_le set f i _ member (Rbar_le_refl _)) as lower.
  pose proof (fun k : R => le_infimum set f k) as greatest.
  destruct (infimum _ _) as [K| |]; simpl in *; [|split; [split; [easy|now intros i ?%lower]|tauto]|easy].
  pose proof (Rinv_0_lt_compat K positive).
  pose proof (Rinv_l K ltac:(lra)).
  split.
  - intros enough.
    split; [lra|].
    intros i ?%lower.
    nra.
  - intros [[rate_positive| <-] covered].
    + pose proof (Rinv_l rate ltac:(lra)).
      assert (/ rate <= K) by (apply greatest; intros i ?%covered; nra).
      nra.
    + enough (K + 1 <= K) by lra.
      apply greatest.
      intros i ?%covered.
      lra.
Qed.

Lemma prices_below_cost {spaces : Spaces} {I : finType} (η cost : Pair → R) (w : I → Pair → R) price :
  (∀ z, 0 <= η z) → (∀ z, ∑ i, price i * w i z <= cost z) → (∀ i, price i <= price i * (∑ z, η z * w i z)) →
  sum price <= ∑ z, η z * cost z.
Proof.
  intros η_nonnegative affordable covered.
  apply Rle_trans with (∑ i, ∑ z, price i * (η z * w i z)).
  - apply sum_le.
    intros i.
    now rewrite sum_scale.
  - rewrite sum_swap.
    apply sum_le.
    intros z.
    eapply Rle_trans, Rmult_le_compat_l, affordable; [|easy].
    rewrite <- sum_scale.
    apply sum_le.
    intros.
    lra.
Qed.

Theorem weak_duality_holds : weak_duality.
Proof.
  intros spaces φ F I w price w_nonnegative constraints price_nonnegative affordable.
  assert (charge : ∀ i z, 0 <= price i * w i z) by auto using Rmult_le_pos.
  apply le_infimum.
  intros η [η_nonnegative covered]%constraints.
  destruct (weighted_cases η η_nonnegative (delta_star φ)) as [[_ ->]|[free ->]]; [|easy|].
  { intros z.
    eapply Rle_trans, affordable.
    now apply sum_nonnegative. }
  apply (prices_below_cost (fun z => real (η z)) _ w); auto using real_rate_nonnegative.
  intros i.
  specialize (covered i).
  specialize (price_nonnegative i).
  destruct (weighted_cases η η_nonnegative (w i)) as [[(z & infinite & ?) _]|[_ value]]; [easy| |].
  - (* An infinite rate has no gap, so a constraint that uses it has no price. *)
    specialize (affordable z).
    rewrite (free z infinite) in affordable.
    pose proof (term_le_sum (fun i => price i * w i z) i (fun i => charge i z)) as le.
    cbv beta in le.
    replace (price i) with 0 by nra.
    lra.
  - rewrite value in covered.
    rewrite <- (Rmult_1_r (price i)) at 1.
    now apply Rmult_le_compat_l.
Qed.

Lemma program_value_antitone {spaces : Spaces} φ (F F' : Rates → Prop) :
  (∀ η, F η → F' η) → program_value φ F' ≤ program_value φ F.
Proof.
  intros included.
  apply le_infimum.
  intros η ?.
  apply (infimum_le _ _ η); auto using Rbar_le_refl.
Qed.

Lemma program_value_at_most {spaces : Spaces} φ (F : Rates → Prop) (η : Pair → R) (bound : R) :
  F η → ∑ z, η z * delta_star φ z <= bound → program_value φ F ≤ bound.
Proof.
  intros feasible cheap.
  apply (infimum_le _ _ _ _ feasible).
  now rewrite weighted_finite.
Qed.
