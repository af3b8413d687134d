(* On the tied arms, Algorithm 1 as printed has a regret of order at least T^(1/8).

   Suppose that arm 3 has never paid, and that arm 1 leads arm 2 by a little. Then the learner alternates between
   arms 1 and 2, so the lead is a fair walk, and only Estimate plays arm 3. A submartingale shows that this lasts
   until time t with a chance of order at least t^(−7/8). *)

From StructuredRL Require Export Arms Covering Walk.

#[local] Existing Instance three_arms.

Definition mistakes past : R := plays past one + plays past two.
(* Each play of arm 1 or 2 moves this by 1 or −1, with equal chances. *)
Definition lead past : R := (2 * wins past one - plays past one) - (2 * wins past two - plays past two) - 1.

Definition stuck (M : R) past : Prop :=
  wins past three = 0 ∧ -1 <= plays past one - plays past two <= 1 ∧ 0 <= lead past ∧
  plays past three <= mistakes past ∧ plays past three <= M + log (INR (time_of past)) / 24.

Definition margin past : R := barrier (mistakes past) (lead past) - penalty (plays past one) (wins past one).
(* A play of arm 3 fails to pay with chance 1/4, which this factor makes up for. *)
Definition luck past : R := exp (plays past three * ln 4).
Definition worth M past : R := indicator (stuck M past) * (luck past * positive_part (margin past)).

Lemma worth_cases M past :
  worth M past = 0 ∧ ¬ (stuck M past ∧ 0 < margin past) ∨
  worth M past = luck past * margin past ∧ stuck M past ∧ 0 < margin past.
Proof.
  unfold worth, positive_part, Rmax.
  destruct (indicator_cases (stuck M past)) as [[? ->]|[? ->]]; [|left; split; [ring|tauto]].
  destruct (Rlt_dec 0 (margin past)); [right|left]; (split; [destruct Rle_dec; try lra|tauto]).
  replace (margin past) with 0; lra.
Qed.

Lemma luck_positive past : 0 < luck past.
Proof. apply exp_pos. Qed.

Lemma worth_nonnegative M past : 0 <= worth M past.
Proof.
  pose proof (luck_positive past).
  destruct (worth_cases M past) as [[-> _]|(-> & _ & ?)]; nra.
Qed.

Lemma worth_of_stuck M past : stuck M past → luck past * margin past <= worth M past.
Proof.
  pose proof (luck_positive past).
  destruct (worth_cases M past) as [[-> none]|[-> _]]; [|lra].
  intros.
  assert (¬ 0 < margin past) by tauto.
  nra.
Qed.

Lemma lead_is_whole past : 0 < lead past → 1 <= lead past.
Proof.
  assert (∃ n, lead past = IZR n) as [n ->].
  { unfold lead, wins, plays, N_reward, N_pair.
    rewrite !INR_IZR_INZ, <- !mult_IZR, <- !minus_IZR.
    eauto. }
  intros ?%lt_IZR.
  apply IZR_le.
  lia.
Qed.

(* With counts that differ by at most 1, the lead is nearly the difference of the averages, times 2 N_1. *)
Lemma lead_of_averages past : 0 < plays past one → 0 < plays past two → -1 <= plays past one - plays past two <= 1 →
  lead past <= 2 * plays past one * (average past one - average past two) <= lead past + 2.
Proof.
  intros ? ? balanced.
  assert (0 <= average past two <= 1).
  { pose proof (wins_between past two); split; [apply le_divide|apply divide_le]; lra. }
  replace (2 * _ * _) with (lead past + 1 + (plays past two - plays past one) * (2 * average past two - 1))
    by (unfold lead, average; field; lra).
  nra.
Qed.

Lemma log_time_grows a v past : log (INR (time_of past)) <= log (INR (time_of (pulled a v past))).
Proof. apply log_monotone, le_INR, Nat.le_succ_diag_r. Qed.

Section Counterexample.
Variables (F : Feasible) (γ : R) (π : Learner).
Hypotheses (ties : empty_at_ties F) (γ_positive : 0 < γ) (follower : follows (printed F γ) π).

Definition E (T : nat) (f : History → R) : R := expectation tied_arms π here T (fun past _ => f past).

Lemma E_le T f g : (∀ past, length past = T → f past <= g past) → E T f <= E T g.
Proof.
  intros le.
  apply expectation_le.
  auto.
Qed.

Lemma E_step T f : E (S T) f = E T (fun past =>
  𝔼 a ~ π past here, ((1 - arm_mean a) * f (pulled a no past) + arm_mean a * f (pulled a yes past))).
Proof.
  apply (expectation_ext tied_arms π here T).
  intros past y.
  rewrite (always_here y).
  apply mean_ext.
  intros a.
  etransitivity; [apply mean_coin|].
  cbv beta.
  now rewrite !mean_constant.
Qed.

(** * While the learner is stuck *)

Section Stuck.
Variables (M : R) (past : History).
Hypotheses (is_late : late (time_of past)) (is_stuck : stuck M past) (inside : 0 < margin past).
Notation t := (INR (time_of past)).

Lemma stuck_plays_often : t / 8 <= plays past one ∧ t / 8 <= plays past two.
Proof.
  destruct is_late as (_ & _ & _ & ? & _), is_stuck as (_ & ? & _ & ? & _).
  generalize (time_from_plays past) (pow2_ge_0 (log t)).
  unfold mistakes in *.
  lra.
Qed.

Lemma stuck_is_confined :
  0 < penalty (plays past one) (wins past one) < barrier (mistakes past) (lead past) ∧
  barrier (mistakes past) (lead past) <= lead past <= eighth_root t ^ 6.
Proof.
  assert (0 < penalty (plays past one) (wins past one)) by apply exp_pos.
  unfold margin in inside.
  split; [lra|].
  generalize stuck_plays_often (time_from_plays past).
  generalize (wins_between past one) (wins_between past two) (wins_between past three).
  intros.
  apply barrier_confines; [|apply is_stuck|lra].
  rewrite eighth_root_power; unfold mistakes; lra.
Qed.

Lemma stuck_plays a : 0 < π past here a →
  plays past a < log t / 24 ∧ a = three ∨ a ≠ three ∧ plays past a <= plays past one ∧ plays past a <= plays past two.
Proof.
  intros allowed%follower.
  destruct is_late as (? & ? & ? & ? & ? & grown), is_stuck as (unpaid & balanced & _), stuck_plays_often.
  pose proof stuck_is_confined.
  pose proof (pow2_ge_0 (log t)).
  set (ζ := printed_zeta _) in *.
  assert (0 < ζ * log t <= log t / 24).
  { split; [apply Rmult_lt_0_compat|rewrite Rmult_comm; apply Rmult_le_compat_l]; lra. }
  assert (log t * 1 <= log t * log t) by (apply Rmult_le_compat_l; lra).
  assert (ζ * t <= 1 * t) by (apply Rmult_le_compat_r; lra).
  destruct (plays_tied_arm F γ past a allowed ties γ_positive) as [|[rare|]]; fold ζ; [easy|easy| | |lra| |now right].
  - apply Rlt_le_trans with (1 / 4); [lra|].
    apply le_divide, Rnot_lt_le; [lra|].
    intros seldom.
    pose proof penalty_slope_positive.
    assert (exp (penalty_slope * (t / 8)) <= exp (penalty_slope * plays past one)).
    { apply exp_monotone, Rmult_le_compat_l; lra. }
    pose proof (penalty_is_large (plays past one) (wins past one)).
    lra.
  - pose proof (lead_of_averages past ltac:(lra) ltac:(lra) balanced).
    assert (ζ * (t / 8) <= ζ * plays past one) by (apply Rmult_le_compat_l; lra).
    split; [apply Rmult_lt_reg_l with (2 * plays past one)|apply Rmult_le_reg_l with (2 * plays past one)]; lra.
  - left.
    fold ζ in rare.
    destruct (three_actions a) as [->|[->| ->]]; (split; [lra|(easy || lra)]).
Qed.

Lemma worth_after_third_arm : 1 <= M → plays past three < log t / 24 →
  4 * (luck past * margin past) <= worth M (pulled three no past).
Proof.
  intros ? rare.
  eapply Rle_trans, worth_of_stuck.
  - unfold margin, luck, lead, mistakes.
    count_step.
    rewrite Rmult_plus_distr_r, Rmult_1_l, exp_plus, exp_ln; lra.
  - destruct is_late as (? & _ & _ & ? & _), stuck_plays_often.
    assert (log t * 1 <= log t * log t) by (apply Rmult_le_compat_l; lra).
    generalize is_stuck (log_time_grows three no past).
    unfold stuck, lead, mistakes.
    count_step.
    lra.
Qed.

Lemma worth_after_tied_arm a : a ≠ three → plays past a <= plays past one → plays past a <= plays past two →
  2 * (luck past * margin past) <= worth M (pulled a no past) + worth M (pulled a yes past).
Proof.
  intros tied ? ?.
  pose proof stuck_is_confined.
  pose proof (lead_is_whole past ltac:(lra)) as whole.
  assert (stays : ∀ v : Reward, stuck M (pulled a v past)).
  { intros v.
    generalize is_stuck whole (log_time_grows a v past).
    unfold stuck, lead, mistakes.
    destruct (three_actions a) as [->|[->| ->]]; [| |easy]; destruct (no_or_yes v) as [->| ->]; count_step; lra. }
  refine (Rle_trans _ _ _ _ (Rplus_le_compat _ _ _ _ (worth_of_stuck _ _ (stays no)) (worth_of_stuck _ _ (stays yes)))).
  assert (same_luck : ∀ v, luck (pulled a v past) = luck past).
  { intros v.
    unfold luck.
    now destruct (three_actions a) as [->|[->| ->]]; count_step. }
  rewrite !same_luck.
  enough (2 * margin past <= margin (pulled a no past) + margin (pulled a yes past)) as rises.
  { apply (Rmult_le_compat_l (luck past)) in rises; [lra|left; apply luck_positive]. }
  assert (0 < mistakes past).
  { generalize stuck_plays_often (time_from_plays past).
    generalize (wins_between past one) (wins_between past two) (wins_between past three).
    unfold mistakes.
    lra. }
  pose proof (barrier_rises (mistakes past) (lead past) ltac:(easy) ltac:(lra)).
  pose proof (penalty_is_fair (plays past one) (wins past one)).
  assert (moves : ∀ v : Reward, mistakes (pulled a v past) = mistakes past + 1 ∧
    lead (pulled a v past) = if Nat.eqb a v then lead past - 1 else lead past + 1).
  { intros v.
    unfold mistakes, lead.
    destruct (three_actions a) as [->|[->| ->]]; [| |easy]; destruct (no_or_yes v) as [->| ->]; count_step; lra. }
  unfold margin.
  destruct (moves no) as [-> ->], (moves yes) as [-> ->].
  destruct (three_actions a) as [->|[->| ->]]; [| |easy]; count_step; lra.
Qed.

Lemma worth_is_small : luck past * margin past * eighth_root t <= 4 * exp (M * ln 4) * mistakes past.
Proof.
  generalize stuck_plays_often stuck_is_confined (time_from_plays past).
  generalize (wins_between past one) (wins_between past two) (wins_between past three) (log_nonnegative t).
  intros.
  assert (0 < eighth_root t) by apply exp_pos.
  assert (luck past <= exp (M * ln 4) * eighth_root t).
  { unfold eighth_root.
    rewrite <- exp_plus, <- (log_is_ln t) by lra.
    apply exp_monotone.
    assert (0 < ln 4 <= 4 - 1) by (split; [apply ln_positive|apply ln_below_tangent]; lra).
    apply Rle_trans with ((M + log t / 24) * ln 4); [apply Rmult_le_compat_r; [lra|apply is_stuck]|].
    assert (log t * ln 4 <= log t * 3) by (apply Rmult_le_compat_l; lra).
    lra. }
  apply Rle_trans with (exp (M * ln 4) * eighth_root t * eighth_root t ^ 6 * eighth_root t).
  - pose proof (luck_positive past).
    apply Rmult_le_compat_r, Rmult_le_compat; unfold margin in *; lra.
  - enough (eighth_root t ^ 8 <= 4 * mistakes past) as le.
    { apply (Rmult_le_compat_l (exp (M * ln 4))) in le; [lra|left; apply exp_pos]. }
    rewrite eighth_root_power; unfold mistakes; lra.
Qed.
End Stuck.

Lemma worth_rises M T : 1 <= M → late (S T) → E T (worth M) <= E (S T) (worth M).
Proof.
  intros ? is_late.
  rewrite E_step.
  apply E_le.
  intros past <-.
  rewrite <- (mean_constant (π past here) (worth M past)).
  apply mean_le_on_support.
  intros a drawn.
  generalize (worth_nonnegative M (pulled a no past)) (worth_nonnegative M (pulled a yes past)).
  destruct (worth_cases M past) as [[-> _]|(-> & is_stuck & inside)]; [pose proof (arm_mean_inside a); nra|].
  destruct (stuck_plays M past is_late is_stuck inside a drawn) as [[rare ->]|(tied & first & second)].
  - pose proof (worth_after_third_arm M past is_late is_stuck ltac:(easy) rare).
    change (arm_mean three) with (3 / 4).
    lra.
  - pose proof (worth_after_tied_arm M past is_late is_stuck inside a tied first second).
    replace (arm_mean a) with (1 / 2) by now destruct (three_actions a) as [->|[->| ->]].
    lra.
Qed.

(** * The learner can get stuck *)

Definition occurs past : Prop := ∀ f, (∀ other, 0 <= f other) → 0 < f past → 0 < E (length past) f.

Lemma occurs_next past : occurs past → ∃ a, 0 < π past here a ∧ ∀ v, occurs (pulled a v past).
Proof.
  intros before.
  assert (∃ a, 0 < π past here a) as [a drawn].
  { apply not_all_not_ex.
    intros none.
    apply R1_neq_R0.
    rewrite <- (chance_total _ (π past here)).
    apply sum_zero.
    intros a.
    generalize (none a) (chance_nonnegative _ (π past here) a).
    lra. }
  exists a.
  split; [easy|].
  intros v f nonnegative positive.
  cbn [length pulled].
  rewrite E_step.
  pose (after past (a : Action here) := (1 - arm_mean a) * f (pulled a no past) + arm_mean a * f (pulled a yes past)).
  assert (each : ∀ past a, 0 <= after past a).
  { intros other b.
    pose proof (arm_mean_inside b).
    apply Rplus_le_le_0_compat; apply Rmult_le_pos; (apply nonnegative || lra). }
  apply before; [intros; apply mean_at_least, each|].
  eapply Rlt_le_trans, (term_le_mean _ (after past) a), each.
  apply Rmult_lt_0_compat; [easy|].
  generalize (arm_mean_inside a) (nonnegative (pulled a no past)) (nonnegative (pulled a yes past)).
  unfold after.
  destruct (no_or_yes v) as [->| ->]; nra.
Qed.

(* Arm 1 has always paid, arm 3 never, and arm 2 from its third play on. *)
Definition steered past : Prop :=
  wins past one = plays past one ∧ wins past three = 0 ∧
  (wins past two = 0 ∧ (plays past two = 0 ∨ plays past two = 1) ∨
   2 <= plays past two ∧ wins past two = plays past two - 2).

(* Beyond K plays, arm 3 is not played, and arms 1 and 2 take turns. *)
Definition takes_turns K past : Prop :=
  plays past three <= K ∧
  (plays past one <= K ∨ plays past one <= plays past two + 1) ∧
  (plays past two <= K ∨ plays past two <= plays past one + 1).

Lemma steered_next past a : steered past → ∃ v, steered (pulled a v past).
Proof.
  unfold steered.
  destruct (three_actions a) as [->|[->| ->]];
    [exists yes|destruct (Rle_dec 2 (plays past two)); [exists yes|exists no]|exists no]; count_step; lra.
Qed.

Lemma steered_plays past a : late (time_of past) → steered past → 0 < π past here a →
  plays past a < log (INR (time_of past)) ^ 2 + 1 ∨
  a ≠ three ∧ plays past a <= plays past one ∧ plays past a <= plays past two.
Proof.
  intros (? & ? & ? & _) (always & never & mostly) allowed%follower.
  pose proof (plays_rare_arm F γ past a allowed) as rare.
  pose proof (plays_tied_arm F γ past a allowed ties γ_positive) as tied.
  set (ζ := printed_zeta _) in *.
  set (l := log _) in *.
  assert (2 <= ζ * l <= l ^ 2) by nra.
  destruct (Rlt_dec (plays past one) (ζ * l)) as [?%rare|]; [lra|].
  destruct (Rlt_dec (plays past two) (ζ * l)) as [?%rare|]; [lra|].
  assert (average past one = 1) by (unfold average; rewrite always; field; lra).
  assert (average past two = 1 - 2 / plays past two).
  { unfold average.
    replace (wins past two) with (plays past two - 2) by lra.
    field.
    lra. }
  assert (0 < 2 / plays past two) by (apply Rdiv_lt_0_compat; lra).
  assert (ζ * (ζ * l) <= ζ * plays past two) by (apply Rmult_le_compat_l; lra).
  assert (2 / plays past two <= ζ) by (apply divide_le; lra).
  destruct tied as [|[|]]; [lra..|now right].
Qed.

Lemma steering t0 T : (∀ t, (t0 <= t)%nat → late t) → ∀ n, (n <= T)%nat →
  ∃ past, length past = n ∧ occurs past ∧ steered past ∧ takes_turns (INR t0 + log (INR T) ^ 2 + 2) past.
Proof.
  intros is_late.
  generalize (pos_INR t0) (pow2_ge_0 (log (INR T))).
  induction n as [|n IH]; intros early.
  - exists nil.
    split; [easy|split; [now intros f|]].
    unfold steered, takes_turns.
    change (plays nil ?a) with 0.
    change (wins nil ?a) with 0.
    lra.
  - destruct IH as (past & <- & (a & drawn & next)%occurs_next & is_steered & turns); [lia|].
    destruct (steered_next past a is_steered) as [v ?].
    exists (pulled a v past).
    do 3 (split; [auto|]).
    assert (plays past a + 1 <= INR t0 + log (INR T) ^ 2 + 2 ∨
            a ≠ three ∧ plays past a <= plays past one ∧ plays past a <= plays past two) as [|(? & ?)].
    { destruct (Nat.le_ge_cases t0 (time_of past)) as [now_late%is_late|?%le_INR].
      - pose proof (log_squared_monotone (INR (time_of past)) _ (le_INR _ _ early)).
        destruct (steered_plays past a now_late is_steered drawn); [left; lra|now right].
      - pose proof (N_pair_at_most past here (arm a) : plays past a + 1 <= _).
        lra. }
    all: unfold takes_turns in *; clear is_steered.
    all: destruct (three_actions a) as [->|[->| ->]]; count_step; (lra || easy).
Qed.

Lemma gets_stuck : ∃ M T, 1 <= M ∧ 0 < E T (worth M) ∧ ∀ t, (T <= t)%nat → late t.
Proof.
  destruct large_is_late as [t0 is_late].
  destruct (for_large_and (for_large_from t0) (time_diverges (8 * INR t0 + 800))) as [T large].
  destruct (large T (Nat.le_refl _)) as [after long].
  destruct (steering t0 T is_late T (Nat.le_refl _)) as (past & steps & occurring & (always & never & mostly) & turns).
  destruct (is_late T after) as (_ & _ & _ & short & _).
  exists (INR T), T.
  pose proof (pos_INR t0).
  split; [lra|split; [|intros; apply is_late; lia]].
  rewrite <- steps at 1.
  apply occurring; [apply worth_nonnegative|].
  pose proof (time_from_plays past) as time.
  unfold time_of in time.
  rewrite steps, S_INR in time.
  unfold takes_turns in turns.
  assert (balanced : -1 <= plays past one - plays past two <= 1 ∧
                     400 <= mistakes past ∧ plays past three <= mistakes past).
  { unfold mistakes.
    lra. }
  assert (2 <= lead past <= 4) by (unfold lead, mistakes in *; lra).
  eapply Rlt_le_trans, worth_of_stuck.
  - apply Rmult_lt_0_compat; [apply luck_positive|].
    unfold margin.
    rewrite always.
    generalize (barrier_starts (mistakes past) (lead past)) (penalty_is_small (plays past one)) (wins_between past one).
    lra.
  - pose proof (log_nonnegative (INR (time_of past))).
    unfold stuck, mistakes in *.
    lra.
Qed.

(** * The regret *)

Lemma regret_of_mistakes T : regret tied_arms π here T = / 4 * E T mistakes.
Proof.
  pose proof (regret_within_span _ _ _ here tied_arms_solved 0 0 ltac:(intros; lra) π T).
  enough (cumulative tied_arms π here T (gap tied_arms (3 / 4) (fun _ => 0)) = / 4 * E T mistakes) by lra.
  unfold E.
  rewrite <- expectation_scale.
  apply expectation_ext.
  unfold paid, mistakes.
  induction past as [|[z v] earlier IH]; intros y; [unfold plays, N_pair; simpl; lra|].
  destruct (pair_is_arm z) as [a ->].
  cbn [total].
  rewrite IH, gap_of_arm, r_of_arm.
  fold (pulled a v earlier).
  unfold arm_mean.
  destruct (three_actions a) as [->|[->| ->]]; count_step; lra.
Qed.

Theorem regret_is_polynomial : ∃ c, 0 < c ∧ for_large (fun T => c * power (INR T) (1 / 8) <= regret tied_arms π here T).
Proof.
  destruct gets_stuck as (M & T0 & ? & start & is_late).
  assert (lasts : ∀ T, (T0 <= T)%nat → E T0 (worth M) <= E T (worth M)).
  { induction 1 as [|T ? IH]; [apply Rle_refl|].
    apply (Rle_trans _ _ _ IH), worth_rises; auto. }
  pose proof (exp_pos (M * ln 4)).
  exists (E T0 (worth M) / (16 * exp (M * ln 4))).
  split; [apply Rdiv_lt_0_compat; lra|].
  apply (for_large_weaken (for_large_and (for_large_from T0) (time_diverges 0))).
  intros T [after positive].
  rewrite power_positive by easy.
  fold (eighth_root (INR T)).
  assert (0 < eighth_root (INR T) <= eighth_root (INR (S T))).
  { split; [apply exp_pos|].
    apply exp_monotone, Rmult_le_compat_l, ln_monotone; rewrite ?S_INR; lra. }
  assert (eighth_root (INR (S T)) * E T (worth M) <= 4 * exp (M * ln 4) * E T mistakes).
  { unfold E.
    rewrite <- !expectation_scale.
    apply expectation_le.
    intros past _ <-.
    destruct (worth_cases M past) as [[-> _]|(-> & ? & ?)].
    - rewrite Rmult_0_r.
      apply Rmult_le_pos, Rplus_le_le_0_compat; [lra|apply pos_INR..].
    - rewrite Rmult_comm.
      apply worth_is_small; [apply is_late; unfold time_of; lia|easy..]. }
  specialize (lasts T after).
  assert (eighth_root (INR T) * E T0 (worth M) <= eighth_root (INR (S T)) * E T (worth M)).
  { apply Rmult_le_compat; lra. }
  rewrite regret_of_mistakes, Rmult_comm.
  unfold Rdiv.
  rewrite <- Rmult_assoc.
  apply divide_le; lra.
Qed.

Theorem regret_outgrows_log : is_lim_seq (fun T => regret tied_arms π here T / ln (INR T)) p_infty.
Proof.
  destruct regret_is_polynomial as (c & positive & large).
  apply is_lim_seq_spec.
  intros K.
  apply (for_large_given large), (for_large_given (log_diverges 0)), (for_large_given (time_diverges 0)).
  apply (for_large_weaken (logs_below_power time_diverges 1 (1 / 8) ltac:(lra) ((K + 1) / c))).
  intros T small ? ? above.
  rewrite power_positive in above by easy.
  apply Rlt_le_trans with (K + 1), le_divide; [lra|easy|].
  apply (Rmult_lt_compat_l c) in small; [|easy].
  replace ((K + 1) * ln (INR T)) with (c * ((K + 1) / c * ln (INR T) ^ 1)) by (field; lra).
  lra.
Qed.
End Counterexample.

Theorem theorem_4_is_false_holds : theorem_4_is_false.
Proof.
  exists three_arms, tied_arms.
  destruct (un_bound_holds _ unstructured _ tied_arms_is_ergodic some_arm_is_worse) as [below_K_un bounded].
  assert (finite : Rbar_lt (K_un tied_arms) p_infty) by now apply (Rbar_le_lt_trans _ _ _ bounded).
  split; [apply tied_arms_is_bandit|].
  split; [apply tied_arms_meets_hypotheses|].
  split; [exact (Rbar_le_lt_trans _ _ _ below_K_un finite)|].
  split; [easy|].
  intros F γ π x chosen positive follower.
  assert (ties : empty_at_ties F) by (destruct chosen as [->| ->]; auto using F_Phi_empty_at_ties, F_un_empty_at_ties).
  rewrite (always_here x).
  split; [now apply (regret_outgrows_log F γ)|now apply (regret_is_polynomial F γ)].
Qed.
