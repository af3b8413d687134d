(* The counterexample for F_lip. With the arms at 0, 1 and 2 on a line, every model is Lipschitz, and no arm says
   anything about another. So F_lip is F_un, and the same learners follow both versions of Algorithm 1. *)

From Coq Require Import Setoid Morphisms Morphisms_Prop.
From StructuredRL Require Export Attainment Counterexample.

Section Transfer.
Context {spaces : Spaces}.

Lemma same_solutions δ (F F' : Rates → Prop) : (∀ η, F η ↔ F' η) → ∀ η, solves_program δ F η ↔ solves_program δ F' η.
Proof.
  intros same η.
  unfold solves_program.
  now setoid_rewrite same.
Qed.

Lemma hypotheses_of_full_structure (Φ : Structure) φ : (∀ ψ, Φ ψ) →
  meets_hypotheses unstructured φ → meets_hypotheses Φ φ.
Proof.
  intros all (irreducible & _ & _ & η & only & continuous).
  assert (full : ∀ ψ, Φ ψ ↔ unstructured ψ) by now split.
  assert (same : ∀ η, F_Phi Φ φ η ↔ F_Phi unstructured φ η).
  { unfold F_Phi, Delta_Phi.
    now setoid_rewrite full. }
  assert (same_within : ∀ s η, F_Phi_within Φ s (O_of s) η ↔ F_Phi_within unstructured s (O_of s) η).
  { unfold F_Phi_within, Delta_Phi_within.
    now setoid_rewrite full. }
  split; [easy|split; [easy|split; [exists 1; auto using Rlt_0_1|]]].
  exists η.
  unfold only_solution, continuous_solution.
  cbv zeta.
  split; [now setoid_rewrite (same_solutions _ _ _ same)|].
  now setoid_rewrite (fun s => same_solutions (delta_of s) _ _ (same_within s)).
Qed.

Lemma same_selection F F' γ past x s a : (∀ η, F s (O_of s) η ↔ F' s (O_of s) η) →
  selects (printed F γ) past x s a → selects (printed F' γ) past x s a.
Proof.
  intros same.
  unfold selects, exploits, explores_at, solves_program_up_to, solves_program.
  cbn [printed F_t gamma_t is_repaired rounding].
  now setoid_rewrite same.
Qed.

Lemma same_followers F F' γ π :
  (∀ s, 0 <= zeta_of s → solves_within (phi_of s) (C_of s) (g_of s) (h_of s) → ∀ η, F s (O_of s) η ↔ F' s (O_of s) η) →
  follows (printed F γ) π → follows (printed F' γ) π.
Proof.
  intros same follower past x a (ψ & estimate & selection)%follower.
  exists ψ.
  split; [exact estimate|].
  intros (g & h & solution & selected)%selection.
  exists g, h.
  split; [easy|].
  apply (same_selection F), selected.
  apply same; [apply printed_zeta_vanishes_holds|exact solution].
Qed.
End Transfer.

#[local] Existing Instance three_arms.

Definition line : Embedding := {| dimension := 1; side := 2; constant := 1; exponent := 1; coordinate i _ := INR i |}.
Definition distant_arms : Geometry := {| states := line; actions := line |}.

Lemma line_well_formed n : (n <= 3)%nat → well_formed line n.
Proof.
  intros few.
  repeat split; simpl; auto using Rlt_0_1, pos_INR.
  apply (le_INR i 2).
  lia.
Qed.

Lemma distance_on_line i j : power (point_distance line i j) 1 = Rabs (INR i - INR j).
Proof.
  unfold point_distance.
  cbn [line dimension coordinate].
  rewrite sum_constant, Rmult_1_l, <- Rsqr_pow2, sqrt_Rsqr_abs.
  unfold power.
  destruct Req_EM_T; [easy|].
  pose proof (Rabs_pos (INR i - INR j)).
  rewrite Rmult_1_l, exp_ln; lra.
Qed.

Lemma same_or_distant z z' : z = z' ∧ c distant_arms z z' = 0 ∨ z ≠ z' ∧ 1 <= c distant_arms z z'.
Proof.
  destruct (pair_is_arm z) as [a ->], (pair_is_arm z') as [b ->].
  replace (c _ _ _) with (Rabs (INR a - INR b)).
  - destruct (Nat.lt_total a b) as [order|[->%same_number|order]]; [right|left|right].
    2: now rewrite Rminus_diag_eq, Rabs_R0.
    all: split; [intros ?%(f_equal (fun z => nat_of_ord (action z))); simpl in *; lia|].
    all: apply le_INR in order; rewrite S_INR in order; split_Rabs; lra.
  - unfold c.
    cbn [distant_arms states actions line constant exponent].
    rewrite !distance_on_line.
    change (Rabs (INR a - INR b) = 1 * Rabs (0 - 0) + 1 * Rabs (INR a - INR b)).
    split_Rabs; lra.
Qed.

Lemma every_model_is_Lipschitz ψ : Lipschitz distant_arms ψ.
Proof.
  intros z z'.
  replace (l1_distance _ _) with 0.
  - generalize (reward_between ψ z) (reward_between ψ z').
    destruct (same_or_distant z z') as [[-> ->]|[_ ?]]; split_Rabs; lra.
  - symmetry.
    apply sum_zero.
    intros y.
    now rewrite !(certain_move _ _ tied_arms_is_bandit), Rminus_diag_eq, Rabs_R0.
Qed.

Section Solved.
Variable s : Setting.
Hypotheses (threshold : 0 <= zeta_of s) (solution : solves_within (phi_of s) (C_of s) (g_of s) (h_of s)).

Lemma scaled_gap_between z : 0 <= delta_of s z / (H_of s + 1) <= 1.
Proof.
  pose proof (span_of_nonnegative (h_of s) : 0 <= H_of s).
  pose proof (delta_of_nonnegative s z threshold).
  split; [apply le_divide|apply divide_le]; [lra..|].
  destruct (delta_of_cases s z) as [[_ ->]|[_ ->]]; [lra|].
  destruct (proj2 solution here) as (best & _ & zero), (pair_is_arm z) as [a ->].
  generalize (reward_between (phi_of s) (arm a)) (reward_between (phi_of s) (arm best)).
  unfold gap_of.
  rewrite gap_of_arm in *.
  lra.
Qed.

Lemma only_own_weight η z' w : ¬ O_of s z' →
  (∀ z, If O_of s z Then w z = 0
        Else w z = positive_part (delta_of s z' / (H_of s + 1) - 2 * c distant_arms z z') ^ 2) →
  weighted η w = Rbar_mult (η z') ((delta_of s z' / (H_of s + 1)) ^ 2).
Proof.
  intros outside weights.
  pose proof (scaled_gap_between z').
  unfold positive_part in weights.
  rewrite (weighted_single _ _ z').
  - destruct (weights z') as [[]|[_ ->]]; [easy|].
    destruct (same_or_distant z' z') as [[_ ->]|[]]; [|easy].
    now rewrite Rmult_0_r, Rminus_0_r, Rmax_right.
  - intros z different.
    destruct (weights z) as [[]|[_ ->]]; [easy|].
    destruct (same_or_distant z z') as [[]|[_ ?]]; [easy|].
    rewrite Rmax_left; lra.
Qed.

Lemma F_lip_is_F_un η : F_lip_within distant_arms s (O_of s) η ↔ F_un_within s (O_of s) η.
Proof.
  split; intros [? covered]; (split; [easy|]).
  - intros z' outside.
    pose (w z := if decide (O_of s z) then 0
                 else positive_part (delta_of s z' / (H_of s + 1) - 2 * c distant_arms z z') ^ 2).
    rewrite <- (only_own_weight η z' w outside); [apply (covered z' w outside)|].
    all: intros z; unfold w; destruct decide; auto.
  - intros z' w outside weights.
    rewrite (only_own_weight η z' w outside weights).
    now apply covered.
Qed.
End Solved.

Theorem theorem_4_is_false_with_F_lip_holds : theorem_4_is_false_with_F_lip.
Proof.
  exists three_arms, distant_arms, tied_arms.
  assert (well_formed line state_count ∧ well_formed line most_actions) as [of_states of_actions].
  { split; apply line_well_formed; auto with arith. }
  pose proof (covering_bound_holds _ distant_arms _ tied_arms_is_ergodic some_arm_is_worse of_states of_actions)
    as bounded.
  split; [apply tied_arms_is_bandit|].
  split; [exact (hypotheses_of_full_structure _ _ every_model_is_Lipschitz tied_arms_meets_hypotheses)|].
  do 2 (split; [easy|]).
  split; [now apply (Rbar_le_lt_trans _ _ _ bounded)|].
  intros γ positive.
  split.
  - destruct (algorithms_can_be_followed_holds three_arms F_un_within γ) as [[π follower] _];
      [simpl; lia|now right|easy|].
    exists π.
    apply (same_followers F_un_within), follower.
    intros.
    symmetry.
    now apply F_lip_is_F_un.
  - intros π x follower.
    rewrite (always_here x).
    apply (regret_outgrows_log F_un_within γ π F_un_empty_at_ties positive).
    exact (same_followers _ _ γ π F_lip_is_F_un follower).
Qed.
