(* Which actions Algorithm 1 allows after a given history, for the goals that steps.py generates.

   The lemmas reduce Coq's own definitions to tests on rationals. Each irrational number comes with a range, which
   Coq checks, and which must be narrow enough to decide every comparison. *)

From StructuredRL Require Export Decoupling Tie.

(** * Ranges *)

Definition range : Type := Q * Q.
Definition within (bounds : range) (u : R) : Prop := 0 <= Q2R (fst bounds) <= u ∧ u <= Q2R (snd bounds).
Definition under (a : Q) (bounds : range) : bool := Qle_bool a (fst bounds).
Definition outside (a : Q) (bounds : range) : bool := less a (fst bounds) || less (snd bounds) a.
Definition times (one other : range) : range := (fst one * fst other, snd one * snd other)%Q.

Lemma at_most_iff a b : Qle_bool a b = true ↔ Q2R a <= Q2R b.
Proof. split; [apply at_most_sound|now intros ?%Rle_Qle%Qle_bool_iff]. Qed.

Lemma outside_decides {bounds u a} : within bounds u → outside a bounds = true →
  (Q2R a < u ↔ under a bounds = true) ∧ (Q2R a <= u ↔ under a bounds = true).
Proof.
  unfold within, outside, under.
  rewrite Bool.orb_true_iff, !less_sound, at_most_iff.
  lra.
Qed.

Lemma times_within {one other u v} : within one u → within other v → within (times one other) (u * v).
Proof.
  unfold within, times.
  cbn [fst snd].
  rewrite !Q2R_mult.
  nra.
Qed.

Lemma some_below_iff n test : some_below n test = true ↔ ∃ i : below n, test i = true.
Proof.
  split; [apply some_below_sound|].
  intros [i passes].
  apply existsb_exists.
  exists i.
  pose proof (is_below i).
  split; [apply in_seq; lia|easy].
Qed.

Lemma same_index {n} (i j : below n) : (i == j) = (i =? j)%nat.
Proof.
  destruct (Nat.eqb_spec i j) as [->%same_number|differ]; [apply eqb_same|].
  apply eqb_different.
  now intros ->.
Qed.

Section Steps.
Context {spaces : Spaces} (rewards : list Q).
Hypothesis listed : reward_value = entry rewards.

(** * Counts and estimates *)

Let same_state (x y : State) : (x == y) = (x =? y)%nat := same_index x y.
Let same_reward (v v' : Reward) : (v == v') = (v =? v')%nat := same_index v v'.

Definition is_pair (y a : nat) (z : Pair) : bool := (state z =? y)%nat && (action z =? a)%nat.

Lemma is_pair_is z z' : (z' == z) = is_pair (state z) (action z) z'.
Proof.
  unfold is_pair.
  destruct (@eqP _ z' z) as [->|differ]; [now rewrite !Nat.eqb_refl|].
  destruct z as [y a], z' as [y' a']; cbn [state action projT1 projT2].
  destruct (Nat.eqb_spec y' y) as [->%same_number|]; [|easy].
  now destruct (Nat.eqb_spec a' a) as [->%same_number|].
Qed.

(* As steps_with, in binary numbers, which Coq adds far faster. *)
Fixpoint count (test : Pair → Reward → State → bool) (past : History) (x : State) : Q :=
  match past with
  | nil => 0
  | (z, v) :: earlier =>
    let before := count test earlier (state z) in
    if test z v x then Z.succ (Qnum before) # 1 else before
  end.

Lemma steps_with_ext one other past : (∀ z v y, one z v y = other z v y) →
  ∀ x, INR (steps_with one past x) = Q2R (count other past x).
Proof.
  intros same x.
  replace (count other past x) with (Z.of_nat (steps_with one past x) # 1)%Q.
  - unfold Q2R.
    simpl.
    rewrite INR_IZR_INZ.
    field.
  - revert x.
    induction past as [|[z v] past IH]; intros x; cbn [steps_with count]; [easy|].
    rewrite <- IH, same.
    destruct other; cbn [Qnum]; f_equal; lia.
Qed.

Definition plays past x (y a : nat) : Q := count (fun z _ _ => is_pair y a z) past x.
Definition visits_of past (x : State) (y : nat) : Q :=
  count (fun z _ _ => state z =? y)%nat past x + if (x =? y)%nat then 1 else 0.

Lemma plays_is past x z : N_pair past x z = Q2R (plays past x (state z) (action z)).
Proof.
  apply steps_with_ext.
  intros.
  apply is_pair_is.
Qed.

Lemma visits_is past x y : N_state past x y = Q2R (visits_of past x y).
Proof.
  unfold N_state, visits_of.
  rewrite Q2R_plus, same_state.
  f_equal; [apply steps_with_ext; intros; apply same_index|destruct Nat.eqb; lra].
Qed.

Definition is_empirical past x (table : Table) (y a : nat) : bool :=
  let is_share chance test :=
    Qeq_bool (chance * plays past x y a) (count (fun z v next => is_pair y a z && test v next) past x) in
  less 0 (plays past x y a) &&
  all_below state_count (fun i => is_share (nth i (next_law (table y a)) 0%Q) (fun _ (next : State) => next =? i)%nat) &&
  all_below reward_count (fun i => is_share (nth i (reward_law (table y a)) 0%Q) (fun (v : Reward) _ => v =? i)%nat).

Lemma is_empirical_sound past x table ψ z : is_empirical past x table (state z) (action z) = true →
  estimated_at past x ψ z ↔
  (∀ y, p ψ z y = entry (next_law (table (state z) (action z))) y) ∧
  (∀ v, q ψ z v = entry (reward_law (table (state z) (action z))) v).
Proof.
  intros [[played%less_sound moves]%andb_prop paid]%andb_prop.
  rewrite <- plays_is in played.
  assert (∀ y : State, N_move past x z y / N_pair past x z = entry (next_law (table (state z) (action z))) y) as move.
  { intros y.
    pose proof (proj1 (equal_sound _ _) (all_below_sound moves y)) as share.
    rewrite Q2R_mult, <- plays_is in share.
    unfold N_move, entry.
    erewrite steps_with_ext, <- share; [field; lra|].
    intros z' v y'.
    now rewrite is_pair_is, same_state. }
  assert (∀ v : Reward, N_reward past x z v / N_pair past x z = entry (reward_law (table (state z) (action z))) v) as pay.
  { intros v.
    pose proof (proj1 (equal_sound _ _) (all_below_sound paid v)) as share.
    rewrite Q2R_mult, <- plays_is in share.
    unfold N_reward, entry.
    erewrite steps_with_ext, <- share; [field; lra|].
    intros z' v' y.
    now rewrite is_pair_is, same_reward. }
  unfold estimated_at.
  rewrite branch_no by lra.
  setoid_rewrite move.
  now setoid_rewrite pay.
Qed.

(* The history and the state of some steps ago. *)
Fixpoint rewind (age : nat) (past : History) (x : State) : History * State :=
  match age, past with
  | S younger, (z, _) :: earlier => rewind younger earlier (state z)
  | _, _ => (past, x)
  end.

Lemma ever_rewound (A : History → State → Prop) age :
  ∀ past x, A (fst (rewind age past x)) (snd (rewind age past x)) → ever A past x.
Proof. induction age as [|age IH]; intros [|[z v] past] x; cbn [rewind ever]; auto. Qed.

(** * The optimality equation has one solution *)

Lemma gain_difference ψ C g h g' h' : solves_within ψ C g h → solves_within ψ C g' h' →
  ∃ z, C z ∧ (∀ y, h' y - h y <= h' (state z) - h (state z)) ∧
       g' - g + 𝔼 y ~ p ψ z, (h' (state z) - h (state z) - (h' y - h y)) <= 0.
Proof.
  intros [bounds _] [_ tight].
  destruct (finite_argmax (fun y => h' y - h y) first_state) as [top largest], (tight top) as (a & inside & zero).
  exists (at_state top a).
  do 2 (split; [easy|]).
  generalize (bounds _ inside) zero.
  unfold gap, B.
  change (mean (p ψ ?z) h') with (𝔼 y ~ p ψ z, h' y).
  linearity.
  lra.
Qed.

Lemma one_solution ψ (C : Pair → Prop) g h g' h' : (∀ z y, C z → 0 < p ψ z y) →
  solves_within ψ C g h → solves_within ψ C g' h' → g' = g ∧ ∃ shift, ∀ y, h' y = h y + shift.
Proof.
  intros dense one other.
  destruct (gain_difference _ _ _ _ _ _ one other) as (z & inside & largest & up).
  destruct (gain_difference _ _ _ _ _ _ other one) as (z' & inside' & largest' & down).
  assert (terms : ∀ z (u : State → R) y, (∀ y, u y <= u (state z)) →
    0 <= p ψ z y * (u (state z) - u y) <= 𝔼 y ~ p ψ z, (u (state z) - u y)).
  { intros z0 u y top.
    assert (each : ∀ y, 0 <= p ψ z0 y * (u (state z0) - u y)).
    { intros y'.
      generalize (chance_nonnegative _ (p ψ z0) y') (top y').
      nra. }
    exact (conj (each y) (term_le_sum _ y each)). }
  pose proof (fun y => terms z (fun y => h' y - h y) y largest) as above.
  pose proof (terms z' (fun y => h y - h' y) first_state largest') as beneath.
  cbv beta in *.
  split; [specialize (above first_state); lra|].
  exists (h' (state z) - h (state z)).
  intros y.
  assert (zero : p ψ z y * (h' (state z) - h (state z) - (h' y - h y)) = 0) by (specialize (above y); lra).
  specialize (dense z y inside).
  nra.
Qed.

(** * The evidence for one step *)

Record Evidence := {
  estimate_is : Table;
  age : nat → nat → nat; (* How many steps ago each estimate was current. *)
  gain_is : Q;
  bias_is : list Q;
  zeta_in : range;
  gamma_in : range;
  rounding_in : range; (* Holds 1 and 1 + β. *)
  log_squared_in : list range;
  level_in : range;
  rate_in : nat → nat → range }.

Variable e : Evidence.
Let table := estimate_is e.
Let g := Q2R (gain_is e).
Let h : State → R := potential (bias_is e).
Let gap_at := table_gap rewards table (gain_is e) (bias_is e).
Let gapless y a := under (gap_at y a) (zeta_in e).

Definition rates_within (rule : Rule) : Prop := ∀ ψ ζ h' shift z,
  describes table ψ → within (zeta_in e) ζ → (∀ y, h' y = h y + shift) →
  gapless (state z) (action z) = false → ζ < gap ψ g h' z →
  within (rate_in e (state z) (action z)) (rule ψ ζ g h' z).

Definition un_rates_pass (H : Q) : bool :=
  let difference y y' := (nth y (bias_is e) 0 - nth y' (bias_is e) 0)%Q in
  all_below state_count (fun y => all_below state_count (fun y' => Qle_bool (difference y y') H)) &&
  some_below state_count (fun y => some_below state_count (fun y' => Qle_bool H (difference y y'))) &&
  all_pairs (fun y a => gapless y a ||
    let '(low, high) := rate_in e y a in
    let scaled rate := (rate * gap_at y a * gap_at y a)%Q in
    Qle_bool 0 low && Qle_bool (scaled low) (2 * (H + 1) * (H + 1)) && Qle_bool (2 * (H + 1) * (H + 1)) (scaled high)).

Lemma un_rates_sound H : un_rates_pass H = true → rates_within un_rule.
Proof.
  intros [[narrow [y [y' wide%at_most_sound]%some_below_sound]%some_below_sound]%andb_prop each]%andb_prop.
  intros ψ ζ h' shift z described [? _] shifted gapped apart.
  assert (span : span_of h' = Q2R H).
  { apply Rle_antisym; [apply span_of_at_most|eapply Rle_trans, (span_of_at_least h' y y')].
    - intros y1 y2.
      generalize (at_most_sound _ _ (all_below_sound (all_below_sound narrow y1) y2)).
      rewrite !shifted, Q2R_minus.
      unfold h, potential, entry.
      lra.
    - rewrite Q2R_minus in wide.
      rewrite !shifted.
      unfold h, potential, entry.
      lra. }
  generalize (all_pairs_sound each z) apart.
  unfold un_rule, within.
  rewrite gapped, span, (gap_shift _ _ _ _ _ _ shifted).
  unfold g, h.
  rewrite (table_gap_sound rewards listed table ψ described).
  fold gap_at.
  destruct rate_in as [low high]; cbn [orb fst snd].
  rewrite !Bool.andb_true_iff, !at_most_iff, !Q2R_mult, Q2R_plus.
  generalize (Q2R (gap_at (state z) (action z))).
  intros δ ? ?.
  assert (0 < δ * δ) by nra.
  assert (2 * (Q2R H + 1) ^ 2 / δ ^ 2 * δ * δ = Q2R 2 * (Q2R H + Q2R 1) * (Q2R H + Q2R 1))
    by (unfold Q2R at 2 4 6; simpl; field; lra).
  set (rate := _ / δ ^ 2) in *.
  split; [split; [lra|]|]; apply (Rmult_le_reg_r (δ * δ)); lra.
Qed.

(* A kernel that bounds Kinf from above, and multipliers that bound it from below. *)
Record Witness := { tilted : kernel; lambda : Q; nu_reward : Q; nu_state : Q }.

Let bits := Floats.PtoP 60.
Let margins_positive n nu lambda values := all_below n (fun i => less 0 (nu - lambda * nth i values 0)%Q).
Let mean_log n chances nu lambda values := interval_sum bits n (fun i =>
  Intervals.mul bits (around bits (nth i chances 0%Q)) (Intervals.ln bits (around bits (nu - lambda * nth i values 0)%Q))).

Lemma dual_bound n (P P' : law (below n)) chances nu lambda values : keeps_support P P' →
  (∀ i, P i = entry chances i) → margins_positive n nu lambda values = true →
  ∃ u, encloses (mean_log n chances nu lambda values) u ∧
       1 + u <= kl P P' + Q2R nu - Q2R lambda * 𝔼 i ~ P', entry values i.
Proof.
  intros dominated described margins.
  pose (margin (i : below n) := Q2R nu - Q2R lambda * entry values i).
  assert (is_margin : ∀ i : below n, margin i = Q2R (nu - lambda * nth i values 0)%Q).
  { intros i.
    now rewrite Q2R_minus, Q2R_mult. }
  assert (positive : ∀ i, 0 < margin i).
  { intros i.
    rewrite is_margin, <- RMicromega.Q2R_0.
    apply less_sound, (all_below_sound margins). }
  exists (𝔼 i ~ P, ln (margin i)).
  split.
  - apply interval_sum_sound.
    intros i.
    rewrite described, is_margin.
    apply Soundness.mul_correct, Soundness.ln_correct; apply around_sound.
  - eapply Rle_trans; [apply (kl_above_logarithms _ _ dominated margin); auto using Rlt_le|].
    unfold margin.
    linearity.
    lra.
Qed.

Definition kinf_rates_pass (witness : nat → nat → Witness) : bool := all_pairs (fun y a => gapless y a ||
  let w := witness y a in
  let other := except table ((y, a, tilted w) :: nil) in
  let '(low, high) := rate_in e y a in
  let threshold := (gain_is e + nth y (bias_is e) 0 - snd (zeta_in e))%Q in
  let dual := Intervals.add bits (around bits (lambda w * threshold + 2 - nu_reward w - nu_state w)%Q) (Intervals.add bits
    (mean_log reward_count (reward_law (table y a)) (nu_reward w) (lambda w) rewards)
    (mean_log state_count (next_law (table y a)) (nu_state w) (lambda w) (bias_is e))) in
  less 0 low && is_model other && dominates table other &&
  under (table_gap rewards other (gain_is e) (bias_is e) y a) (zeta_in e) &&
  surely_at_most bits (Intervals.mul bits (around bits low) (KL_interval bits (table y a) (other y a))) (around bits 1) &&
  Qle_bool 0 high && Qle_bool 0 (lambda w) &&
  margins_positive reward_count (nu_reward w) (lambda w) rewards &&
  margins_positive state_count (nu_state w) (lambda w) (bias_is e) &&
  surely_at_most bits (around bits 1) (Intervals.mul bits (around bits high) dual)).

Lemma kinf_rates_sound witness : kinf_rates_pass witness = true → rates_within kinf_rule.
Proof.
  intros each ψ ζ h' shift z described zeta shifted gapped apart.
  generalize (all_pairs_sound each z).
  rewrite gapped.
  unfold within in *.
  set (w := witness _ _).
  destruct rate_in as [low high]; cbn [orb fst snd]; cbv zeta.
  set (other := except _ _).
  rewrite !Bool.andb_true_iff, less_sound, !at_most_iff, RMicromega.Q2R_0.
  intros [[[[[[[[[? [ψ' also]%is_model_sound] dominated] reaches%at_most_sound] dear] ?] ?] paid] moved] cheap].
  pose proof (fun rate => kinf_rule_is_least ψ ζ g h' z rate apart) as least.
  split; [split; [lra|]|].
  - destruct (proj1 (least _) (Rle_refl _)) as [? covers].
    assert (1 <= kinf_rule ψ ζ g h' z * KL ψ ψ' z).
    { apply covers; [now apply (dominates_sound table other)|].
      rewrite (gap_shift _ _ _ _ _ _ shifted).
      unfold g, h.
      rewrite (table_gap_sound rewards listed other ψ' also).
      lra. }
    assert (Q2R low * KL ψ ψ' z <= Q2R 1).
    { apply (surely_at_most_sound _ _ _ _ _ dear); [|apply around_sound].
      apply Soundness.mul_correct; [apply around_sound|now apply KL_interval_sound]. }
    assert (0 < KL ψ ψ' z) by nra.
    apply (Rmult_le_reg_r (KL ψ ψ' z)); lra.
  - apply least.
    split; [easy|].
    intros ψ0 dominates challenge.
    destruct (dual_bound _ _ _ _ _ _ _ (proj2 (dominates z)) (proj2 (described z)) paid) as (u & ? & on_rewards).
    destruct (dual_bound _ _ _ _ _ _ _ (proj1 (dominates z)) (proj1 (described z)) moved) as (v & ? & on_states).
    eapply Rle_trans; [rewrite <- RMicromega.Q2R_1; apply (surely_at_most_sound _ _ _ _ _ cheap (around_sound _ _))|].
    { apply Soundness.mul_correct; [apply around_sound|].
      apply Soundness.add_correct; [apply around_sound|apply Soundness.add_correct; eassumption]. }
    apply Rmult_le_compat_l; [easy|].
    rewrite (gap_shift _ _ _ _ _ _ shifted) in challenge.
    assert (scaled : Q2R (lambda w) * gap ψ0 g h z <= Q2R (lambda w) * Q2R (snd (zeta_in e))) by nra.
    unfold gap, B, r in scaled.
    rewrite listed in scaled.
    repeat rewrite ?Q2R_minus, ?Q2R_plus, ?Q2R_mult.
    revert on_rewards on_states scaled.
    unfold KL, g, h, potential, entry, Reward, State.
    lra.
Qed.

(** * The phases *)

Variables (algorithm : Algorithm) (past : History) (x : State).
Let N := plays past x.
Let log_squared y := nth y (log_squared_in e) (0, 0)%Q.

Definition ranges_hold : Prop :=
  within (zeta_in e) (zeta_t algorithm (time_of past)) ∧
  (0 < gamma_t algorithm (time_of past) ∧ within (gamma_in e) (gamma_t algorithm (time_of past))) ∧
  (0 <= rounding algorithm ∧ within (rounding_in e) 1 ∧ within (rounding_in e) (1 + rounding algorithm)) ∧
  within (level_in e) (estimation_level (Q2R (visits_of past x x))) ∧
  Forall (fun y => within (nth y (log_squared_in e) (0, 0)%Q) (log (Q2R (visits_of past x y)) ^ 2)) (seq 0 state_count).

Let sampled y a := negb (under (N y a) (log_squared y)) || all_below (action_count y) (fun b => Qle_bool (N y b) (N y a)).
Let best y a := sampled y a && Qeq_bool (gap_at y a) 0.
Let quota y a := times (times (rate_in e y a) (rounding_in e)) (gamma_in e).
Let lacks y a := under (N y a) (quota y a).

Definition evidence_passes : bool :=
  is_model table && each_state_has best && all_pairs (fun y a =>
    outside (N y a) (log_squared y) && outside (N y a - 1) (log_squared y) && outside (N y a) (level_in e) &&
    (gapless y a || less (snd (zeta_in e)) (gap_at y a) && outside (N y a) (quota y a)) &&
    (negb (sampled y a) ||
     Qle_bool 0 (gap_at y a) && all_below state_count (fun next => less 0 (nth next (next_law (table y a)) 0%Q))) &&
    less 0 (N y a)).

Definition candidate : nat → bool :=
  if all_below (action_count x) (fun a => implb (best x a) (under (N x a - 1) (log_squared x))) then best x
  else if some_below (action_count x) (fun a => under (N x a) (level_in e)) then fun _ => true
  else if all_pairs (fun y a => best y a || negb (gapless y a) && negb (lacks y a)) then best x
  else if is_repaired algorithm || all_pairs (fun y a => best y a || negb (gapless y a))
       then fun a => gapless x a || lacks x a
       else gapless x.

Definition is_chosen : nat → bool := let among := candidate in
  fun a => among a && all_below (action_count x) (fun b => implb (among b) (Qle_bool (N x a) (N x b))).

Variable rule : Rule.
Hypotheses (decoupled : decouples (F_t algorithm) (rate_by rule)) (rates : rates_within rule).
Hypotheses (ranges : ranges_hold) (passes : evidence_passes = true).

Let each_pair z := all_pairs_sound (proj2 (andb_prop _ _ passes)) z.

Lemma log_squared_within y : within (log_squared (y : State)) (log (N_state past x y) ^ 2).
Proof.
  destruct ranges as (_ & _ & _ & _ & each).
  rewrite visits_is.
  apply (proj1 (Forall_forall _ _) each), in_seq.
  pose proof (is_below y).
  lia.
Qed.

Lemma sampled_is z : C_t past x z ↔ sampled (state z) (action z) = true.
Proof.
  generalize (each_pair z).
  rewrite !Bool.andb_true_iff.
  intros [[[[[decided _] _] _] _] _].
  unfold C_t, sampled.
  rewrite Bool.orb_true_iff, Bool.negb_true_iff, <- Bool.not_true_iff_false, all_below_iff.
  rewrite <- (proj1 (outside_decides (log_squared_within _) decided)).
  setoid_rewrite at_most_iff.
  setoid_rewrite plays_is.
  split; (intros [?|most]; [left; unfold N in *; lra|right; intros b; first [apply Rge_le|apply Rle_ge]; apply (most b)]).
Qed.

Lemma least_played_is (among : Action x → Prop) (test : nat → bool) a : (∀ b, among b ↔ test b = true) →
  least_played past x among a ↔
  test a && all_below (action_count x) (fun b => implb (test b) (Qle_bool (N x a) (N x b))) = true.
Proof.
  intros same.
  unfold least_played.
  rewrite Bool.andb_true_iff, all_below_iff.
  setoid_rewrite Bool.implb_true_iff.
  setoid_rewrite at_most_iff.
  setoid_rewrite same.
  now setoid_rewrite plays_is.
Qed.

Lemma branch_is {test yes no : Prop} (b : bool) : test ↔ b = true → (If test Then yes Else no) ↔ if b then yes else no.
Proof. destruct b; intuition easy. Qed.

Section Estimate.
Variable ψ : MDP.
Hypothesis described : describes table ψ.

Lemma evidence_solves : solves_within ψ (C_t past x) g h ∧ ∀ z y, C_t past x z → 0 < p ψ z y.
Proof.
  assert (on_C : ∀ z, C_t past x z → 0 <= gap ψ g h z ∧ ∀ y, 0 < p ψ z y).
  { intros z inside%sampled_is.
    generalize (each_pair z).
    rewrite inside; cbn [negb orb].
    rewrite !Bool.andb_true_iff, at_most_iff, RMicromega.Q2R_0.
    intros [[_ [? dense]] _].
    split; [unfold g, h; now rewrite (table_gap_sound rewards listed table)|].
    intros y.
    rewrite (proj1 (described z)), <- RMicromega.Q2R_0.
    apply less_sound, (all_below_sound dense). }
  split; [split; [apply on_C|]|intros; now apply on_C].
  destruct (each_state_has_sound (proj2 (andb_prop _ _ (proj1 (andb_prop _ _ passes))))) as [f tight].
  intros y.
  exists (f y).
  destruct (andb_prop _ _ (tight y)) as [inside zero%equal_sound].
  split; [now apply sampled_is|].
  unfold g, h.
  now rewrite (table_gap_sound rewards listed table), <- RMicromega.Q2R_0.
Qed.

Variables (h' : State → R) (shift : R).
Hypothesis shifted : ∀ y, h' y = h y + shift.
Let s := Build_Setting ψ (C_t past x) (zeta_t algorithm (time_of past)) g h'.
Let γ_t := gamma_t algorithm (time_of past).

Lemma gap_is z : gap_of s z = Q2R (gap_at (state z) (action z)).
Proof.
  unfold gap_of; cbn [s phi_of g_of h_of].
  rewrite (gap_shift _ _ _ _ _ _ shifted).
  now apply table_gap_sound.
Qed.

Lemma best_is z : O_of s z ↔ best (state z) (action z) = true.
Proof.
  unfold O_of, best.
  now rewrite Bool.andb_true_iff, equal_sound, RMicromega.Q2R_0, gap_is, <- sampled_is.
Qed.

Lemma pair_cases z : let y := state z in let a := action z in
  gapless y a = true ∧ delta_of s z = 0 ∨
  gapless y a = false ∧ 0 < delta_of s z ∧ ∀ η, rate_by rule s z <= η <= (1 + rounding algorithm) * rate_by rule s z →
    (N_pair past x z < η * γ_t ↔ lacks y a = true) ∧ (N_pair past x z <= η * γ_t ↔ lacks y a = true).
Proof.
  destruct ranges as (zeta & [_ gamma] & (_ & one & rounded) & _).
  generalize (each_pair z) (delta_of_cases s z) zeta.
  rewrite !Bool.andb_true_iff, gap_is.
  intros [[[_ decided] _] _].
  unfold within; cbn [s zeta_of]; cbv zeta.
  destruct (gapless (state z) (action z)) eqn:small; [left; apply at_most_sound in small; split; [easy|lra]|right].
  apply andb_prop in decided as [large%less_sound decided].
  do 2 (split; [easy || lra|]).
  intros η near.
  rewrite plays_is.
  refine (outside_decides (times_within _ gamma) decided).
  assert (rate : within (rate_in e (state z) (action z)) (rate_by rule s z)).
  { apply (rates ψ _ h' shift); try easy.
    change (zeta_t algorithm (time_of past) < gap_of s z).
    rewrite gap_is.
    lra. }
  generalize (times_within rate one) (times_within rate rounded).
  unfold within.
  lra.
Qed.

Lemma selects_is a : selects algorithm past x s a ↔ is_chosen a = true.
Proof.
  destruct ranges as (zeta & [level _] & [rounds _] & estimation & _).
  assert (threshold : 0 <= zeta_of s) by (unfold within in zeta; cbn [s zeta_of]; lra).
  assert (usual : ∀ z, 0 < delta_of s z → rate_by rule s z <= rate_by rule s z <= (1 + rounding algorithm) * rate_by rule s z).
  { intros z ?%(decoupled s threshold).
    nra. }
  assert (monotone : monotonizes past x s ↔
    all_below (action_count x) (fun a => implb (best x a) (under (N x a - 1) (log_squared x))) = true).
  { rewrite all_below_iff.
    split; intros all b; generalize (all b) (each_pair (at_state x b));
      rewrite Bool.implb_true_iff, best_is, !Bool.andb_true_iff, plays_is; intros holds [[[[[_ decided] _] _] _] _];
      apply (outside_decides (log_squared_within x)), proj1 in decided; rewrite Q2R_minus, RMicromega.Q2R_1 in decided;
      intros inside; specialize (holds inside); [apply decided|apply decided in holds];
      unfold N in *; cbn [state action at_state projT1 projT2] in *; lra. }
  assert (estimate : estimates past x ↔ some_below (action_count x) (fun a => under (N x a) (level_in e)) = true).
  { rewrite some_below_iff.
    unfold estimates.
    rewrite visits_is.
    split; intros [b rare]; exists b; generalize (each_pair (at_state x b)); rewrite !Bool.andb_true_iff;
      intros [[[[_ decided] _] _] _]; rewrite ?plays_is in *; now apply (proj1 (outside_decides estimation decided)). }
  assert (exploit : exploits algorithm past x s ↔
    all_pairs (fun y a => best y a || negb (gapless y a) && negb (lacks y a)) = true).
  { rewrite (exploits_iff _ _ decoupled s threshold past x level), all_pairs_iff.
    split; intros all z; generalize (all z); rewrite best_is; fold γ_t;
      destruct (pair_cases z) as [[-> ?]|(-> & positive & each)];
      try destruct (each _ (usual z positive)) as [? _]; try clear each;
      destruct best, lacks; cbn; intuition (easy || lra). }
  assert (gaps : all_have_gaps s ↔ all_pairs (fun y a => best y a || negb (gapless y a)) = true).
  { rewrite all_pairs_iff.
    split; intros all z; generalize (all z); rewrite best_is;
      destruct (pair_cases z) as [[-> ?]|(-> & ? & _)], best; cbn; intuition (easy || lra). }
  unfold selects, is_chosen, candidate.
  rewrite (branch_is _ monotone).
  destruct (all_below _ (fun a => implb (best x a) _)); [apply least_played_is; intros; apply best_is|].
  rewrite (branch_is _ estimate).
  destruct some_below; [now apply (least_played_is _ (fun _ => true))|].
  rewrite (branch_is _ exploit).
  destruct (all_pairs (fun y a => best y a || _ && _)); [apply least_played_is; intros; apply best_is|].
  assert (explore : ∀ test : nat → bool, (∃ η, explores_at algorithm s η) →
    (∀ η b, explores_at algorithm s η →
       N_pair past x (at_state x b) ≤ Rbar_mult (η (at_state x b)) γ_t ↔ test b = true) →
    (∃ η, explores_at algorithm s η ∧
       least_played past x (fun b => N_pair past x (at_state x b) ≤ Rbar_mult (η (at_state x b)) γ_t) a) ↔
    test a && all_below (action_count x) (fun b => implb (test b) (Qle_bool (N x a) (N x b))) = true).
  { intros test [η some] same.
    split; [intros (η' & other & least); revert least|intros chosen; exists η; split; [easy|]; revert chosen];
      apply least_played_is; auto. }
  destruct (is_repaired algorithm || _) eqn:keeps.
  - rewrite Bool.orb_true_iff, <- gaps in keeps.
    pose proof (fun η => explores_as_usual _ _ decoupled rounds s threshold η keeps) as explores.
    apply (explore (fun a => gapless x a || lacks x a)); [eexists; now apply explores, usual_is_near|].
    intros η b near%explores.
    specialize (near (at_state x b)).
    destruct (pair_cases (at_state x b)) as [[small ?]|(small & ? & decided)]; cbn [state action at_state projT1 projT2] in *;
      rewrite small; destruct (usual_rates_cases _ _ decoupled s threshold (at_state x b)) as [[? is]|(? & _ & is)];
      try lra; rewrite is in near.
    + now rewrite (only_infinity_above _ (proj1 near)), infinity_times.
    + destruct (η (at_state x b)); [now apply decided|now destruct near..].
  - apply Bool.orb_false_elim in keeps as [as_printed empty].
    rewrite <- Bool.not_true_iff_false, <- gaps in empty.
    pose proof (fun η => explores_starved _ _ decoupled s threshold η as_printed empty) as explores.
    apply (explore (gapless x)); [eexists; now apply explores|].
    intros η b starved.
    rewrite (proj1 (explores η) starved).
    pose proof (proj1 (less_sound _ _) (proj2 (andb_prop _ _ (each_pair (at_state x b))))) as played.
    unfold N in played.
    rewrite <- plays_is in played.
    destruct (pair_cases (at_state x b)) as [[small ?]|(small & ? & _)], Req_EM_T; try lra;
      cbn [state action at_state projT1 projT2] in small; rewrite small; [now rewrite infinity_times|].
    change (N_pair past x (at_state x b) <= 0 * γ_t ↔ false = true).
    split; [lra|easy].
Qed.
End Estimate.

(** * What is allowed *)

Definition estimates_pass : bool := all_pairs (fun y a => is_empirical past x table y a ||
  let '(before, there) := rewind (age e y a) past x in
  is_lazy algorithm && sampled y a && Qle_bool (N y a) (2 * plays before there y a) && is_empirical before there table y a).

Lemma allowed_if : estimates_pass = true → ∀ a : Action x, is_chosen a = true → allows algorithm past x a.
Proof.
  intros estimated a chosen.
  destruct (is_model_sound _ (proj1 (andb_prop _ _ (proj1 (andb_prop _ _ passes))))) as [ψ described].
  exists ψ.
  split.
  - intros z.
    destruct (Bool.orb_prop _ _ (all_pairs_sound estimated z)) as [current|old];
      [left; now apply (is_empirical_sound _ _ table)|right].
    destruct rewind as [before there] eqn:earlier in old.
    rewrite !Bool.andb_true_iff, <- sampled_is, at_most_iff, Q2R_mult in old.
    do 2 (split; [easy|]).
    apply (ever_rewound _ (age e (state z) (action z))).
    rewrite earlier, !plays_is; cbn [fst snd].
    split; [unfold N in old; lra|now apply (is_empirical_sound _ _ table)].
  - intros _.
    exists g, h.
    split; [now apply evidence_solves|].
    apply (selects_is ψ described h 0); [intros; ring|easy].
Qed.

Lemma allowed_only_if : negb (is_lazy algorithm) && all_pairs (is_empirical past x table) = true →
  ∀ a : Action x, allows algorithm past x a → is_chosen a = true.
Proof.
  intros [eager%Bool.negb_true_iff current]%andb_prop a (ψ & estimated & selected).
  assert (described : describes table ψ).
  { intros z.
    apply (is_empirical_sound _ _ _ _ _ (all_pairs_sound current z)).
    destruct (estimated z) as [|[]]; [easy|congruence]. }
  destruct (evidence_solves ψ described) as [solution dense].
  destruct selected as (g' & h' & other & selected); [eauto|].
  destruct (one_solution _ _ _ _ _ _ dense solution other) as (-> & shift & shifted).
  now apply (selects_is ψ described h' shift).
Qed.

(* The algorithm allows each listed action. Unless its estimates may be old, it forbids all others. *)
Definition allows_these (actions : list nat) : Prop := ∀ a : Action x,
  (In (a : nat) actions → allows algorithm past x a) ∧
  (is_lazy algorithm = false → allows algorithm past x a → In (a : nat) actions).

Lemma allows_these_if actions : estimates_pass = true →
  is_lazy algorithm || all_pairs (is_empirical past x table) = true →
  filter is_chosen (seq 0 (action_count x)) = actions → allows_these actions.
Proof.
  intros estimated current <- a.
  rewrite filter_In, in_seq.
  split; [intros [_ ?]; now apply allowed_if|].
  intros eager allowed.
  pose proof (is_below a).
  split; [lia|].
  apply allowed_only_if; [|easy].
  now rewrite eager in *.
Qed.
End Steps.

Lemma log_is u : log u = ln ((1 + u + Rabs (1 - u)) / 2).
Proof.
  unfold log, Rmax.
  f_equal.
  destruct Rle_dec; split_Rabs; lra.
Qed.

Ltac check_ranges :=
  unfold ranges_hold, within;
  let states := eval vm_compute in (seq 0 state_count) in change (seq 0 state_count) with states;
  repeat (apply Forall_cons || apply Forall_nil || apply conj);
  cbn [zeta_t gamma_t rounding printed repaired];
  unfold printed_zeta, printed_gamma, estimation_level;
  rewrite ?log_is; numbers; (lra || interval with (i_prec 60)).

Ltac check_step listed evidence decouples rates_sound :=
  eapply (allows_these_if _ listed evidence);
  [exact decouples|apply rates_sound; computes|check_ranges|computes..].
