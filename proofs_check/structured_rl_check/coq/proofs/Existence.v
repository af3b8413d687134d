(* The optimality equation of a communicating model has a solution: let the discount factor β tend to 1.
   The rewards here are any nonnegative numbers, so that the result also gives Cesàro limits. *)

From StructuredRL Require Export Gaps.

Section Existence.
Context {spaces : Spaces} (φ : MDP) (reward : Pair → R) (most : R).
Hypothesis reward_bounded : ∀ z, 0 <= reward z <= most.

Let value β (h : State → R) z := reward z + β * mean (p φ z) h.

Definition solves_discounted β g h : Prop :=
  (∀ z, value β h z <= g + h (state z)) ∧ ∀ x, ∃ a, g + h x <= value β h (at_state x a).

(* The largest function that is at most its own Bellman image is a fixed point, as Knaster and Tarski showed. *)
Lemma discounted_value β : 0 <= β < 1 →
  ∃ V, solves_discounted β 0 V ∧ ∀ x, 0 <= V x <= most / (1 - β).
Proof.
  intros discount.
  pose (cap := most / (1 - β)).
  assert (cap * (1 - β) = most) by (unfold cap; field; lra).
  pose (modest u := ∀ x, u x <= cap ∧ ∃ a, u x <= value β u (at_state x a)).
  pose (V x := sup u ∈ modest, u x).
  assert (monotone : ∀ u w z, (∀ x, u x <= w x) → value β u z <= value β w z).
  { intros u w z le.
    pose proof (mean_le (p φ z) u w le).
    unfold value.
    nra. }
  assert (zero_modest : modest (fun _ => 0)).
  { intros x.
    pose proof (reward_bounded (at_state x (first_action x))).
    split; [nra|].
    exists (first_action x).
    unfold value.
    linearity.
    lra. }
  assert (largest : ∀ u x, modest u → u x <= V x <= cap).
  { intros u x ?.
    apply (supremum_between modest (fun u => u x)); [easy|].
    intros w bounded.
    apply bounded. }
  destruct (choose_policy (fun z => ∀ a, value β V (at_state (state z) a) <= value β V z)) as [f greedy].
  { intros x.
    apply (finite_argmax (fun a => value β V (at_state x a)) (first_action x)). }
  pose (image x := value β V (play f x)).
  assert (rises : ∀ x, V x <= image x).
  { intros x.
    apply (supremum_between modest (fun u => u x) _ _ zero_modest).
    intros u u_modest.
    destruct (u_modest x) as (_ & a & le).
    eapply Rle_trans, (greedy x a).
    eapply Rle_trans; [exact le|].
    apply monotone.
    intros.
    now apply largest. }
  assert (image_modest : modest image).
  { intros x.
    split; [|exists (f x); now apply monotone].
    pose proof (reward_bounded (play f x)).
    assert (mean (p φ (play f x)) V <= cap) by (apply mean_at_most; intros y; apply (largest _ y zero_modest)).
    unfold image, value.
    nra. }
  exists V.
  split; [split|].
  - intros [x a].
    rewrite Rplus_0_l.
    eapply Rle_trans; [apply (greedy x a)|].
    apply (largest image x image_modest).
  - intros x.
    exists (f x).
    rewrite Rplus_0_l.
    apply rises.
  - intros x.
    apply (largest _ x zero_modest).
Qed.

Let controlled (h : State → R) := (∀ x, 0 <= h x) ∧ ∀ z, mean (p φ z) h <= 2 * (most + h (state z)).

Lemma bounded_along_paths f x y : reaches φ f x y → ∀ b, ∃ C, ∀ h, controlled h → h x <= b → h y <= C.
Proof.
  induction 1 as [x|x next y possible _ IH]; intros b; [now exists b|].
  destruct (IH (2 * (most + b) / p φ (play f x) next)) as [C bound].
  exists C.
  intros h control small.
  apply bound, le_divide; [easy..|].
  destruct control as [nonnegative step].
  specialize (step (play f x)).
  change (state (play f x)) with x in step.
  pose proof (term_le_mean (p φ (play f x)) h next nonnegative).
  lra.
Qed.

Hypothesis connected : communicating φ.

(* Measured from its least entry, the discounted value is bounded whatever β is. *)
Lemma relative_values : ∃ C, ∀ β, / 2 <= β < 1 →
  ∃ g h, solves_discounted β g h ∧ 0 <= g <= most ∧ ∀ y, 0 <= h y <= C.
Proof.
  destruct (common_constant (fun (xy : State * State) C => ∀ h, controlled h → h (fst xy) <= 0 → h (snd xy) <= C))
    as (C & _ & bound).
  { intros [x y].
    destruct (connected x y) as [f path].
    destruct (bounded_along_paths f x y path 0) as [C bound].
    exists C.
    intros D large h control small.
    specialize (bound h control small).
    simpl.
    lra. }
  exists C.
  intros β discount.
  destruct (discounted_value β) as (V & [bounds attained] & between); [lra|].
  destruct (finite_argmin V first_state) as [lowest least].
  pose (g := (1 - β) * V lowest).
  pose (h y := V y - V lowest).
  assert (shifted : ∀ z, value β h z = value β V z - β * V lowest) by (intros; unfold value, h; linearity; ring).
  assert (solution : solves_discounted β g h).
  { split.
    - intros z.
      specialize (bounds z).
      rewrite shifted.
      unfold g, h.
      lra.
    - intros x.
      destruct (attained x) as [a le].
      exists a.
      rewrite shifted.
      unfold g, h.
      lra. }
  assert (0 <= g <= most).
  { specialize (between lowest).
    replace most with ((1 - β) * (most / (1 - β))) by (field; lra).
    unfold g.
    nra. }
  assert (nonnegative : ∀ y, 0 <= h y) by (intros y; specialize (least y); unfold h; lra).
  exists g, h.
  do 2 (split; [easy|]).
  intros y.
  split; [easy|].
  apply (bound (lowest, y)); [|unfold h; simpl; lra].
  split; [easy|].
  intros z.
  pose proof (proj1 solution z) as le.
  unfold value in le.
  pose proof (reward_bounded z).
  pose proof (mean_at_least (p φ z) h 0 nonnegative).
  nra.
Qed.

Lemma solves_in_the_limit (βs gs : nat → R) (hs : nat → State → R) (g : R) (h : State → R) :
  (∀ n, solves_discounted (βs n) (gs n) (hs n)) →
  is_lim_seq βs 1 → is_lim_seq gs g → (∀ x, is_lim_seq (fun n => hs n x) (h x)) →
  solves_discounted 1 g h.
Proof.
  intros solutions to_one to_g to_h.
  assert (slack : ∀ z, is_lim_seq (fun n => gs n + hs n (state z) - value (βs n) (hs n) z)
                                  (g + h (state z) - value 1 h z)).
  { intros z.
    apply is_lim_seq_minus'; apply is_lim_seq_plus'; auto using is_lim_seq_const.
    apply is_lim_seq_mult'; [easy|].
    apply (limit_of_sum (fun n y => p φ z y * hs n y)).
    intros y.
    apply is_lim_seq_mult'; auto using is_lim_seq_const. }
  split.
  - intros z.
    enough (0 <= g + h (state z) - value 1 h z) by lra.
    apply (limit_at_least _ _ _ (slack z)).
    exists 0%nat.
    intros n _.
    pose proof (proj1 (solutions n) z).
    lra.
  - intros x.
    apply NNPP.
    intros none.
    destruct (for_large_all (fun a n => value (βs n) (hs n) (at_state x a) < gs n + hs n x)) as [n strict].
    + intros a.
      assert (positive : 0 < g + h x - value 1 h (at_state x a)).
      { apply Rnot_le_lt.
        intros le.
        apply none.
        exists a.
        lra. }
      specialize (slack (at_state x a)).
      apply is_lim_seq_spec in slack.
      apply (for_large_weaken (slack (mkposreal _ positive))).
      intros n close%Rabs_def2.
      simpl in close.
      lra.
    + destruct (proj2 (solutions n) x) as [a le].
      specialize (strict n (le_n n) a).
      lra.
Qed.

Lemma undiscounted_solution : ∃ g h,
  (∀ z, reward z + mean (p φ z) h <= g + h (state z)) ∧
  ∃ f, ∀ x, reward (play f x) + mean (p φ (play f x)) h = g + h x.
Proof.
  destruct relative_values as [C relative].
  pose (β n := 1 + - / 2 / (INR n + 1)).
  (* One vector holds the gain, at None, and the relative values. *)
  assert (vectors : ∀ n, ∃ u : option State → R,
    solves_discounted (β n) (u None) (fun y => u (Some y)) ∧ ∀ i, 0 <= u i <= if i then C else most).
  { intros n.
    destruct (relative (β n)) as (g & h & solution & ? & ?).
    - pose proof (pos_INR n).
      pose proof (RinvN_pos n).
      pose proof (Rinv_l (INR n + 1)).
      unfold β.
      nra.
    - exists (fun i => match i with Some y => h y | None => g end).
      split; [exact solution|now intros []]. }
  apply functional_choice in vectors as [u vectors].
  destruct (bolzano_weierstrass (I := finite_set (option State)) u) as (s & l & late & converges).
  { intros i.
    eexists.
    intros n.
    apply vectors. }
  exists (l None), (fun y => l (Some y)).
  destruct (solves_in_the_limit (fun n => β (s n)) (fun n => u (s n) None) (fun n y => u (s n) (Some y))
    (l None) (fun y => l (Some y))) as [bounds attained]; auto.
  - intros n.
    apply vectors.
  - apply limit_along; [easy|].
    apply constant_over_time.
  - unfold value in *.
    split.
    + intros z.
      specialize (bounds z).
      lra.
    + apply (choose_policy (fun z => reward z + 𝔼 y ~ p φ z, l (Some y) = l None + l (Some (state z)))).
      intros x.
      destruct (attained x) as [a le].
      exists a.
      specialize (bounds (at_state x a)).
      change (state (at_state x a)) with x in *.
      lra.
Qed.
End Existence.

Lemma solution_exists {spaces : Spaces} φ : communicating φ → ∃ g h, solves φ g h.
Proof.
  intros connected.
  destruct (undiscounted_solution φ (r φ) 1 (reward_between φ) connected) as (g & h & bounds & f & attained).
  exists g, h.
  split.
  - intros z.
    specialize (bounds z).
    unfold gap, B.
    lra.
  - exists f.
    intros x.
    specialize (attained x).
    rewrite gap_play.
    unfold B.
    lra.
Qed.

(* Poisson's equation: along an irreducible chain, any function u has a long-run average. *)
Lemma poisson_equation {spaces : Spaces} φ f (u : State → R) : (∀ x y, reaches φ f x y) →
  ∃ average w, ∀ x, u x + mean (p φ (play f x)) w = average + w x.
Proof.
  intros irreducible.
  destruct (finite_bound u) as (C & _ & bound).
  pose (chain := {| p z := p φ (play f (state z)); q := q φ |}).
  destruct (undiscounted_solution chain (fun z => u (state z) + C) (2 * C)) as (g & w & _ & f' & equation).
  - intros z.
    specialize (bound (state z)).
    lra.
  - intros x y.
    exists f.
    exact (irreducible x y).
  - exists (g - C), w.
    intros x.
    specialize (equation x).
    change (u x + C + mean (p φ (play f x)) w = g + w x) in equation.
    lra.
Qed.
