(* The phases of Algorithm 1, for a feasible set that asks one rate of each pair. *)

From StructuredRL Require Export Counts Rates.

Lemma branch_yes {test yes no : Prop} : test → (If test Then yes Else no) ↔ yes.
Proof. tauto. Qed.

Lemma branch_no {test yes no : Prop} : ¬ test → (If test Then yes Else no) ↔ no.
Proof. tauto. Qed.

Lemma only_infinity_above (a : Rbar) : p_infty ≤ a → a = p_infty.
Proof. now destruct a. Qed.

Lemma times_infinity (k : R) : 0 < k → Rbar_mult k p_infty = p_infty.
Proof.
  rewrite Rbar_mult_comm.
  apply infinity_times.
Qed.

Section Phases.
Context {spaces : Spaces}.

(** * The gaps δ_t *)

Lemma delta_of_cases s z :
  gap_of s z <= zeta_of s ∧ delta_of s z = 0 ∨ zeta_of s < gap_of s z ∧ delta_of s z = gap_of s z.
Proof.
  unfold delta_of.
  destruct Rle_dec; lra.
Qed.

Lemma delta_of_nonnegative s z : 0 <= zeta_of s → 0 <= delta_of s z.
Proof. destruct (delta_of_cases s z); lra. Qed.

Lemma O_of_has_no_gap s z : O_of s z → delta_of s z = 0.
Proof.
  intros [_ ?].
  destruct (delta_of_cases s z); lra.
Qed.

(* F is empty if a pair that does not count as optimal has δ = 0. Otherwise it asks this rate of each such pair. *)
Definition decouples (F : Feasible) (rate : Setting → Pair → R) : Prop := ∀ s, 0 <= zeta_of s →
  (∀ z, 0 < delta_of s z → 0 <= rate s z) ∧
  ∀ best η, F s best η ↔ nonnegative η ∧ ∀ z, ¬ best z → 0 < delta_of s z ∧ rate s z ≤ η z.

Variables (algorithm : Algorithm) (rate : Setting → Pair → R).
Hypotheses (decoupled : decouples (F_t algorithm) rate) (rounds_up : 0 <= rounding algorithm).

(** * The rates η_t *)

Section Setting.
Variable s : Setting.
Hypothesis threshold : 0 <= zeta_of s.
Notation δ := (delta_of s).

Definition usual_rates : Rates := fun z => if Req_EM_T (δ z) 0 then p_infty else rate s z.
Definition near_usual (η : Rates) : Prop :=
  ∀ z, usual_rates z ≤ η z ∧ η z ≤ Rbar_mult (1 + rounding algorithm) (usual_rates z).

Lemma usual_rates_cases z : δ z = 0 ∧ usual_rates z = p_infty ∨ 0 < δ z ∧ 0 <= rate s z ∧ usual_rates z = rate s z.
Proof.
  unfold usual_rates.
  pose proof (delta_of_nonnegative s z threshold).
  destruct Req_EM_T; [now left|right].
  assert (0 < δ z) by lra.
  split; [easy|].
  split; [now apply decoupled|easy].
Qed.

Lemma above_usual_nonnegative η : (∀ z, usual_rates z ≤ η z) → nonnegative η.
Proof.
  intros above z.
  refine (Rbar_le_trans _ _ _ _ (above z)).
  now destruct (usual_rates_cases z) as [[_ ->]|(_ & ? & ->)].
Qed.

Lemma feasible_iff (best : Pair → Prop) η : (∀ z, best z → δ z = 0) →
  F_t algorithm s best η ∧ (∀ z, δ z = 0 → η z = p_infty) ↔ (∀ z, ¬ best z → 0 < δ z) ∧ ∀ z, usual_rates z ≤ η z.
Proof.
  intros no_gap.
  rewrite (proj2 (decoupled s threshold)).
  split.
  - intros [[_ covered] infinite].
    split; [apply covered|].
    intros z.
    destruct (usual_rates_cases z) as [[->%infinite ->]|(? & _ & ->)]; [easy|].
    apply covered.
    intros ?%no_gap.
    lra.
  - intros [gaps above].
    split; [split; [now apply above_usual_nonnegative|]|].
    + intros z ?%gaps.
      destruct (usual_rates_cases z) as [[? _]|(_ & _ & <-)]; [lra|easy].
    + intros z ?.
      apply only_infinity_above.
      destruct (usual_rates_cases z) as [[_ <-]|[? _]]; [easy|lra].
Qed.

Lemma cost_above_usual η : (∀ z, usual_rates z ≤ η z) → let least := ∑ z, real (usual_rates z) * δ z in
  least ≤ weighted η δ ∧ (weighted η δ ≤ least → ∀ z, 0 < δ z → η z = real (usual_rates z)).
Proof.
  intros above.
  apply (cost_above η (above_usual_nonnegative η above)); [auto using delta_of_nonnegative|].
  intros z ?.
  generalize (above z).
  destruct (usual_rates_cases z) as [[]|(_ & _ & ->)]; [lra|easy].
Qed.

Lemma usual_cost : weighted usual_rates δ = ∑ z, real (usual_rates z) * δ z.
Proof.
  destruct (weighted_cases usual_rates (above_usual_nonnegative _ (fun _ => Rbar_le_refl _)) δ)
    as [[(z & infinite & ?) _]|[_ ->]]; [auto using delta_of_nonnegative| |easy].
  destruct (usual_rates_cases z) as [[? _]|(_ & _ & ?)]; [lra|congruence].
Qed.

Lemma solutions_are_usual (F : Rates → Prop) η : (∀ η, F η ↔ ∀ z, usual_rates z ≤ η z) →
  solves_program_up_to (rounding algorithm) δ F η ↔ near_usual η.
Proof.
  intros members.
  assert (usual : F usual_rates) by (apply members; intros; apply Rbar_le_refl).
  split.
  - intros (inside & exact & [feasible cheapest] & close) z.
    split; [now apply members|].
    specialize (cheapest _ usual).
    rewrite usual_cost in cheapest.
    apply (Rbar_le_trans _ _ _ (close z)).
    destruct (usual_rates_cases z) as [[_ ->]|(gapped & _ & finite)].
    + rewrite times_infinity by lra.
      now destruct Rbar_mult.
    + rewrite (proj2 (cost_above_usual exact (proj1 (members _) feasible)) cheapest z gapped), finite.
      apply Rbar_le_refl.
  - intros near.
    split; [apply members, near|].
    exists usual_rates.
    split; [split; [easy|]|apply near].
    intros other feasible.
    rewrite usual_cost.
    now apply cost_above_usual, members.
Qed.

(* F is not empty. *)
Definition all_have_gaps : Prop := ∀ z, ¬ O_of s z → 0 < δ z.

Lemma F_t_nonempty : (∃ η, F_t algorithm s (O_of s) η ∧ ∀ z, δ z = 0 → η z = p_infty) ↔ all_have_gaps.
Proof.
  split.
  - intros [η feasible].
    now apply (feasible_iff _ _ (O_of_has_no_gap s)) in feasible.
  - exists usual_rates.
    apply (feasible_iff _ _ (O_of_has_no_gap s)).
    auto using Rbar_le_refl.
Qed.

Lemma explores_as_usual η : is_repaired algorithm = true ∨ all_have_gaps → explores_at algorithm s η ↔ near_usual η.
Proof.
  intros keeps.
  unfold explores_at.
  cbv zeta.
  rewrite F_t_nonempty.
  destruct (classic all_have_gaps) as [gaps|empty].
  - rewrite branch_no by tauto.
    apply solutions_are_usual.
    intros other.
    rewrite (feasible_iff _ _ (O_of_has_no_gap s)).
    tauto.
  - rewrite branch_yes by easy.
    destruct keeps as [->|]; [|easy].
    apply solutions_are_usual.
    intros other.
    rewrite feasible_iff by easy.
    split; [easy|split; [|easy]].
    intros z ?.
    destruct (usual_rates_cases z); tauto.
Qed.

Lemma explores_starved η : is_repaired algorithm = false → ¬ all_have_gaps →
  explores_at algorithm s η ↔ ∀ z, η z = if Req_EM_T (δ z) 0 then p_infty else 0.
Proof.
  intros as_printed empty.
  unfold explores_at.
  cbv zeta.
  now rewrite F_t_nonempty, branch_yes, as_printed.
Qed.

Lemma usual_is_near : near_usual usual_rates.
Proof.
  intros z.
  split; [apply Rbar_le_refl|].
  destruct (usual_rates_cases z) as [[_ ->]|(_ & ? & ->)]; [rewrite times_infinity by lra; easy|simpl; nra].
Qed.

(** * One step *)

Variables (past : History) (x : State).
Notation N := (N_pair past x).
Notation N_x := (N_state past x x).
Notation γ_t := (gamma_t algorithm (time_of past)).
Hypothesis level : 0 < γ_t.

Lemma exploits_iff : exploits algorithm past x s ↔ ∀ z, ¬ O_of s z → 0 < δ z ∧ rate s z * γ_t <= N z.
Proof.
  assert (scaled : ∀ z, rate s z <= N z / γ_t ↔ rate s z * γ_t <= N z).
  { intros z.
    split; [|now apply le_divide].
    replace (N z) with (N z / γ_t * γ_t) at 2 by (field; lra).
    nra. }
  unfold exploits.
  rewrite (proj2 (decoupled s threshold)).
  split; [intros [_ covered]|intros covered; split].
  - intros z ?.
    now rewrite <- scaled; apply covered.
  - intros z.
    apply le_divide; [easy|].
    rewrite Rmult_0_l.
    apply N_pair_nonnegative.
  - intros z [? ?%scaled]%covered.
    easy.
Qed.

Lemma least_played_exists (among : Action x → Prop) : (∃ a, among a) → ∃ a, least_played past x among a.
Proof. apply (argmin_among among (fun a => N (at_state x a))). Qed.

Lemma some_action_is_selected : (∃ a, O_of s (at_state x a)) → ∃ a, selects algorithm past x s a.
Proof.
  intros [best inside].
  destruct (least_played_exists (fun a => O_of s (at_state x a))) as [greedy ?]; [eauto|].
  destruct (least_played_exists (fun _ => True)) as [rarest ?]; [eauto|].
  assert (∃ η, explores_at algorithm s η ∧ η (at_state x best) = p_infty) as (η & ? & infinite).
  { apply O_of_has_no_gap in inside.
    destruct (classic (is_repaired algorithm = true ∨ all_have_gaps))
      as [keeps|[?%Bool.not_true_is_false ?]%not_or_and].
    - exists usual_rates.
      split; [now apply explores_as_usual, usual_is_near|].
      destruct (usual_rates_cases (at_state x best)) as [[]|[]]; [easy|lra].
    - eexists.
      split; [now apply explores_starved|].
      cbv beta.
      now destruct Req_EM_T. }
  destruct (least_played_exists (fun b => N (at_state x b) ≤ Rbar_mult (η (at_state x b)) γ_t)) as [wanted ?].
  { exists best.
    now rewrite infinite, infinity_times. }
  unfold selects.
  destruct (classic (monotonizes past x s)); [exists greedy; auto|].
  destruct (classic (estimates past x)); [exists rarest; auto|].
  destruct (classic (exploits algorithm past x s)); [exists greedy|exists wanted]; do 2 (right; split; [easy|]); eauto.
Qed.

(** * All that the proof of the upper bound uses of the repaired algorithm *)

Hypothesis with_repair : is_repaired algorithm = true.

Definition estimation_level (u : R) : R := log u / (1 + log (log u)).

(* A pair with a gap is played only as often as Estimate or its rate asks. *)
Lemma selects_only_wanted a : selects algorithm past x s a → let z := at_state x a in
  0 < δ z → N z < estimation_level N_x ∨ N z <= (1 + rounding algorithm) * rate s z * γ_t.
Proof.
  intros selected z positive.
  destruct selected as [(_ & ?%O_of_has_no_gap & _)|[_ [([b rare] & _ & least)|[_ selected]]]]; [unfold z in *; lra| |].
  { left.
    exact (Rle_lt_trans _ _ _ (least b I) rare). }
  destruct selected as [(_ & ?%O_of_has_no_gap & _)|(_ & η & near%explores_as_usual & wanted & _)];
    [unfold z in *; lra|right|now left].
  fold z in wanted.
  specialize (near z).
  destruct (usual_rates_cases z) as [[]|(_ & _ & usual)]; [lra|].
  rewrite usual in near.
  destruct (η z); simpl in near; [|easy..].
  change (N z <= r * γ_t) in wanted.
  nra.
Qed.

(* While a pair outside C_t lacks the plays of its rate, only rare pairs are played in its state. *)
Lemma selects_rare_pair a b : selects algorithm past x s a → let z := at_state x b in
  ¬ C_of s z → N z < log N_x ^ 2 → (0 < N z → 0 < δ z → N z < rate s z * γ_t) → N (at_state x a) < log N_x ^ 2 + 1.
Proof.
  intros selected z outside rare urgent.
  destruct selected as [(monotone & inside & _)|[_ selected]]; [now apply monotone|].
  enough (N (at_state x a) <= N z) by lra.
  destruct selected as [(_ & _ & least)|[estimated selected]]; [now apply least|].
  assert (played : 0 < N z).
  { apply Rnot_le_lt.
    intros unplayed.
    apply estimated.
    exists b.
    generalize (N_pair_nonnegative past x z) (log_nonnegative N_x) (log_nonnegative (log N_x)).
    intros.
    apply (Rle_lt_trans _ _ _ unplayed), Rdiv_lt_0_compat; nra. }
  destruct selected as [[covered _]|(_ & η & near%explores_as_usual & _ & least)]; [| |now left].
  - destruct (proj1 exploits_iff covered z) as [?%(urgent played) ?]; [now intros []|lra].
  - apply least.
    fold z.
    destruct (near z) as [above _].
    destruct (usual_rates_cases z) as [[_ usual]|(?%(urgent played) & _ & usual)]; rewrite usual in above.
    + now rewrite (only_infinity_above _ above), infinity_times.
    + destruct (η z); [simpl in above|now rewrite infinity_times|easy].
      change (N z <= r * γ_t).
      nra.
Qed.
End Setting.

(** * Some learner follows the algorithm *)

Lemma law_of_counts {I : finType} (k : I → R) n : (∀ i, 0 <= k i) → sum k = n → 0 < n → ∃ P : law I, ∀ i, P i = k i / n.
Proof.
  intros nonnegative all positive.
  unshelve eexists {| chance i := k i / n |}; [| |easy].
  - intros i.
    apply le_divide; [easy|].
    now rewrite Rmult_0_l.
  - unfold Rdiv.
    rewrite sum_scale_right, all.
    field.
    lra.
Qed.

Lemma estimate_exists past x : Reward → ∃ ψ, ∀ z, estimated_at past x ψ z.
Proof.
  intros some.
  assert (laws : ∀ z, ∃ ψ, estimated_at past x ψ z).
  { intros z.
    destruct (N_pair_nonnegative past x z) as [played|unplayed].
    - destruct (law_of_counts _ _ (fun _ => pos_INR _) (sum_N_move past x z) played) as [moves ?].
      destruct (law_of_counts _ _ (fun _ => pos_INR _) (sum_N_reward past x z) played) as [rewards ?].
      exists {| p _ := moves; q _ := rewards |}.
      right.
      split; [lra|easy].
    - destruct (law_of_counts (fun _ : State => 1) (INR state_count)) as [uniform ?].
      { auto using Rle_0_1. }
      { unfold State.
        rewrite sum_constant.
        ring. }
      { apply lt_0_INR, some_state. }
      destruct (finite_argmin (fun v : Reward => reward_value v) some) as [least ?].
      exists {| p _ := uniform; q _ := certain least |}.
      left.
      do 2 (split; [easy|]).
      unfold r.
      cbn [q].
      now rewrite mean_certain. }
  apply functional_choice in laws as [ψ laws].
  exists {| p z := p (ψ z) z; q z := q (ψ z) z |}.
  exact laws.
Qed.

Lemma follower_exists : (∀ t, 0 <= zeta_t algorithm t) → (∀ t, 0 < gamma_t algorithm t) → Reward →
  ∃ π, follows algorithm π.
Proof.
  intros thresholds levels some.
  assert (allowed : ∀ past x, ∃ a, allows algorithm past x a).
  { intros past x.
    destruct (estimate_exists past x some) as [ψ estimated].
    assert (is_estimate algorithm past x ψ) by now left.
    destruct (classic (∃ g h, solves_within ψ (C_t past x) g h)) as [(g & h & solution)|none].
    - pose (s := Build_Setting ψ (C_t past x) (zeta_t algorithm (time_of past)) g h).
      destruct (some_action_is_selected s (thresholds _) past x (levels _) (proj2 solution x)) as [a ?].
      exists a, ψ.
      eauto.
    - now exists (first_action x), ψ. }
  exists (fun past x => certain (proj1_sig (constructive_indefinite_description _ (allowed past x)))).
  intros past x a.
  destruct constructive_indefinite_description as [chosen ?].
  cbn [certain chance proj1_sig].
  destruct (@eqP _ chosen a) as [<-|]; [easy|lra].
Qed.
End Phases.
