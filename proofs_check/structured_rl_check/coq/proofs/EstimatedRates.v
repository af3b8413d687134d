(* The rates that DEL computes from an estimate, with F_un and without structure. They are large enough to expose an
   estimate that hides a better action, and they tend to the rates of the true model. *)

From StructuredRL Require Export Continuity Unstructured.

Section Rules.
Context {spaces : Spaces}.

(* The rate of a pair, given the estimate ψ, the threshold ζ, and the solution (g, h) of ψ(C). *)
Definition Rule : Type := MDP → R → R → (State → R) → Pair → R.

Definition un_rule : Rule := fun ψ _ g h z => 2 * (span_of h + 1) ^ 2 / gap ψ g h z ^ 2.
Definition kinf_rule : Rule := fun ψ ζ g h z =>
  real (Rbar_inv (inf ψ' ∈ (fun ψ' => ψ ≪ ψ' ∧ gap ψ' g h z <= ζ), KL ψ ψ' z)).

Lemma un_rule_is_least ψ ζ g h z rate : 0 < gap ψ g h z →
  un_rule ψ ζ g h z <= rate ↔ 2 <= rate * (gap ψ g h z / (span_of h + 1)) ^ 2.
Proof.
  intros positive.
  pose proof (span_of_nonnegative h).
  assert (0 < (gap ψ g h z / (span_of h + 1)) ^ 2) by (apply pow_lt, Rdiv_lt_0_compat; lra).
  assert (un_rule ψ ζ g h z * (gap ψ g h z / (span_of h + 1)) ^ 2 = 2) by (unfold un_rule; field; lra).
  set (weight := _ ^ 2) in *.
  split; nra.
Qed.

Lemma kinf_rule_is_least ψ ζ g h z rate : ζ < gap ψ g h z →
  kinf_rule ψ ζ g h z <= rate ↔ 0 <= rate ∧ ∀ ψ', ψ ≪ ψ' → gap ψ' g h z <= ζ → 1 <= rate * KL ψ ψ' z.
Proof.
  intros apart.
  unfold kinf_rule.
  eapply iff_trans; [apply inverse_of_infimum|split; intros [? covered]; (split; [easy|]); intros; now apply covered].
  apply Rbar_lt_le_trans with (2 * (gap ψ g h z - ζ) ^ 2 / (1 + span_of h ^ 2)); [apply Rdiv_lt_0_compat; nra|].
  apply le_infimum.
  intros ψ' [dominated reached].
  apply divide_le; [nra|].
  destruct (within_span_of h) as [low within].
  eapply Rle_trans, (KL_above_values ψ ψ' z _ _ _ within), dominated.
  apply Rmult_le_compat_l, pow_incr; unfold gap in *; lra.
Qed.

Variable φ : MDP.

(** * A pair that truly improves gets a large rate *)

Definition sound (rule : Rule) : Prop := ∀ ψ ζ g h z,
  supported φ ψ z → 0 <= ζ < gap ψ g h z → gap φ g h z < 0 → 1 <= rule ψ ζ g h z * KL ψ φ z.

Lemma un_rule_sound : sound un_rule.
Proof.
  intros ψ ζ g h z support apart improves.
  destruct (within_span_of h) as [low within].
  pose proof (KL_above_values ψ φ z _ _ _ within support) as pinsker.
  assert (gap ψ g h z ^ 2 <= (B φ h z - B ψ h z) ^ 2) by (apply pow_incr; unfold gap in *; lra).
  assert (0 < gap ψ g h z ^ 2) by nra.
  assert (0 <= KL ψ φ z) by (apply Rplus_le_le_0_compat; apply kl_nonnegative, support).
  assert (0 <= KL ψ φ z * span_of h) by auto using Rmult_le_pos, span_of_nonnegative.
  replace (_ * KL ψ φ z) with (2 * (span_of h + 1) ^ 2 * KL ψ φ z / gap ψ g h z ^ 2) by (unfold un_rule; field; lra).
  apply le_divide; lra.
Qed.

Lemma kinf_rule_sound : sound kinf_rule.
Proof.
  intros ψ ζ g h z support [? apart] improves.
  destruct (proj1 (kinf_rule_is_least ψ ζ g h z _ apart) (Rle_refl _)) as [_ covered].
  specialize (covered (changed ψ (fun z' => z' == z) φ)).
  unfold gap, B, r, KL in *.
  cbn [p q changed] in covered.
  rewrite eqb_same in covered.
  apply covered; [|lra].
  intros z'.
  cbn [p q changed].
  destruct (@eqP _ z' z) as [->|]; [exact support|now split].
Qed.

(** * The rates converge *)

Definition tends_to (rule : Rule) (η : Pair → R) : Prop := ∀ z slack, suboptimal φ z → 0 < slack →
  for_small (fun ε => ∀ C ψ ζ g h, holds_optimal_policy φ C → well_estimated φ ε C ψ g h →
    accurate φ ε ψ z → 0 <= ζ <= ε → ζ < gap ψ g h z ∧ rule ψ ζ g h z <= η z + slack).

Definition un_rate : Pair → R := on_suboptimal φ (fun z => 2 * (span φ + 1) ^ 2 / delta_star φ z ^ 2).

Hypothesis irreducible : ergodic φ.

Lemma un_rate_is_tight z : suboptimal φ z → un_rate z * delta_star φ z ^ 2 = 2 * (span φ + 1) ^ 2.
Proof.
  intros worse.
  unfold un_rate, on_suboptimal.
  destruct Req_EM_T; [easy|now field].
Qed.

Lemma un_rule_tends : tends_to un_rule un_rate.
Proof.
  intros z slack worse positive.
  pose proof (suboptimal_positive φ irreducible z worse) as apart.
  pose proof (un_rate_is_tight z worse) as tight.
  pose proof (span_nonnegative φ).
  set (δ := delta_star φ z) in *.
  assert (0 < δ ^ 2) by nra.
  assert (0 <= un_rate z) by nra.
  destruct (for_small_some (for_small_and (multiples_vanish 2 _ apart)
    (multiples_vanish (4 * (span φ + 1) + δ + 2 * δ * (un_rate z + slack)) (slack * δ ^ 2) ltac:(nra))))
    as (d & d_positive & ? & ?).
  apply (for_small_given (estimates_converge φ irreducible d (state z) d_positive)).
  apply (for_small_given (estimated_gap_converges φ irreducible d z d_positive)).
  apply (for_small_weaken (multiples_vanish 2 _ apart)).
  intros ε _ ? gaps converge C ψ ζ g h holds estimated close ?.
  specialize (gaps C ψ g h holds estimated close).
  destruct (converge C ψ g h holds estimated) as [narrow _].
  fold δ in gaps.
  change (span_of (h_star φ)) with (span φ) in narrow.
  split; [lra|].
  apply divide_le; [apply pow_lt; lra|].
  assert ((span_of h + 1) ^ 2 <= (span φ + 1 + d) ^ 2) by (apply pow_incr; pose proof (span_of_nonnegative h); lra).
  apply Rle_trans with ((un_rate z + slack) * (δ ^ 2 - 2 * δ * d)).
  - assert (2 * d * d <= δ * d) by (apply Rmult_le_compat_r; lra).
    lra.
  - apply Rmult_le_compat_l; [lra|].
    generalize (pow_incr (δ - d) (gap ψ g h z) 2) (pow2_ge_0 d).
    lra.
Qed.

(* Two laws that pass the threshold of z make a model that is confusing at z alone. *)
Lemma least_rate_covers ψ z : suboptimal φ z → keeps_support (p φ z) (p ψ z) → keeps_support (q φ z) (q ψ z) →
  challenges φ ψ z → 1 <= least_rate φ z * KL φ ψ z.
Proof.
  intros worse next reward challenge.
  destruct (proj1 (least_rate_is_least φ irreducible z _ worse) (Rle_refl _)) as [_ covered].
  replace (KL φ ψ z) with (KL φ (changed φ (fun z' => z' == z) ψ) z).
  - apply covered.
    split; [easy|split; [|split]].
    + intros z'.
      cbn [p q changed].
      destruct (@eqP _ z' z) as [->|]; now split.
    + intros.
      now apply KL_same, changed_outside, eqb_different.
    + apply changed_challenges; [apply eqb_same|easy].
  - unfold KL.
    cbn [p q changed].
    now rewrite eqb_same.
Qed.

Lemma kinf_rule_tends : tends_to kinf_rule (least_rate φ).
Proof.
  intros z slack worse positive.
  pose proof (suboptimal_positive φ irreducible z worse) as apart.
  destruct (proj1 (least_rate_is_least φ irreducible z _ worse) (Rle_refl _)) as [nonnegative _].
  pose (k := / (least_rate φ z + slack)).
  assert ((least_rate φ z + slack) * k = 1) by (unfold k; field; lra).
  assert (0 < k) by nra.
  destruct (for_small_some (multiples_vanish (2 * least_rate φ z) (slack * k) ltac:(nra)))
    as (loss & loss_positive & ?).
  destruct (for_small_some (for_small_and
    (alternative_moves_on (p φ z) k loss loss_positive) (alternative_moves_on (q φ z) k loss loss_positive)))
    as (β & ? & next_moves & reward_moves).
  destruct (for_small_some (multiples_vanish (2 * (1 + β)) (β * delta_star φ z) ltac:(nra))) as (d & d_positive & ?).
  apply (for_small_given next_moves), (for_small_given reward_moves).
  apply (for_small_given (estimates_converge φ irreducible d (state z) d_positive)).
  apply (for_small_given (estimated_gap_converges φ irreducible d z d_positive)).
  apply (for_small_weaken (multiples_vanish 1 _ d_positive)).
  clear next_moves reward_moves.
  intros ε _ ? gaps converge reward_moves next_moves C ψ ζ g h holds estimated close ?.
  specialize (gaps C ψ g h holds estimated close).
  destruct (converge C ψ g h holds estimated) as [_ near].
  assert (2 * d < delta_star φ z) by nra.
  split; [lra|].
  apply kinf_rule_is_least; [lra|].
  split; [lra|].
  intros ψ' dominated reached.
  enough (k <= KL ψ ψ' z) by nra.
  apply Rnot_lt_le.
  unfold KL.
  intros cheap.
  destruct close as (? & ? & ? & ?), (dominated z) as [next reward].
  pose proof (kl_nonnegative _ _ next).
  pose proof (kl_nonnegative _ _ reward).
  destruct (next_moves (p ψ z) (p ψ' z)) as (p' & ? & ? & next_means); [easy..|lra|].
  destruct (reward_moves (q ψ z) (q ψ' z)) as (q' & ? & ? & reward_means); [easy..|lra|].
  assert (1 <= least_rate φ z * (kl (p φ z) p' + kl (q φ z) q')).
  { apply (least_rate_covers {| p _ := p'; q _ := q' |}); [easy..|].
    assert (shortfall : gap ψ' (g_star φ (state z)) (h_star φ) z <= 2 * d) by (specialize (near ψ' z); lra).
    apply (Rmult_le_compat_l (1 + β)) in shortfall; [|lra].
    rewrite delta_star_threshold in * by easy.
    unfold challenges, gap, B, r in *.
    cbn [p q].
    rewrite next_means, reward_means.
    lra. }
  assert (least_rate φ z * (kl (p φ z) p' + kl (q φ z) q') <= least_rate φ z * (k + 2 * loss)).
  { apply Rmult_le_compat_l; lra. }
  lra.
Qed.

(** * What the limits cost *)

Lemma un_rate_cost : ∑ z, un_rate z * delta_star φ z ≤ K_un φ.
Proof.
  apply le_infimum.
  intros η [η_nonnegative covered].
  apply (cost_above η η_nonnegative); [now apply delta_star_nonnegative|].
  intros z apart.
  specialize (covered z (Rgt_not_eq _ _ apart)).
  specialize (η_nonnegative z).
  destruct (η z) as [rate| |]; [|easy..].
  unfold un_rate, on_suboptimal.
  destruct Req_EM_T; [easy|].
  rewrite delta_star_threshold in * by easy.
  now apply (un_rule_is_least φ 0 (g_star φ (state z)) (h_star φ)).
Qed.

Lemma least_rate_cost : ∑ z, least_rate φ z * delta_star φ z ≤ K_Phi unstructured φ.
Proof. now apply le_infimum, least_rates_cheapest. Qed.
End Rules.
