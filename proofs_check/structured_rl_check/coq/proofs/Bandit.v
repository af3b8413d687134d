(* A bandit with K_Φ > 0. A safe arm pays 1 with chance 1/2. A risky arm pays 1 with chance 0 in φ, and 3/4 in the
   confusing model ψ. *)

From StructuredRL Require Export Witnesses.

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

Section Arms.
Variables (m : R) (valid : 0 <= m <= 1).
Notation model := (arms m valid).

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
End Arms.

Lemma never : 0 <= 0 <= 1.
Proof. lra. Qed.
Lemma mostly : 0 <= 3 / 4 <= 1.
Proof. lra. Qed.
#[local] Notation φ := (arms 0 never).
#[local] Notation ψ := (arms (3 / 4) mostly).

Lemma some_bandit_needs_exploring : ∃ (spaces : Spaces) model, ergodic model ∧ Rbar_lt 0 (K_Phi unstructured model) ∧
  ∀ other, ergodic other.
Proof.
  assert (all : ∀ other : MDP, ergodic other).
  { intros other f x y.
    rewrite (one_state x), (one_state y).
    constructor. }
  exists bandit, φ.
  pose proof (all φ) as irreducible.
  pose proof (arms_solved 0 never) as solution.
  rewrite Rmax_right in solution by lra.
  do 2 (split; try easy).
  assert (gaps : ∀ z, delta_star φ z = if is_risky z then 1 / 2 else 0).
  { intros z.
    rewrite (delta_star_solved φ _ _ irreducible solution), arms_gap.
    destruct (is_risky z); ring. }
  apply Rbar_lt_le_trans with (∑ _ : below 1, 1 / 8); [rewrite sum_constant; simpl; lra|].
  apply (lower_end_holds _ _ φ (below 1) (fun _ => ψ)); [easy| |intros; lra|].
  - intros _.
    split; [easy|].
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
