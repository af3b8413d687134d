(* Without structure, K_Φ = Σ δ* / Kinf: by Theorem 2 each suboptimal pair needs the rate 1 / Kinf, and no more. *)

From StructuredRL Require Export Inclusions.

Section Unstructured.
Context {spaces : Spaces} (φ : MDP).
Hypothesis irreducible : ergodic φ.

Lemma Kinf_positive z : suboptimal φ z → Rbar_lt 0 (Kinf unstructured φ z).
Proof.
  intros positive%(suboptimal_positive φ irreducible).
  apply Rbar_lt_le_trans with (2 * delta_star φ z ^ 2 / (1 + span φ ^ 2)); [apply Rdiv_lt_0_compat; nra|].
  apply le_infimum.
  intros ψ (_ & dominated & _ & challenge).
  apply divide_le; [nra|].
  eapply Rle_trans, KL_above_shift, dominated.
  apply Rmult_le_compat_l, pow_incr; [lra|].
  rewrite delta_star_threshold in * by easy.
  unfold challenges in challenge.
  lra.
Qed.

Definition least_rate : Pair → R := on_suboptimal φ (fun z => real (Rbar_inv (Kinf unstructured φ z))).

Lemma least_rate_is_least z rate : suboptimal φ z →
  least_rate z <= rate ↔ 0 <= rate ∧ ∀ ψ, Delta_Phi_at unstructured φ z ψ → 1 <= rate * KL φ ψ z.
Proof.
  intros worse.
  unfold least_rate, on_suboptimal.
  destruct Req_EM_T; [easy|].
  now apply (inverse_of_infimum _ (fun ψ => KL φ ψ z)), Kinf_positive.
Qed.

Lemma least_rates_feasible : F_Phi unstructured φ least_rate.
Proof.
  apply theorem_2_holds; [easy|].
  split.
  - intros z.
    destruct (classic (optimal φ z)) as [best|worse].
    + unfold least_rate, on_suboptimal.
      destruct Req_EM_T; [apply Rle_refl|easy].
    + apply (least_rate_is_least z _ worse), Rle_refl.
  - intros z ψ worse.
    apply (least_rate_is_least z _ worse), Rle_refl.
Qed.

Lemma least_rates_are_least η z : F_Phi unstructured φ η → 0 < delta_star φ z → least_rate z ≤ η z.
Proof.
  intros [η_nonnegative covered]%theorem_2_holds positive; [|easy].
  assert (worse : suboptimal φ z) by now apply Rgt_not_eq.
  generalize (covered z) (η_nonnegative z).
  destruct (η z); [|easy..].
  intros covers ?.
  apply (least_rate_is_least z _ worse).
  split; [easy|intros ψ; now apply covers].
Qed.

Lemma least_rates_cheapest η : F_Phi unstructured φ η → ∑ z, least_rate z * delta_star φ z ≤ weighted η (delta_star φ).
Proof.
  intros feasible.
  apply (cost_above η (proj1 feasible)); auto using delta_star_nonnegative, least_rates_are_least.
Qed.
End Unstructured.

Theorem unstructured_constant_holds : unstructured_constant.
Proof.
  intros spaces φ irreducible.
  rewrite (sum_ext _ (fun z => least_rate φ z * delta_star φ z)).
  - apply Rbar_le_antisym; [|now apply le_infimum, least_rates_cheapest].
    now apply (program_value_at_most φ _ _ _ (least_rates_feasible φ irreducible)), Rle_refl.
  - intros z.
    unfold least_rate, on_suboptimal.
    destruct Req_EM_T; [ring|].
    destruct Kinf; simpl; ring.
Qed.
