(* Theorem 4 with the repair, and the learner that makes Theorem 1 tight. *)

From StructuredRL Require Export Bandit UpperBound.

Lemma limsup_at_most (u : nat → R) (k : R) :
  (∀ slack, 0 < slack → for_large (fun T => u T <= k + slack)) → limsup T, u T ≤ k.
Proof.
  intros bounded.
  assert (larger : ∀ slack, 0 < slack → limsup T, u T ≤ k + slack).
  { intros slack ?.
    rewrite <- LimSup_seq_const.
    now apply LimSup_le, bounded. }
  destruct LimSup_seq as [l| |]; simpl in *; [|now apply (larger 1); lra|easy].
  specialize (larger ((l - k) / 2)).
  lra.
Qed.

Lemma limit_from_both_sides (u : nat → R) (k : R) : k ≤ liminf T, u T → limsup T, u T ≤ k → is_lim_seq u k.
Proof.
  intros lower upper.
  pose proof (LimSup_LimInf_seq_le (fun T => u T)) as ordered.
  apply is_LimSup_LimInf_lim_seq.
  - rewrite (Rbar_le_antisym _ _ (Rbar_le_trans _ _ _ lower ordered) upper).
    exact (proj2_sig (ex_LimSup_seq _)).
  - rewrite (Rbar_le_antisym _ _ lower (Rbar_le_trans _ _ _ ordered upper)).
    exact (proj2_sig (ex_LimInf_seq _)).
Qed.

(** * The printed schedules *)

Theorem printed_zeta_vanishes_holds : printed_zeta_vanishes.
Proof.
  assert (positive : ∀ t, 0 < printed_zeta t).
  { intros t.
    pose proof (log_nonnegative (log (INR t))).
    apply Rdiv_lt_0_compat; lra. }
  split; [now left|].
  apply is_lim_seq_spec.
  intros [ε ε_positive].
  apply (for_large_weaken (for_large_and (log_below_its_square 0) (log_log_diverges (/ ε)))).
  intros t ((? & ? & _) & ?).
  rewrite Rminus_0_r, Rabs_pos_eq by now left.
  unfold printed_zeta.
  rewrite (log_is_ln (INR t)), log_is_ln by lra.
  pose proof (Rinv_0_lt_compat ε ε_positive).
  simpl.
  rewrite <- (Rinv_inv ε).
  unfold Rdiv.
  rewrite Rmult_1_l.
  apply Rinv_lt_contravar; nra.
Qed.

Lemma printed_gamma_positive γ t : 0 < γ → 0 < printed_gamma γ t.
Proof.
  pose proof (log_nonnegative (INR t)).
  unfold printed_gamma.
  nra.
Qed.

Section Attainment.
Context {spaces : Spaces}.

Lemma repaired_attains φ π F rule η γ ζ β lazily :
  decouples F (rate_by rule) → sound φ rule → tends_to φ rule η → (∀ z, 0 <= η z) →
  0 < γ → (∀ t, 0 <= ζ t) → is_lim_seq ζ 0 → 0 <= β → follows (repaired F γ ζ β lazily) π →
  attains φ π (repaired F γ ζ β lazily) rule η (1 + γ).
Proof.
  intros ? ? ? ? positive ? ? ? ?.
  constructor; try assumption; cbn [gamma_t repaired];
    [easy|auto using printed_gamma_positive| |lra|intros slack slack_positive].
  - apply (for_large_given (log_grows 0 1 Rlt_0_1)).
    apply (for_large_weaken (logs_below_itself log_diverges 1 ((2 * dimensions + 3) / γ))).
    intros t small%(Rmult_lt_compat_l γ) (? & _); [|easy].
    replace (γ * (_ * _)) with ((2 * dimensions + 3) * ln (ln (INR t))) in small by (field; lra).
    unfold printed_gamma.
    rewrite log_is_ln; lra.
  - apply (for_large_weaken (log_grows (1 + γ) slack slack_positive)).
    intros t ?.
    unfold printed_gamma.
    rewrite log_is_ln; lra.
Qed.

Lemma regret_at_most φ π x algorithm rule η factor (K : Rbar) : ergodic φ → attains φ π algorithm rule η factor →
  0 < factor → ∑ z, η z * delta_star φ z ≤ K →
  limsup T, regret φ π x T / ln (INR T) ≤ Rbar_mult ((1 + rounding algorithm) * factor) K.
Proof.
  intros irreducible setup ? cheap.
  assert (0 < (1 + rounding algorithm) * factor) by (destruct setup; nra).
  apply (Rbar_le_trans _ _ _ (limsup_at_most _ _ (regret_within_budget φ π x irreducible _ _ _ _ setup))).
  destruct K; [apply Rmult_le_compat_l; [lra|easy]|now rewrite times_infinity|easy].
Qed.

Lemma least_rate_nonnegative φ : ergodic φ → ∀ z, 0 <= least_rate φ z.
Proof. intros irreducible. exact (proj1 (least_rates_feasible φ irreducible)). Qed.

Lemma un_rate_nonnegative φ z : 0 <= un_rate φ z.
Proof.
  unfold un_rate, on_suboptimal.
  destruct Req_EM_T; [lra|].
  apply le_divide; [nra|].
  pose proof (pow2_ge_0 (span φ + 1)).
  lra.
Qed.

(** * A level that grows as log t *)

Definition tight_gamma (t : nat) : R := 1 + log (INR t) + (2 * dimensions + 3) * log (log (INR t)).
Definition tight : Algorithm :=
  {| F_t := F_Phi_within unstructured; zeta_t _ := 0; gamma_t := tight_gamma;
     is_repaired := true; rounding := 0; is_lazy := false |}.

Lemma tight_gamma_positive t : 0 < tight_gamma t.
Proof.
  generalize dimensions_nonnegative (log_nonnegative (INR t)) (log_nonnegative (log (INR t))).
  unfold tight_gamma.
  nra.
Qed.

Lemma tight_attains φ π : ergodic φ → follows tight π → attains φ π tight kinf_rule (least_rate φ) 1.
Proof.
  intros irreducible ?.
  constructor; cbn [tight F_t zeta_t gamma_t rounding];
    auto using F_Phi_decouples, kinf_rule_sound, kinf_rule_tends, least_rate_nonnegative, is_lim_seq_const,
               tight_gamma_positive, Rle_refl, Rle_0_1; unfold tight_gamma.
  - apply (for_large_weaken (log_below_its_square 0)).
    intros t ?.
    rewrite (log_is_ln (INR t)), log_is_ln; lra.
  - intros slack positive.
    apply (for_large_given (log_below_its_square 0)), (for_large_given (log_log_diverges 1)).
    apply (for_large_weaken (logs_below_itself log_diverges 1 ((2 * dimensions + 4) / slack))).
    intros t small%(Rmult_lt_compat_l slack) ? ?; [|easy].
    replace (slack * (_ * _)) with ((2 * dimensions + 4) * ln (ln (INR t))) in small by (field; lra).
    rewrite (log_is_ln (INR t)), log_is_ln; lra.
Qed.

Lemma tight_is_good φ π : ergodic φ → follows tight π → good_on φ π.
Proof.
  intros irreducible setup%(tight_attains φ π irreducible) x α positive.
  pose proof (regret_within_budget φ π x irreducible _ _ _ _ setup 1 Rlt_0_1) as bounded.
  revert bounded.
  generalize ((1 + rounding tight) * 1 * (∑ z, least_rate φ z * delta_star φ z) + 1).
  intros C bounded.
  apply is_lim_seq_spec.
  intros [ε ε_positive].
  apply (for_large_given bounded), (for_large_given (log_grows (span φ) 1 Rlt_0_1)).
  apply (for_large_weaken (logs_below_power time_diverges 1 α positive ((Rabs C + 1) / ε))).
  intros T small%(Rmult_lt_compat_l ε) (? & ? & ?) upper%(Rmult_le_compat_r (ln (INR T))); [|lra..].
  replace (ε * (_ * _)) with ((Rabs C + 1) * ln (INR T)) in small by (field; lra).
  replace (_ / _ * _) with (regret φ π x T) in upper by (field; lra).
  pose proof (regret_near_delta_star φ π x irreducible T).
  pose proof (cumulative_nonnegative φ π x T _ (delta_star_nonnegative φ irreducible)).
  pose proof (exp_pos (α * ln (INR T))).
  assert (C * ln (INR T) <= Rabs C * ln (INR T)) by (apply Rmult_le_compat_r, Rle_abs; lra).
  assert (0 <= Rabs C * ln (INR T)) by (apply Rmult_le_pos; [apply Rabs_pos|lra]).
  rewrite Rminus_0_r, power_positive by lra.
  apply Rabs_def1; apply (Rmult_lt_reg_r (exp (α * ln (INR T)))); try easy;
    unfold Rdiv; rewrite Rmult_assoc, Rinv_l by lra; simpl; lra.
Qed.
End Attainment.

Theorem theorem_4_repaired_holds : theorem_4_repaired.
Proof.
  intros spaces γ ζ β lazily φ π x ? ? ? ? irreducible.
  split; intros followed.
  - apply (regret_at_most φ π x (repaired (F_Phi_within unstructured) γ ζ β lazily) kinf_rule (least_rate φ));
      [easy| |lra|now apply least_rate_cost].
    auto using repaired_attains, F_Phi_decouples, kinf_rule_sound, kinf_rule_tends, least_rate_nonnegative.
  - apply (regret_at_most φ π x (repaired F_un_within γ ζ β lazily) un_rule (un_rate φ));
      [easy| |lra|now apply un_rate_cost].
    auto using repaired_attains, F_un_decouples, un_rule_sound, un_rule_tends, un_rate_nonnegative.
Qed.

Theorem algorithms_can_be_followed_holds : algorithms_can_be_followed.
Proof.
  intros spaces F γ some%numbered chosen positive.
  assert (∃ rate, decouples F rate) as [rate decoupled].
  { destruct chosen as [->| ->]; eauto using F_Phi_decouples, F_un_decouples. }
  split; intros; apply (follower_exists _ rate); simpl; auto using printed_gamma_positive, Rle_refl.
  apply printed_zeta_vanishes_holds.
Qed.

Theorem theorem_1_is_tight_holds : theorem_1_is_tight.
Proof.
  intros spaces.
  assert (∃ π, MDP → follows tight π) as [π followed].
  { destruct (classic (inhabited Reward)) as [[some]|none].
    - destruct (follower_exists tight _ F_Phi_decouples (Rle_refl 0) (fun _ => Rle_refl 0)
                tight_gamma_positive some); eauto.
    - exists (stationary first_action).
      intros φ.
      pose proof (chance_total _ (q φ (play first_action first_state))) as one.
      rewrite sum_zero in one; [lra|now intros v; destruct none]. }
  assert (good : uniformly_good unstructured π) by (intros φ _ ?; auto using tight_is_good).
  exists π.
  split; [easy|].
  intros φ x irreducible.
  pose proof (theorem_1_holds _ unstructured φ π x I irreducible good) as lower.
  pose proof (regret_at_most φ π x _ _ _ _ _ irreducible (tight_attains φ π irreducible (followed φ)) Rlt_0_1
                (least_rate_cost φ irreducible)) as upper.
  rewrite (unstructured_constant_holds _ φ irreducible) in *.
  apply limit_from_both_sides; [easy|].
  apply (Rbar_le_trans _ _ _ upper).
  cbn [tight rounding Rbar_mult Rbar_mult' Rbar_le].
  lra.
Qed.

Theorem hypotheses_can_be_met_holds : hypotheses_can_be_met.
Proof.
  destruct some_bandit_needs_exploring as (spaces & φ & ? & ? & all).
  destruct (theorem_1_is_tight_holds spaces) as (π & good & _).
  exists spaces, φ, π.
  do 3 (split; try easy).
  intros ψ member _.
  now apply good.
Qed.
