(* What is proved, in the paper's order. Each statement holds for all finite spaces of states, actions and reward
   values, unless it gives an example. The folder "proofs" proves the statement NAME as the theorem NAME_holds.

   In "A → B → C", A and B are hypotheses and C is the conclusion. "span φ" is the paper's H.
   "spaces" fixes the states, actions and reward values on which the models of a statement are defined.

   Narrower than the paper: rewards take finitely many values, and Theorem 4 is repaired only without structure. *)

From StructuredRL Require Export Definitions.

(** * Section 3 *)

(* In an ergodic model, the optimal gain is constant, and it solves the optimality equation with h*. *)
Definition optimality_equation := ∀ (spaces : Spaces) φ, ergodic φ →
  (∀ x y, g_star φ x = g_star φ y) ∧
  (∀ x, g_star φ x + h_star φ x = B_star φ (h_star φ) x).

(* In an ergodic model, the bias of every optimal policy is h* up to a constant. *)
Definition bias_is_unique := ∀ (spaces : Spaces) φ f, ergodic φ → Pi_star φ f →
  ∃ shift, ∀ x, bias φ f x = h_star φ x + shift.

(* In an ergodic model, every solution (g, h) of the optimality equation gives g* and the gaps δ*. *)
Definition solutions_give_gaps := ∀ (spaces : Spaces) φ g h, ergodic φ → (∀ x, g + h x = B_star φ h x) →
  (∀ x, g_star φ x = g) ∧
  (∀ z, delta_star φ z = B_star φ h (state z) - B φ h z).

(* In an ergodic model, Π* is the product of the sets O(x), and is not empty. *)
Definition optimal_policies := ∀ (spaces : Spaces) φ, ergodic φ →
  (∀ f, Pi_star φ f ↔ ∀ x, optimal φ (play f x)) ∧
  (∃ f, Pi_star φ f).

(* In an ergodic model, the regret of any learner is within H of Σ E[N_T(z)] δ*(z). *)
Definition regret_decomposition := ∀ (spaces : Spaces) φ π x T, ergodic φ →
  Rabs (regret φ π x T - ∑ z, visits φ π x T z * delta_star φ z) <= span φ.

(** * Section 4 *)

(* Theorem 1: the regret of a uniformly good learner is asymptotically at least K_Φ log T. *)
Definition theorem_1 := ∀ (spaces : Spaces) (Φ : Structure) φ π x, Φ φ → ergodic φ → uniformly_good Φ π →
  K_Phi Φ φ ≤ liminf T, regret φ π x T / ln (INR T).

(* A uniformly good learner gathers log T of information against each confusing model. *)
Definition exploration_rates := ∀ (spaces : Spaces) Φ φ ψ π x, ergodic φ → uniformly_good Φ π → Delta_Phi Φ φ ψ →
  1 ≤ liminf T, (∑ z, visits φ π x T z * KL φ ψ z) / ln (INR T).

(* The key lemma: a model that keeps φ's optimal pairs loses φ's optimal policies iff it challenges at some pair.
   The paper does not state it. Neither φ ≪ ψ nor the ergodicity of ψ is assumed. *)
Definition key_lemma := ∀ (spaces : Spaces) φ ψ, ergodic φ → (∀ z, optimal φ z → same_at φ ψ z) →
  (share_no_optimal_policy φ ψ ↔ ∃ z, suboptimal φ z ∧ challenges φ ψ z).

(** * Section 4.1 *)

(* Theorem 2: without structure, the models that change a single pair define F_Φ. *)
Definition theorem_2 := ∀ (spaces : Spaces) φ η, ergodic φ →
  (F_Phi unstructured φ η ↔
   nonnegative η ∧ ∀ z ψ, suboptimal φ z → Delta_Phi_at unstructured φ z ψ → 1 ≤ Rbar_mult (η z) (KL φ ψ z)).

(* Without structure, K_Φ is the sum of δ* / Kinf over the suboptimal pairs, with δ* / ∞ = 0. *)
Definition unstructured_constant := ∀ (spaces : Spaces) φ, ergodic φ →
  K_Phi unstructured φ = ∑ z, on_suboptimal φ (fun z => real (Rbar_div (delta_star φ z) (Kinf unstructured φ z))) z.

(* F_un ⊂ F_Φ, for any structure. *)
Definition un_inclusion := ∀ (spaces : Spaces) Φ φ η, ergodic φ → F_un φ η → F_Phi Φ φ η.

(* K_Φ ≤ K_un ≤ 2 (H + 1)² S A / δ_min.
   The paper prints a factor log T here, which belongs to the regret. δ_min needs a suboptimal pair. *)
Definition un_bound := ∀ (spaces : Spaces) Φ φ, ergodic φ → (∃ z, suboptimal φ z) →
  K_Phi Φ φ ≤ K_un φ ∧
  K_un φ ≤ 2 * (span φ + 1) ^ 2 / delta_min φ * INR state_count * INR most_actions.

(* Lemma 1: if changing two sets of suboptimal pairs loses φ's optimal policies, so does changing one of them.
   We write out that φ is ergodic, as the paper defines O(x; φ) only then. The two sets may even overlap. *)
Definition lemma_1 := ∀ (spaces : Spaces) φ other (U1 U2 : Pair → bool), ergodic φ →
  let U0 z := orb (U1 z) (U2 z) in
  (∀ z, U0 z = true → suboptimal φ z) →
  share_no_optimal_policy φ (changed φ U0 other) →
  share_no_optimal_policy φ (changed φ U1 other) ∨ share_no_optimal_policy φ (changed φ U2 other).

(** * Section 4.2 *)

(* Theorem 3, first part: F_lip ⊂ F_Φ for the Lipschitz structure. *)
Definition lip_inclusion := ∀ (spaces : Spaces) G φ η, Lipschitz G φ → ergodic φ →
  F_lip G φ η → F_Phi (Lipschitz G) φ η.

(* Theorem 3, second part: K_Φ ≤ K_lip. *)
Definition K_Phi_below_K_lip := ∀ (spaces : Spaces) G φ, Lipschitz G φ → ergodic φ →
  K_Phi (Lipschitz G) φ ≤ K_lip G φ.

(* Theorem 3, third part: K_lip ≤ 8 (H + 1)³ S_lip A_lip / δ_min². *)
Definition covering_bound := ∀ (spaces : Spaces) G φ, ergodic φ → (∃ z, suboptimal φ z) →
  well_formed (states G) state_count → well_formed (actions G) most_actions →
  K_lip G φ ≤ 8 * (span φ + 1) ^ 3 / delta_min φ ^ 2 * S_lip G φ * A_lip G φ.

(** * Section 5 *)

(* If φ(C) is ergodic, condition (ii) of Δ_Φ(φ; C, ζ) is the same with the gain and bias of φ(C) and of ψ(C). *)
Definition restricted_key_lemma := ∀ (spaces : Spaces) s ψ g h, 0 <= zeta_of s → ergodic_within (phi_of s) (C_of s) →
  solves_within (phi_of s) (C_of s) (g_of s) (h_of s) → solves_within ψ (C_of s) g h →
  phi_of s ≪ ψ → (∀ z, O_of s z → same_at (phi_of s) ψ z) →
  ((∃ z, ¬ O_of s z ∧ gap ψ (g_of s) (h_of s) z <= zeta_of s) ↔ (∃ z, ¬ O_of s z ∧ gap ψ g h z <= zeta_of s)).

(* Theorem 4 does not hold for Algorithm 1 as printed: on the arms (1/2, 1/2, 3/4), regret / log T tends to ∞.
   This model meets the hypotheses, and its constants are finite. The regret is at least c T^(1/8) for large T, with
   F_Φ and with F_un as we read it (ruling 6), for every γ and however ties are broken. On rare histories the best arm
   starts unluckily, and the two equal arms keep F empty, so that the best arm gets the rate 0.
   Such learners exist by algorithms_can_be_followed. *)
Definition theorem_4_is_false := ∃ (spaces : Spaces) φ,
  bernoulli_bandit φ (1 / 2 :: 1 / 2 :: 3 / 4 :: nil) ∧ meets_hypotheses unstructured φ ∧
  Rbar_lt (K_Phi unstructured φ) p_infty ∧ Rbar_lt (K_un φ) p_infty ∧
  ∀ F γ π x, F = F_Phi_within unstructured ∨ F = F_un_within → 0 < γ → follows (printed F γ) π →
    is_lim_seq (fun T => regret φ π x T / ln (INR T)) p_infty ∧
    ∃ c, 0 < c ∧ ∃ T0, ∀ T, (T0 <= T)%nat → c * power (INR T) (1 / 8) <= regret φ π x T.

(* Nor does Theorem 4 hold with F_lip as we read it (ruling 6), on the same arms.
   The proof sets them so far apart that every model is Lipschitz, and F_lip asks the same rates as F_un. *)
Definition theorem_4_is_false_with_F_lip := ∃ (spaces : Spaces) G φ,
  bernoulli_bandit φ (1 / 2 :: 1 / 2 :: 3 / 4 :: nil) ∧ meets_hypotheses (Lipschitz G) φ ∧
  well_formed (states G) state_count ∧ well_formed (actions G) most_actions ∧ Rbar_lt (K_lip G φ) p_infty ∧
  ∀ γ, 0 < γ → (∃ π, follows (printed (F_lip_within G) γ) π) ∧
    ∀ π x, follows (printed (F_lip_within G) γ) π → is_lim_seq (fun T => regret φ π x T / ln (INR T)) p_infty.

(* Theorem 4 with the repair, without structure: lim sup regret / log T ≤ (1 + γ) K_Φ, and (1 + γ) K_un with F_un.
   That is the case β = 0. Rates that are rounded up by a share β cost the factor 1 + β. Any ζ_t ≥ 0 that tends to 0
   serves, and the estimates may be lazy or not. The hypotheses (i) to (iii) and Bernoulli rewards are not needed. *)
Definition theorem_4_repaired := ∀ (spaces : Spaces) γ ζ β lazily φ π x,
  0 < γ → (∀ t, 0 <= ζ t) → is_lim_seq ζ 0 → 0 <= β → ergodic φ →
  (follows (repaired (F_Phi_within unstructured) γ ζ β lazily) π →
     limsup T, regret φ π x T / ln (INR T) ≤ Rbar_mult ((1 + β) * (1 + γ)) (K_Phi unstructured φ)) ∧
  (follows (repaired F_un_within γ ζ β lazily) π →
     limsup T, regret φ π x T / ln (INR T) ≤ Rbar_mult ((1 + β) * (1 + γ)) (K_un φ)).

(* The printed ζ_t is one of the schedules of theorem_4_repaired. *)
Definition printed_zeta_vanishes := (∀ t, 0 <= printed_zeta t) ∧ is_lim_seq printed_zeta 0.

(* Without structure, Theorem 1 is tight: one uniformly good learner has regret / log T → K_Φ on every ergodic model.
   The proof takes the repaired algorithm with ζ_t = 0 and γ_t = 1 + log t + (2 d + 3) log log t, where d is the number
   of states plus that of reward values. This learner is then uniformly good for every structure. *)
Definition theorem_1_is_tight := ∀ spaces : Spaces, ∃ π, uniformly_good unstructured π ∧
  ∀ φ x, ergodic φ → is_lim_seq (fun T => regret φ π x T / ln (INR T)) (K_Phi unstructured φ).

(** * The hypotheses can be met *)

(* Without structure, some learner follows Algorithm 1 as printed, and some learner follows each repaired form. *)
Definition algorithms_can_be_followed := ∀ (spaces : Spaces) F γ, (0 < reward_count)%nat →
  F = F_Phi_within unstructured ∨ F = F_un_within → 0 < γ →
  (∃ π, follows (printed F γ) π) ∧
  ∀ ζ β lazily, (∀ t, 0 <= ζ t) → 0 <= β → ∃ π, follows (repaired F γ ζ β lazily) π.

(* Some ergodic model has K_Φ > 0, while some learner is uniformly good, on ergodic and on communicating models.
   The proof takes a bandit, where the two notions are the same. *)
Definition hypotheses_can_be_met := ∃ (spaces : Spaces) φ π, ergodic φ ∧ Rbar_lt 0 (K_Phi unstructured φ) ∧
  uniformly_good unstructured π ∧ uniformly_good_communicating unstructured π.

(** * Beyond the paper: sharper bounds *)

(* Pinsker's inequality. *)
Definition pinsker := ∀ I (P Q : law I), keeps_support P Q → l1_distance P Q ^ 2 / 2 <= kl P Q.

(* The sharp set lies in F_Φ for the Lipschitz structure, even if φ is not Lipschitz. *)
Definition sharp_inclusion := ∀ (spaces : Spaces) G φ η, ergodic φ → F_sharp G φ η → F_Phi (Lipschitz G) φ η.

(* The sharp set without distances lies in F_Φ, for any structure. *)
Definition sharp_un_inclusion := ∀ (spaces : Spaces) Φ φ η, ergodic φ → nonnegative η →
  (∀ z, suboptimal φ z → 1 ≤ Rbar_mult (η z) (sharp_weight φ z z 0)) →
  F_Phi Φ φ η.

(* In a Lipschitz model, each sharp weight is at least 4 times the paper's, once equation (3) is divided by 2. *)
Definition sharp_weight_is_larger := ∀ (spaces : Spaces) G φ z' z, Lipschitz G φ → ergodic φ →
  4 * (lip_weight G φ z' z / 2) <= sharp_weight φ z' z (c G z z').

(* Any weights of at most kinf give a subset of F_Φ for the Lipschitz structure.
   The constraint of z′ may be dropped if one of its kinf is infinite. *)
Definition kl_inclusion := ∀ (spaces : Spaces) G φ η (w : Pair → Pair → R), ergodic φ → nonnegative η →
  let most z' z := kinf φ z (lifted_threshold φ z' (c G z z')) in
  (∀ z', suboptimal φ z' →
     (∃ z, most z' z = p_infty) ∨ (∀ z, 0 <= w z' z ∧ w z' z ≤ most z' z) ∧ 1 ≤ weighted η (w z')) →
  F_Phi (Lipschitz G) φ η.

(* K_lip ≤ 8 (H + 1)² S_lip A_lip / δ_min. *)
Definition sharp_covering_bound := ∀ (spaces : Spaces) G φ, ergodic φ → (∃ z, suboptimal φ z) →
  well_formed (states G) state_count → well_formed (actions G) most_actions →
  K_lip G φ ≤ 8 * (span φ + 1) ^ 2 / delta_min φ * S_lip G φ * A_lip G φ.

(** * Beyond the paper: the inequalities that a certificate is checked by *)

(* Prices on constraints of F that charge no pair more than its gap bound the value of P(φ, F) from below. *)
Definition weak_duality := ∀ (spaces : Spaces) φ (F : Rates → Prop) (I : finType) (w : I → Pair → R) (price : I → R),
  (∀ i z, 0 <= w i z) →
  (∀ η, F η → nonnegative η ∧ ∀ i, 1 ≤ weighted η (w i)) →
  (∀ i, 0 <= price i) →
  (∀ z, ∑ i, price i * w i z <= delta_star φ z) →
  sum price ≤ program_value φ F.

(* Models that challenge φ, with prices that charge no pair more than its gap, bound K_Φ from below. *)
Definition lower_end := ∀ (spaces : Spaces) (Φ : Structure) φ (I : finType) (ψ : I → MDP) (price : I → R), ergodic φ →
  (∀ i, Φ (ψ i) ∧ φ ≪ ψ i ∧ (∀ z, optimal φ z → same_at φ (ψ i) z) ∧ ∃ z, suboptimal φ z ∧ challenges φ (ψ i) z) →
  (∀ i, 0 <= price i) →
  (∀ z, ∑ i, price i * KL φ (ψ i) z <= delta_star φ z) →
  sum price ≤ K_Phi Φ φ.

(* Rates that rule out the confusing models of each suboptimal pair bound K_Φ from above. *)
Definition upper_end := ∀ (spaces : Spaces) (Φ : Structure) φ (η : Pair → R), ergodic φ → (∀ z, 0 <= η z) →
  (∀ target ψ, suboptimal φ target → Φ ψ → φ ≪ ψ → (∀ z, optimal φ z → same_at φ ψ z) → challenges φ ψ target →
     1 <= ∑ z, η z * KL φ ψ z) →
  K_Phi Φ φ ≤ ∑ z, η z * delta_star φ z.

(* The Lagrangian bound on one law, by which multipliers rule out confusing models. *)
Definition lagrangian_bound := ∀ I (P Q : law I) (price : I → R) η ν, keeps_support P Q → 0 < η →
  (∀ i, 0 <= ν + price i) →
  (∀ i, 0 < P i → 0 < ν + price i) →
  η - ν + η * (𝔼 i ~ P, ln ((ν + price i) / η)) <= η * kl P Q + mean Q price.

(* Multipliers with λ ≥ 0, ν₁ ≥ λ v and ν₂ ≥ λ h*(y) bound kinf from below.
   The last two must be strict on the support of φ. *)
Definition kinf_lower_bound := ∀ (spaces : Spaces) φ z u lambda ν1 ν2, 0 <= lambda →
  (∀ v : Reward, lambda * reward_value v <= ν1 ∧ (0 < q φ z v → lambda * reward_value v < ν1)) →
  (∀ y, lambda * h_star φ y <= ν2 ∧ (0 < p φ z y → lambda * h_star φ y < ν2)) →
  lambda * u + 2 - ν1 - ν2
    + (𝔼 v ~ q φ z, ln (ν1 - lambda * reward_value v))
    + (𝔼 y ~ p φ z, ln (ν2 - lambda * h_star φ y))
  ≤ kinf φ z u.

(** * Beyond the paper: communicating models *)

(* In a communicating model, the optimal gain is constant, and the optimality equation has a solution. *)
Definition optimality_equation_communicating := ∀ (spaces : Spaces) φ, communicating φ →
  ∃ g h, ∀ x, g_star φ x = g ∧ g + h x = B_star φ h x.

(* Theorem 1 for a certificate, without ergodicity: a learner that is good on the listed models pays their prices. *)
Definition certificate_bounds_regret := ∀ (spaces : Spaces) φ π x v (I : finType) (ψ : I → MDP) (price : I → R),
  communicating φ →
  (∀ i, φ ≪ ψ i ∧ g_star φ x < g_star (ψ i) x ∧ good_on (ψ i) π) →
  (∀ i, 0 <= price i) →
  (∀ z, ∑ i, price i * KL φ (ψ i) z <= gap φ (g_star φ x) v z) →
  sum price ≤ liminf T, regret φ π x T / ln (INR T).

(* The same for a learner that is uniformly good on the communicating models of Φ, and confusing models of Φ. *)
Definition communicating_lower_end := ∀ (spaces : Spaces) Φ φ π x v (I : finType) (ψ : I → MDP) (price : I → R),
  communicating φ → uniformly_good_communicating Φ π →
  (∀ i, Delta_flow Φ φ (ψ i)) →
  (∀ i, 0 <= price i) →
  (∀ z, ∑ i, price i * KL φ (ψ i) z <= gap φ (g_star φ x) v z) →
  sum price ≤ liminf T, regret φ π x T / ln (INR T).

(* A potential v, confusing models and prices bound the least cost of a flow from below.
   That this least cost itself bounds the regret is not proved here: communicating_lower_end serves instead. *)
Definition flow_lower_end := ∀ (spaces : Spaces) Φ φ x v (I : finType) (ψ : I → MDP) (price : I → R), communicating φ →
  (∀ i, Delta_flow Φ φ (ψ i)) →
  (∀ i, 0 <= price i) →
  (∀ z, ∑ i, price i * KL φ (ψ i) z <= gap φ (g_star φ x) v z) →
  sum price ≤ K_flow Φ φ.

(* If the gaps of u vanish on Z*, a flow that rules out every rise of B u above g + u bounds that cost from above. *)
Definition flow_upper_end := ∀ (spaces : Spaces) (Φ : Structure) φ x u η, communicating φ → flow φ η →
  (∀ z, Z_star φ z → gap φ (g_star φ x) u z = 0) →
  (∀ target ψ, ¬ Z_star φ target → Φ ψ → φ ≪ ψ → (∀ z, Z_star φ z → same_at φ ψ z) →
     B ψ u target > g_star φ x + u (state target) →
     1 <= ∑ z, η z * KL φ ψ z) →
  K_flow Φ φ ≤ ∑ z, η z * gap φ (g_star φ x) u z.
