(* The hypotheses (i) to (iii) of Theorem 4 hold for a Bernoulli bandit with one best arm, and no mean of 0 or 1. *)

From StructuredRL Require Export Decoupling.

(* kl is upper semicontinuous in its first law. *)
Lemma kl_stays_below {I} (P Q : law I) slack : keeps_support P Q → 0 < slack →
  for_small (fun ε => ∀ P', l1_distance P' P <= ε → keeps_support P' P → kl P' Q <= kl P Q + slack).
Proof.
  intros support positive.
  destruct (finite_bound (fun i => ln (P i / Q i))) as (W & ? & logarithms).
  destruct (finite_bound (fun i => / P i)) as (M & ? & inverses).
  apply (for_small_weaken (multiples_vanish (W + M) slack positive)).
  intros ε ? small P' close seen.
  apply Rle_trans with (𝔼 i ~ P', (ln (P i / Q i) + M * ε)).
  - apply mean_le_on_support.
    intros i likely.
    specialize (seen i likely).
    pose proof (ln_below_tangent (P' i / P i) (Rdiv_lt_0_compat _ _ likely seen)) as tangent.
    rewrite !ln_quotient in * by auto.
    replace (P' i / P i - 1) with (/ P i * (P' i - P i)) in tangent by (field; lra).
    generalize (chance_within_distance P P' i) (inverses i) (Rinv_0_lt_compat _ seen).
    rewrite l1_distance_symmetric.
    nra.
  - rewrite mean_plus, mean_constant.
    assert (within : ∀ i, - W <= ln (P i / Q i) <= - W + 2 * W) by (intros i; specialize (logarithms i); lra).
    pose proof (mean_difference P' P _ _ _ within).
    unfold kl.
    nra.
Qed.

Section Hypotheses.
Context {spaces : Spaces} (φ : MDP).
Hypothesis irreducible : ergodic φ.

Lemma least_rates_are_the_solution : only_solution unstructured φ (least_rate φ).
Proof.
  pose proof (least_rates_feasible φ irreducible) as feasible.
  split; [split; [easy|]|].
  - intros other.
    rewrite weighted_finite.
    now apply least_rates_cheapest.
  - intros other z [inside cheapest] worse.
    apply (cost_above other (proj1 inside) (least_rate φ) (delta_star φ));
      auto using delta_star_nonnegative, least_rates_are_least, suboptimal_positive.
    rewrite <- weighted_finite.
    now apply cheapest.
Qed.

Lemma all_pairs_hold_optimal_policy (C : Pair → Prop) : (∀ z, C z) → holds_optimal_policy φ C.
Proof.
  intros all x.
  destruct (optimal_policies_holds _ φ irreducible) as (product & f & best).
  exists (play f x).
  repeat split; [easy|now apply product].
Qed.

(* A model that is confusing for φ is confusing for every estimate near φ, at about the same divergence. *)
Lemma kinf_rule_stays_above z slack : suboptimal φ z → 0 < slack → for_small (fun ε => ∀ (C : Pair → Prop) ψ ζ g h,
  (∀ z, C z) → well_estimated φ ε C ψ g h → 0 <= ζ < gap ψ g h z → least_rate φ z - slack <= kinf_rule ψ ζ g h z).
Proof.
  intros worse positive.
  set (rate := least_rate φ z - slack).
  destruct (Rle_lt_dec rate 0) as [|rate_positive].
  { apply for_small_always.
    intros ε _ C ψ ζ g h _ _ [_ gapped].
    destruct (proj1 (kinf_rule_is_least ψ ζ g h z _ gapped) (Rle_refl _)).
    lra. }
  assert (∃ other, Delta_Phi_at unstructured φ z other ∧ rate * KL φ other z < 1)
    as (other & (_ & dominated & _ & challenge) & cheap).
  { apply NNPP.
    intros none.
    enough (least_rate φ z <= rate) by (unfold rate in *; lra).
    apply (least_rate_is_least φ irreducible z _ worse).
    split; [lra|].
    intros other ?.
    apply Rnot_lt_le.
    eauto. }
  destruct (for_small_some (multiples_vanish (2 * rate) (1 - rate * KL φ other z) ltac:(lra)))
    as (e & e_positive & room).
  assert (margin : 0 < - gap other (g_star φ (state z)) (h_star φ) z) by (unfold challenges, gap in *; lra).
  apply (for_small_given (kl_stays_below _ _ e (proj1 (dominated z)) e_positive)).
  apply (for_small_given (kl_stays_below _ _ e (proj2 (dominated z)) e_positive)).
  apply (for_small_weaken (estimates_converge φ irreducible _ (state z) margin)).
  intros ε _ converge rewards moves C ψ ζ g h all fits [threshold gapped].
  destruct (converge C ψ g h (all_pairs_hold_optimal_policy C all) fits) as [_ gaps].
  destruct (proj1 (kinf_rule_is_least ψ ζ g h z _ gapped) (Rle_refl _)) as [nonnegative covers].
  assert (also_dominated : ψ ≪ other).
  { intros z'.
    destruct (proj1 fits z' (all z')) as (_ & _ & next & reward), (dominated z') as [next' reward'].
    split; intros i ?; auto. }
  specialize (covers other also_dominated ltac:(specialize (gaps other z); lra)).
  destruct (proj1 fits z (all z)) as (? & ? & ? & ?).
  assert (KL ψ other z <= KL φ other z + 2 * e).
  { generalize (moves (p ψ z) ltac:(easy) ltac:(easy)) (rewards (q ψ z) ltac:(easy) ltac:(easy)).
    unfold KL.
    lra. }
  pose proof (KL_nonnegative _ _ also_dominated z).
  assert (rate * KL ψ other z < 1) by nra.
  nra.
Qed.

Lemma program_of_setting s : 0 <= zeta_of s → all_have_gaps s →
  let solution := solves_program (delta_of s) (F_Phi_within unstructured s (O_of s)) in
  (∃ η, solution η) ∧ ∀ η z, solution η → 0 < delta_of s z → η z = rate_by kinf_rule s z.
Proof.
  intros threshold gaps.
  destruct (F_Phi_decouples s threshold) as [rates members].
  pose (least z := Rmax 0 (rate_by kinf_rule s z)).
  assert (same : ∀ z, 0 < delta_of s z → least z = rate_by kinf_rule s z) by (intros; now apply Rmax_right, rates).
  assert (feasible : F_Phi_within unstructured s (O_of s) least).
  { apply members.
    split; [intros z; apply Rmax_l|].
    intros z ?%gaps.
    split; [easy|apply Rmax_r]. }
  assert (above : ∀ η, F_Phi_within unstructured s (O_of s) η → ∀ z, 0 < delta_of s z → least z ≤ η z).
  { intros η [_ covered]%members z gapped.
    rewrite same by easy.
    apply covered.
    intros ?%O_of_has_no_gap.
    lra. }
  pose proof (fun η inside => cost_above η (proj1 inside) least _ (fun z => delta_of_nonnegative s z threshold)
                                (above η inside)) as costs.
  rewrite <- weighted_finite in costs.
  split.
  - exists least.
    split; [easy|apply costs].
  - intros η z [inside cheapest] gapped.
    rewrite <- same by easy.
    apply (costs η inside); auto.
Qed.

Hypothesis one_best : ∀ z z', state z = state z' → optimal φ z → optimal φ z' → z = z'.
Hypothesis near_is_accurate : ∀ ζ ψ z, within_distance ζ φ ψ → accurate φ (2 * ζ) ψ z.

Lemma least_rates_are_continuous : continuous_solution unstructured φ (least_rate φ).
Proof.
  intros ε positive.
  destruct (for_small_all _ (fun z => for_small_if (suboptimal φ z) _ (fun worse => for_small_and
    (kinf_rule_tends φ irreducible z ε worse positive) (kinf_rule_stays_above z ε worse positive))))
    as (radius & ? & near).
  exists (radius / 2).
  split; [lra|].
  intros s small close all solved.
  assert (fits : well_estimated φ (2 * zeta_of s) (C_of s) (phi_of s) (g_of s) (h_of s)) by (split; auto).
  assert (rates : ∀ z, suboptimal φ z →
    0 < delta_of s z ∧ least_rate φ z - ε <= rate_by kinf_rule s z <= least_rate φ z + ε).
  { intros z worse.
    destruct (near (2 * zeta_of s) ltac:(lra) z worse) as [upper lower].
    destruct (upper _ _ (zeta_of s) _ _ (all_pairs_hold_optimal_policy _ all) fits); [auto|lra|].
    split; [destruct (delta_of_cases s z); unfold gap_of in *; lra|].
    split; [apply (lower _ _ _ _ _ all fits); lra|easy]. }
  destruct (program_of_setting s) as [some each]; [lra| |].
  - intros z outside.
    apply rates.
    intros best.
    destruct (proj2 solved (state z)) as [a inside].
    rewrite (one_best z (at_state (state z) a)) in outside; [easy..|].
    apply NNPP.
    intros [gapped _]%rates.
    rewrite (O_of_has_no_gap s _ inside) in gapped.
    lra.
  - split; [easy|].
    intros other z solution [gapped ?]%rates.
    now rewrite (each other z solution gapped).
Qed.
End Hypotheses.

Section Bandits.
Context {spaces : Spaces} (φ : MDP) (means : list R).
Hypothesis bandit : bernoulli_bandit φ means.

Lemma single_state (x y : State) : x = y.
Proof.
  apply same_number.
  generalize (is_below x) (is_below y) (proj1 bandit).
  lia.
Qed.

Lemma certain_move (P : law State) y : P y = 1.
Proof.
  rewrite <- (chance_total _ P).
  symmetry.
  apply sum_single.
  now intros x []%(fun different => different (single_state x y)).
Qed.

Lemma two_rewards : reward_count = 2%nat ∧ reward_value 0 = 0 ∧ reward_value 1 = 1.
Proof.
  destruct bandit as (_ & values & _).
  now destruct reward_count as [|[|[|]]]; inversion values.
Qed.

Lemma bernoulli_law ψ z (v : Reward) : q ψ z v = if nat_of_ord v then 1 - r ψ z else r ψ z.
Proof.
  destruct two_rewards as (two & zero & one).
  assert (others : ∀ w : Reward, w ≠ v → (v = 0 :> nat ∧ w = 1 :> nat ∨ v = 1 :> nat ∧ w = 0 :> nat)%nat).
  { intros w different.
    generalize (is_below v) (is_below w) (fun same => different (same_number w v same)).
    lia. }
  pose proof (is_below v).
  assert (v = 0 :> nat ∨ v = 1 :> nat)%nat as [number|number] by lia; rewrite number; unfold r.
  - rewrite <- (mean_constant (q ψ z) 1), <- mean_minus.
    unfold mean.
    rewrite (sum_single _ v); [rewrite number, zero; ring|].
    intros w [[_ ->]|[]]%others; [rewrite one; ring|lia].
  - unfold mean.
    rewrite (sum_single _ v); [rewrite number, one; ring|].
    intros w [[]|[_ ->]]%others; [lia|rewrite zero; ring].
Qed.

Lemma bandit_meets_hypotheses : (∀ z, 0 < r φ z < 1) → (∀ z z', optimal φ z → optimal φ z' → z = z') →
  meets_hypotheses unstructured φ.
Proof.
  intros inner one_best.
  assert (irreducible : ergodic φ) by (intros f x y; rewrite (single_state x y); constructor).
  repeat split; [easy|exists 1; split; [lra|easy]|].
  exists (least_rate φ).
  split; [now apply least_rates_are_the_solution|apply least_rates_are_continuous; auto].
  intros ζ ψ z close.
  specialize (close z first_state).
  pose proof (Rabs_pos (p φ z first_state - p ψ z first_state)).
  pose proof (Rabs_pos (r φ z - r ψ z)).
  unfold accurate, l1_distance, keeps_support.
  repeat split.
  - rewrite sum_zero; [lra|].
    intros y.
    now rewrite !certain_move, Rminus_diag_eq, Rabs_R0.
  - rewrite (sum_ext _ (fun _ => Rabs (r φ z - r ψ z))).
    + unfold Reward.
      rewrite sum_constant, (proj1 two_rewards).
      simpl.
      lra.
    + intros v.
      rewrite !bernoulli_law.
      destruct (nat_of_ord v); [f_equal; ring|apply Rabs_minus_sym].
  - intros y.
    now rewrite !certain_move.
  - intros v _.
    specialize (inner z).
    rewrite bernoulli_law.
    destruct (nat_of_ord v); lra.
Qed.
End Bandits.
