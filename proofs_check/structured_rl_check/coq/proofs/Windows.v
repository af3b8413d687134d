(* Along a history that revisits every state soon, C_t holds only pairs with many plays. It also stands still during
   some long run of steps, none of which plays a rare pair. *)

From StructuredRL Require Export Counts Growth Returns.

(* The pigeonhole principle: a bounded potential cannot rise in every run of L steps. *)
Lemma quiet_run (quiet : nat → Prop) (potential : nat → R) L first last : 0 <= L → (first <= last)%nat →
  (∀ s, (s < last)%nat → potential s <= potential (S s) ∧ (potential (S s) < potential s + 1 → quiet s)) →
  (L + 1) * (potential last - potential first) + L <= INR last - INR first →
  ∃ start stop, (first <= start ∧ stop <= last)%nat ∧ INR start + L <= INR stop ∧
    ∀ s, (start <= s < stop)%nat → quiet s.
Proof.
  intros nonnegative ordered rises long.
  apply NNPP.
  intros none.
  assert (short : ∀ start stop, (first <= start ∧ stop <= last)%nat → (∀ s, (start <= s < stop)%nat → quiet s) →
    INR stop < INR start + L).
  { intros start stop ? ?.
    apply Rnot_le_lt.
    eauto 7. }
  enough (∀ stop, (first <= stop)%nat → (stop <= last)%nat → ∃ start, (first <= start)%nat ∧
    (∀ s, (start <= s < stop)%nat → quiet s) ∧ INR start - INR first <= (L + 1) * (potential stop - potential first))
    as (start & ? & run%short & ?)%(fun all => all last ordered (le_n _)); [lra|lia|].
  induction 1 as [|stop later IH]; intros early.
  - exists first.
    repeat split; [easy|lia|lra].
  - destruct IH as (start & ? & run & paid); [lia|].
    destruct (rises stop early) as [monotone still].
    destruct (Rlt_le_dec (potential (S stop)) (potential stop + 1)) as [?%still|].
    + exists start.
      repeat split; [easy| |nra].
      intros s ?.
      destruct (Nat.eq_dec s stop) as [->|]; [easy|apply run; lia].
    + exists (S stop).
      repeat split; [lia|lia|].
      apply short in run; [|lia].
      rewrite S_INR.
      nra.
Qed.

Section Windows.
Context {spaces : Spaces}.

(** * Counts grow *)

Lemma absence_below L past y x : ¬ ever (long_absence L) past y → INR (absence x past) < L.
Proof.
  intros short.
  apply Rnot_le_lt.
  contradict short.
  apply ever_now.
  now exists x.
Qed.

Lemma absence_bounds_visits L x past : ∀ y, ¬ ever (long_absence L) past y →
  INR (length past) <= (L + 1) * INR (steps_with (fun z _ _ => state z == x) past y) + INR (absence x past).
Proof.
  induction past as [|[z v] earlier IH]; intros y short; [simpl; lra|].
  assert (before : ¬ ever (long_absence L) earlier (state z)) by (contradict short; now right).
  specialize (IH _ before).
  cbn [length absence].
  rewrite steps_with_step, S_INR.
  destruct (state z == x); [|rewrite S_INR; lra].
  pose proof (absence_below L _ _ x before).
  change (INR 0) with 0.
  lra.
Qed.

Lemma states_are_visited L past y x : ¬ ever (long_absence L) past y →
  INR (time_of past) <= (L + 1) * (N_state past y x + 1).
Proof.
  intros short.
  generalize (absence_bounds_visits L x past y short) (absence_below L past y x short) (pos_INR (absence x past)).
  unfold time_of, N_state.
  rewrite S_INR.
  destruct (y == x); lra.
Qed.

Lemma most_played_share past y z : (∀ a, N_pair past y z >= N_pair past y (at_state (state z) a)) →
  N_state past y (state z) <= size Pair * N_pair past y z + 1.
Proof.
  intros most.
  rewrite N_state_from_pairs, <- sum_of_constant.
  apply Rplus_le_compat; [|destruct (y == _); lra].
  apply sum_le.
  intros [x a].
  pose proof (N_pair_nonnegative past y z).
  destruct (@eqP _ (state (existT _ x a)) (state z)) as [same|]; [|lra].
  change (x = state z) in same.
  subst x.
  rewrite Rmult_1_r.
  apply Rge_le, most.
Qed.

Lemma C_t_is_well_sampled : for_large (fun t => ∀ past y z, time_of past = t →
  ¬ ever (long_absence (4 * ln (INR t) ^ 2)) past y → C_t past y z → ln (INR t) ^ 2 / 4 <= N_pair past y z).
Proof.
  pose proof (size_nonnegative Pair).
  apply (for_large_given (log_grows 1 1 Rlt_0_1)).
  apply (for_large_weaken (logs_below_root time_diverges 2 (10 + size Pair))).
  intros t small (? & _ & ?) past y z now short inside.
  apply (states_are_visited _ _ _ (state z)) in short.
  rewrite now in short.
  pose proof (sqrt_sqrt (INR t) ltac:(lra)) as square.
  set (root := sqrt (INR t)) in *.
  set (l := ln (INR t)) in *.
  assert (1 <= l ^ 2) by nra.
  assert (10 * l ^ 2 < root) by nra.
  assert (often : root <= N_state past y (state z)).
  { apply Rnot_lt_le.
    intros seldom.
    assert ((4 * l ^ 2 + 1) * (N_state past y (state z) + 1) <= (4 * l ^ 2 + 1) * (2 * root))
      by (apply Rmult_le_compat_l; lra).
    nra. }
  destruct inside as [sampled|most%most_played_share].
  - apply log_squared_monotone in often.
    rewrite (log_is_ln root) in often by lra.
    replace l with (2 * ln root); [lra|].
    unfold l.
    rewrite <- square, ln_mult; lra.
  - apply Rnot_lt_le.
    intros rare.
    assert (size Pair * N_pair past y z <= size Pair * l ^ 2) by (apply Rmult_le_compat_l; lra).
    lra.
Qed.

(** * A pair joins C_t only by being played *)

Lemma C_t_only_shrinks z v past y z' : z ≠ z' → C_t ((z, v) :: past) y z' → C_t past (state z) z'.
Proof.
  intros different [sampled|most]; [left|right; intros a; specialize (most a); revert most].
  - rewrite N_pair_step, (eqb_different z z'), Rplus_0_r in sampled by easy.
    apply (Rge_trans _ _ _ sampled), Rle_ge, log_squared_monotone.
    rewrite N_state_step.
    destruct (y == _); lra.
  - rewrite !N_pair_step, (eqb_different z z') by easy.
    destruct (z == _); lra.
Qed.

Definition progress_of L past y z : R := 2 * Rmin (N_pair past y z) (L + 1) + (1 - indicator (C_t past y z)).
Definition progress L past y : R := sum (progress_of L past y).

Lemma progress_between L past y : 0 <= L → 0 <= progress L past y <= size Pair * (2 * L + 3).
Proof.
  intros.
  rewrite <- sum_of_constant.
  split; [apply sum_nonnegative|apply sum_le]; intros z;
    generalize (indicator_between (C_t past y z)) (N_pair_nonnegative past y z);
    unfold progress_of, Rmin; destruct Rle_dec; lra.
Qed.

Lemma progress_of_step L z v past y z' : log (INR (time_of past)) ^ 2 <= L →
  let rise := progress_of L ((z, v) :: past) y z' - progress_of L past (state z) z' in
  0 <= rise ∧
  (rise < 1 → (z = z' → L <= N_pair past (state z) z) ∧ (C_t past (state z) z' ↔ C_t ((z, v) :: past) y z')).
Proof.
  intros level.
  unfold progress_of.
  rewrite N_pair_step.
  pose proof (outside_C_t_rare past (state z) z') as rare.
  pose proof (C_t_only_shrinks z v past y z') as shrinks.
  destruct (indicator_cases (C_t past (state z) z')) as [[before ->]|[before ->]]; [|specialize (rare before)];
    destruct (indicator_cases (C_t ((z, v) :: past) y z')) as [[after ->]|[after ->]];
    destruct (@eqP _ z z') as [<-|different]; try (exfalso; tauto);
    unfold Rmin; do 2 destruct Rle_dec; (split; [lra|intros]); try lra; (split; [intros; (lra || easy)|tauto]).
Qed.

(** * The moments of a history *)

(* After s ≤ n steps the history was H s, and the state X s. *)
Definition timeline (H : nat → History) (X : nat → State) (n : nat) : Prop :=
  H 0%nat = nil ∧ ∀ s, (s < n)%nat → ∃ a v, H (S s) = (at_state (X s) a, v) :: H s.

Lemma timeline_exists past : ∀ y, ∃ H X, timeline H X (length past) ∧ H (length past) = past ∧ X (length past) = y.
Proof.
  induction past as [|[[x a] v] earlier IH]; intros y; [now exists (fun _ => nil), (fun _ => y)|].
  destruct (IH x) as (H & X & [start steps] & last & <-).
  exists (fun s => if s <=? length earlier then H s else (at_state _ a, v) :: earlier).
  exists (fun s => if s <=? length earlier then X s else y).
  cbn [length].
  rewrite (leb_correct_conv (length earlier) (S (length earlier))) by lia.
  repeat split; [easy|].
  intros s ?.
  rewrite (leb_correct s) by lia.
  destruct (Nat.leb_spec (S s) (length earlier)); [now apply steps|].
  replace s with (length earlier) by lia.
  rewrite last.
  eauto.
Qed.

Variables (H : nat → History) (X : nat → State) (n : nat).
Hypothesis line : timeline H X n.

Lemma timeline_time s : (s <= n)%nat → time_of (H s) = S s.
Proof.
  induction s as [|s IH]; intros early; [now rewrite (proj1 line)|].
  destruct (proj2 line s early) as (a & v & ->).
  apply (f_equal S), IH.
  lia.
Qed.

Lemma timeline_inherits (P : History → State → Prop) : (∀ z v past y, P ((z, v) :: past) y → P past (state z)) →
  P (H n) (X n) → ∀ s, (s <= n)%nat → P (H s) (X s).
Proof.
  intros inherited last s early.
  remember (n - s)%nat as k eqn:remaining.
  revert s early remaining.
  induction k as [|k IH]; intros; [now replace s with n by lia|].
  destruct (proj2 line s) as (a & v & step); [lia|].
  apply (inherited (at_state _ a) v _ (X (S s))).
  rewrite <- step.
  apply IH; lia.
Qed.

Lemma timeline_counts z s : (s <= n)%nat → N_pair (H s) (X s) z <= N_pair (H n) (X n) z.
Proof.
  apply (timeline_inherits (fun past y => N_pair past y z <= _)); [|apply Rle_refl].
  intros z' v past y.
  rewrite N_pair_step.
  destruct (z' == z); lra.
Qed.

Lemma timeline_visit x start stop : (stop <= n)%nat → (start + absence x (H stop) < stop)%nat →
  ∃ s, (start <= s < stop)%nat ∧ X s = x.
Proof.
  induction stop as [|stop IH]; intros early; [lia|].
  destruct (proj2 line stop early) as (a & v & ->).
  cbn [absence].
  destruct (@eqP _ (state (at_state (X stop) a)) x); intros; [exists stop; split; [lia|easy]|].
  destruct IH as (s & ? & ?); [lia..|].
  exists s.
  split; [lia|easy].
Qed.

(* After "first", some run of steps visits every state, plays no pair with fewer than L plays, and keeps C_t. *)
Lemma quiet_window L first : (first <= n)%nat → log (INR (S n)) ^ 2 <= L → ¬ ever (long_absence L) (H n) (X n) →
  (L + 1) * (size Pair * (2 * L + 3)) + L <= INR n - INR first →
  ∃ C : Pair → Prop, ∀ x, ∃ s a v, (first <= s < n)%nat ∧ X s = x ∧ H (S s) = (at_state (X s) a, v) :: H s ∧
    L <= N_pair (H s) (X s) (at_state (X s) a) ∧ ∀ z, C z ↔ C_t (H s) (X s) z.
Proof.
  intros ordered level short long.
  assert (0 <= L) by (eapply Rle_trans, level; apply pow2_ge_0).
  pose (quiet s := ∃ a v, H (S s) = (at_state (X s) a, v) :: H s ∧ L <= N_pair (H s) (X s) (at_state (X s) a) ∧
                          ∀ z, C_t (H s) (X s) z ↔ C_t (H (S s)) (X (S s)) z).
  destruct (quiet_run quiet (fun s => progress L (H s) (X s)) L first n) as (start & stop & ? & ? & run); [easy..| | |].
  - intros s early.
    unfold quiet.
    destruct (proj2 line s early) as (a & v & ->).
    assert (rare : log (INR (time_of (H s))) ^ 2 <= L).
    { rewrite timeline_time by lia.
      eapply Rle_trans, level.
      apply log_squared_monotone, le_INR.
      lia. }
    pose proof (fun z => progress_of_step L (at_state (X s) a) v (H s) (X (S s)) z rare) as each.
    pose proof (sum_nonnegative _ (fun z => proj1 (each z))) as rises.
    pose proof (fun z => term_le_sum _ z (fun z => proj1 (each z))) as parts.
    rewrite sum_minus in rises, parts.
    unfold progress.
    change (state (at_state (X s) a)) with (X s) in *.
    split; [lra|].
    intros still.
    exists a, v.
    split; [easy|].
    split; [|intros z]; [apply (each (at_state (X s) a)); [|easy]|apply (each z)];
      (eapply Rle_lt_trans; [apply parts|lra]).
  - generalize (progress_between L (H n) (X n)) (progress_between L (H first) (X first)).
    intros [_ ?] [? _]; [easy..|nra].
  - exists (C_t (H start) (X start)).
    intros x.
    destruct (timeline_visit x start stop) as (s & [after before] & visit); [easy| |].
    { apply INR_lt.
      rewrite plus_INR.
      enough (INR (absence x (H stop)) < L) by lra.
      apply (absence_below L _ (X stop)), (timeline_inherits (fun past y => ¬ ever _ past y)); [|easy..].
      intros z v past y never.
      contradict never.
      now right. }
    destruct (run s) as (a & v & ? & ? & _); [easy|].
    exists s, a, v.
    split; [lia|].
    do 3 (split; [easy|]).
    intros z.
    clear - after before run.
    induction after as [|s after IH]; [easy|].
    destruct (run s) as (a & v & _ & _ & <-); [lia|].
    apply IH.
    lia.
Qed.
End Windows.
