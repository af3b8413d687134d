(* Models that are written out as tables of rationals, and tests on them that Coq can run. *)

From Coq Require Export QArith Qreals.
From Bignums Require BigQ.
From StructuredRL Require Export Chains.
Close Scope Q_scope.

(** * What a table means. A theorem about a table rests on the definitions of this part. *)

Definition entry (numbers : list Q) (i : nat) : R := Q2R (nth i numbers 0%Q).

(* "over 10 [3; 7]" is the list of 3/10 and 7/10. *)
Definition over (denominator : positive) (numerators : list Z) : list Q :=
  map (fun n => n # denominator)%Q numerators.

(* The laws of one pair: a chance for each next state, and one for each value of the reward. *)
Record kernel := Kernel { next_law : list Q; reward_law : list Q }.
Definition Table : Type := nat → nat → kernel.

Definition by_state_and_action (kernels : list (list kernel)) : Table :=
  fun x a => nth a (nth x kernels nil) (Kernel nil nil).

(* The same table, but for the listed pairs. *)
Fixpoint except (table : Table) (changes : list (nat * nat * kernel)) : Table :=
  fun x a => match changes with
  | nil => table x a
  | (x', a', changed) :: others => if (x =? x')%nat && (a =? a')%nat then changed else except table others x a
  end.

Definition describes {spaces : Spaces} (table : Table) (φ : MDP) : Prop := ∀ z,
  (∀ y, p φ z y = entry (next_law (table (state z) (action z))) y) ∧
  (∀ v, q φ z v = entry (reward_law (table (state z) (action z))) v).

Definition fits (actions : list nat) (rewards : list Q) : bool :=
  (0 <? length actions)%nat && forallb (Nat.ltb 0) actions && forallb (fun v => Qle_bool 0 v && Qle_bool v 1) rewards.

(* The spaces with these numbers of actions, and these values of the reward. *)
Definition spaces_of (actions : list nat) (rewards : list Q) (fit : fits actions rewards = true) : Spaces.
Proof.
  refine {| state_count := length actions; action_count x := nth x actions 0%nat;
            reward_count := length rewards; reward_value := entry rewards |};
    apply andb_prop in fit as [[some_state some_actions]%andb_prop unit_interval].
  - now apply Nat.ltb_lt.
  - intros x inside.
    rewrite forallb_forall in some_actions.
    now apply Nat.ltb_lt, some_actions, nth_In.
  - intros v.
    rewrite forallb_forall in unit_interval.
    unfold entry.
    destruct (nth_in_or_default v rewards 0%Q) as [[low high]%unit_interval%andb_prop| ->].
    + apply Qle_bool_iff, Qle_Rle in low, high.
      lra.
    + lra.
Defined.

(** * Tests *)

Definition all_below (n : nat) (test : nat → bool) : bool := forallb test (seq 0 n).
Definition some_below (n : nat) (test : nat → bool) : bool := List.existsb test (seq 0 n).

Lemma all_below_sound {n test} : all_below n test = true → ∀ i : below n, test i = true.
Proof.
  unfold all_below.
  rewrite forallb_forall.
  intros all i.
  apply all, in_seq.
  pose proof (is_below i).
  lia.
Qed.

Lemma some_below_sound {n test} : some_below n test = true → ∃ i : below n, test i = true.
Proof.
  intros (i & [_ small]%in_seq & passes)%existsb_exists.
  now exists (numbered small).
Qed.

Definition less (a b : Q) : bool := negb (Qle_bool b a).

Lemma at_most_sound a b : Qle_bool a b = true → Q2R a <= Q2R b.
Proof. now intros ?%Qle_bool_iff%Qle_Rle. Qed.

Lemma less_sound a b : less a b = true ↔ Q2R a < Q2R b.
Proof.
  unfold less.
  rewrite Bool.negb_true_iff, <- Bool.not_true_iff_false, Qle_bool_iff.
  split; [now intros ?%Qnot_le_lt%Qlt_Rlt|now intros ?%Rlt_Qlt%Qlt_not_le].
Qed.

Lemma equal_sound a b : Qeq_bool a b = true ↔ Q2R a = Q2R b.
Proof.
  rewrite Qeq_bool_iff.
  split; [apply Qeq_eqR|apply eqR_Qeq].
Qed.

(* Terms that share a denominator keep it, so that long sums stay small. *)
Definition add (a b : Q) : Q := if (Qden a =? Qden b)%positive then (Qnum a + Qnum b) # Qden a else a + b.

Lemma add_sound a b : Q2R (add a b) = Q2R a + Q2R b.
Proof.
  unfold add.
  destruct (Pos.eqb_spec (Qden a) (Qden b)) as [same|]; [|apply Q2R_plus].
  unfold Q2R.
  simpl.
  rewrite plus_IZR, same.
  ring.
Qed.

Definition add_up (n : nat) (numbers : list Q) : Q :=
  fold_right (fun i rest => add rest (nth i numbers 0%Q)) (0 # Qden (hd 0 numbers))%Q (seq 0 n).

Lemma add_up_sound n numbers : Q2R (add_up n numbers) = ∑ i : below n, entry numbers i.
Proof.
  rewrite sum_below.
  unfold add_up.
  induction (seq 0 n) as [|i l IH]; cbn [fold_right]; [apply Rmult_0_l|].
  rewrite add_sound, IH.
  apply Rplus_comm.
Qed.

(* Products of long numbers need the rationals of the library Bignums, which are made of machine words. *)
Module Big := Bignums.BigQ.BigQ.BigQ.
Definition big_value (a : Big.t) : R := Q2R (Big.to_Q a).

Lemma big_of_Q a : big_value (Big.of_Q a) = Q2R a.
Proof. apply Qeq_eqR, Big.spec_of_Q. Qed.

Lemma big_product a b : big_value (Big.mul a b) = big_value a * big_value b.
Proof.
  unfold big_value.
  rewrite <- Q2R_mult.
  apply Qeq_eqR, Big.spec_mul.
Qed.

Definition big_add (a b : Big.t) : Big.t :=
  match a, b with
  | Big.Qq n d, Big.Qq n' d' => if BigN.BigN.eqb d d' then Big.Qq (BigZ.BigZ.add n n') d else Big.add a b
  | _, _ => Big.add a b
  end.

Lemma big_sum a b : big_value (big_add a b) = big_value a + big_value b.
Proof.
  assert (general : big_value (Big.add a b) = big_value a + big_value b).
  { unfold big_value.
    rewrite <- Q2R_plus.
    apply Qeq_eqR, Big.spec_add. }
  destruct a as [|n d], b as [|n' d']; try exact general.
  unfold big_add.
  destruct (BigN.BigN.eqb d d') eqn:same; [|exact general].
  rewrite BigN.BigN.spec_eqb, Z.eqb_eq in same.
  unfold big_value, Big.to_Q.
  rewrite !BigN.BigN.spec_eqb, BigZ.BigZ.spec_add, same.
  destruct Z.eqb; unfold Q2R; cbn [Qnum Qden]; rewrite ?plus_IZR; ring.
Qed.

Definition dot (n : nat) (chances : list Q) (values : list Big.t) : Big.t :=
  let add_term i rest :=
    let chance := nth i chances 0%Q in
    if (Qnum chance =? 0)%Z then rest else big_add (Big.mul (Big.of_Q chance) (nth i values (Big.of_Q 0))) rest in
  fold_right add_term (Big.of_Q 0) (seq 0 n).

Lemma dot_sound n chances values :
  big_value (dot n chances (map Big.of_Q values)) = ∑ i : below n, entry chances i * entry values i.
Proof.
  rewrite (sum_below n (fun i => entry chances i * entry values i)).
  unfold dot, entry.
  induction (seq 0 n) as [|i l IH]; cbn [fold_right]; [rewrite big_of_Q; lra|].
  rewrite <- IH.
  destruct (Z.eqb_spec (Qnum (nth i chances 0%Q)) 0) as [zero|_].
  - unfold Q2R.
    rewrite zero.
    ring.
  - now rewrite big_sum, big_product, map_nth, !big_of_Q.
Qed.

Definition is_law (n : nat) (chances : list Q) : bool :=
  all_below n (fun i => Qle_bool 0 (nth i chances 0%Q)) && Qeq_bool (add_up n chances) 1.

Definition law_of n chances (valid : is_law n chances = true) : law (below n).
Proof.
  exists (fun i : below n => entry chances i); apply andb_prop in valid as [nonnegative total%equal_sound].
  - intros i.
    pose proof (at_most_sound _ _ (all_below_sound nonnegative i)).
    unfold entry.
    lra.
  - rewrite add_up_sound in total.
    lra.
Defined.

Definition covers (n : nat) (chances others : list Q) : bool :=
  all_below n (fun i => implb (less 0 (nth i chances 0%Q)) (less 0 (nth i others 0%Q))).

Lemma covers_sound n chances others (i : below n) : covers n chances others = true →
  0 < entry chances i → 0 < entry others i.
Proof.
  intros covered.
  generalize (all_below_sound covered i).
  rewrite Bool.implb_true_iff, !less_sound.
  unfold entry.
  lra.
Qed.

Section Tests.
Context {spaces : Spaces} (rewards : list Q).
Hypothesis rewards_listed : reward_value = entry rewards.

Definition all_pairs (test : nat → nat → bool) : bool :=
  all_below state_count (fun x => all_below (action_count x) (test x)).
Definition each_state_has (test : nat → nat → bool) : bool :=
  all_below state_count (fun x => some_below (action_count x) (test x)).

Lemma all_pairs_sound {test} : all_pairs test = true → ∀ z, test (state z) (action z) = true.
Proof.
  intros all z.
  exact (all_below_sound (all_below_sound all (state z)) (action z)).
Qed.

Lemma each_state_has_sound {test} : each_state_has test = true → ∃ f : Pi_D, ∀ x : State, test x (f x) = true.
Proof.
  intros all.
  apply (choose_policy (fun z => test (state z) (action z) = true)).
  intros x.
  exact (some_below_sound (all_below_sound all x)).
Qed.

Definition is_model (table : Table) : bool :=
  all_pairs (fun x a => is_law state_count (next_law (table x a)) && is_law reward_count (reward_law (table x a))).

Lemma is_model_sound table : is_model table = true → ∃ φ, describes table φ.
Proof.
  intros valid.
  pose (both z := andb_prop _ _ (all_pairs_sound valid z)).
  now exists {| p z := law_of _ _ (proj1 (both z)); q z := law_of _ _ (proj2 (both z)) |}.
Qed.

Definition dominates (table other : Table) : bool := all_pairs (fun x a =>
  covers state_count (next_law (table x a)) (next_law (other x a)) &&
  covers reward_count (reward_law (table x a)) (reward_law (other x a))).

Lemma dominates_sound table other φ ψ : describes table φ → describes other ψ → dominates table other = true → φ ≪ ψ.
Proof.
  intros described also_described all z.
  destruct (andb_prop _ _ (all_pairs_sound all z)).
  destruct (described z) as [pφ qφ], (also_described z) as [pψ qψ].
  split; intros i; rewrite ?pφ, ?pψ, ?qφ, ?qψ; now apply covers_sound.
Qed.

Variables (table : Table) (φ : MDP).
Hypothesis described : describes table φ.

Definition potential (v : list Q) (x : State) : R := entry v x.

(* Compares the gap of (x, a) with a level. *)
Definition compare_gap (g : Q) (v : list Q) : nat → nat → Q → comparison :=
  let big_g := Big.of_Q g in
  let big_v := map Big.of_Q v in
  fun x a level =>
    let mean_reward := dot reward_count (reward_law (table x a)) (map Big.of_Q rewards) in
    let value := big_add mean_reward (dot state_count (next_law (table x a)) big_v) in
    Big.compare (big_add big_g (nth x big_v (Big.of_Q 0))) (big_add value (Big.of_Q level)).

Lemma compare_gap_sound g v z level : let its_gap := gap φ (Q2R g) (potential v) z in
  CompareSpec (its_gap = Q2R level) (its_gap < Q2R level) (its_gap > Q2R level)
    (compare_gap g v (state z) (action z) level).
Proof.
  unfold compare_gap.
  rewrite Big.spec_compare.
  set (threshold := big_add (Big.of_Q g) _).
  set (value := big_add _ (Big.of_Q level)).
  assert (big_value threshold = Q2R g + potential v (state z)).
  { unfold threshold.
    now rewrite big_sum, map_nth, !big_of_Q. }
  assert (big_value value = B φ (potential v) z + Q2R level).
  { unfold value, B, r.
    rewrite !big_sum, !dot_sound, big_of_Q, rewards_listed.
    do 2 f_equal; apply sum_ext; intros i; f_equal; symmetry; apply described. }
  unfold gap, big_value in *.
  destruct (Qcompare_spec (Big.to_Q threshold) (Big.to_Q value)) as [?%Qeq_eqR|?%Qlt_Rlt|?%Qlt_Rlt]; constructor; lra.
Qed.

Definition gaps_at_least (g : Q) (v : list Q) (level : nat → nat → Q) : bool :=
  let compare := compare_gap g v in
  all_pairs (fun x a => match compare x a (level x a) with Lt => false | _ => true end).

Lemma gaps_at_least_sound g v level z :
  gaps_at_least g v level = true → Q2R (level (state z) (action z)) <= gap φ (Q2R g) (potential v) z.
Proof.
  intros all.
  generalize (all_pairs_sound all z).
  destruct (compare_gap_sound g v z (level (state z) (action z))); intros; (lra || easy).
Qed.

Definition is_solution (g : Q) (h : list Q) : bool :=
  let compare := compare_gap g h in
  gaps_at_least g h (fun _ _ => 0%Q) &&
  each_state_has (fun x a => match compare x a 0%Q with Eq => true | _ => false end).

Lemma is_solution_sound g h : is_solution g h = true → solves φ (Q2R g) (potential h).
Proof.
  intros [bounds [f zero]%each_state_has_sound]%andb_prop.
  split.
  - intros z.
    apply (gaps_at_least_sound _ _ _ z) in bounds.
    lra.
  - exists f.
    intros x.
    pose proof (compare_gap_sound g h (play f x) 0) as sign.
    specialize (zero x).
    cbn [play state action at_state projT1 projT2] in sign.
    destruct sign; (lra || easy).
Qed.

(* Some policy has a negative gap in every state. *)
Definition gains_more (g : Q) (u : list Q) : bool :=
  let compare := compare_gap g u in
  each_state_has (fun x a => match compare x a 0%Q with Lt => true | _ => false end).

Lemma gains_more_sound g u x : gains_more g u = true → Q2R g < g_star φ x.
Proof.
  intros [f negative]%each_state_has_sound.
  destruct (finite_argmax (fun y => gap φ (Q2R g) (potential u) (play f y)) x) as [worst largest].
  assert (gap φ (Q2R g) (potential u) (play f worst) < 0).
  { pose proof (compare_gap_sound g u (play f worst) 0) as sign.
    specialize (negative worst).
    cbn [play state action at_state projT1 projT2] in sign.
    destruct sign; (lra || easy). }
  eapply Rlt_le_trans, (gain_le_g_star φ f).
  eapply Rlt_le_trans, (gain_at_least φ f (Q2R g - gap φ (Q2R g) (potential u) (play f worst)) (potential u)); [lra|].
  intros y.
  specialize (largest y).
  unfold gap in *.
  lra.
Qed.

(* Row y gives each state a distance, which some action can lower until y is reached. *)
Definition is_connected (distances : list (list nat)) : bool := all_below state_count (fun y =>
  let distance x := nth x (nth y distances nil) 0%nat in
  each_state_has (fun x a => (x =? y)%nat || some_below state_count (fun next =>
    if less 0 (nth next (next_law (table x a)) 0%Q) then (distance next <? distance x)%nat else false))).

Lemma is_connected_sound distances : is_connected distances = true → communicating φ.
Proof.
  intros all x y.
  destruct (each_state_has_sound (all_below_sound all y)) as [f closer].
  exists f.
  induction x as [x IH] using (induction_ltof1 _ (fun x : State => nth x (nth y distances nil) 0%nat)).
  destruct (Bool.orb_prop _ _ (closer x)) as [->%Nat.eqb_eq%same_number|[next step]%some_below_sound]; [constructor|].
  destruct less eqn:possible in step; [|easy].
  apply less_sound in possible.
  apply Nat.ltb_lt in step as nearer.
  econstructor; [|apply IH, nearer].
  rewrite (proj1 (described _)), <- RMicromega.Q2R_0.
  exact possible.
Qed.
End Tests.
