(* Orders of growth: every power of a logarithm is negligible beside every positive power of its argument. *)

From StructuredRL Require Export Limits.

(** * Collecting facts about large T *)

Lemma for_large_always (P : nat → Prop) : (∀ T, P T) → for_large P.
Proof. now exists 0%nat. Qed.

(* To prove Q for large T, apply this to each known fact, and end with for_large_always. *)
Lemma for_large_given {P Q : nat → Prop} : for_large P → for_large (fun T => P T → Q T) → for_large Q.
Proof.
  intros known implies.
  apply (for_large_weaken (for_large_and known implies)).
  tauto.
Qed.

Lemma for_large_from T0 : for_large (fun T => (T0 <= T)%nat).
Proof. now exists T0. Qed.

Lemma for_large_from_half {P} : for_large P → for_large (fun T => ∀ s, (T <= 2 * s)%nat → P s).
Proof.
  intros [T0 holds].
  exists (2 * T0)%nat.
  intros.
  apply holds.
  lia.
Qed.

Lemma for_large_next {P} : for_large P → for_large (fun T => P (S T)).
Proof. exact (for_large_along Nat.le_succ_diag_r). Qed.

(** * Sequences that tend to ∞ *)

Definition diverges (u : nat → R) : Prop := ∀ C, for_large (fun T => C < u T).

Lemma time_diverges : diverges INR.
Proof.
  intros C.
  apply (for_large_weaken (time_grows C 1 Rlt_0_1)).
  intros.
  lra.
Qed.

Lemma ln_diverges {u} : diverges u → diverges (fun T => ln (u T)).
Proof.
  intros grows C.
  apply (for_large_weaken (grows (exp C))).
  intros T large.
  rewrite <- (ln_exp C).
  auto using ln_increasing, exp_pos.
Qed.

Definition log_diverges : diverges (fun T => ln (INR T)) := ln_diverges time_diverges.
Definition log_log_diverges : diverges (fun T => ln (ln (INR T))) := ln_diverges log_diverges.

(** * Negligible sequences *)

(* u = o(v), and v is positive for large T. *)
Definition negligible (u v : nat → R) : Prop := ∀ C, for_large (fun T => C * u T < v T).

Lemma negligible_small {u v} : negligible u v → ∀ ε, 0 < ε → for_large (fun T => u T < ε * v T).
Proof.
  intros small ε positive.
  apply (for_large_weaken (small (/ ε))).
  intros T ?.
  replace (u T) with (ε * (/ ε * u T)) by (field; lra).
  now apply Rmult_lt_compat_l.
Qed.

Lemma powers_below_exp {u} : diverges u → ∀ k α, 0 < α → negligible (fun T => u T ^ k) (fun T => exp (α * u T)).
Proof.
  intros grows k α positive C.
  pose (slope := α / INR (S k)).
  assert (0 < INR (S k)) by apply lt_0_INR, Nat.lt_0_succ.
  assert (0 < slope) by now apply Rdiv_lt_0_compat.
  assert (0 < slope ^ S k) by now apply pow_lt.
  apply (for_large_weaken (for_large_and (grows 0) (grows (C / slope ^ S k)))).
  intros T [? large].
  apply Rlt_le_trans with ((slope * u T) ^ S k).
  - rewrite Rpow_mult_distr, <- (tech_pow_Rmult (u T)), <- Rmult_assoc.
    apply Rmult_lt_compat_r; [now apply pow_lt|].
    replace C with (slope ^ S k * (C / slope ^ S k)) by (field; lra).
    now apply Rmult_lt_compat_l.
  - replace (α * u T) with (INR (S k) * ln (exp (slope * u T))) by (rewrite ln_exp; unfold slope; field; lra).
    rewrite <- ln_pow, exp_ln by auto using pow_lt, exp_pos.
    apply pow_incr.
    pose proof (exp_ineq1_le (slope * u T)).
    nra.
Qed.

(* With u = T this is (ln T)^k = o(T^α), and with u = ln T it is (ln ln T)^k = o((ln T)^α). *)
Lemma logs_below_power {u} : diverges u →
  ∀ k α, 0 < α → negligible (fun T => ln (u T) ^ k) (fun T => exp (α * ln (u T))).
Proof.
  intros grows.
  exact (powers_below_exp (ln_diverges grows)).
Qed.

Lemma logs_below_itself {u} : diverges u → ∀ k, negligible (fun T => ln (u T) ^ k) u.
Proof.
  intros grows k C.
  apply (for_large_weaken (for_large_and (grows 0) (logs_below_power grows k 1 Rlt_0_1 C))).
  intros T [positive small].
  now rewrite Rmult_1_l, exp_ln in small.
Qed.

Lemma logs_below_root {u} : diverges u → ∀ k, negligible (fun T => ln (u T) ^ k) (fun T => sqrt (u T)).
Proof.
  intros grows k C.
  apply (for_large_weaken (for_large_and (grows 0) (logs_below_power grows k (/ 2) ltac:(lra) C))).
  intros T [positive small].
  now rewrite <- Rpower_sqrt.
Qed.

(** * Collecting facts about small ε *)

Definition for_small (P : R → Prop) : Prop := ∃ ε0, 0 < ε0 ∧ ∀ ε, 0 < ε <= ε0 → P ε.

Lemma for_small_always (P : R → Prop) : (∀ ε, 0 < ε → P ε) → for_small P.
Proof.
  intros holds.
  exists 1.
  split; [lra|].
  intros ε [].
  auto.
Qed.

Lemma for_small_and {P Q} : for_small P → for_small Q → for_small (fun ε => P ε ∧ Q ε).
Proof.
  intros (a & ? & A) (b & ? & B).
  exists (Rmin a b).
  split; [now apply Rmin_pos|].
  pose proof (Rmin_l a b).
  pose proof (Rmin_r a b).
  split; [apply A|apply B]; lra.
Qed.

Lemma for_small_weaken {P Q : R → Prop} : for_small P → (∀ ε, 0 < ε → P ε → Q ε) → for_small Q.
Proof.
  intros (ε0 & ? & holds) implies.
  exists ε0.
  split; [easy|].
  intros ε [].
  auto.
Qed.

Lemma for_small_given {P Q : R → Prop} : for_small P → for_small (fun ε => P ε → Q ε) → for_small Q.
Proof.
  intros known implies.
  apply (for_small_weaken (for_small_and known implies)).
  tauto.
Qed.

Lemma for_small_all {I : finType} (P : I → R → Prop) : (∀ i, for_small (P i)) → for_small (fun ε => ∀ i, P i ε).
Proof.
  intros each.
  enough (listed : for_small (fun ε => ∀ i, In i (elements I) → P i ε)).
  { apply (for_small_weaken listed).
    auto using all_listed. }
  induction (elements I) as [|j l IH]; [now apply for_small_always|].
  apply (for_small_weaken (for_small_and (each j) IH)).
  intros ε _ [] i [<-|]; auto.
Qed.

Lemma for_small_if (A : Prop) P : (A → for_small P) → for_small (fun ε => A → P ε).
Proof.
  intros given.
  destruct (classic A) as [holds%given|]; [apply (for_small_weaken holds)|apply for_small_always]; tauto.
Qed.

Lemma for_small_some {P} : for_small P → ∃ ε, 0 < ε ∧ P ε.
Proof.
  intros (ε & ? & holds).
  exists ε.
  auto using Rle_refl.
Qed.

Lemma multiples_vanish C bound : 0 < bound → for_small (fun ε => C * ε < bound).
Proof.
  intros positive.
  pose proof (Rabs_pos C).
  pose proof (Rle_abs C).
  pose (ε0 := bound / (Rabs C + 1)).
  assert (ε0 * (Rabs C + 1) = bound) by (unfold ε0; field; lra).
  exists ε0.
  split; intros; nra.
Qed.
