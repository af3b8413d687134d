(* Estimates are seldom far off: one supermartingale controls them all, at all times and under any learner. *)

From StructuredRL Require Export Counts Divergence.

(** * One law *)

Lemma ln_step_above n : 0 < n → / (n + 1) <= ln (n + 1) - ln n.
Proof.
  intros.
  assert (ln (n / (n + 1)) <= n / (n + 1) - 1) as le by (apply ln_below_tangent, Rdiv_lt_0_compat; lra).
  rewrite ln_quotient in le by lra.
  replace (n / (n + 1) - 1) with (- / (n + 1)) in le by (field; lra).
  lra.
Qed.

(* (1 + 1/k)^k increases with k. *)
Lemma compound_increases k n : 0 <= k <= n → k * (ln (k + 1) - ln k) <= n * (ln (n + 1) - ln n).
Proof.
  intros order.
  destruct (Req_dec k n) as [->|]; [lra|].
  assert (above := ln_step_above n ltac:(lra)).
  assert (0 < / (n + 1)) by (apply Rinv_0_lt_compat; lra).
  destruct (Req_dec k 0) as [->|]; [nra|].
  assert (tangent := ln_below_tangent ((k + 1) / k / ((n + 1) / n)) ltac:(repeat apply Rdiv_lt_0_compat; lra)).
  rewrite !ln_quotient in tangent by (try apply Rdiv_lt_0_compat; lra).
  apply (Rmult_le_compat_l k) in tangent; [|lra].
  replace (k * ((k + 1) / k / ((n + 1) / n) - 1)) with ((n - k) * / (n + 1)) in tangent by (field; lra).
  nra.
Qed.

Lemma size_is_length I : size I = INR (length (elements I)).
Proof.
  unfold size, sum.
  induction (elements I) as [|i l IH]; [easy|].
  cbn [fold_right length].
  rewrite S_INR, IH.
  ring.
Qed.

Section Law.
Context {I : finType} (P : law I).

(* For counts k of total n, this is n kl(k/n, P) − |I| ln(n + 1). *)
Definition score (k : I → R) : R :=
  ∑ i, k i * (ln (k i) - ln (P i)) - sum k * ln (sum k) - size I * ln (sum k + 1).
Definition one_more (k : I → R) (j i : I) : R := k i + if j == i then 1 else 0.

Lemma sum_changed (f g : I → R) j : (∀ i, i ≠ j → g i = f i) → sum g = sum f + (g j - f j).
Proof.
  intros same.
  rewrite <- (sum_single (fun i => g i - f i) j), sum_minus; [change (sum g = sum f + (sum g - sum f)); ring|].
  intros i different%same.
  lra.
Qed.

Lemma sum_one_more k j : sum (one_more k j) = sum k + 1.
Proof.
  rewrite (sum_changed k _ j); unfold one_more; [rewrite eqb_same; ring|].
  intros.
  rewrite eqb_different by auto.
  ring.
Qed.

Lemma score_step k : (∀ i, 0 <= k i) → 𝔼 j ~ P, exp (score (one_more k j)) <= exp (score k).
Proof.
  intros nonnegative.
  pose (n := sum k).
  assert (0 <= n) by now apply sum_nonnegative.
  pose (factor := exp (score k - ln (n + 1) - size I * (ln (n + 1 + 1) - ln (n + 1)))).
  assert (0 < factor) by apply exp_pos.
  apply Rle_trans with (∑ j, (k j + 1) * factor).
  - apply sum_le.
    intros j.
    pose proof (nonnegative j).
    destruct (chance_nonnegative _ P j) as [positive| <-]; [|nra].
    rewrite <- (exp_ln (P j)), <- (exp_ln (k j + 1)) by lra.
    unfold factor.
    rewrite <- !exp_plus.
    apply exp_monotone.
    unfold score.
    rewrite sum_one_more, (sum_changed (fun i => k i * (ln (k i) - ln (P i))) _ j).
    + unfold one_more.
      rewrite eqb_same.
      pose proof (compound_increases (k j) n (conj (nonnegative j) (term_le_sum k j nonnegative))).
      fold n.
      lra.
    + intros.
      unfold one_more.
      now rewrite eqb_different, Rplus_0_r by auto.
  - rewrite sum_scale_right, sum_add.
    fold (size I).
    fold n.
    pose proof (size_nonnegative I).
    assert (small : 0 < / (n + 1)) by (apply Rinv_0_lt_compat; lra).
    assert (bernoulli := poly (length (elements I)) _ small).
    rewrite <- Rpower_pow, <- size_is_length in bernoulli by lra.
    replace (1 + / (n + 1)) with ((n + 1 + 1) / (n + 1)) in bernoulli by (field; lra).
    unfold Rpower in bernoulli.
    rewrite ln_quotient in bernoulli by lra.
    apply Rle_trans with (exp (ln (n + 1)) * exp (size I * (ln (n + 1 + 1) - ln (n + 1))) * factor).
    + apply Rmult_le_compat_r; [lra|].
      rewrite exp_ln by lra.
      assert ((n + 1) * (1 + size I * / (n + 1)) = n + 1 + size I) by (field; lra).
      nra.
    + unfold factor.
      rewrite <- !exp_plus.
      apply exp_monotone.
      lra.
Qed.

Lemma score_ext k k' : (∀ i, k i = k' i) → score k = score k'.
Proof.
  intros same.
  unfold score.
  rewrite (sum_ext k k' same).
  do 2 f_equal.
  apply sum_ext.
  intros.
  now rewrite same.
Qed.

Lemma score_empty : score (fun _ => 0) = 0.
Proof.
  unfold score.
  rewrite !sum_zero, Rplus_0_l, ln_1 by (intros; ring).
  ring.
Qed.

Lemma score_is_kl (Q : law I) n : 0 < n → keeps_support Q P →
  score (fun i => n * Q i) = n * kl Q P - size I * ln (n + 1).
Proof.
  intros positive support.
  unfold score.
  rewrite sum_scale.
  change (∑ i, Q i) with (sum Q).
  rewrite chance_total, Rmult_1_r, (sum_ext _ (fun i => Q i * (n * (ln (Q i / P i) + ln n)))).
  - change (𝔼 i ~ Q, n * (ln (Q i / P i) + ln n) - n * ln n - size I * ln (n + 1) =
            n * kl Q P - size I * ln (n + 1)).
    rewrite mean_scale, mean_plus, mean_constant.
    unfold kl.
    ring.
  - intros i.
    destruct (chance_nonnegative _ Q i) as [seen| <-]; [|ring].
    rewrite ln_mult, ln_quotient by auto.
    ring.
Qed.
End Law.

(** * Any learner *)

Section Deviations.
Context {spaces : Spaces} (φ : MDP) (π : Learner) (x : State).
Notation E := (expectation φ π x).

Definition supermartingale (F : History → State → R) : Prop :=
  ∀ past z, outcome_mean φ z (fun v y => F ((z, v) :: past) y) <= F past (state z).

Lemma expectation_supermartingale F : supermartingale F → ∀ T, E T F <= F nil x.
Proof.
  intros unfair.
  induction T as [|T IH]; [apply Rle_refl|].
  refine (Rle_trans _ _ _ _ IH).
  apply (expectation_le φ π x T).
  intros past y _.
  apply mean_at_most.
  intros a.
  apply (unfair past (at_state y a)).
Qed.

(* Ville's inequality. *)
Lemma maximal_inequality F (A : History → State → Prop) u T :
  supermartingale F → (∀ past y, 0 <= F past y) → (∀ past y, A past y → u <= F past y) →
  u * E T (fun past y => indicator (ever A past y)) <= F nil x.
Proof.
  intros unfair nonnegative large.
  pose (stopped past y := F past y + indicator (ever A past y) * (u - F past y)).
  assert (start : stopped nil x <= F nil x).
  { unfold stopped.
    destruct (indicator_cases (ever A nil x)) as [[[?%large|[]] ->]|[_ ->]]; lra. }
  refine (Rle_trans _ _ _ _ (Rle_trans _ _ _ (expectation_supermartingale stopped _ T) start)).
  - rewrite <- expectation_scale.
    apply expectation_le.
    intros past y _.
    specialize (nonnegative past y).
    unfold stopped.
    destruct (indicator_cases (ever A past y)) as [[_ ->]|[_ ->]]; lra.
  - intros past z.
    unfold stopped at 2.
    destruct (indicator_cases (ever A past (state z))) as [[before ->]|[never ->]].
    + do 2 (apply mean_at_most; intro).
      unfold stopped.
      rewrite indicator_true; [lra|now right].
    + rewrite Rmult_0_l, Rplus_0_r.
      refine (Rle_trans _ _ _ _ (unfair past z)).
      apply mean_le.
      intros v.
      apply mean_le.
      intros y.
      unfold stopped.
      destruct (indicator_cases (ever A ((z, v) :: past) y)) as [[[?%large|?] ->]|[_ ->]]; [lra|easy|lra].
Qed.

(* The evidence that the outcomes of z have given against the true model. *)
Definition evidence past y z : R := score (q φ z) (N_reward past y z) + score (p φ z) (N_move past y z).
Definition alarm past y : R := ∑ z, exp (evidence past y z).

Lemma evidence_elsewhere past z v y z' : z' ≠ z → evidence ((z, v) :: past) y z' = evidence past (state z) z'.
Proof.
  intros different.
  unfold evidence.
  f_equal; apply score_ext; intros; rewrite ?N_reward_step, ?N_move_step, (eqb_different z z') by auto; apply Rplus_0_r.
Qed.

Lemma evidence_step past z :
  outcome_mean φ z (fun v y => exp (evidence ((z, v) :: past) y z)) <= exp (evidence past (state z) z).
Proof.
  pose (rewards := N_reward past (state z) z).
  pose (moves := N_move past (state z) z).
  unfold evidence at 2.
  rewrite Rplus_comm, exp_plus.
  apply Rle_trans with (𝔼 v ~ q φ z, exp (score (p φ z) moves) * exp (score (q φ z) (one_more rewards v))).
  - apply mean_le.
    intros v.
    rewrite Rmult_comm.
    rewrite (mean_ext _ _ (fun y => exp (score (q φ z) (one_more rewards v)) * exp (score (p φ z) (one_more moves y)))).
    + rewrite mean_scale.
      apply Rmult_le_compat_l; [left; apply exp_pos|apply score_step; intros; apply pos_INR].
    + intros y.
      rewrite <- exp_plus.
      unfold evidence.
      do 2 f_equal; apply score_ext; intros; now rewrite ?N_reward_step, ?N_move_step, (eqb_same z).
  - rewrite mean_scale.
    apply Rmult_le_compat_l; [left; apply exp_pos|apply score_step; intros; apply pos_INR].
Qed.

Lemma alarm_supermartingale : supermartingale alarm.
Proof.
  intros past z.
  pose (rest := alarm past (state z) - exp (evidence past (state z) z)).
  apply Rle_trans with (outcome_mean φ z (fun v y => rest + exp (evidence ((z, v) :: past) y z))).
  - do 2 (apply mean_le; intro).
    unfold rest, alarm.
    rewrite (sum_changed (fun z' => exp (evidence past (state z) z')) _ z); [lra|].
    intros.
    now rewrite evidence_elsewhere.
  - rewrite outcome_mean_shift.
    pose proof (evidence_step past z).
    unfold rest.
    lra.
Qed.

Definition dimensions : R := size Reward + size State.

Lemma dimensions_nonnegative : 0 <= dimensions.
Proof. apply Rplus_le_le_0_compat; apply size_nonnegative. Qed.

(* At some pair, N KL(φ_t, φ) exceeds u by a logarithm of the count N. *)
Definition misled u past y : Prop := ∃ ψ z,
  estimated_at past y ψ z ∧ 0 < N_pair past y z ∧ supported φ ψ z ∧
  u + dimensions * ln (N_pair past y z + 1) <= N_pair past y z * KL ψ φ z.

Lemma rarely_misled u T : E T (fun past y => indicator (ever (misled u) past y)) <= size Pair * exp (- u).
Proof.
  assert (positive : ∀ past y z, 0 <= exp (evidence past y z)) by (left; apply exp_pos).
  rewrite exp_Ropp.
  apply le_divide; [apply exp_pos|].
  rewrite Rmult_comm.
  refine (Rle_trans _ _ _ (maximal_inequality alarm _ _ T alarm_supermartingale _ _) _).
  - intros.
    now apply sum_nonnegative.
  - intros past y (ψ & z & estimated & played & [] & large).
    refine (Rle_trans _ _ _ _ (term_le_sum _ z (positive past y))).
    apply exp_monotone.
    destruct (estimate_of_played past y ψ z estimated played) as [moves rewards].
    unfold evidence, KL, dimensions in *.
    rewrite (score_ext (q φ z) _ _ rewards), (score_ext (p φ z) _ _ moves).
    rewrite (score_is_kl (q φ z) (q ψ z)), (score_is_kl (p φ z) (p ψ z)) by assumption.
    lra.
  - apply sum_le.
    intros z.
    change (evidence nil x z) with (score (q φ z) (fun _ => 0) + score (p φ z) (fun _ => 0)).
    rewrite !score_empty, Rplus_0_l, exp_0.
    lra.
Qed.

Lemma information_is_small u past y ψ z : possible φ π past y → ¬ misled u past y →
  estimated_at past y ψ z → 0 < N_pair past y z →
  N_pair past y z * KL ψ φ z < u + dimensions * ln (N_pair past y z + 1).
Proof.
  intros occurs sound estimated played.
  apply Rnot_le_lt.
  contradict sound.
  exists ψ, z.
  eauto using estimate_supported.
Qed.
End Deviations.

(* By Pinsker's inequality, a learner that is not misled needs only O(u) plays for an accurate estimate. *)
Lemma plays_for_accuracy {spaces : Spaces} φ ε : 0 < ε → ∃ A, 0 < A ∧ ∀ π u past y ψ z,
  0 <= u → possible φ π past y → ¬ misled φ u past y → estimated_at past y ψ z →
  A * (u + 1) <= N_pair past y z → accurate φ ε ψ z.
Proof.
  intros positive.
  pose proof dimensions_nonnegative.
  pose (k := ε ^ 2 / 4).
  assert (0 < k) by (unfold k; nra).
  pose (slope := k / (dimensions + 1)).
  assert (0 < slope) by (apply Rdiv_lt_0_compat; lra).
  assert (slope * (dimensions + 1) = k) by (unfold slope; field; lra).
  pose (offset := dimensions * Rabs (slope - ln slope)).
  assert (0 <= offset) by now apply Rmult_le_pos, Rabs_pos.
  assert (0 < (1 + offset) / k) by (apply Rdiv_lt_0_compat; lra).
  exists ((1 + offset) / k).
  split; [easy|].
  intros π u past y ψ z ? occurs sound estimated many.
  assert (played : 0 < N_pair past y z) by nra.
  pose proof (information_is_small φ π u past y ψ z occurs sound estimated played) as small.
  destruct (estimate_supported φ π past y ψ z occurs estimated played) as [moves rewards].
  set (n := N_pair past y z) in *.
  assert (tangent : dimensions * ln (n + 1) <= k * n + offset).
  { pose proof (ln_below_tangent (slope * (n + 1)) ltac:(nra)) as le.
    rewrite ln_mult in le by lra.
    pose proof (Rle_abs (slope - ln slope)).
    apply Rle_trans with (dimensions * (slope * n + Rabs (slope - ln slope))); [apply Rmult_le_compat_l; lra|].
    unfold offset.
    nra. }
  assert (u + offset <= k * n).
  { apply (Rmult_le_compat_l k) in many; [|lra].
    replace (k * ((1 + offset) / k * (u + 1))) with ((1 + offset) * (u + 1)) in many by (field; lra).
    nra. }
  assert (close : KL ψ φ z < 2 * k) by (apply (Rmult_lt_reg_l n); lra).
  generalize (kl_above_distance _ _ moves) (kl_above_distance _ _ rewards).
  unfold KL, k in close.
  clear - close positive moves rewards.
  repeat split; (easy || nra).
Qed.
