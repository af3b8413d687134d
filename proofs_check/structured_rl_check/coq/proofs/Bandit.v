(* The hypotheses of Theorem 1 can be met.

   A safe arm pays 1 with chance 1/2. A risky arm pays 1 with chance 0 in φ, and 3/4 in ψ. The learner tries the
   risky arm about log₄ T times, and keeps to it once it has paid. Its regret is logarithmic in both models. *)

From StructuredRL Require Export Regret Witnesses.

Lemma logarithmic_is_small (u : nat → R) α : 0 < α → (∀ T, 0 <= u T <= 1 + ln (INR T + 1)) →
  is_lim_seq (fun T => u T / power (INR T) α) 0.
Proof.
  intros positive small.
  apply is_lim_seq_spec.
  intros [ε ε_positive].
  assert (slope : 0 < ε * α ^ 2 / 4) by (apply Rdiv_lt_0_compat; [apply Rmult_lt_0_compat|]; nra).
  apply (for_large_weaken (for_large_and (log_grows 1 1 Rlt_0_1) (log_grows 3 _ slope))).
  intros T ((T_large & _ & log_large) & _ & _ & late).
  specialize (small T).
  rewrite power_positive by lra.
  assert (ln (INR T + 1) <= ln (INR T) + 1).
  { pose proof (ln_monotone (INR T + 1) (INR T * 2)) as le.
    rewrite ln_mult in le by lra.
    pose proof (ln_below_tangent 2).
    lra. }
  set (l := ln (INR T)) in *.
  pose proof (exp_pos (α * l)).
  pose proof (square_below_exp (α * l) ltac:(nra)) as square.
  rewrite Rminus_0_r, Rabs_pos_eq by (apply le_divide; lra).
  apply Rmult_lt_reg_r with (exp (α * l)); [easy|].
  unfold Rdiv.
  rewrite Rmult_assoc, Rinv_l by lra.
  apply (Rmult_le_compat_l ε) in square; [|lra].
  apply (Rmult_lt_compat_r l) in late; simpl; lra.
Qed.

#[local] Instance bandit : Spaces.
Proof.
  refine {| state_count := 1; action_count _ := 2%nat; reward_count := 2; reward_value v := if v then 0 else 1 |}.
  - lia.
  - lia.
  - intros []; lra.
Defined.

Definition no : below 2 := @Ordinal 2 0 Logic.eq_refl.
Definition yes : below 2 := @Ordinal 2 1 Logic.eq_refl.
Definition safe : Pair := at_state first_state no.
Definition risky : Pair := at_state first_state yes.

Lemma no_or_yes (i : below 2) : i = no ∨ i = yes.
Proof.
  pose proof (is_below i).
  assert (i = 0 :> nat ∨ i = 1 :> nat)%nat as [|] by lia; [left|right]; now apply same_number.
Qed.

Lemma one_state (x : State) : x = first_state.
Proof.
  apply same_number.
  pose proof (is_below x).
  simpl in *.
  lia.
Qed.

Lemma two_pairs (z : Pair) : z = safe ∨ z = risky.
Proof.
  destruct z as [x a].
  pose proof (one_state x) as ->.
  destruct (no_or_yes a) as [->| ->]; auto.
Qed.

Definition coin (m : R) (valid : 0 <= m <= 1) : law (below 2).
Proof.
  exists (fun i : below 2 => if nat_of_ord i then 1 - m else m).
  - intros i.
    destruct (nat_of_ord i); lra.
  - rewrite (sum_below 2 (fun i => if i then 1 - m else m)).
    simpl.
    ring.
Defined.

Lemma mean_coin m valid f : mean (coin m valid) f = (1 - m) * f no + m * f yes.
Proof.
  pose (term (i : nat) := if i then (1 - m) * f no else m * f yes).
  transitivity (∑ i : below 2, term i).
  - apply sum_ext.
    intros i.
    now destruct (no_or_yes i) as [->| ->].
  - rewrite sum_below.
    simpl.
    ring.
Qed.

Lemma one_half : 0 <= 1 / 2 <= 1.
Proof. lra. Qed.

Definition is_risky (z : Pair) : bool := Nat.eqb (action z) 1.
Definition arms m valid : MDP :=
  {| p _ := certain first_state; q z := if is_risky z then coin m valid else coin (1 / 2) one_half |}.

(* The number of scheduled trials in the first T steps. *)
Fixpoint trials (T : nat) : nat :=
  match T with
  | 0%nat => 0
  | S t => if Rlt_dec (4 ^ trials t) (INR t + 2) then S (trials t) else trials t
  end.
Definition scheduled (T : nat) : bool := if Rlt_dec (4 ^ trials T) (INR T + 2) then true else false.

Definition has_paid : History → bool := List.existsb (fun '(z, v) => is_risky z && Nat.eqb (nat_of_ord v) 1).
Definition takes_risk (past : History) : bool := has_paid past || scheduled (length past).
Definition learner : Learner := fun past _ => certain (if takes_risk past then yes else no).

Lemma next_trials T : trials (S T) = if scheduled T then S (trials T) else trials T.
Proof.
  unfold scheduled.
  simpl.
  now destruct Rlt_dec.
Qed.

Lemma trials_logarithmic T : INR T + 1 <= 4 ^ trials T <= 4 * (INR T + 1).
Proof.
  induction T as [|T IH]; [simpl; lra|].
  rewrite S_INR.
  pose proof (pos_INR T).
  simpl trials.
  destruct Rlt_dec; simpl; lra.
Qed.

Section Arms.
Variables (m : R) (valid : 0 <= m <= 1).
Notation model := (arms m valid).
Notation E := (expectation model learner first_state).

Definition unpaid (past : History) (_ : State) : R := if has_paid past then 0 else 1.

Lemma learner_step F past y : one_step model learner F past y =
  let z := if takes_risk past then risky else safe in 𝔼 v ~ q model z, F ((z, v) :: past) first_state.
Proof.
  rewrite (one_state y).
  unfold one_step, learner.
  rewrite mean_certain.
  destruct (takes_risk past); apply mean_ext; intros; apply (mean_certain first_state).
Qed.

Lemma chance_unpaid T : E T unpaid = (1 - m) ^ trials T.
Proof.
  induction T as [|T IH]; [easy|].
  transitivity ((if scheduled T then 1 - m else 1) * E T unpaid).
  2: { rewrite IH, next_trials.
       destruct (scheduled T); simpl; ring. }
  rewrite <- expectation_scale.
  apply (expectation_same _ _ _ T).
  intros past y steps.
  rewrite learner_step.
  unfold takes_risk, unpaid.
  rewrite steps.
  cbn [has_paid List.existsb].
  fold has_paid.
  destruct (has_paid past), (scheduled T); cbn - [mean coin]; rewrite mean_coin; simpl; ring.
Qed.

Lemma next_cost cost T : cumulative model learner first_state (S T) cost =
  cumulative model learner first_state T cost + E T (fun past _ => cost (if takes_risk past then risky else safe)).
Proof.
  unfold cumulative.
  rewrite <- expectation_plus.
  apply (expectation_ext _ _ _ T).
  intros past y.
  rewrite learner_step, (one_state y).
  unfold paid.
  cbn [total].
  cbv zeta.
  rewrite mean_constant.
  now destruct (takes_risk past).
Qed.

Lemma arms_ergodic : ergodic model.
Proof.
  intros f x y.
  rewrite (one_state x), (one_state y).
  constructor.
Qed.

Lemma arms_value h z : B model h z = (if is_risky z then m else 1 / 2) + h (state z).
Proof.
  unfold B, r.
  cbn [p q arms].
  rewrite mean_certain, (one_state (state z)).
  destruct (is_risky z); rewrite mean_coin; simpl; ring.
Qed.

Let flat (_ : State) := 0.

Lemma arms_gap g z : gap model g flat z = g - if is_risky z then m else 1 / 2.
Proof.
  unfold gap.
  rewrite arms_value.
  ring.
Qed.

Lemma arms_solved : solves model (Rmax m (1 / 2)) flat.
Proof.
  pose proof (Rmax_l m (1 / 2)).
  pose proof (Rmax_r m (1 / 2)).
  split.
  - intros z.
    rewrite arms_gap.
    destruct (is_risky z); lra.
  - apply Rmax_case; [exists (fun _ => yes)|exists (fun _ => no)]; intros x; rewrite arms_gap; simpl; ring.
Qed.

Lemma arms_good :
  (∀ T, cumulative model learner first_state T (gap model (Rmax m (1 / 2)) flat) <= 1 + ln (INR T + 1)) →
  good_on model learner.
Proof.
  intros logarithmic x α positive.
  rewrite (one_state x).
  apply logarithmic_is_small; [easy|].
  intros T.
  pose proof (regret_within_span model _ _ first_state arms_solved 0 0 ltac:(unfold flat; intros; lra) learner T).
  pose proof (cumulative_nonnegative model learner first_state T _ (proj1 arms_solved)).
  specialize (logarithmic T).
  lra.
Qed.
End Arms.

Lemma never : 0 <= 0 <= 1.
Proof. lra. Qed.
Lemma mostly : 0 <= 3 / 4 <= 1.
Proof. lra. Qed.
Notation φ := (arms 0 never).
Notation ψ := (arms (3 / 4) mostly).

(* In φ the learner pays for its trials alone. *)
Lemma good_on_φ : good_on φ learner.
Proof.
  apply arms_good.
  rewrite Rmax_right by lra.
  intros T.
  apply Rle_trans with (INR (trials T) / 2).
  - induction T as [|T IH]; [unfold cumulative, paid; simpl; lra|].
    rewrite next_cost.
    pose (most past y := (if scheduled T then 1 else 1 / 2) + - (1 / 2) * unpaid past y).
    eapply Rle_trans; [apply Rplus_le_compat, (expectation_le _ _ _ _ _ most); [exact IH|]|]; unfold most.
    + intros past y steps.
      rewrite arms_gap.
      unfold takes_risk, unpaid.
      rewrite steps.
      destruct (has_paid past), (scheduled T); simpl; lra.
    + rewrite expectation_plus, expectation_constant, expectation_scale, chance_unpaid, next_trials.
      rewrite Rminus_0_r, pow1.
      destruct (scheduled T); rewrite ?S_INR; lra.
  - pose proof (pos_INR T).
    pose proof (pos_INR (trials T)).
    destruct (trials_logarithmic T) as [lower upper].
    apply ln_monotone in upper; [|lra].
    rewrite ln_pow, ln_mult in upper by lra.
    pose proof (ln_below_tangent (/ 4)) as log_four.
    rewrite ln_Rinv in log_four by lra.
    assert (0 <= ln (INR T + 1)) by (rewrite <- ln_1; apply ln_monotone; lra).
    assert (3 / 4 <= ln 4) by lra.
    nra.
Qed.

(* In ψ the risky arm has not paid by step T with a chance of at most 1 / (T + 1). *)
Lemma good_on_ψ : good_on ψ learner.
Proof.
  apply arms_good.
  rewrite Rmax_left by lra.
  induction T as [|T IH]; [unfold cumulative, paid; simpl; rewrite Rplus_0_l, ln_1; lra|].
  rewrite next_cost, S_INR.
  pose proof (pos_INR T).
  pose (most past y := / 4 * unpaid past y).
  eapply Rle_trans; [apply Rplus_le_compat, (expectation_le _ _ _ _ _ most); [exact IH|]|]; unfold most.
  - intros past y _.
    rewrite arms_gap.
    unfold takes_risk, unpaid.
    destruct (has_paid past), (scheduled (length past)); simpl; lra.
  - rewrite expectation_scale, chance_unpaid.
    replace (1 - 3 / 4) with (/ 4) by lra.
    rewrite pow_inv.
    pose proof (ln_below_tangent ((INR T + 1) / (INR T + 1 + 1)) ltac:(apply Rdiv_lt_0_compat; lra)) as tangent.
    rewrite ln_quotient in tangent by lra.
    replace (_ / _ - 1) with (- / (INR T + 2)) in tangent by (field; lra).
    enough (/ 4 * / 4 ^ trials T <= / (INR T + 2)) by lra.
    pose proof (trials_logarithmic T).
    rewrite <- Rinv_mult.
    apply Rinv_le_contravar; lra.
Qed.

Theorem hypotheses_can_be_met_holds : hypotheses_can_be_met.
Proof.
  exists bandit, (fun model => model = φ ∨ model = ψ), φ, learner.
  pose proof (arms_ergodic 0 never) as irreducible.
  pose proof (arms_solved 0 never) as solution.
  rewrite Rmax_right in solution by lra.
  split; [auto|].
  split; [easy|].
  split; [intros model [->| ->] _; auto using good_on_φ, good_on_ψ|].
  assert (gaps : ∀ z, delta_star φ z = if is_risky z then 1 / 2 else 0).
  { intros z.
    rewrite (delta_star_solved φ _ _ irreducible solution), arms_gap.
    destruct (is_risky z); ring. }
  apply Rbar_lt_le_trans with (∑ _ : below 1, 1 / 8); [rewrite sum_constant; simpl; lra|].
  apply (lower_end_holds _ _ φ (below 1) (fun _ => ψ)); [easy| |intros; lra|].
  - intros _.
    split; [auto|].
    split; [|split].
    + intros z.
      split; [easy|].
      intros v.
      destruct (two_pairs z) as [->| ->], (no_or_yes v) as [->| ->]; simpl; lra.
    + intros z.
      unfold optimal.
      rewrite gaps.
      destruct (two_pairs z) as [->| ->]; [easy|simpl; lra].
    + exists risky.
      unfold suboptimal, optimal, challenges.
      rewrite gaps, arms_value, (g_star_solved φ _ _ _ solution).
      simpl.
      lra.
  - intros z.
    rewrite sum_constant, gaps.
    destruct (two_pairs z) as [->| ->].
    + rewrite KL_same by easy.
      simpl.
      lra.
    + unfold KL.
      rewrite kl_same by easy.
      change (q φ risky) with (coin 0 never).
      unfold kl.
      rewrite mean_coin.
      simpl.
      pose proof (ln_below_tangent ((1 - 0) / (1 - 3 / 4))).
      lra.
Qed.
