(* In an ergodic model every state is revisited soon, whatever is played. *)

From StructuredRL Require Export Chains Counts Existence.

Section Returns.
Context {spaces : Spaces} (φ : MDP).
Hypothesis irreducible : ergodic φ.

(* w bounds the mean time to reach the target, whatever is played. *)
Definition hitting (target : State) (D : R) (w : State → R) : Prop :=
  (∀ y, 1 <= w y <= D) ∧ ∀ z, state z ≠ target → 1 + mean (p φ z) w <= w (state z).

Lemma hitting_exists : ∃ D, 1 <= D ∧ ∀ target, ∃ w, hitting target D w.
Proof.
  destruct (common_constant (fun target D => 1 <= D ∧ ∃ w, hitting target D w)) as (D & _ & all);
    [|exists D; split; [apply (all first_state)|apply all]].
  intros target.
  pose (here y := if y == target then 1 else 0).
  assert (unit : ∀ y, 0 <= here y <= 1) by (intros; unfold here; destruct (_ == _); lra).
  destruct (undiscounted_solution φ (fun z => 1 - here (state z)) 1) as (g & h & bounds & f & attained).
  { intros z.
    specialize (unit (state z)).
    lra. }
  { now apply ergodic_communicating. }
  destruct (spread φ f here target) as (ε & u & positive & shares); [apply unit| |easy|].
  { unfold here.
    rewrite eqb_same.
    lra. }
  assert (g <= 1 - ε).
  { destruct (finite_argmax (fun y => h y + u y) target) as (top & highest).
    pose proof (mean_at_most (p φ (play f top)) _ _ highest) as le.
    revert le.
    linearity.
    specialize (attained top).
    specialize (shares top).
    change (state (play f top)) with top in attained.
    lra. }
  destruct (finite_bound h) as (C & ? & bounded).
  assert (0 < / ε) by now apply Rinv_0_lt_compat.
  assert (/ ε * ε = 1) by (field; lra).
  exists (1 + / ε * (2 * C)).
  intros D large.
  split; [nra|].
  exists (fun y => 1 + / ε * (h y + C)).
  split.
  - intros y.
    specialize (bounded y).
    nra.
  - intros z elsewhere.
    specialize (bounds z).
    unfold here in bounds.
    rewrite eqb_different in bounds by easy.
    linearity.
    nra.
Qed.

(* The maximum principle. *)
Lemma small_span D (u : State → R) β : 0 < β → (∀ target, ∃ w, hitting target D w) →
  (∀ y, ∃ z, state z = y ∧ u y < mean (p φ z) u + β) → ∀ y target, u y - u target <= β * D.
Proof.
  intros positive all drift y target.
  destruct (all target) as (w & bounded & falls).
  destruct (finite_argmax (fun y => u y - β * w y) y) as (top & highest).
  destruct (classic (top = target)) as [->|elsewhere].
  - generalize (highest y) (bounded y) (bounded target).
    nra.
  - destruct (drift top) as (z & <- & below).
    generalize (mean_at_most (p φ z) _ _ highest) (falls z elsewhere).
    linearity.
    nra.
Qed.

(* How many of the latest steps were all taken outside the target. *)
Fixpoint absence (target : State) (past : History) : nat :=
  match past with
  | nil => 0
  | (z, _) :: earlier => if state z == target then 0 else S (absence target earlier)
  end.

Theorem absence_is_short D target w π x T : hitting target D w →
  expectation φ π x T (fun past y => (1 + / (2 * D)) ^ absence target past * w y) <= 2 * D * D.
Proof.
  intros [bounded falls].
  assert (1 <= D) by (specialize (bounded x); lra).
  set (s := / (2 * D)).
  assert (0 < s) by (apply Rinv_0_lt_compat; lra).
  assert (half : s * (2 * D) = 1) by (unfold s; field; lra).
  induction T as [|T IH]; [simpl; specialize (bounded x); nra|].
  apply Rle_trans with (expectation φ π x T (fun past y => (1 - s) * ((1 + s) ^ absence target past * w y) + D)).
  - apply (expectation_le φ π x T).
    intros past y _.
    do 2 (apply mean_at_most; intro).
    rewrite mean_scale.
    change (fun y => w y) with w.
    cbn [absence].
    set (z := at_state y _).
    change y with (state z) at 1.
    set (before := (1 + s) ^ absence target past).
    assert (0 < before) by (apply pow_lt; lra).
    pose proof (bounded (state z)).
    pose proof (mean_between (p φ z) w _ _ bounded).
    change (w y) with (w (state z)).
    destruct (@eqP _ (state z) target) as [_|elsewhere%falls]; cbn [pow].
    + assert (0 <= (1 - s) * (before * w (state z))) by (apply Rmult_le_pos; nra).
      lra.
    + fold before.
      assert ((1 + s) * mean (p φ z) w <= (1 - s) * w (state z)) by nra.
      nra.
  - rewrite expectation_plus, expectation_scale, expectation_constant.
    assert (0 <= 1 - s) by nra.
    apply Rle_trans with ((1 - s) * (2 * D * D) + D); nra.
Qed.

Definition long_absence (L : R) (past : History) (_ : State) : Prop := ∃ target, L <= INR (absence target past).

Lemma long_absence_is_rare : ∃ C θ, 0 < C ∧ 0 < θ ∧ ∀ π x T L,
  expectation φ π x T (fun past y => indicator (long_absence L past y)) <= C * exp (- θ * L).
Proof.
  destruct hitting_exists as (D & ? & [w hits]%functional_choice).
  pose (base := 1 + / (2 * D)).
  assert (1 < base) by (pose proof (Rinv_0_lt_compat (2 * D)); unfold base; lra).
  assert (0 < ln base) by (rewrite <- ln_1; apply ln_increasing; lra).
  assert (1 <= size State) by (apply (term_le_sum (fun _ : State => 1) first_state); auto using Rle_0_1).
  exists (size State * (2 * D * D)), (ln base).
  repeat split; [apply Rmult_lt_0_compat; nra|easy|].
  intros π x T L.
  pose (term target past y := base ^ absence target past * w target y).
  assert (above : ∀ target past y, 0 < base ^ absence target past <= term target past y).
  { intros.
    generalize (pow_lt base (absence target past)) (proj1 (hits target) y).
    unfold term.
    nra. }
  pose proof (exp_pos (- ln base * L)).
  apply Rle_trans with (expectation φ π x T (fun past y => exp (- ln base * L) * (∑ target, term target past y))).
  - apply expectation_le.
    intros past y _.
    assert (nonnegative : ∀ target, 0 <= term target past y) by (intros target; specialize (above target past y); lra).
    destruct (indicator_cases (long_absence L past y)) as [[[target long] ->]|[_ ->]].
    + rewrite <- exp_0.
      apply Rle_trans with (exp (- ln base * L) * base ^ absence target past).
      * rewrite <- Rpower_pow by lra.
        unfold Rpower.
        rewrite <- exp_plus.
        apply exp_monotone.
        nra.
      * apply Rmult_le_compat_l; [lra|].
        eapply Rle_trans; [apply (above target past y)|now apply (term_le_sum (fun target => term target past y))].
    + apply Rmult_le_pos; [lra|now apply sum_nonnegative].
  - rewrite expectation_scale, Rmult_comm, <- sum_of_constant.
    apply Rmult_le_compat_r; [lra|].
    unfold sum.
    generalize (elements State) as l.
    induction l as [|target l IH]; cbn [fold_right]; [right; apply expectation_constant|].
    rewrite expectation_plus.
    apply Rplus_le_compat; [apply absence_is_short, hits|exact IH].
Qed.

Lemma union_over_time A π x bound : (∀ T, expectation φ π x T (fun past y => indicator (A past y)) <= bound) →
  ∀ T, expectation φ π x T (fun past y => indicator (ever A past y)) <= (INR T + 1) * bound.
Proof.
  intros rare.
  induction T as [|T IH].
  - apply Rle_trans with (indicator (A nil x)); [apply indicator_le; simpl; tauto|].
    specialize (rare 0%nat).
    simpl in *.
    lra.
  - specialize (rare (S T)).
    rewrite S_INR, Rmult_plus_distr_r, Rmult_1_l.
    refine (Rle_trans _ _ _ _ (Rplus_le_compat _ _ _ _ IH rare)).
    cbn [expectation].
    rewrite <- expectation_plus.
    apply expectation_le.
    intros past y _.
    unfold one_step.
    assert (shift : ∀ I (P : law I) k f g, (∀ i, f i <= k + g i) → mean P f <= k + mean P g).
    { intros I P k f g le%(mean_le P).
      now rewrite mean_plus, mean_constant in le. }
    apply shift; intros a.
    apply shift; intros v.
    apply shift; intros y'.
    cbn [ever].
    change (state (at_state y _)) with y.
    generalize (indicator_cases (ever A past y)) (indicator_cases (A ((at_state y a, v) :: past) y')).
    unfold indicator at 5.
    destruct decide; intuition lra.
Qed.

Theorem absences_are_rare : ∃ C θ, 0 < C ∧ 0 < θ ∧ ∀ π x T L,
  expectation φ π x T (fun past y => indicator (ever (long_absence L) past y)) <= C * (INR T + 1) * exp (- θ * L).
Proof.
  destruct long_absence_is_rare as (C & θ & ? & ? & rare).
  exists C, θ.
  repeat split; [easy..|].
  intros π x T L.
  eapply Rle_trans; [apply union_over_time; intros; apply rare|lra].
Qed.
End Returns.
