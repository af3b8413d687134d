(* The bandit with the means (1/2, 1/2, 3/4), and what Algorithm 1 as printed does there while arm 3 has never paid
   and arm 1 leads arm 2 by at most ζ_t: F is empty, so only Estimate ever returns to arm 3. *)

From StructuredRL Require Export Bandit Hypotheses Regret.

(** * All that matters about F *)

Definition empty_at_ties {spaces : Spaces} (F : Feasible) : Prop :=
  ∀ s z η, ¬ O_of s z → gap_of s z <= zeta_of s → ¬ F s (O_of s) η.

Lemma weighted_zero {spaces : Spaces} η w : (∀ z, w z = 0) → weighted η w = 0.
Proof.
  intros zero.
  rewrite (weighted_single _ _ (play first_action first_state)), zero by auto.
  apply Rbar_mult_0_r.
Qed.

Lemma F_Phi_empty_at_ties {spaces : Spaces} Φ : empty_at_ties (F_Phi_within Φ).
Proof.
  intros s z η outside tie [_ covered].
  assert (zero : ∀ z, KL (phi_of s) (phi_of s) z = 0) by (intros; now apply KL_same).
  specialize (covered (phi_of s)).
  rewrite weighted_zero in covered by easy.
  apply (Rlt_not_le 1 0 Rlt_0_1), covered.
  split; [now right|split; [now split|eauto]].
Qed.

Lemma F_un_empty_at_ties {spaces : Spaces} : empty_at_ties F_un_within.
Proof.
  intros s z η outside tie [_ covered].
  specialize (covered z outside).
  replace (_ ^ 2) with 0 in covered by (destruct (delta_of_cases s z) as [[_ ->]|[]]; lra).
  rewrite Rbar_mult_0_r in covered.
  simpl in covered.
  lra.
Qed.

(** * The model *)

#[local] Instance three_arms : Spaces.
Proof.
  refine {| state_count := 1; action_count _ := 3%nat; reward_count := 2; reward_value v := if v then 0 else 1 |}.
  - lia.
  - lia.
  - intros []; lra.
Defined.

Definition here : State := @Ordinal 1 0 Logic.eq_refl.
Definition one : Action here := @Ordinal 3 0 Logic.eq_refl.
Definition two : Action here := @Ordinal 3 1 Logic.eq_refl.
Definition three : Action here := @Ordinal 3 2 Logic.eq_refl.
Notation arm := (@at_state three_arms here).

Lemma always_here (x : State) : x = here.
Proof.
  apply same_number.
  pose proof (is_below x).
  simpl in *.
  lia.
Qed.

Lemma three_actions (a : Action here) : a = one ∨ a = two ∨ a = three.
Proof.
  pose proof (is_below a : (a < 3)%nat).
  assert (a = 0 :> nat ∨ a = 1 :> nat ∨ a = 2 :> nat)%nat as [|[|]] by lia;
    [left|right; left|right; right]; now apply same_number.
Qed.

Lemma pair_is_arm (z : Pair) : ∃ a, z = arm a.
Proof.
  destruct z as [x a].
  pose proof (always_here x) as ->.
  now exists a.
Qed.

Lemma mean_here (P : law State) f : mean P f = f here.
Proof.
  rewrite <- (mean_constant P (f here)).
  apply mean_ext.
  intros x.
  now rewrite (always_here x).
Qed.

Definition arm_mean (a : nat) : R := if Nat.eqb a 2 then 3 / 4 else 1 / 2.

Lemma arm_mean_inside a : 0 < arm_mean a < 1.
Proof.
  unfold arm_mean.
  destruct Nat.eqb; lra.
Qed.

Lemma arm_mean_valid a : 0 <= arm_mean a <= 1.
Proof. generalize (arm_mean_inside a); lra. Qed.

Definition tied_arms : MDP := {| p _ := certain here; q z := coin _ (arm_mean_valid (action z)) |}.

Lemma r_is_chance (ψ : MDP) z : r ψ z = q ψ z yes.
Proof.
  unfold r, mean.
  rewrite (@sum_single (below 2) _ yes); [apply Rmult_1_r|].
  intros v.
  destruct (no_or_yes v) as [->| ->]; [intros _; apply Rmult_0_r|easy].
Qed.

Lemma r_of_arm a : r tied_arms (arm a) = arm_mean a.
Proof. apply r_is_chance. Qed.

Lemma gap_of_arm ψ g h a : gap ψ g h (arm a) = g - r ψ (arm a).
Proof.
  unfold gap, B.
  rewrite mean_here.
  change (state (arm a)) with here.
  ring.
Qed.

Lemma tied_arms_solved : solves tied_arms (3 / 4) (fun _ => 0).
Proof.
  split.
  - intros z.
    destruct (pair_is_arm z) as [a ->].
    rewrite gap_of_arm, r_of_arm.
    unfold arm_mean.
    destruct Nat.eqb; lra.
  - exists (fun _ => three).
    intros x.
    rewrite (always_here x).
    change (play _ here) with (arm three).
    rewrite gap_of_arm, r_of_arm.
    now apply Rminus_diag_eq.
Qed.

Lemma pairs_in_order : elements Pair = arm one :: arm two :: arm three :: nil.
Proof.
  assert (elements State = here :: nil) as states.
  { pose proof (elements_below 1 : map _ (elements State) = _) as numbers.
    destruct (elements State) as [|x [|]]; [easy| |easy].
    now rewrite (always_here x). }
  assert (elements (Action here) = one :: two :: three :: nil) as actions.
  { pose proof (elements_below 3 : map _ (elements (Action here)) = _) as numbers.
    destruct (elements (Action here)) as [|a [|b [|c [|]]]]; try easy.
    injection numbers as ? ? ?.
    repeat f_equal; now apply same_number. }
  transitivity (tag_enum Action); [unfold elements; now rewrite ssreflect.unlock|].
  unfold tag_enum.
  change (Finite.enum State) with (elements State).
  rewrite states.
  cbn [seq.map].
  change (Finite.enum (Action here)) with (elements (Action here)).
  now rewrite actions.
Qed.

Lemma tied_arms_is_bandit : bernoulli_bandit tied_arms (1 / 2 :: 1 / 2 :: 3 / 4 :: nil).
Proof.
  repeat split.
  rewrite pairs_in_order.
  cbn [map].
  now rewrite !r_of_arm.
Qed.

Lemma tied_arms_is_ergodic : ergodic tied_arms.
Proof.
  intros f x y.
  rewrite (always_here x), (always_here y).
  constructor.
Qed.

Lemma arm_is_optimal a : optimal tied_arms (arm a) ↔ a = three.
Proof.
  unfold optimal.
  rewrite (delta_star_solved _ _ _ tied_arms_is_ergodic tied_arms_solved), gap_of_arm, r_of_arm.
  unfold arm_mean.
  destruct (three_actions a) as [->|[->| ->]]; simpl; split; (easy || lra).
Qed.

Lemma tied_arms_meets_hypotheses : meets_hypotheses unstructured tied_arms.
Proof.
  apply (bandit_meets_hypotheses _ _ tied_arms_is_bandit).
  - intros z.
    rewrite r_is_chance.
    apply arm_mean_inside.
  - intros z z'.
    destruct (pair_is_arm z) as [a ->], (pair_is_arm z') as [b ->].
    now intros ->%arm_is_optimal ->%arm_is_optimal.
Qed.

Lemma some_arm_is_worse : ∃ z, suboptimal tied_arms z.
Proof.
  exists (arm one).
  now intros ?%arm_is_optimal.
Qed.

(** * Counts *)

Definition pulled (a : Action here) (v : Reward) (past : History) : History := (arm a, v) :: past.

Definition plays past a : R := N_pair past here (arm a).
Definition wins past a : R := N_reward past here (arm a) yes.
Definition average past a : R := wins past a / plays past a.

Lemma same_arm (a b : Action here) : (arm a == arm b) = Nat.eqb a b.
Proof.
  destruct (Nat.eqb_spec a b) as [->%same_number|different]; [apply eqb_same|].
  apply eqb_different.
  contradict different.
  exact (f_equal (fun z => nat_of_ord (action z)) different).
Qed.

Lemma plays_step a v past b : plays (pulled a v past) b = plays past b + if Nat.eqb a b then 1 else 0.
Proof.
  unfold plays, pulled.
  now rewrite N_pair_step, same_arm.
Qed.

Lemma wins_step a (v : Reward) past b :
  wins (pulled a v past) b = wins past b + if Nat.eqb a b && Nat.eqb v 1 then 1 else 0.
Proof.
  unfold wins, pulled.
  rewrite N_reward_step, same_arm.
  now destruct (no_or_yes v) as [->| ->].
Qed.

(* Writes the counts after a step of a known arm in terms of those before it. *)
Ltac count_step :=
  rewrite ?plays_step, ?wins_step; cbn [Nat.eqb nat_of_ord one two three no yes andb]; rewrite ?Rplus_0_r.

Lemma wins_between past a : 0 <= wins past a <= plays past a.
Proof.
  split; [apply pos_INR|].
  unfold plays.
  rewrite <- sum_N_reward.
  apply (term_le_sum (N_reward past here (arm a))).
  intros.
  apply pos_INR.
Qed.

Lemma time_from_plays past : INR (time_of past) = plays past one + plays past two + plays past three + 1.
Proof.
  induction past as [|[z v] earlier IH]; [unfold plays, N_pair; simpl; lra|].
  destruct (pair_is_arm z) as [a ->].
  change (time_of _) with (S (time_of earlier)) at 1.
  rewrite S_INR, IH.
  fold (pulled a v earlier).
  destruct (three_actions a) as [->|[->| ->]]; count_step; lra.
Qed.

Lemma visits_here past : N_state past here here = INR (time_of past).
Proof.
  induction past as [|[z v] earlier IH]; [apply Rplus_0_l|].
  rewrite N_state_step, (always_here (state z)), IH, eqb_same.
  symmetry.
  apply S_INR.
Qed.

(** * One step of Algorithm 1 *)

Section Step.
Variables (F : Feasible) (γ : R) (past : History) (a : Action here).
Hypothesis allowed : allows (printed F γ) past here a.
Notation N := (plays past).
Notation l := (log (INR (time_of past))).
Notation ζ := (printed_zeta (time_of past)).

Lemma selected_in_setting : ∃ s, selects (printed F γ) past here s a ∧ zeta_of s = ζ ∧ C_of s = C_t past here ∧
  solves_within (phi_of s) (C_of s) (g_of s) (h_of s) ∧ ∀ b, gap_of s (arm b) = g_of s - average past b.
Proof.
  destruct allowed as (ψ & estimate & selection).
  destruct selection as (g & h & solution & selected).
  - destruct (argmin_among (fun b => C_t past here (arm b)) (fun b => - r ψ (arm b))) as (best & ? & largest);
      [apply C_t_nonempty|].
    exists (r ψ (arm best)), (fun _ => 0).
    split.
    + intros z.
      destruct (pair_is_arm z) as [b ->].
      intros ?%largest.
      rewrite gap_of_arm.
      lra.
    + intros x.
      rewrite (always_here x).
      exists best.
      rewrite gap_of_arm.
      split; [easy|ring].
  - eexists.
    do 4 (split; [eassumption || reflexivity|]).
    intros b.
    unfold gap_of.
    rewrite gap_of_arm, r_is_chance.
    cbn [phi_of g_of].
    destruct (estimate (arm b)) as [[(unplayed & _ & least)|(_ & _ & ->)]|[[=] _]]; [|easy].
    assert (r ψ (arm b) <= 0) by apply (least no).
    generalize (wins_between past b) (reward_between ψ (arm b)).
    rewrite <- r_is_chance.
    unfold average, plays.
    intros.
    replace (wins past b) with 0; lra.
Qed.

Lemma estimates_iff : estimates past here ↔ ∃ b, N b < ζ * l.
Proof.
  unfold estimates.
  rewrite visits_here.
  now replace (ζ * l) with (l / (1 + log l)) by (unfold printed_zeta; lra).
Qed.

(* Monotonize or Estimate fires. *)
Lemma plays_rare_arm b : N b < ζ * l → N a < l ^ 2 + 1 ∨ N a < ζ * l.
Proof.
  intros rare.
  destruct selected_in_setting as (s & [[monotonize [best _]]|(_ & [(_ & _ & least)|[no_estimate _]])] & _).
  - left.
    rewrite <- visits_here.
    now apply monotonize.
  - right.
    exact (Rle_lt_trans _ _ _ (least b I) rare).
  - destruct no_estimate.
    apply estimates_iff.
    eauto.
Qed.

Hypotheses (ties : empty_at_ties F) (γ_positive : 0 < γ) (level_positive : 0 < ζ * l).

(* With F empty, Explore chooses among the arms with δ_t = 0. *)
Lemma selects_among_ties s z : selects (printed F γ) past here s a → ¬ O_of s z → gap_of s z <= zeta_of s →
  monotonizes past here s ∧ O_of s (arm a) ∨ N a < ζ * l ∨
  delta_of s (arm a) = 0 ∧ ∀ b, delta_of s (arm b) = 0 → N a <= N b.
Proof.
  intros selected outside tie.
  pose proof (fun η => ties s z η outside tie) as empty.
  destruct selected as [[? [? _]]|(_ & [([b rare]%estimates_iff & _ & least)|[no_estimate later]])]; [now left|right..].
  { left.
    exact (Rle_lt_trans _ _ _ (least b I) rare). }
  destruct later as [[[]%empty _]|(_ & η & [[_ rates]|[[] _]] & wanted & least)]; [|now intros (? & ?%empty & _)].
  cbn [is_repaired printed gamma_t] in *.
  right.
  split.
  - rewrite rates in wanted.
    destruct Req_EM_T; [easy|].
    destruct no_estimate.
    apply estimates_iff.
    exists a.
    rewrite Rbar_mult_0_l in wanted.
    exact (Rle_lt_trans _ _ _ wanted level_positive).
  - intros b zero.
    apply least.
    rewrite rates.
    destruct Req_EM_T; [|easy].
    rewrite infinity_times; [easy|].
    pose proof (log_nonnegative (INR (time_of past))).
    unfold printed_gamma.
    nra.
Qed.

Lemma plays_tied_arm : wins past three = 0 → ζ < average past one → 0 < average past one - average past two <= ζ →
  N a < l ^ 2 + 1 ∧ N one < l ^ 2 + 1 ∨ N a < ζ * l ∨ a ≠ three ∧ N a <= N one ∧ N a <= N two.
Proof.
  intros unpaid paying close.
  destruct selected_in_setting as (s & selected & threshold & sampled & [bounds tight] & gaps).
  assert (average past three = 0) by (unfold average; rewrite unpaid; lra).
  assert (g_of s <= average past one).
  { destruct (tight here) as (b & _ & zero).
    change (gap_of s (arm b) = 0) in zero.
    rewrite gaps in zero.
    destruct (three_actions b) as [->|[->| ->]]; lra. }
  assert (no_gap : ∀ b, delta_of s (arm b) = 0 ↔ g_of s - average past b <= ζ).
  { intros b.
    generalize (delta_of_cases s (arm b)) (gaps b).
    lra. }
  assert (∃ z, ¬ O_of s z ∧ gap_of s z <= zeta_of s) as (z & outside & tie).
  { destruct (classic (O_of s (arm one))) as [[_ zero]|]; [exists (arm two)|exists (arm one)].
    - unfold O_of.
      rewrite gaps in *.
      split; [intros [_ ?]|]; lra.
    - rewrite gaps.
      split; [easy|lra]. }
  assert (leads : N one < l ^ 2 ∨ g_of s = average past one).
  { destruct (classic (C_t past here (arm one))) as [inside|?%outside_C_t_rare]; [right|now left].
    rewrite <- sampled in inside.
    generalize (bounds _ inside : 0 <= gap_of s (arm one)) (gaps one).
    lra. }
  destruct (selects_among_ties s z selected outside tie) as [[monotonize best]|[rare|[tied least]]]; [left|auto|].
  - pose proof (monotonize a best : N a < log (N_state past here here) ^ 2 + 1) as rare.
    rewrite visits_here in rare.
    destruct best as [_ zero].
    rewrite gaps in zero.
    destruct (three_actions a) as [->|[->| ->]]; lra.
  - assert (N a <= N one) by (apply least, no_gap; lra).
    destruct leads; [lra|right; right].
    repeat split; [|easy|apply least, no_gap; lra].
    intros ->.
    apply no_gap in tied.
    lra.
Qed.
End Step.
