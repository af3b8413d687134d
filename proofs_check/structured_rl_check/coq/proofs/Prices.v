(* Theorem 1 for a certificate, which needs no ergodicity. *)

From StructuredRL Require Export Chains Existence Information.

(* Prices that charge no pair more than its gap turn information into regret. *)
Lemma prices_bound_regret {spaces : Spaces} φ π x g h v (I : finType) (ψ : I → MDP) (price : I → R) :
  solves φ g h →
  (∀ i, φ ≪ ψ i ∧ ∃ g' h', solves (ψ i) g' h' ∧ g < g') →
  (∀ i, 0 <= price i) →
  (∀ z, ∑ i, price i * KL φ (ψ i) z <= gap φ g v z) →
  (∀ i, good_on (ψ i) π) →
  sum price ≤ liminf T, regret φ π x T / ln (INR T).
Proof.
  intros solution confusing nonnegative affordable good.
  assert (bounds : ∀ z, 0 <= gap φ g v z).
  { intros z.
    eapply Rle_trans, affordable.
    apply sum_nonnegative.
    intros i.
    apply Rmult_le_pos, KL_nonnegative, confusing.
    easy. }
  apply le_liminf.
  intros k less.
  simpl in less.
  pose proof (sum_nonnegative price nonnegative).
  assert (∃ share, share < 1 ∧ k < share * sum price) as (share & below_one & enough).
  { pose (ε := (sum price - k) / (sum price + 1)).
    assert (0 < ε) by (apply Rdiv_lt_0_compat; lra).
    assert (ε * (sum price + 1) = sum price - k) by (unfold ε; field; lra).
    exists (1 - ε).
    lra. }
  assert (gathered : for_large (fun T => ∀ i, share * ln (INR T) <= cumulative φ π x T (KL φ (ψ i)))).
  { apply for_large_all.
    intros i.
    destruct (confusing i) as (dominated & g' & h' & solved & better).
    now apply (information_grows φ (ψ i) π x dominated g g' v h'). }
  destruct (regret_near_gaps φ g h x solution π v) as (C & _ & near).
  apply (for_large_weaken (for_large_and gathered (log_grows C (share * sum price - k) ltac:(lra)))).
  intros T (each & _ & _ & late).
  specialize (near T).
  enough (sum price * (share * ln (INR T)) <= cumulative φ π x T (gap φ g v)) by lra.
  rewrite <- sum_scale_right.
  apply Rle_trans with (∑ i, ∑ z, price i * (visits φ π x T z * KL φ (ψ i) z)).
  - apply sum_le.
    intros i.
    rewrite sum_scale, <- cumulative_visits.
    now apply Rmult_le_compat_l.
  - rewrite sum_swap, cumulative_visits.
    apply sum_le.
    intros z.
    eapply Rle_trans, Rmult_le_compat_l, affordable; [|apply visits_nonnegative].
    rewrite <- sum_scale.
    apply sum_le.
    intros.
    lra.
Qed.

Theorem certificate_bounds_regret_holds : certificate_bounds_regret.
Proof.
  intros spaces φ π x v I ψ price connected confusing nonnegative affordable.
  destruct (solution_exists φ connected) as (g & h & solution).
  rewrite (g_star_solved φ g h x solution) in *.
  apply (prices_bound_regret φ π x g h v I ψ); try easy; [|apply confusing].
  intros i.
  destruct (confusing i) as (dominated & better & _).
  split; [easy|].
  destruct (solution_exists (ψ i)) as (g' & h' & solved); [now apply (communicating_dominated φ)|].
  exists g', h'.
  now rewrite (g_star_solved _ g' h' x solved) in better.
Qed.

Theorem communicating_lower_end_holds : communicating_lower_end.
Proof.
  intros spaces Φ φ π x v I ψ price connected good confusing.
  apply certificate_bounds_regret_holds; [easy|].
  intros i.
  destruct (confusing i) as (member & dominated & _ & better).
  eauto using communicating_dominated.
Qed.
