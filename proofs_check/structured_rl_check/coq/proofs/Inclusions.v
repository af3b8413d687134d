(* F_un, F_lip and the sharp sets lie in F_Φ: an alternative must move B h*, and Pinsker's inequality prices that. *)

From StructuredRL Require Export Confusion.

Lemma positive_part_cases u : u <= 0 ∧ positive_part u = 0 ∨ 0 <= u ∧ positive_part u = u.
Proof.
  unfold positive_part, Rmax.
  destruct Rle_dec; lra.
Qed.

Section Inclusions.
Context {spaces : Spaces} (φ : MDP).
Notation value ψ z := (B ψ (h_star φ) z).

Lemma KL_above_shift ψ z : φ ≪ ψ → 2 * (value ψ z - value φ z) ^ 2 <= KL φ ψ z * (1 + span φ ^ 2).
Proof.
  intros dominated.
  destruct (h_star_within_span φ) as [low within].
  now apply (KL_above_values φ ψ z _ low).
Qed.

Lemma sharp_weight_below_KL ψ z' z apart : φ ≪ ψ → challenges φ ψ z' →
  value ψ z' - value ψ z <= (1 + span φ / 2) * apart → 0 <= sharp_weight φ z' z apart <= KL φ ψ z.
Proof.
  intros dominated challenge close.
  unfold sharp_weight, lifted_threshold, challenges in *.
  set (shortfall := _ - value φ z).
  assert (shortfall <= value ψ z - value φ z) by (unfold shortfall; lra).
  split; [apply le_divide; nra|].
  apply divide_le; [nra|].
  eapply Rle_trans, KL_above_shift, dominated.
  pose proof (pow2_ge_0 (value ψ z - value φ z)).
  destruct (positive_part_cases shortfall) as [[? ->]|[? ->]]; nra.
Qed.

(* The paper's (H + 1)² is at least 1 + H². *)
Lemma squares_in_order b shift : (span φ + 1) * b <= shift → positive_part b ^ 2 * (1 + span φ ^ 2) <= shift ^ 2.
Proof.
  intros moved.
  pose proof (span_nonnegative φ).
  pose proof (pow2_ge_0 shift).
  destruct (positive_part_cases b) as [[? ->]|[? ->]]; [lra|].
  assert (((span φ + 1) * b) ^ 2 <= shift ^ 2) by (apply pow_incr; nra).
  assert (0 <= span φ * b ^ 2) by (apply Rmult_le_pos; nra).
  lra.
Qed.

Lemma paper_weight_below_KL ψ z b : φ ≪ ψ → (span φ + 1) * b <= value ψ z - value φ z →
  2 * positive_part b ^ 2 <= KL φ ψ z.
Proof.
  intros dominated%(KL_above_shift ψ z) moved%squares_in_order.
  apply Rmult_le_reg_r with (1 + span φ ^ 2); [nra|lra].
Qed.

Lemma Lipschitz_values G ψ z z' : Lipschitz G ψ →
  - ((1 + span φ / 2) * c G z z') <= value ψ z' - value ψ z <= (1 + span φ / 2) * c G z z'.
Proof.
  intros lipschitz.
  destruct (lipschitz z z') as [transitions rewards].
  destruct (h_star_within_span φ) as [low within].
  pose proof (span_nonnegative φ).
  pose proof (mean_difference (p ψ z) (p ψ z') _ _ _ within).
  pose proof (mean_difference (p ψ z') (p ψ z) _ _ _ within) as back.
  rewrite l1_distance_symmetric in back.
  apply (Rmult_le_compat_l (span φ / 2)) in transitions; [|lra].
  unfold B.
  split_Rabs; lra.
Qed.

(* In a Lipschitz φ, the lifted threshold exceeds the value of z by H + 1 times the bracket of equation (3). *)
Lemma paper_shortfall G z' z : Lipschitz G φ → ergodic φ →
  (span φ + 1) * (delta_star φ z' / (span φ + 1) - 2 * c G z z') <= lifted_threshold φ z' (c G z z') - value φ z.
Proof.
  intros lipschitz irreducible.
  pose proof (span_nonnegative φ).
  pose proof (Lipschitz_values G φ z z' lipschitz).
  assert (0 <= span φ * c G z z').
  { apply Rmult_le_pos; [easy|].
    eapply Rle_trans; [apply Rabs_pos|apply (lipschitz z z')]. }
  replace ((span φ + 1) * _) with (delta_star φ z' - 2 * (span φ + 1) * c G z z') by (field; lra).
  rewrite delta_star_threshold by easy.
  unfold lifted_threshold.
  lra.
Qed.

Lemma alternative_passes_threshold G ψ z' z : Lipschitz G ψ → challenges φ ψ z' →
  lifted_threshold φ z' (c G z z') <= value ψ z.
Proof.
  intros ?%(Lipschitz_values G ψ z z').
  unfold lifted_threshold, challenges.
  lra.
Qed.

Lemma on_suboptimal_between w z bound : 0 <= w z <= bound → 0 <= on_suboptimal φ w z <= bound.
Proof.
  unfold on_suboptimal.
  destruct Req_EM_T; lra.
Qed.

Lemma F_Phi_from_alternatives (Φ : Structure) η : ergodic φ → nonnegative η →
  (∀ ψ z, Φ ψ → φ ≪ ψ → suboptimal φ z → challenges φ ψ z → 1 ≤ weighted η (KL φ ψ)) → F_Phi Φ φ η.
Proof.
  intros irreducible η_nonnegative covered.
  split; [easy|].
  intros ψ (? & ? & _ & z & ? & ?)%Delta_Phi_iff; eauto.
Qed.
End Inclusions.

Theorem un_inclusion_holds : un_inclusion.
Proof.
  intros spaces Φ φ η irreducible [η_nonnegative covered].
  apply F_Phi_from_alternatives; [easy..|].
  intros ψ z _ dominated worse challenge.
  apply (one_pair_suffices η η_nonnegative 2 z ((delta_star φ z / (span φ + 1)) ^ 2));
    [lra|now apply KL_nonnegative| |auto].
  pose proof (span_nonnegative φ).
  pose proof (suboptimal_positive φ irreducible z worse).
  set (b := delta_star φ z / (span φ + 1)).
  assert (0 < b) by (apply Rdiv_lt_0_compat; lra).
  assert (bound : 2 * positive_part b ^ 2 <= KL φ ψ z).
  { apply paper_weight_below_KL; [easy|].
    replace ((span φ + 1) * b) with (delta_star φ z) by (unfold b; field; lra).
    rewrite delta_star_threshold by easy.
    unfold challenges in challenge.
    lra. }
  destruct (positive_part_cases b) as [[]|[_ same]]; [lra|].
  rewrite same in bound.
  nra.
Qed.

Theorem lip_inclusion_holds : lip_inclusion.
Proof.
  intros spaces G φ η lipschitz irreducible [η_nonnegative covered].
  apply F_Phi_from_alternatives; [easy..|].
  intros ψ z' also_lipschitz dominated worse challenge.
  apply (weighted_dominates η η_nonnegative 2 (on_suboptimal φ (lip_weight G φ z'))); [lra| |auto].
  intros z.
  apply on_suboptimal_between.
  unfold lip_weight.
  set (b := _ - 2 * c G z z').
  enough (2 * positive_part b ^ 2 <= KL φ ψ z) by nra.
  apply paper_weight_below_KL; [easy|].
  pose proof (paper_shortfall φ G z' z lipschitz irreducible).
  pose proof (alternative_passes_threshold φ G ψ z' z also_lipschitz challenge).
  unfold b.
  lra.
Qed.

Theorem K_Phi_below_K_lip_holds : K_Phi_below_K_lip.
Proof.
  intros spaces G φ ? ?.
  apply program_value_antitone.
  intros η.
  now apply lip_inclusion_holds.
Qed.

Theorem sharp_inclusion_holds : sharp_inclusion.
Proof.
  intros spaces G φ η irreducible [η_nonnegative covered].
  apply F_Phi_from_alternatives; [easy..|].
  intros ψ z' lipschitz dominated worse challenge.
  refine (weighted_dominates η η_nonnegative 1 _ _ Rlt_0_1 _ (covered z' worse)).
  intros z.
  rewrite Rmult_1_l.
  apply on_suboptimal_between, sharp_weight_below_KL; [easy..|].
  now apply Lipschitz_values.
Qed.

Theorem sharp_un_inclusion_holds : sharp_un_inclusion.
Proof.
  intros spaces Φ φ η irreducible η_nonnegative covered.
  apply F_Phi_from_alternatives; [easy..|].
  intros ψ z _ dominated worse challenge.
  refine (one_pair_suffices η η_nonnegative 1 z _ _ Rlt_0_1 (KL_nonnegative φ ψ dominated) _ (covered z worse)).
  rewrite Rmult_1_l.
  apply sharp_weight_below_KL; [easy..|lra].
Qed.

Theorem sharp_weight_is_larger_holds : sharp_weight_is_larger.
Proof.
  intros spaces G φ z' z lipschitz irreducible.
  pose proof (paper_shortfall φ G z' z lipschitz irreducible) as shortfall.
  pose proof (squares_in_order φ _ _ (Rle_trans _ _ _ shortfall (Rmax_r 0 _))).
  apply le_divide; [nra|].
  unfold lip_weight, positive_part in *.
  lra.
Qed.

Theorem kl_inclusion_holds : kl_inclusion.
Proof.
  intros spaces G φ η w irreducible η_nonnegative most covered.
  apply F_Phi_from_alternatives; [easy..|].
  intros ψ z' lipschitz dominated worse challenge.
  assert (least : ∀ z, most z' z ≤ KL φ ψ z).
  { intros z.
    apply (infimum_le _ _ ψ), Rbar_le_refl.
    split; [easy|].
    now apply Rle_ge, alternative_passes_threshold. }
  destruct (covered z' worse) as [[z infinite]|[small enough]].
  - specialize (least z).
    now rewrite infinite in least.
  - apply (weighted_dominates η η_nonnegative 1 (w z')); [lra| |easy].
    intros z.
    rewrite Rmult_1_l.
    destruct (small z) as [? le].
    split; [easy|].
    exact (Rbar_le_trans _ _ _ le (least z)).
Qed.
