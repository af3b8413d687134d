(* Solve an estimate ψ of an ergodic model φ on a set C of pairs where it is accurate. If C holds an optimal policy of
   φ, the solution is close to that of φ. If not, some pair outside C truly improves on it. *)

From StructuredRL Require Export Divergence Growth Optimality Returns.

Section Spans.
Context {spaces : Spaces}.
Implicit Types h : State → R.

Definition span_of h : R := sup xy : State * State, h (fst xy) - h (snd xy).

Lemma span_of_at_most h width : (∀ x y, h x - h y <= width) → span_of h <= width.
Proof.
  intros narrow.
  apply (supremum_between _ _ (first_state, first_state) width I).
  auto.
Qed.

Lemma span_of_at_least h x y : h x - h y <= span_of h.
Proof.
  destruct (finite_bound h) as (C & _ & bounded).
  apply (supremum_between _ (fun xy => h (fst xy) - h (snd xy)) (x, y) (2 * C) I).
  intros xy _.
  generalize (bounded (fst xy)) (bounded (snd xy)).
  lra.
Qed.

Lemma span_of_nonnegative h : 0 <= span_of h.
Proof.
  pose proof (span_of_at_least h first_state first_state).
  lra.
Qed.

Lemma within_span_of h : ∃ low, ∀ y, low <= h y <= low + span_of h.
Proof.
  destruct (finite_argmin h first_state) as [bottom least].
  exists (h bottom).
  intros y.
  generalize (least y) (span_of_at_least h y bottom).
  lra.
Qed.
End Spans.

Lemma chance_within_distance {I} (P Q : law I) i : Q i - l1_distance P Q <= P i.
Proof.
  assert (Rabs (P i - Q i) <= l1_distance P Q).
  { apply (term_le_sum (fun i => Rabs (P i - Q i))).
    auto using Rabs_pos. }
  split_Rabs; lra.
Qed.

Lemma near_laws_keep_half {I} (P : law I) : for_small (fun ε => ∀ i Q, l1_distance Q P <= ε → P i / 2 <= Q i).
Proof.
  apply for_small_all.
  intros i.
  destruct (chance_nonnegative _ P i) as [possible| <-].
  - apply (for_small_weaken (multiples_vanish 2 _ possible)).
    intros ε _ ? Q ?.
    pose proof (chance_within_distance Q P i).
    lra.
  - apply for_small_always.
    intros ε _ Q _.
    pose proof (chance_nonnegative _ Q i).
    lra.
Qed.

Section Restricted.
Context {spaces : Spaces} (ψ : MDP) (C : Pair → Prop).

Lemma tight_pair {g h} : solves_within ψ C g h → ∀ y, ∃ z, state z = y ∧ C z ∧ gap ψ g h z = 0.
Proof.
  intros [_ tight] y.
  destruct (tight y) as [a ?].
  now exists (at_state y a).
Qed.

(* Let each action outside C copy one inside. *)
Lemma solution_within_exists : (∀ y, ∃ a, C (at_state y a)) →
  (∀ f, (∀ y, C (play f y)) → ∀ x y, reaches ψ f x y) → ∃ g h, solves_within ψ C g h.
Proof.
  intros filled irreducible.
  assert (copies : ∀ z, ∃ z', state z' = state z ∧ C z' ∧ (C z → z' = z)).
  { intros z.
    destruct (classic (C z)); [now exists z|].
    destruct (filled (state z)) as [a ?].
    now exists (at_state (state z) a). }
  apply functional_choice in copies as [copy copies].
  destruct (choose_policy C filled) as [f inside].
  pose (copied := {| p z := p ψ (copy z); q z := q ψ (copy z) |}).
  assert (gaps : ∀ g h z, gap copied g h z = gap ψ g h (copy z)).
  { intros.
    unfold gap.
    now rewrite (proj1 (copies z)). }
  destruct (solution_exists copied) as (g & h & bounds & best & zero).
  { intros x y.
    exists f.
    induction (irreducible f inside x y) as [|x next y possible _ IH]; [constructor|].
    econstructor; [|exact IH].
    cbn [p copied].
    now rewrite (proj2 (proj2 (copies _))). }
  exists g, h.
  split.
  - intros z <-%copies.
    now rewrite <- gaps.
  - intros y.
    specialize (zero y).
    rewrite gaps in zero.
    destruct (copies (play best y)) as (here & ? & _), (copy (play best y)) as [y' a].
    change (y' = y) in here.
    subst y'.
    now exists a.
Qed.

Lemma gain_within_nonnegative g h : solves_within ψ C g h → 0 <= g.
Proof.
  intros solution.
  destruct (finite_argmin h first_state) as [bottom least].
  destruct (tight_pair solution bottom) as (z & <- & _ & zero).
  generalize (mean_at_least (p ψ z) _ _ least) (reward_between ψ z).
  unfold gap, B in zero.
  lra.
Qed.
End Restricted.

Section Stability.
Context {spaces : Spaces} (φ : MDP).
Implicit Types (C : Pair → Prop) (ψ : MDP).

Definition well_estimated ε C ψ g h : Prop := (∀ z, C z → accurate φ ε ψ z) ∧ solves_within ψ C g h.
Definition holds_optimal_policy C : Prop := ∀ y, ∃ z, state z = y ∧ C z ∧ optimal φ z.

Lemma accurate_gaps ε ψ g h z : accurate φ ε ψ z →
  - ((1 + span_of h) * ε / 2) <= gap ψ g h z - gap φ g h z <= (1 + span_of h) * ε / 2.
Proof.
  intros (next & reward & _).
  destruct (within_span_of h) as [low within].
  generalize (mean_difference (p ψ z) (p φ z) _ _ _ within) (mean_difference (p φ z) (p ψ z) _ _ _ within).
  generalize (mean_difference (q ψ z) (q φ z) _ _ _ reward_in_unit_span).
  generalize (mean_difference (q φ z) (q ψ z) _ _ _ reward_in_unit_span).
  rewrite (l1_distance_symmetric (p φ z)), (l1_distance_symmetric (q φ z)).
  apply (Rmult_le_compat_l _ _ _ (span_of_nonnegative h)) in next.
  unfold gap, B, r.
  lra.
Qed.

(** * Near solutions are near each other *)

(* (g, h) solves the optimality equation of φ(C) up to e. *)
Definition nearly_solves C e g h : Prop :=
  (∀ z, C z → - e <= gap φ g h z) ∧ ∀ y, ∃ z, state z = y ∧ C z ∧ gap φ g h z <= e.

(* The two solutions give the same span, and in every model the same gaps, up to d. *)
Definition close_solutions d g h g' h' : Prop :=
  span_of h <= span_of h' + d ∧ ∀ ψ z, - d <= gap ψ g h z - gap ψ g' h' z <= d.

Lemma near_gains {C e g h g' h'} : nearly_solves C e g h → nearly_solves C e g' h' → g - g' <= 2 * e.
Proof.
  intros [_ tight] [bounds _].
  destruct (finite_argmax (fun y => h y - h' y) first_state) as (top & highest).
  destruct (tight top) as (z & <- & inside%bounds & le).
  generalize (mean_at_most (p φ z) _ _ highest).
  unfold gap, B in *.
  linearity.
  lra.
Qed.

Hypothesis irreducible : ergodic φ.

Lemma near_solutions d : 0 < d →
  for_small (fun e => ∀ C g h g' h', nearly_solves C e g h → nearly_solves C e g' h' → close_solutions d g h g' h').
Proof.
  intros positive.
  destruct (hitting_exists φ irreducible) as (D & ? & hits).
  apply (for_small_weaken (multiples_vanish (2 + 5 * D) d positive)).
  intros e ? small C g h g' h' first second.
  pose proof (near_gains first second).
  pose proof (near_gains second first).
  assert (narrow : ∀ x y, h x - h' x - (h y - h' y) <= 5 * e * D).
  { apply (small_span φ D (fun y => h y - h' y)); [lra|easy|].
    intros y.
    destruct (proj2 first y) as (z & <- & inside%(proj1 second) & le).
    exists z.
    split; [easy|].
    unfold gap, B in *.
    linearity.
    lra. }
  split.
  - apply span_of_at_most.
    intros x y.
    generalize (narrow x y) (span_of_at_least h' x y).
    lra.
  - intros ψ z.
    assert (between : ∀ y, - (5 * e * D) <= h (state z) - h' (state z) - (h y - h' y) <= 5 * e * D).
    { intros y.
      generalize (narrow y (state z)) (narrow (state z) y).
      lra. }
    generalize (mean_between (p ψ z) _ _ _ between).
    unfold gap, B.
    linearity.
    lra.
Qed.

(** * Estimates nearly solve *)

Lemma accurate_is_ergodic : for_small (fun ε => ∀ ψ f, (∀ y, accurate φ ε ψ (play f y)) → ∀ x y, reaches ψ f x y).
Proof.
  apply (for_small_weaken (for_small_all _ (fun z => near_laws_keep_half (p φ z)))).
  intros ε _ kept ψ f close x y.
  induction (irreducible f x y) as [|x next y possible _ IH]; [constructor|].
  econstructor; [|exact IH].
  specialize (kept _ next _ (proj1 (close x))).
  lra.
Qed.

Lemma accurate_is_solvable : for_small (fun ε => ∀ ψ C,
  (∀ y, ∃ a, C (at_state y a)) → (∀ z, C z → accurate φ ε ψ z) → ∃ g h, solves_within ψ C g h).
Proof.
  apply (for_small_weaken accurate_is_ergodic).
  auto using solution_within_exists.
Qed.

Lemma estimated_span_bounded : ∃ H, for_small (fun ε => ∀ C ψ g h, well_estimated ε C ψ g h → span_of h <= H).
Proof.
  destruct (hitting_exists φ irreducible) as (D & ? & hits).
  exists (5 * D).
  apply (for_small_weaken (multiples_vanish D 1 Rlt_0_1)).
  intros ε ? small C ψ g h [close solution].
  pose proof (span_of_nonnegative h).
  enough (span_of h <= (2 + (1 + span_of h) * ε / 2) * D) by nra.
  apply span_of_at_most, (small_span φ); [nra|easy|].
  intros y.
  destruct (tight_pair _ _ solution y) as (z & <- & inside%close & zero).
  exists z.
  split; [easy|].
  generalize (accurate_gaps ε ψ g h z inside) (gain_within_nonnegative _ _ _ _ solution) (reward_between φ z).
  rewrite zero.
  unfold gap, B.
  lra.
Qed.

Lemma estimated_gaps e : 0 < e → for_small (fun ε => ∀ C ψ g h z, well_estimated ε C ψ g h → accurate φ ε ψ z →
  - e <= gap ψ g h z - gap φ g h z <= e).
Proof.
  intros positive.
  destruct estimated_span_bounded as [H bounded].
  apply (for_small_weaken (for_small_and bounded (multiples_vanish (1 + H) e positive))).
  intros ε ? [narrow small] C ψ g h z ?%narrow ?%(accurate_gaps ε ψ g h).
  nra.
Qed.

Lemma estimates_nearly_solve e : 0 < e →
  for_small (fun ε => ∀ C ψ g h, well_estimated ε C ψ g h → nearly_solves C e g h).
Proof.
  intros positive.
  apply (for_small_weaken (estimated_gaps e positive)).
  intros ε _ near C ψ g h estimated.
  pose proof (fun z inside => near C ψ g h z estimated (proj1 estimated z inside)) as near_inside.
  destruct estimated as [_ solution].
  split.
  - intros z inside.
    generalize (near_inside z inside) (proj1 solution z inside).
    lra.
  - intros y.
    destruct (tight_pair _ _ solution y) as (z & ? & inside & zero).
    exists z.
    specialize (near_inside z inside).
    repeat split; [easy..|lra].
Qed.

(** * The two cases *)

Lemma truth_nearly_solves C e x : 0 < e → holds_optimal_policy C → nearly_solves C e (g_star φ x) (h_star φ).
Proof.
  intros positive holds.
  destruct (ergodic_solution φ irreducible) as (g & [bounds _] & -> & gaps).
  split.
  - intros z _.
    specialize (bounds z).
    lra.
  - intros y.
    destruct (holds y) as (z & ? & ? & best).
    exists z.
    rewrite <- gaps, best.
    auto using Rlt_le.
Qed.

Lemma estimates_converge d x : 0 < d → for_small (fun ε => ∀ C ψ g h,
  holds_optimal_policy C → well_estimated ε C ψ g h → close_solutions d g h (g_star φ x) (h_star φ)).
Proof.
  intros (e & positive & near)%near_solutions%for_small_some.
  apply (for_small_weaken (estimates_nearly_solve e positive)).
  eauto using truth_nearly_solves.
Qed.

Lemma estimated_gap_converges d z : 0 < d → for_small (fun ε => ∀ C ψ g h,
  holds_optimal_policy C → well_estimated ε C ψ g h → accurate φ ε ψ z → delta_star φ z - d <= gap ψ g h z).
Proof.
  intros positive.
  assert (half : 0 < d / 2) by lra.
  apply (for_small_weaken (for_small_and (estimates_converge _ (state z) half) (estimated_gaps _ half))).
  intros ε _ [converge near] C ψ g h holds estimated close.
  generalize (proj2 (converge C ψ g h holds estimated) φ z) (near C ψ g h z estimated close).
  rewrite delta_star_threshold by easy.
  unfold gap.
  lra.
Qed.

(* A near solution of the whole model is tight only at optimal pairs. *)
Lemma tight_pairs_are_optimal : for_small (fun m => ∀ z g h,
  nearly_solves (fun _ => True) m g h → gap φ g h z <= m → optimal φ z).
Proof.
  apply for_small_all.
  intros z.
  destruct (delta_star_nonnegative φ irreducible z) as [worse|best]; [|now apply for_small_always].
  apply (for_small_given (multiples_vanish 2 _ worse)).
  apply (for_small_weaken (near_solutions (delta_star φ z / 2) ltac:(lra))).
  intros m positive near small g h solution tight.
  assert (whole : holds_optimal_policy (fun _ => True)).
  { destruct (ergodic_solution φ irreducible) as (? & (_ & f & zero) & _ & gaps).
    intros y.
    exists (play f y).
    unfold optimal.
    now rewrite gaps. }
  generalize (proj2 (near _ _ _ _ _ solution (truth_nearly_solves _ m (state z) positive whole)) φ z).
  change (gap φ (g_star φ _) _ z) with (g_star φ (state z) + h_star φ (state z) - B φ (h_star φ) z).
  rewrite <- delta_star_threshold by easy.
  lra.
Qed.

(* One pair serves for all accurate estimates. *)
Lemma witness_exists : for_small (fun ε => ∀ C ψ g h, ¬ holds_optimal_policy C → well_estimated ε C ψ g h →
  ∃ z, ¬ C z ∧ ∀ ψ' g' h', well_estimated ε C ψ' g' h' → gap φ g' h' z < 0).
Proof.
  destruct (for_small_some tight_pairs_are_optimal) as (m & positive & tight_is_optimal).
  destruct (for_small_some (for_small_and (near_solutions m positive) (multiples_vanish 1 m positive)))
    as (e & e_positive & near & small).
  apply (for_small_weaken (estimates_nearly_solve e e_positive)).
  intros ε _ nearly C ψ g h lacking solution%nearly.
  destruct (classic (∃ z, gap φ g h z < - m)) as [[z improves]|none].
  - exists z.
    split; [intros ?%(proj1 solution); lra|].
    intros ψ' g' h' other%nearly.
    pose proof (proj2 (near _ _ _ _ _ other solution) φ z).
    lra.
  - assert (whole : nearly_solves (fun _ => True) m g h).
    { split; [intros z _; apply Rnot_lt_le; eauto|].
      intros y.
      destruct (proj2 solution y) as (z & ? & _ & ?).
      exists z.
      repeat split; [easy|lra]. }
    destruct lacking.
    intros y.
    destruct (proj2 solution y) as (z & ? & ? & ?).
    exists z.
    repeat split; [easy..|].
    apply (tight_is_optimal z g h whole).
    lra.
Qed.
End Stability.
