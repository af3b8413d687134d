(* On a typical history, and late enough, the pairs of C_t hold an optimal policy of the true model. The repaired
   algorithm then plays a suboptimal pair only as often as its true rate asks. *)

From StructuredRL Require Export Decoupling Deviations Windows.

Lemma estimation_level_is_small slack : 0 < slack →
  for_large (fun t => ∀ u, u <= INR t → estimation_level u <= slack * ln (INR t)).
Proof.
  intros positive.
  pose (turn := exp (/ slack)).
  apply (for_large_weaken (log_grows turn slack positive)).
  intros t (? & ? & ?) u below%log_monotone.
  rewrite (log_is_ln (INR t)) in below by lra.
  pose proof (log_nonnegative (log u)).
  pose proof (log_nonnegative u).
  apply divide_le; [lra|].
  destruct (Rle_lt_dec (log u) turn) as [|large]; [nra|].
  assert (/ slack <= log (log u)).
  { rewrite <- (ln_exp (/ slack)).
    apply ln_monotone; [apply exp_pos|].
    apply (Rle_trans _ (log u)), Rmax_r.
    now left. }
  pose proof (Rinv_r slack ltac:(lra)).
  assert (1 <= slack * (1 + log (log u))) by nra.
  nra.
Qed.

Lemma log_below_its_square C : for_large (fun t => 1 < INR t ∧ 2 < ln (INR t) ∧ C * ln (INR t) < ln (INR t) ^ 2).
Proof.
  apply (for_large_weaken (for_large_and (log_grows 2 1 Rlt_0_1) (log_diverges C))).
  intros t ?.
  nra.
Qed.

Section Typical.
Context {spaces : Spaces} (φ : MDP) (π : Learner).

(* The history can occur, no estimate was ever u-misled, and no state was ever left for L steps. *)
Definition typical u L past y : Prop :=
  possible φ π past y ∧ ¬ ever (misled φ u) past y ∧ ¬ ever (long_absence L) past y.

Lemma typical_earlier u L z v past y : typical u L ((z, v) :: past) y → typical u L past (state z).
Proof.
  unfold typical.
  simpl.
  tauto.
Qed.

Lemma ever_weaken (A A' : History → State → Prop) : (∀ past y, A past y → A' past y) →
  ∀ past y, ever A past y → ever A' past y.
Proof.
  intros implies.
  induction past as [|[z v] earlier IH]; simpl; intuition.
Qed.

Lemma typical_weaken u L u' L' past y : u <= u' → L <= L' → typical u L past y → typical u' L' past y.
Proof.
  intros ? ? (occurs & sound & short).
  repeat split; [easy|contradict sound; revert sound|contradict short; revert short]; apply ever_weaken.
  - intros ? ? (ψ & z & ? & ? & ? & ?).
    exists ψ, z.
    do 3 (split; [easy|]).
    lra.
  - intros ? ? [x ?].
    exists x.
    lra.
Qed.

Lemma typical_ever u L A past : ∀ y, typical u L past y → ever A past y → ∃ before x, typical u L before x ∧ A before x.
Proof.
  induction past as [|[z v] earlier IH]; intros y usual [now|before]; [eauto|easy|eauto|].
  now apply (IH (state z)); [apply typical_earlier in usual|].
Qed.

Lemma typical_not_misled u L past y : typical u L past y → ¬ misled φ u past y.
Proof. now intros (_ & sound & _) ?%(ever_now (misled φ u)). Qed.

(** * One step, late in a typical history *)

Variables (algorithm : Algorithm) (rule : Rule) (η : Pair → R) (factor : R).

(* What the upper bound asks. The rule tends to the rates η, and γ_t / log t to at most the factor. *)
Record attains : Prop := {
  is_followed : follows algorithm π;
  has_repair : is_repaired algorithm = true;
  has_rule : decouples (F_t algorithm) (rate_by rule);
  rule_is_sound : sound φ rule;
  rule_converges : tends_to φ rule η;
  limit_nonnegative : ∀ z, 0 <= η z;
  rounding_nonnegative : 0 <= rounding algorithm;
  zeta_nonnegative : ∀ t, 0 <= zeta_t algorithm t;
  zeta_vanishes : is_lim_seq (zeta_t algorithm) 0;
  gamma_positive : ∀ t, 0 < gamma_t algorithm t;
  gamma_is_high : for_large (fun t => ln (INR t) + (2 * dimensions + 3) * ln (ln (INR t)) <= gamma_t algorithm t);
  factor_nonnegative : 0 <= factor;
  gamma_is_low : ∀ slack, 0 < slack → for_large (fun t => gamma_t algorithm t <= (factor + slack) * ln (INR t)) }.

Hypotheses (irreducible : ergodic φ) (setup : attains).

Lemma gamma_pays_for_estimate K :
  for_large (fun t => ln (INR t) + K + dimensions * ln (ln (INR t) ^ 2 + 1) <= gamma_t algorithm t).
Proof.
  apply (for_large_given (gamma_is_high setup)), (for_large_given (log_diverges 1)).
  apply (for_large_weaken (log_log_diverges ((K + dimensions * ln 2) / 3))).
  intros t ? ? ?.
  assert (ln (ln (INR t) ^ 2 + 1) <= ln 2 + (ln (ln (INR t)) + ln (ln (INR t)))) as le.
  { rewrite <- !ln_mult by nra.
    apply ln_monotone; nra. }
  apply (Rmult_le_compat_l _ _ _ dimensions_nonnegative) in le.
  lra.
Qed.

(* P holds of each action that the learner may draw, late in a typical history. *)
Definition late_steps (K : R) (P : nat → History → ∀ x, Action x → Prop) : Prop :=
  for_large (fun t => ∀ past x a, time_of past = t → typical (ln (INR t) + K) (4 * ln (INR t) ^ 2) past x →
    0 < π past x a → P t past x a).

Lemma late_estimates K ε : 0 < ε → for_large (fun t => ∀ past x ψ z, time_of past = t →
  typical (ln (INR t) + K) (4 * ln (INR t) ^ 2) past x → is_estimate algorithm past x ψ →
  C_t past x z → accurate φ ε ψ z).
Proof.
  intros positive.
  destruct (plays_for_accuracy φ ε positive) as (A & ? & enough).
  apply (for_large_given C_t_is_well_sampled), (for_large_given (log_diverges (Rabs K))).
  apply (for_large_weaken (log_below_its_square (24 * A))).
  intros t (_ & ? & ?) []%Rabs_def2 sampled past x ψ z now usual estimated inside.
  specialize (sampled past x z now (proj2 (proj2 usual)) inside).
  assert (lately : estimated_lately past x ψ z).
  { destruct (estimated z) as [|(_ & _ & ?)]; [|easy].
    apply ever_now.
    pose proof (N_pair_nonnegative past x z).
    split; [lra|easy]. }
  destruct (typical_ever _ _ _ _ _ usual lately) as (before & y & also_usual & ? & ?).
  apply (enough π (ln (INR t) + K) before y);
    [lra|apply also_usual|now apply typical_not_misled in also_usual|easy|nra].
Qed.

(* The action is selected from an estimate that is accurate on C_t, and current elsewhere. *)
Definition informed ε past x (s : Setting) : Prop :=
  C_of s = C_t past x ∧ 0 <= zeta_of s <= ε ∧ well_estimated φ ε (C_t past x) (phi_of s) (g_of s) (h_of s) ∧
  ∀ z, ¬ C_t past x z → estimated_at past x (phi_of s) z.

Lemma late_steps_are_informed K ε : 0 < ε →
  late_steps K (fun _ past x a => ∃ s, informed ε past x s ∧ selects algorithm past x s a).
Proof.
  intros positive.
  destruct (for_small_some (accurate_is_solvable φ irreducible)) as (ε' & also_positive & solvable).
  pose proof (zeta_vanishes setup) as vanishes.
  apply is_lim_seq_spec in vanishes.
  apply (for_large_given (vanishes (mkposreal ε positive))), (for_large_given (late_estimates K ε' also_positive)).
  apply (for_large_weaken (late_estimates K ε positive)).
  intros t close close' [small _]%Rabs_def2 past x a <- usual (ψ & estimated & allowed)%(is_followed setup).
  destruct allowed as (g & h & solution & selected); [apply solvable; eauto using C_t_nonempty|].
  eexists.
  split; [|exact selected].
  split; [easy|].
  split; [split; [apply setup|simpl in *; lra]|].
  split; [split; eauto|].
  intros z outside.
  now destruct (estimated z).
Qed.

(* The pair z lies outside C, and truly improves on the solution of every accurate estimate. *)
Definition improves ε (C : Pair → Prop) z : Prop :=
  ¬ C z ∧ ∀ ψ g h, well_estimated φ ε C ψ g h → gap φ g h z < 0.

(* The estimate of such a pair is far off or its gap is 0, so its rate asks for more plays than it has. *)
Lemma improvement_is_urgent K ε : 0 < ε → late_steps K (fun t past x a =>
  ∀ b, improves ε (C_t past x) (at_state x b) → N_pair past x (at_state x a) < log (INR t) ^ 2 + 1).
Proof.
  intros positive.
  apply (for_large_given (gamma_pays_for_estimate K)), (for_large_given (log_grows 0 1 Rlt_0_1)).
  apply (for_large_weaken (late_steps_are_informed K ε positive)).
  intros t step (? & _) high past x a <- usual drawn b [outside better].
  destruct (step past x a Logic.eq_refl usual drawn) as (s & (same & [threshold _] & fits & current) & selected).
  eapply Rlt_le_trans; [|apply Rplus_le_compat_r, log_squared_monotone, (N_state_at_most past x x)].
  apply (selects_rare_pair algorithm _ (has_rule setup) (rounding_nonnegative setup) s threshold past x
           (gamma_positive setup _) (has_repair setup) a b selected);
    [now rewrite same|exact (outside_C_t _ _ _ outside)|].
  set (z := at_state x b) in *.
  intros played gapped.
  specialize (current z outside).
  pose proof (proj1 (has_rule setup s threshold) z gapped) as nonnegative.
  assert (covers : 1 <= rate_by rule s z * KL (phi_of s) φ z).
  { apply (rule_is_sound setup); [exact (estimate_supported φ π _ _ _ _ (proj1 usual) current played)| |
      now apply (better (phi_of s))].
    destruct (delta_of_cases s z); unfold gap_of in *; lra. }
  assert (N_pair past x z * KL (phi_of s) φ z < gamma_t algorithm (time_of past)).
  { pose proof (typical_not_misled _ _ _ _ usual) as sound.
    apply (Rlt_le_trans _ _ _ (information_is_small φ π _ _ _ _ _ (proj1 usual) sound current played)).
    eapply Rle_trans, high.
    apply Rplus_le_compat_l, Rmult_le_compat_l, ln_monotone; [apply dimensions_nonnegative|lra|].
    apply outside_C_t_rare in outside.
    rewrite log_is_ln in outside; lra. }
  destruct nonnegative as [|zero]; [nra|].
  rewrite <- zero in covers.
  lra.
Qed.

Definition budget z : R := (1 + rounding algorithm) * factor * η z.

Lemma budget_nonnegative z : 0 <= budget z.
Proof.
  pose proof (rounding_nonnegative setup).
  repeat apply Rmult_le_pos; [lra|apply setup..].
Qed.

Lemma room_in_budget z slack : 0 < slack →
  ∃ e, 0 < e ∧ (1 + rounding algorithm) * (η z + e) * (factor + e) <= budget z + slack.
Proof.
  intros positive.
  pose proof (rounding_nonnegative setup).
  destruct (for_small_some (for_small_and (multiples_vanish 1 1 Rlt_0_1)
    (multiples_vanish ((1 + rounding algorithm) * (η z + factor + 1)) slack positive))) as (e & ? & ? & ?).
  exists e.
  split; [easy|].
  assert ((1 + rounding algorithm) * (e * e) <= (1 + rounding algorithm) * e) by (apply Rmult_le_compat_l; nra).
  unfold budget.
  lra.
Qed.

(* Once C_t holds an optimal policy, a suboptimal pair is played within its budget, or while its estimate is poor. *)
Lemma suboptimal_plays K z slack : suboptimal φ z → 0 < slack → ∃ A, 0 < A ∧ late_steps K (fun t past x a =>
  at_state x a = z → holds_optimal_policy φ (C_t past x) →
  N_pair past x z <= (budget z + slack) * ln (INR t) ∨
  ¬ C_t past x z ∧ ∀ u, 0 <= u → ¬ misled φ u past x → N_pair past x z < A * (u + 1)).
Proof.
  intros worse positive.
  destruct (room_in_budget z slack positive) as (e & e_positive & room).
  destruct (for_small_some (rule_converges setup z e worse e_positive)) as (ε & ε_positive & converges).
  destruct (plays_for_accuracy φ ε ε_positive) as (A & ? & enough).
  exists A.
  split; [easy|].
  apply (for_large_given (gamma_is_low setup e e_positive)), (for_large_given (log_grows 0 1 Rlt_0_1)).
  apply (for_large_given (estimation_level_is_small slack positive)).
  apply (for_large_weaken (late_steps_are_informed K ε ε_positive)).
  intros t step level (_ & ? & _) low past x a <- usual drawn played good.
  destruct (step past x a Logic.eq_refl usual drawn) as (s & (_ & threshold & fits & current) & selected).
  destruct (classic (accurate φ ε (phi_of s) z)) as [close|far]; [left|right].
  - destruct (converges _ _ (zeta_of s) _ _ good fits close) as [above rate]; [easy..|].
    assert (gapped : 0 < delta_of s z) by (destruct (delta_of_cases s z); unfold gap_of in *; lra).
    pose proof (selects_only_wanted algorithm _ (has_rule setup) (rounding_nonnegative setup) s (proj1 threshold) past x
                  (gamma_positive setup _) (has_repair setup) a selected) as wanted.
    rewrite played in wanted.
    destruct (wanted gapped) as [estimated|explored].
    + generalize (level _ (N_state_at_most past x x)) (budget_nonnegative z).
      nra.
    + generalize (rounding_nonnegative setup) (gamma_positive setup (time_of past)).
      intros.
      pose proof (proj1 (has_rule setup s (proj1 threshold)) z gapped).
      apply (Rle_trans _ _ _ explored).
      apply Rle_trans with ((1 + rounding algorithm) * (η z + e) * ((factor + e) * ln (INR (time_of past)))); [|nra].
      apply Rmult_le_compat; [nra|lra|apply Rmult_le_compat_l; [lra|easy]|easy].
  - assert (outside : ¬ C_t past x z) by (contradict far; now apply fits).
    split; [easy|].
    intros u ? sound.
    apply Rnot_le_lt.
    contradict far.
    apply (enough π u past x); auto.
    apply usual.
Qed.

Lemma frequent_plays_are_optimal K : late_steps K (fun t past x a =>
  holds_optimal_policy φ (C_t past x) → log (INR t) ^ 2 <= N_pair past x (at_state x a) → optimal φ (at_state x a)).
Proof.
  enough (each : ∀ z, late_steps K (fun t past x a => at_state x a = z →
    holds_optimal_policy φ (C_t past x) → log (INR t) ^ 2 <= N_pair past x z → optimal φ z)).
  { apply (for_large_weaken (for_large_all _ each)).
    intros t all past x a ? ? ?.
    now apply (all _ past x a). }
  intros z.
  destruct (classic (optimal φ z)) as [|worse]; [now exists 0%nat|].
  destruct (suboptimal_plays K z 1 worse Rlt_0_1) as (A & _ & plays).
  apply (for_large_weaken (for_large_and plays (log_below_its_square (budget z + 1)))).
  intros t (bounded & ? & _ & ?) past x a <- usual drawn played good frequent.
  destruct (bounded past x a Logic.eq_refl usual drawn played good) as [|[?%outside_C_t_rare _]]; [|lra].
  rewrite log_is_ln in frequent; lra.
Qed.

(** * The well-sampled pairs hold an optimal policy *)

Lemma same_pairs_same_estimates ε C C' ψ g h : (∀ z, C z ↔ C' z) →
  well_estimated φ ε C' ψ g h → well_estimated φ ε C ψ g h.
Proof.
  intros same (close & bounds & tight).
  split; [|split]; [intros z ?%same; auto..|].
  intros x.
  destruct (tight x) as (a & ?%same & ?).
  eauto.
Qed.

Lemma windows_fit : for_large (fun t => ∀ L, L = ln (INR t) ^ 2 + 1 →
  (L + 1) * (size Pair * (2 * L + 3)) + L + 1 <= INR t / 2).
Proof.
  pose proof (size_nonnegative Pair).
  apply (for_large_given (log_below_its_square 1)).
  apply (for_large_weaken (logs_below_itself time_diverges 4 (2 * (21 * size Pair + 4)))).
  intros t small (_ & ? & ?) L ->.
  replace (ln (INR t) ^ 4) with (ln (INR t) ^ 2 * ln (INR t) ^ 2) in small by ring.
  assert (1 <= ln (INR t) ^ 2) by lra.
  set (square := ln (INR t) ^ 2) in *.
  assert (square <= square * square) by nra.
  assert (size Pair * ((square + 2) * (2 * square + 5)) <= size Pair * (21 * (square * square)))
    by (apply Rmult_le_compat_l; nra).
  lra.
Qed.

(* A history that is typical for the time t is nearly so for every time from t / 2 on. *)
Lemma typical_from_half K t s past y : 1 < INR s → 2 < ln (INR s) → (0 < t <= 2 * s)%nat →
  typical (ln (INR t) + K) (ln (INR t) ^ 2 + 1) past y → typical (ln (INR s) + (K + 1)) (4 * ln (INR s) ^ 2) past y.
Proof.
  intros ? ? [started%le_INR half%le_INR].
  rewrite mult_INR in half.
  simpl in started, half.
  assert (0 <= ln (INR t)) by (rewrite <- ln_1; apply ln_monotone; lra).
  assert (ln (INR t) <= ln 2 + ln (INR s)) by (rewrite <- ln_mult by lra; apply ln_monotone; lra).
  pose proof (ln_below_tangent 2 ltac:(lra)).
  assert (ln (INR t) ^ 2 <= (1 + ln (INR s)) ^ 2) by (apply pow_incr; lra).
  apply typical_weaken; [lra|].
  nra.
Qed.

(* In a quiet window no pair is urgent, and all the pairs that are played have many plays. *)
Lemma late_window K ε : 0 < ε → for_large (fun t => ∀ past y, time_of past = t →
  typical (ln (INR t) + K) (ln (INR t) ^ 2 + 1) past y →
  ∃ C, ∀ x, ∃ a, C_t past y (at_state x a) ∧ (∃ ψ g h, well_estimated φ ε C ψ g h) ∧
    (∀ b, ¬ improves ε C (at_state x b)) ∧ (holds_optimal_policy φ C → optimal φ (at_state x a))).
Proof.
  intros positive.
  apply (for_large_given windows_fit), (for_large_given (log_grows 0 1 Rlt_0_1)).
  apply (for_large_given (for_large_from_half (log_below_its_square 0))).
  apply (for_large_given (for_large_from_half (late_steps_are_informed (K + 1) ε positive))).
  apply (for_large_given (for_large_from_half (improvement_is_urgent (K + 1) ε positive))).
  apply (for_large_weaken (for_large_from_half (frequent_plays_are_optimal (K + 1)))).
  intros t frequent urgent step large [started _] room past y now usual.
  destruct (timeline_exists past y) as (H & X & line & last & present).
  change (S (length past) = t) in now.
  set (n := length past) in *.
  rewrite <- last, <- present in usual |- *.
  pose proof (timeline_inherits H X n line _ (typical_earlier _ _) usual) as always.
  assert (half : (2 * Nat.div2 n <= n <= 2 * Nat.div2 n + 1)%nat).
  { pose proof (Nat.div2_odd n).
    destruct (Nat.odd n); simpl in *; lia. }
  assert (level : ∀ s, (s <= t)%nat → log (INR s) ^ 2 <= ln (INR t) ^ 2).
  { intros s ?%le_INR.
    rewrite <- (log_is_ln (INR t)) by lra.
    now apply log_squared_monotone. }
  destruct (quiet_window H X n line (ln (INR t) ^ 2 + 1) (Nat.div2 n)) as [C window]; [lia| |apply usual| |].
  { generalize (level (S n) ltac:(lia)).
    lra. }
  { generalize (le_INR _ _ (proj1 half)) (f_equal INR now).
    rewrite mult_INR, (S_INR n).
    specialize (room _ Logic.eq_refl).
    change (INR 2) with (1 + 1).
    lra. }
  exists C.
  intros x.
  destruct (window x) as (s & a & v & ? & <- & next & many & same).
  assert (late : (t <= 2 * S s)%nat) by lia.
  assert (time := timeline_time H X n line s ltac:(lia)).
  assert (drawn : 0 < π (H s) (X s) a).
  { destruct (always (S s)) as [occurs _]; [lia|].
    rewrite next in occurs.
    apply occurs. }
  assert (then_usual := always s ltac:(lia)).
  apply (typical_from_half K t (S s)) in then_usual; [|now apply large..|lia].
  pose proof (level (S s) ltac:(lia)).
  exists a.
  repeat split.
  - left.
    generalize (timeline_counts H X n line (at_state (X s) a) s ltac:(lia)) (level t (le_n t)).
    pose proof (N_state_at_most (H n) (X n) (X s)) as visits%log_squared_monotone.
    rewrite (timeline_time H X n line n (le_n n)), now in visits.
    change (state (at_state (X s) a)) with (X s).
    lra.
  - destruct (step _ late _ _ a time then_usual drawn) as (setting & (_ & _ & fits & _) & _).
    eauto using same_pairs_same_estimates.
  - intros b [outside better].
    enough (N_pair (H s) (X s) (at_state (X s) a) < log (INR (S s)) ^ 2 + 1) by lra.
    apply (urgent _ late _ _ a time then_usual drawn b).
    split; [now rewrite <- same|eauto using same_pairs_same_estimates].
  - intros good.
    apply (frequent _ late _ _ a time then_usual drawn); [|lra].
    intros x.
    destruct (good x) as (z & ? & ?%same & ?).
    eauto.
Qed.

Lemma C_t_holds_optimal_policy K : for_large (fun t => ∀ past y, time_of past = t →
  typical (ln (INR t) + K) (ln (INR t) ^ 2 + 1) past y → holds_optimal_policy φ (C_t past y)).
Proof.
  destruct (for_small_some (witness_exists φ irreducible)) as (ε & positive & witness).
  apply (for_large_weaken (late_window K ε positive)).
  intros t late past y now usual x.
  destruct (late past y now usual) as [C window].
  destruct (window x) as (a & inside & (ψ & g & h & fits) & _ & best).
  exists (at_state x a).
  do 2 (split; [easy|]).
  apply best, NNPP.
  intros poor.
  destruct (witness C ψ g h poor fits) as ([x' b] & improvement).
  destruct (window x') as (? & _ & _ & none & _).
  now apply (none b).
Qed.
End Typical.
