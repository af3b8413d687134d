(* The regret of the repaired algorithm. Histories that are not typical add o(log T) plays to a pair, in the mean. *)

From StructuredRL Require Export LowerBound Typical.

Section UpperBound.
Context {spaces : Spaces} (φ : MDP) (π : Learner) (x : State).
Hypothesis irreducible : ergodic φ.
Notation E := (expectation φ π x).

Definition untypical K t past y : R :=
  indicator (ever (misled φ (ln (INR t) + K)) past y) + indicator (ever (long_absence (ln (INR t) ^ 2 + 1)) past y).

Lemma untypical_cases K t past y : possible φ π past y →
  1 <= untypical K t past y ∨ untypical K t past y = 0 ∧ typical φ π (ln (INR t) + K) (ln (INR t) ^ 2 + 1) past y.
Proof.
  unfold untypical, typical.
  destruct (indicator_cases (ever (misled φ (ln (INR t) + K)) past y)) as [[? ->]|[? ->]];
    destruct (indicator_cases (ever (long_absence (ln (INR t) ^ 2 + 1)) past y)) as [[? ->]|[? ->]];
    [left; lra..|right].
  split; [lra|easy].
Qed.

Lemma seldom_untypical slack : 0 < slack → ∃ K, for_large (fun n => E n (untypical K (S n)) <= slack / INR (S n)).
Proof.
  intros positive.
  destruct (absences_are_rare φ irreducible) as (C & θ & ? & θ_positive & rare).
  destruct (for_small_some (multiples_vanish (size Pair + C) slack positive)) as (e & e_positive & small).
  exists (- ln e).
  apply (for_large_given (for_large_next (log_grows 3 θ θ_positive))).
  apply (for_large_weaken (for_large_next (log_diverges (- ln e)))).
  intros n ? (? & ? & ?).
  unfold untypical.
  rewrite expectation_plus.
  eapply Rle_trans; [apply Rplus_le_compat; [apply rarely_misled|apply rare]|].
  rewrite <- S_INR.
  set (t := INR (S n)) in *.
  assert (share : exp (- (ln t + - ln e)) = e / t).
  { rewrite <- (exp_ln (e / t)), ln_quotient by (try apply Rdiv_lt_0_compat; lra).
    f_equal.
    ring. }
  assert (t * exp (- θ * (ln t ^ 2 + 1)) <= e / t).
  { rewrite <- share, <- (exp_ln t), <- exp_plus at 1 by lra.
    apply exp_monotone.
    nra. }
  rewrite share.
  apply Rle_trans with ((size Pair + C) * (e / t)); [nra|].
  apply le_divide; [lra|].
  replace (_ * t) with ((size Pair + C) * e) by (field; lra).
  lra.
Qed.

(* Suppose that from the time "start" on, a typical step plays z only below a ceiling that never falls. *)
Lemma plays_above_ceiling z K slack start T (ceiling : History → State → R) : 0 <= slack → (1 <= start)%nat →
  (∀ past y, INR start <= ceiling past y) →
  (∀ z' v past y, ceiling past (state z') <= ceiling ((z', v) :: past) y) →
  (∀ n, (start <= n)%nat → E n (untypical K (S n)) <= slack / INR (S n)) →
  (∀ past y a, (start <= length past < T)%nat → 0 < π past y a → at_state y a = z →
     typical φ π (ln (INR (time_of past)) + K) (ln (INR (time_of past)) ^ 2 + 1) past y →
     N_pair past y z + 1 <= ceiling past y) →
  visits φ π x T z <= E T ceiling + slack * log (INR T).
Proof.
  intros ? started high rises seldom capped.
  pose (excess past y := Rmax 0 (N_pair past y z - ceiling past y)).
  enough (bounded : ∀ n, (n <= T)%nat → E n excess <= slack * log (INR n)).
  { eapply Rle_trans, Rplus_le_compat_l, bounded, le_n.
    rewrite visits_are_counts, <- expectation_plus.
    apply expectation_le.
    intros past y _.
    pose proof (Rmax_r 0 (N_pair past y z - ceiling past y)).
    unfold excess.
    lra. }
  assert (early : ∀ n, (n <= start)%nat → E n excess <= slack * log (INR n)).
  { intros n ?%le_INR.
    rewrite <- (expectation_constant φ π x n (slack * _)).
    apply expectation_le.
    intros past y <-.
    generalize (high past y) (log_nonnegative (INR (length past))) (steps_with_at_most (fun z' _ _ => z' == z) past y).
    intros.
    apply Rmax_lub; unfold N_pair; nra. }
  induction n as [|n IH]; intros before; [apply early; lia|].
  destruct (le_lt_dec start n) as [late|]; [|now apply early].
  apply Rle_trans with (E n (fun past y => excess past y + untypical K (S n) past y)).
  - apply (expectation_le_possible φ π x n).
    intros past y <- occurs.
    rewrite <- (mean_constant (π past y) (_ + _)).
    apply mean_le_on_support.
    intros a drawn.
    apply mean_at_most.
    intros v.
    apply mean_at_most.
    intros y'.
    generalize (rises (at_state y a) v past y') (Rmax_l 0 (N_pair past y z - ceiling past y))
               (Rmax_r 0 (N_pair past y z - ceiling past y)).
    unfold excess.
    rewrite N_pair_step.
    change (state (at_state y a)) with y.
    intros.
    destruct (untypical_cases K (S (length past)) past y occurs) as [|[-> usual]].
    + apply Rmax_lub; [|destruct (_ == z)]; lra.
    + apply Rmax_lub; [lra|].
      destruct (@eqP _ (at_state y a) z) as [played|]; [|lra].
      pose proof (capped past y a (conj late before) drawn played usual).
      lra.
  - rewrite expectation_plus.
    generalize (IH ltac:(lia)) (seldom n late).
    assert (1 <= INR n) by (apply (le_INR 1); lia).
    pose proof (ln_step_above (INR n) ltac:(lra)).
    rewrite S_INR, !log_is_ln by lra.
    unfold Rdiv.
    change (fun past y => excess past y) with excess.
    change (fun past y => untypical K (S n) past y) with (untypical K (S n)).
    nra.
Qed.

Variables (algorithm : Algorithm) (rule : Rule) (η : Pair → R) (factor : R).
Hypothesis setup : attains φ π algorithm rule η factor.
Notation budget := (budget algorithm η factor).

(* Up to the time T, a pair whose estimate is poor has fewer than log² T plays, and far fewer unless it misleads. *)
Lemma typical_plays K z slack : suboptimal φ z → 0 < slack → ∃ A κ, 0 < A ∧ 0 < κ ∧ for_large (fun n => ∀ T past y a,
  length past = n → (n < T)%nat → 0 < π past y a → at_state y a = z →
  typical φ π (ln (INR (time_of past)) + K) (ln (INR (time_of past)) ^ 2 + 1) past y →
  N_pair past y z <= A + (budget z + slack) * ln (INR T) +
                     ln (INR T) ^ 2 * indicator (ever (misled φ (κ * ln (INR T))) past y)).
Proof.
  intros worse positive.
  destruct (suboptimal_plays φ π _ _ _ _ irreducible setup (K + 1) z slack worse positive) as (A & ? & plays).
  assert (0 < slack / A) by now apply Rdiv_lt_0_compat.
  exists A, (slack / A).
  do 2 (split; [easy|]).
  apply (for_large_given (for_large_next (C_t_holds_optimal_policy φ π _ _ _ _ irreducible setup K))).
  apply (for_large_weaken (for_large_next (for_large_and plays (log_below_its_square 0)))).
  intros n (bounded & ? & ? & _) good T past y a <- before%le_INR drawn played usual.
  specialize (good past y Logic.eq_refl usual).
  apply (typical_from_half φ π K _ (S (length past))) in usual; [|easy..|unfold time_of; lia].
  pose proof (budget_nonnegative φ π _ _ _ _ setup z).
  assert (ln (INR (S (length past))) <= ln (INR T)) by (apply ln_monotone; lra).
  assert (0 <= budget z * ln (INR T)) by nra.
  destruct (bounded past y a Logic.eq_refl usual drawn played good) as [|[rare%outside_C_t_rare few]].
  - pose proof (indicator_between (ever (misled φ (slack / A * ln (INR T))) past y)).
    assert (0 <= ln (INR T) ^ 2 * indicator (ever (misled φ (slack / A * ln (INR T))) past y)) by nra.
    nra.
  - unfold time_of in rare.
    rewrite log_is_ln in rare by lra.
    destruct (indicator_cases (ever (misled φ (slack / A * ln (INR T))) past y)) as [[_ ->]|[sound ->]]; [nra|].
    apply Rle_trans with (A * (slack / A * ln (INR T) + 1)).
    + apply Rlt_le, few; [nra|].
      contradict sound.
      now apply ever_now.
    + replace (A * _) with (A + slack * ln (INR T)) by (field; lra).
      lra.
Qed.

Lemma visits_within_budget z slack : suboptimal φ z → 0 < slack →
  for_large (fun T => visits φ π x T z <= (budget z + 3 * slack) * ln (INR T)).
Proof.
  intros worse positive.
  destruct (seldom_untypical slack positive) as [K seldom].
  destruct (typical_plays K z slack worse positive) as (A & κ & ? & κ_positive & plays).
  destruct (for_large_and (for_large_from 1) (for_large_and seldom plays)) as [start late].
  apply (for_large_given (log_grows (INR start + A + 2) slack positive)).
  apply (for_large_weaken (logs_below_power time_diverges 2 κ κ_positive (size Pair))).
  intros T vanishes (? & ? & ?).
  pose proof (budget_nonnegative φ π _ _ _ _ setup z).
  pose (alarmed past y := indicator (ever (misled φ (κ * ln (INR T))) past y)).
  pose (base := INR start + 1 + A + (budget z + slack) * ln (INR T)).
  eapply Rle_trans.
  - apply (plays_above_ceiling z K slack start T (fun past y => base + ln (INR T) ^ 2 * alarmed past y)).
    + lra.
    + now apply late.
    + intros past y.
      assert (0 <= ln (INR T) ^ 2 * alarmed past y) by (apply Rmult_le_pos; [nra|apply indicator_between]).
      unfold base.
      nra.
    + intros z' v past y.
      apply Rplus_le_compat_l, Rmult_le_compat_l, indicator_le; [nra|now right].
    + apply late.
    + intros past y a [started before] drawn played usual.
      destruct (late _ started) as (_ & _ & capped).
      generalize (capped T past y a Logic.eq_refl before drawn played usual) (pos_INR start).
      unfold base, alarmed.
      lra.
  - rewrite expectation_plus, expectation_constant, expectation_scale, log_is_ln by lra.
    enough (ln (INR T) ^ 2 * E T alarmed <= 1) by (unfold base, alarmed in *; lra).
    eapply Rle_trans; [apply Rmult_le_compat_l, rarely_misled; nra|].
    rewrite exp_Ropp, <- Rmult_assoc.
    apply divide_le; [apply exp_pos|lra].
Qed.

Lemma regret_within_budget slack : 0 < slack → for_large (fun T =>
  regret φ π x T / ln (INR T) <= (1 + rounding algorithm) * factor * (∑ z, η z * delta_star φ z) + slack).
Proof.
  intros positive.
  destruct (for_small_some (multiples_vanish (3 * sum (delta_star φ) + 1) slack positive)) as (e & e_positive & small).
  assert (each : ∀ z, for_large (fun T =>
    visits φ π x T z * delta_star φ z <= (budget z + 3 * e) * delta_star φ z * ln (INR T))).
  { intros z.
    destruct (classic (optimal φ z)) as [->|worse]; [apply for_large_always; intros; lra|].
    apply (for_large_weaken (visits_within_budget z e worse e_positive)).
    pose proof (delta_star_nonnegative φ irreducible z).
    intros.
    nra. }
  apply (for_large_weaken (for_large_and (for_large_all _ each) (log_grows (span φ) e e_positive))).
  intros T (bounded%sum_le & _ & ? & ?).
  rewrite <- cumulative_visits, sum_scale_right in bounded.
  rewrite (sum_ext _ (fun z => (1 + rounding algorithm) * factor * (η z * delta_star φ z) + 3 * e * delta_star φ z))
    in bounded by (intros; unfold Typical.budget; ring).
  rewrite sum_add, !sum_scale in bounded.
  change (∑ z, delta_star φ z) with (sum (delta_star φ)) in bounded.
  pose proof (regret_near_delta_star φ π x irreducible T).
  apply (Rmult_lt_compat_r (ln (INR T))) in small; [|easy].
  apply divide_le; lra.
Qed.
End UpperBound.
