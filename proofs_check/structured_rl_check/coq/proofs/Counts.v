(* The counts of a history, the estimates that they give, and the histories that can occur. *)

From StructuredRL Require Export Expectations.

(** * The paper's logarithm *)

Lemma log_is_ln u : 1 <= u → log u = ln u.
Proof.
  intros.
  unfold log.
  now rewrite Rmax_right.
Qed.

Lemma log_is_zero u : u <= 1 → log u = 0.
Proof.
  intros.
  unfold log.
  now rewrite Rmax_left, ln_1.
Qed.

Lemma log_monotone u v : u <= v → log u <= log v.
Proof.
  intros.
  pose proof (Rmax_l 1 u).
  apply ln_monotone; [lra|now apply Rle_max_compat_l].
Qed.

Lemma log_nonnegative u : 0 <= log u.
Proof.
  rewrite <- ln_1.
  apply ln_monotone; [lra|apply Rmax_l].
Qed.

Lemma log_squared_monotone u v : u <= v → log u ^ 2 <= log v ^ 2.
Proof. auto using pow_incr, log_nonnegative, log_monotone. Qed.

(** * Events *)

Lemma decide (A : Prop) : {A} + {¬ A}.
Proof.
  destruct (constructive_indefinite_description (fun b : bool => if b then A else ¬ A)) as [[|] ?]; auto.
  destruct (classic A); [now exists true|now exists false].
Qed.

Definition indicator (A : Prop) : R := if decide A then 1 else 0.

Lemma indicator_cases A : A ∧ indicator A = 1 ∨ ¬ A ∧ indicator A = 0.
Proof.
  unfold indicator.
  destruct decide; auto.
Qed.

Lemma indicator_between A : 0 <= indicator A <= 1.
Proof. destruct (indicator_cases A); lra. Qed.

Lemma indicator_true (A : Prop) : A → indicator A = 1.
Proof. destruct (indicator_cases A); tauto. Qed.

Lemma indicator_false (A : Prop) : ¬ A → indicator A = 0.
Proof. destruct (indicator_cases A); tauto. Qed.

Lemma indicator_le (A A' : Prop) : (A → A') → indicator A <= indicator A'.
Proof. destruct (indicator_cases A) as [[? ->]|[? ->]], (indicator_cases A') as [[? ->]|[? ->]]; (lra || tauto). Qed.

Definition size (I : finType) : R := ∑ _ : I, 1.

Lemma size_nonnegative I : 0 <= size I.
Proof. apply sum_nonnegative; auto using Rle_0_1. Qed.

Lemma sum_of_constant (I : finType) k : ∑ _ : I, k = size I * k.
Proof.
  unfold size.
  rewrite <- sum_scale_right.
  apply sum_ext.
  intros.
  ring.
Qed.

Section Counts.
Context {spaces : Spaces}.

Lemma ever_now (A : History → State → Prop) past y : A past y → ever A past y.
Proof. destruct past; now left. Qed.

(** * Counts *)

Lemma steps_with_step test z v past y :
  INR (steps_with test ((z, v) :: past) y) = INR (steps_with test past (state z)) + if test z v y then 1 else 0.
Proof.
  cbn [steps_with].
  rewrite plus_INR.
  now destruct (test z v y).
Qed.

Lemma steps_with_total test past :
  ∀ y, INR (steps_with test past y) = total (fun z v y => if test z v y then 1 else 0) past y.
Proof.
  induction past as [|[z v] earlier IH]; intros y; [easy|].
  now rewrite steps_with_step, IH.
Qed.

Lemma steps_with_at_most test past : ∀ y, INR (steps_with test past y) <= INR (length past).
Proof.
  induction past as [|[z v] earlier IH]; intros y; [apply Rle_refl|].
  cbn [length].
  rewrite steps_with_step, S_INR.
  specialize (IH (state z)).
  destruct (test z v y); lra.
Qed.

Lemma N_pair_step z v past y z' : N_pair ((z, v) :: past) y z' = N_pair past (state z) z' + if z == z' then 1 else 0.
Proof. apply steps_with_step. Qed.

Lemma N_state_step z v past y x : N_state ((z, v) :: past) y x = N_state past (state z) x + if y == x then 1 else 0.
Proof.
  unfold N_state.
  now rewrite steps_with_step.
Qed.

Lemma N_reward_step z v past y z' v' :
  N_reward ((z, v) :: past) y z' v' = N_reward past (state z) z' v' + if (z == z') && (v == v') then 1 else 0.
Proof. apply steps_with_step. Qed.

Lemma N_move_step z v past y z' y' :
  N_move ((z, v) :: past) y z' y' = N_move past (state z) z' y' + if (z == z') && (y == y') then 1 else 0.
Proof. apply steps_with_step. Qed.

Lemma N_pair_nonnegative past y z : 0 <= N_pair past y z.
Proof. apply pos_INR. Qed.

Lemma N_pair_at_most past y z : N_pair past y z + 1 <= INR (time_of past).
Proof.
  unfold time_of.
  rewrite S_INR.
  apply Rplus_le_compat_r, steps_with_at_most.
Qed.

Lemma N_state_at_most past y x : N_state past y x <= INR (time_of past).
Proof.
  unfold time_of.
  rewrite S_INR.
  apply Rplus_le_compat; [apply steps_with_at_most|destruct (y == x); lra].
Qed.

Lemma sum_of_steps {I : finType} (test : Pair → bool) (outcome : Reward → State → I) past : ∀ y,
  ∑ i, INR (steps_with (fun z v y' => test z && (outcome v y' == i)) past y) =
  INR (steps_with (fun z _ _ => test z) past y).
Proof.
  induction past as [|[z v] earlier IH]; intros y; [now apply sum_zero|].
  rewrite (sum_ext _ _ (fun i => steps_with_step _ z v earlier y)), sum_add, IH, steps_with_step.
  f_equal.
  destruct (test z); [|now apply sum_zero].
  rewrite (sum_single _ (outcome v y)), eqb_same; [easy|].
  intros.
  now rewrite eqb_different by auto.
Qed.

Lemma sum_N_reward past y z : sum (N_reward past y z) = N_pair past y z.
Proof. apply (sum_of_steps (fun z' => z' == z) (fun v _ => v)). Qed.

Lemma sum_N_move past y z : sum (N_move past y z) = N_pair past y z.
Proof. apply (sum_of_steps (fun z' => z' == z) (fun _ y' => y')). Qed.

Lemma N_state_from_pairs past x : ∀ y,
  N_state past y x = (∑ z, N_pair past y z * if state z == x then 1 else 0) + if y == x then 1 else 0.
Proof.
  induction past as [|[z v] earlier IH]; intros y.
  - rewrite sum_zero; [easy|intros; apply Rmult_0_l].
  - rewrite N_state_step, IH, <- (sum_indicator (fun z => if state z == x then 1 else 0) z), <- sum_add.
    f_equal.
    apply sum_ext.
    intros.
    rewrite N_pair_step.
    ring.
Qed.

Lemma visits_are_counts φ π x T z : visits φ π x T z = expectation φ π x T (fun past y => N_pair past y z).
Proof.
  unfold visits.
  rewrite expected_total_is_total.
  apply expectation_ext.
  intros.
  symmetry.
  apply steps_with_total.
Qed.

(** * The well-sampled pairs *)

Lemma C_t_nonempty past y x : ∃ a, C_t past y (at_state x a).
Proof.
  destruct (finite_argmax (fun a => N_pair past y (at_state x a)) (first_action x)) as [a most].
  exists a.
  right.
  intros b.
  apply Rle_ge, most.
Qed.

Lemma outside_C_t past y z : ¬ C_t past y z → N_pair past y z < log (N_state past y (state z)) ^ 2.
Proof.
  intros outside.
  apply Rnot_ge_lt.
  contradict outside.
  now left.
Qed.

Lemma outside_C_t_rare past y z : ¬ C_t past y z → N_pair past y z < log (INR (time_of past)) ^ 2.
Proof. eauto using Rlt_le_trans, outside_C_t, log_squared_monotone, N_state_at_most. Qed.

(** * The histories that can occur *)

Variables (φ : MDP) (π : Learner).

Fixpoint possible (past : History) (y : State) : Prop :=
  match past with
  | nil => True
  | (z, v) :: earlier => possible earlier (state z) ∧ 0 < π earlier (state z) (action z) ∧ 0 < q φ z v ∧ 0 < p φ z y
  end.

Lemma expectation_le_possible x T : ∀ F G : History → State → R,
  (∀ past y, length past = T → possible past y → F past y <= G past y) →
  expectation φ π x T F <= expectation φ π x T G.
Proof.
  induction T as [|T IH]; intros F G le; [now apply le|].
  apply IH.
  intros past y <- ?.
  do 3 (apply mean_le_on_support; intros ? ?).
  now apply le.
Qed.

(* At z, ψ has only outcomes that φ has. *)
Definition supported (ψ : MDP) (z : Pair) : Prop := keeps_support (p ψ z) (p φ z) ∧ keeps_support (q ψ z) (q φ z).

Definition accurate (ε : R) (ψ : MDP) (z : Pair) : Prop :=
  l1_distance (p ψ z) (p φ z) <= ε ∧ l1_distance (q ψ z) (q φ z) <= ε ∧
  keeps_support (p ψ z) (p φ z) ∧ keeps_support (q ψ z) (q φ z).

Lemma accurate_weaken ε ε' ψ z : ε <= ε' → accurate ε ψ z → accurate ε' ψ z.
Proof.
  intros ? (? & ? & ?).
  do 2 (split; [lra|]).
  easy.
Qed.

Lemma estimate_of_played past y ψ z : estimated_at past y ψ z → 0 < N_pair past y z →
  (∀ y', N_move past y z y' = N_pair past y z * p ψ z y') ∧ ∀ v, N_reward past y z v = N_pair past y z * q ψ z v.
Proof.
  intros [[? _]|(_ & moves & rewards)] ?; [lra|].
  split; intros; rewrite ?moves, ?rewards; field; lra.
Qed.

Lemma seen_is_possible z past : ∀ y, possible past y →
  (∀ y', 0 < N_move past y z y' → 0 < p φ z y') ∧ ∀ v, 0 < N_reward past y z v → 0 < q φ z v.
Proof.
  induction past as [|[z' v'] earlier IH]; intros y; [now split; intros ? ?%Rlt_irrefl|].
  intros ([moves rewards]%IH & _ & ? & ?).
  split; intros i; rewrite ?N_move_step, ?N_reward_step; destruct (@eqP _ z' z) as [->|]; cbn [andb].
  - destruct (@eqP _ y i) as [<-|]; rewrite ?Rplus_0_r; auto.
  - rewrite Rplus_0_r; auto.
  - destruct (@eqP _ v' i) as [<-|]; rewrite ?Rplus_0_r; auto.
  - rewrite Rplus_0_r; auto.
Qed.

Lemma estimate_supported past y ψ z : possible past y → estimated_at past y ψ z → 0 < N_pair past y z → supported ψ z.
Proof.
  intros [moves rewards]%(seen_is_possible z) estimated played.
  destruct (estimate_of_played past y ψ z estimated played) as [moved paid].
  split; intros i ?; [apply moves|apply rewards]; rewrite ?moved, ?paid; now apply Rmult_lt_0_compat.
Qed.
End Counts.
