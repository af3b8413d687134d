(* The definitions of "Exploration in Structured Reinforcement Learning" (Ok, Proutiere, Tranos, 2018),
   in the paper's order. This file and Statements.v are all that a reader must audit: they use nothing else but
   Coq's libraries.

   Names are those of the Python specification, except where the paper has a shorter symbol (B for bellman, KL for
   divergence, delta_min for min_gap). Also, program_value is P, and lip_weight z′ z is twice paper_weight(z, z′).

   How to read it. "f x y" is f(x, y), and "fun x => e" is the map x ↦ e. A set is a predicate, so "Φ ψ" says ψ ∈ Φ.
   R is the real line, and Rbar adds ±∞, with ∞ · 0 = 0. "<=" compares reals, and "≤" extended reals.
   "p_infty" is +∞. "INR n" is the natural number n as a real. "real x" is a finite x of Rbar as a real, and 0 at ±∞.
   "%nat" marks arithmetic on natural numbers, and "S n" is n + 1. "i == j" and "Req_EM_T x y" test equality.
   "fold_right (fun i rest => f i + rest) 0 l" is the sum of f over the list l.

   Narrower than the paper: rewards take finitely many values. In the paper's terms, the measure λ is a finite sum
   of Dirac measures, and all the models of a structure use those values. A value may have chance 0. The Python's
   K_unstructured and its learners are the case where the values include 0 and 1.
   Wider than the paper: states may have different numbers of actions, and learners may draw actions at random. *)

From Coq Require Export Utf8_core Reals List Relations.
From mathcomp Require Export eqtype choice fintype.
From Coquelicot Require Export Rbar Lub Lim_seq.
#[export] Set Bullet Behavior "Strict Subproofs".
Open Scope bool_scope.
Open Scope R_scope.

(** * Notation *)

Infix "≤" := Rbar_le (at level 70).

(* A finType is a finite set, and this lists each of its elements once. *)
Definition elements (I : finType) : list I := Finite.enum I.
Definition sum {I : finType} (f : I → R) : R := fold_right (fun i rest => f i + rest) 0 (elements I).
Notation "∑ i , e" := (sum (fun i => e)) (at level 45, i binder, right associativity).

(* Every supremum below is over a set that is bounded and not empty. The infimum of the empty set is ∞. *)
Definition supremum {I} (set : I → Prop) (f : I → R) : R := real (Lub_Rbar (fun y => ∃ i, set i ∧ y = f i)).
Definition infimum {I} (set : I → Prop) (f : I → Rbar) : Rbar := Rbar_glb (fun y => ∃ i, set i ∧ y = f i).
Notation "'sup' i , e" := (supremum (fun _ => True) (fun i => e)) (at level 60, i binder).
Notation "'sup' i ∈ set , e" := (supremum set (fun i => e)) (at level 60, i binder).
Notation "'inf' i ∈ set , e" := (infimum set (fun i => e)) (at level 60, i binder).

(* The limit of a convergent sequence. The gain and bias below converge, as in every finite Markov chain,
   though that is not among our statements. *)
Definition limit (u : nat → R) : R := real (Lim_seq u).
(* The Cesàro limit: that of the averages of u 0, …, u T. *)
Definition cesaro_limit (u : nat → R) : R := limit (fun T => sum_f_R0 u T / (INR T + 1)).
Notation "'liminf' T , e" := (LimInf_seq (fun T => e)) (at level 60, T name).
Notation "'limsup' T , e" := (LimSup_seq (fun T => e)) (at level 60, T name).

(* A branch on a condition that need not be computable. *)
Notation "'If' test 'Then' yes 'Else' no" := (test ∧ yes ∨ ¬ test ∧ no) (at level 200, only parsing).

Definition positive_part (u : R) : R := Rmax 0 u.
(* base ^ exponent, for base ≥ 0 and a real exponent > 0. *)
Definition power (base exponent : R) : R := if Req_EM_T base 0 then 0 else exp (exponent * ln base).

(* "finite_set T" is the type T, with the proof that it is finite, which Coq finds by itself. *)
Definition finite_by (I : finType) (_ : ssreflect.phant I) : finType := I.
Notation finite_set T := (finite_by _ (ssreflect.Phant T)).

(* The finite set {0, …, n − 1}. *)
Definition below (n : nat) : finType := finite_set (ordinal n).

(* A probability law on a finite set. The mark ":>" lets us write "P i" for the chance of i. *)
Record law (I : finType) := {
  chance :> I → R;
  chance_nonnegative : ∀ i, 0 <= chance i;
  chance_total : sum chance = 1 }.

Definition mean {I} (P : law I) (f : I → R) : R := ∑ i, P i * f i.
Notation "'𝔼' i ~ P , e" := (mean P (fun i => e)) (at level 45, i name, P at level 10, right associativity).

Definition l1_distance {I} (P Q : law I) : R := ∑ i, Rabs (P i - Q i).
Definition keeps_support {I} (P Q : law I) : Prop := ∀ i, 0 < P i → 0 < Q i.
(* Used only where Q keeps the support of P. Terms with P i = 0 vanish. *)
Definition kl {I} (P Q : law I) : R := 𝔼 i ~ P, ln (P i / Q i).

(** * Section 3: models and objectives *)

(* States, the actions of each state, and the values of a reward are numbered from 0. *)
Class Spaces := {
  state_count : nat;
  action_count : nat → nat;
  reward_count : nat;
  reward_value : nat → R;
  some_state : (0 < state_count)%nat;
  some_action : ∀ x, (x < state_count → 0 < action_count x)%nat;
  reward_in_unit_interval : ∀ v, 0 <= reward_value v <= 1 }.

Section Paper.
Context {spaces : Spaces}.

Definition State : finType := below state_count.
Definition Action (x : State) : finType := below (action_count x).
Definition Reward : finType := below reward_count.

(* A pair z of a state x and one of its actions a is written "at_state x a". *)
Definition Pair : finType := finite_set {x : State & Action x}.
Definition at_state (x : State) (a : Action x) : Pair := existT _ x a.
Definition state (z : Pair) : State := projT1 z.
Definition action (z : Pair) : Action (state z) := projT2 z.

(* "p φ z y" is p_φ(y | z), and "q φ z" is the law of the reward, which is independent of the next state. *)
Record MDP := { p : Pair → law State; q : Pair → law Reward }.
Definition r (φ : MDP) (z : Pair) : R := 𝔼 v ~ q φ z, reward_value v.

(* A learner π ∈ Π draws its action from a law that depends on all earlier steps, and on the present state. *)
Definition History : Type := list (Pair * Reward). (* The latest step comes first. *)
Definition Learner : Type := History → ∀ x : State, law (Action x).

(* The mean of F after one more step: draw an action, a reward and the next state. *)
Definition one_step (φ : MDP) (π : Learner) (F : History → State → R) (past : History) (x : State) : R :=
  𝔼 a ~ π past x, 𝔼 v ~ q φ (at_state x a), 𝔼 y ~ p φ (at_state x a), F ((at_state x a, v) :: past) y.

(* The mean of F (the first T steps) (the state X_{T+1}), when X_1 = x. *)
Fixpoint expectation (φ : MDP) (π : Learner) (x : State) (T : nat) (F : History → State → R) : R :=
  match T with
  | 0%nat => F nil x
  | S earlier => expectation φ π x earlier (one_step φ π F)
  end.

(* The mean of Σ_{t ≤ T} f (X_t, A_t) R_t. *)
Definition expected_total (φ : MDP) (π : Learner) (x : State) (T : nat) (f : Pair → Reward → R) : R :=
  expectation φ π x T (fun past _ => fold_right (fun '(z, v) rest => f z v + rest) 0 past).

(* V^π_T(x), V*_T(x), the regret R^π_T(x), and the mean of the number N_T(z) of visits to z. *)
Definition V φ π x T : R := expected_total φ π x T (fun _ v => reward_value v).
Definition V_star φ x T : R := sup π, V φ π x T.
Definition regret φ π x T : R := V_star φ x T - V φ π x T.
Definition visits φ π x T (z : Pair) : R := expected_total φ π x T (fun z' _ => if z' == z then 1 else 0).

(* Stationary deterministic policies. *)
Definition Pi_D : Type := ∀ x : State, Action x.
Definition play (f : Pi_D) (x : State) : Pair := at_state x (f x).

(* "reaches φ f x y": under f, a path of zero or more steps of positive probability leads from x to y. *)
Definition reaches (φ : MDP) (f : Pi_D) : State → State → Prop :=
  clos_refl_trans_1n State (fun x y => 0 < p φ (play f x) y).
Definition communicating (φ : MDP) : Prop := ∀ x y, ∃ f, reaches φ f x y.
Definition ergodic (φ : MDP) : Prop := ∀ f x y, reaches φ f x y.

(* The Bellman operators: "B φ h z" is (B^a_φ h)(x) for z = (x, a). *)
Definition B (φ : MDP) (h : State → R) (z : Pair) : R := r φ z + mean (p φ z) h.
Definition B_star (φ : MDP) (h : State → R) (x : State) : R := sup a, B φ h (at_state x a).

(* V^f_T(x), the gain and the bias of a stationary policy. *)
Fixpoint policy_value (φ : MDP) (f : Pi_D) (T : nat) (x : State) : R :=
  match T with
  | 0%nat => 0
  | S later => B φ (policy_value φ f later) (play f x)
  end.
Definition gain φ f x : R := limit (fun T => policy_value φ f T x / INR T).
Definition bias φ f x : R := cesaro_limit (fun T => policy_value φ f T x - INR T * gain φ f x).

(* The paper defines the gain for stationary policies, so the maximum is over those. *)
Definition g_star φ x : R := sup f, gain φ f x.
Definition Pi_star φ (f : Pi_D) : Prop := ∀ x, gain φ f x = g_star φ x.

(* The paper takes the bias of any optimal policy, and we take the largest. For ergodic φ they differ by a constant,
   which changes nothing below: see bias_is_unique in Statements.v. *)
Definition h_star φ x : R := sup f ∈ Pi_star φ, bias φ f x.
(* The paper's H. *)
Definition span φ : R := sup xy : State * State, h_star φ (fst xy) - h_star φ (snd xy).

(* "optimal φ z" says a ∈ O(x; φ). *)
Definition delta_star φ z : R := B_star φ (h_star φ) (state z) - B φ (h_star φ) z.
Definition optimal φ z : Prop := delta_star φ z = 0.
Definition suboptimal φ z : Prop := ¬ optimal φ z.
Definition delta_min φ : R := real (inf z ∈ suboptimal φ, delta_star φ z).

(* The gap of z with respect to a gain g and any potential v. With g* and h* it is δ*. *)
Definition gap (φ : MDP) (g : R) (v : State → R) (z : Pair) : R := g + v (state z) - B φ v z.

(** * Section 4: regret lower bounds *)

(* A structure Φ is any set of models. *)
Definition Structure : Type := MDP → Prop.

(* The regret is o(T^α), from every state and for every α > 0. *)
Definition good_on (φ : MDP) (π : Learner) : Prop :=
  ∀ x α, 0 < α → is_lim_seq (fun T => regret φ π x T / power (INR T) α) 0.
Definition uniformly_good (Φ : Structure) (π : Learner) : Prop := ∀ φ, Φ φ → ergodic φ → good_on φ π.

Definition absolutely_continuous (φ ψ : MDP) : Prop :=
  ∀ z, keeps_support (p φ z) (p ψ z) ∧ keeps_support (q φ z) (q ψ z).
Infix "≪" := absolutely_continuous (at level 70).

(* As in the paper, KL is used only when φ ≪ ψ. *)
Definition KL (φ ψ : MDP) (z : Pair) : R := kl (p φ z) (p ψ z) + kl (q φ z) (q ψ z).

(* Π*(φ) ∩ Π*(ψ) = ∅. *)
Definition share_no_optimal_policy (φ ψ : MDP) : Prop := ∀ f, ¬ (Pi_star φ f ∧ Pi_star ψ f).

Definition Delta_Phi (Φ : Structure) (φ ψ : MDP) : Prop :=
  Φ ψ ∧ φ ≪ ψ ∧ (∀ z, optimal φ z → KL φ ψ z = 0) ∧ share_no_optimal_policy φ ψ.

(* Exploration rates η may be infinite. "weighted η w" is Σ_z η(z) w(z). *)
Definition Rates : Type := Pair → Rbar.
Definition nonnegative (η : Rates) : Prop := ∀ z, 0 ≤ η z.
Definition weighted (η : Rates) (w : Pair → R) : Rbar :=
  fold_right (fun z rest => Rbar_plus (Rbar_mult (η z) (w z)) rest) 0 (elements Pair).

(* The value of the program P(φ, F). *)
Definition program_value (φ : MDP) (F : Rates → Prop) : Rbar := inf η ∈ F, weighted η (delta_star φ).

Definition F_Phi (Φ : Structure) (φ : MDP) (η : Rates) : Prop :=
  nonnegative η ∧ ∀ ψ, Delta_Phi Φ φ ψ → 1 ≤ weighted η (KL φ ψ).
Definition K_Phi Φ φ : Rbar := program_value φ (F_Phi Φ φ).

(** * Section 4.1: no structure *)

Definition unstructured : Structure := fun _ => True.

(* (B^a_ψ h*_φ)(x) > g*_φ + h*_φ(x). *)
Definition challenges (φ ψ : MDP) (z : Pair) : Prop :=
  B ψ (h_star φ) z > g_star φ (state z) + h_star φ (state z).

(* Δ_Φ(x, a; φ). We write out φ ≪ ψ, which the paper's use of KL implies. *)
Definition Delta_Phi_at (Φ : Structure) (φ : MDP) (z : Pair) (ψ : MDP) : Prop :=
  Φ ψ ∧ φ ≪ ψ ∧ (∀ z', z' ≠ z → KL φ ψ z' = 0) ∧ challenges φ ψ z.

(* The infimum after Theorem 2, which the paper does not name: the least KL of a model that is confusing at z alone. *)
Definition Kinf Φ φ z : Rbar := inf ψ ∈ Delta_Phi_at Φ φ z, KL φ ψ z.

Definition F_un (φ : MDP) (η : Rates) : Prop :=
  nonnegative η ∧ ∀ z, suboptimal φ z → 2 ≤ Rbar_mult (η z) ((delta_star φ z / (span φ + 1)) ^ 2).
(* As K_lip is for F_lip. The paper gives this name to the upper bound in un_bound of Statements.v. *)
Definition K_un φ : Rbar := program_value φ (F_un φ).

(* The paper's A: the most actions that a state has. *)
Definition most_actions : nat := list_max (map action_count (seq 0 state_count)).

(* The model with the kernels of "other" on the set U of pairs, and those of φ elsewhere. *)
Definition changed (φ : MDP) (U : Pair → bool) (other : MDP) : MDP :=
  {| p z := if U z then p other z else p φ z;
     q z := if U z then q other z else q φ z |}.

Definition same_at (φ ψ : MDP) (z : Pair) : Prop := (∀ y, p φ z y = p ψ z y) ∧ (∀ v, q φ z v = q ψ z v).

(** * Section 4.2: the Lipschitz structure *)

(* The states, or the actions, as points of [0, D]^d with their constants L and α.
   "coordinate e i k" is coordinate k of point i. *)
Record Embedding := { dimension : nat; side : R; constant : R; exponent : R; coordinate : nat → nat → R }.

Definition well_formed (e : Embedding) (count : nat) : Prop :=
  (0 < dimension e)%nat ∧ 0 < constant e ∧ 0 < exponent e ∧
  ∀ i k, (i < count)%nat → (k < dimension e)%nat → 0 <= coordinate e i k <= side e.

Definition point_distance (e : Embedding) (i j : nat) : R :=
  sqrt (∑ k : below (dimension e), (coordinate e i k - coordinate e j k) ^ 2).

Record Geometry := { states : Embedding; actions : Embedding }.

(* L d(x, x′)^α + L′ d(a, a′)^α′. *)
Definition c (G : Geometry) (z z' : Pair) : R :=
  constant (states G) * power (point_distance (states G) (state z) (state z')) (exponent (states G)) +
  constant (actions G) * power (point_distance (actions G) (action z) (action z')) (exponent (actions G)).

(* (L1) and (L2). *)
Definition Lipschitz (G : Geometry) : Structure :=
  fun ψ => ∀ z z', l1_distance (p ψ z) (p ψ z') <= c G z z' ∧ Rabs (r ψ z - r ψ z') <= c G z z'.

(* w at the suboptimal pairs, and 0 at the others. *)
Definition on_suboptimal (φ : MDP) (w : Pair → R) (z : Pair) : R := if Req_EM_T (delta_star φ z) 0 then 0 else w z.

(* Equation (3). *)
Definition lip_weight G φ (z' z : Pair) : R := positive_part (delta_star φ z' / (span φ + 1) - 2 * c G z z') ^ 2.
Definition F_lip (G : Geometry) (φ : MDP) (η : Rates) : Prop :=
  nonnegative η ∧ ∀ z', suboptimal φ z' → 2 ≤ weighted η (on_suboptimal φ (lip_weight G φ z')).
Definition K_lip G φ : Rbar := program_value φ (F_lip G φ).

Definition effective_size (φ : MDP) (e : Embedding) (count : nat) : R :=
  let radius := power (delta_min φ / (8 * constant e * (span φ + 1))) (1 / exponent e) in
  Rmin (INR count) ((side e * sqrt (INR (dimension e)) / radius + 1) ^ dimension e).
Definition S_lip G φ : R := effective_size φ (states G) state_count.
Definition A_lip G φ : R := effective_size φ (actions G) most_actions.

(** * Section 5: counts and estimates *)

(* In this section "past" holds the steps before time t, and x is X_t. The rulings are in docs/specification.md.
   Where the paper leaves a choice, as among tied actions, every choice is allowed. *)
Definition time_of (past : History) : nat := S (length past).

(* The paper's logarithm, which is 0 below 1. *)
Definition log (u : R) : R := ln (Rmax 1 u).

(* The number of past steps whose pair, reward and next state pass a test. *)
Fixpoint steps_with (test : Pair → Reward → State → bool) (past : History) (x : State) : nat :=
  match past with
  | nil => 0
  | (z, v) :: earlier => steps_with test earlier (state z) + (if test z v x then 1 else 0)
  end.

(* N_t(z), and N_t(y), which counts the present visit. *)
Definition N_pair past x (z : Pair) : R := INR (steps_with (fun z' _ _ => z' == z) past x).
Definition N_state past x (y : State) : R :=
  INR (steps_with (fun z _ _ => state z == y) past x) + (if x == y then 1 else 0).

(* How often z has paid v, and how often it has led to y. *)
Definition N_reward past x z (v : Reward) : R := INR (steps_with (fun z' v' _ => (z' == z) && (v' == v)) past x).
Definition N_move past x z (y : State) : R := INR (steps_with (fun z' _ y' => (z' == z) && (y' == y)) past x).

(* At z, ψ is φ_t: the empirical laws. Before the first play, p is uniform and r is the least reward value,
   which is the paper's 0 whenever 0 is a reward value. *)
Definition estimated_at past x (ψ : MDP) (z : Pair) : Prop :=
  If N_pair past x z = 0
  Then (∀ y, p ψ z y = 1 / INR state_count) ∧ (∀ v : Reward, r ψ z <= reward_value v)
  Else (∀ y, p ψ z y = N_move past x z y / N_pair past x z) ∧ (∀ v, q ψ z v = N_reward past x z v / N_pair past x z).

(* "C_t past x z" says a ∈ C_t(y), for z = (y, a). The second clause acts only if C_t(y) would be empty (ruling 9). *)
Definition C_t past x (z : Pair) : Prop :=
  N_pair past x z >= log (N_state past x (state z)) ^ 2 ∨
  ∀ a, N_pair past x z >= N_pair past x (at_state (state z) a).

(* "ever A past x" says that A holds now, or held at an earlier time. *)
Fixpoint ever (A : History → State → Prop) (past : History) (x : State) : Prop :=
  A past x ∨ match past with nil => False | (z, _) :: earlier => ever A earlier (state z) end.

(* Not in the paper: at z, ψ is the estimate of a time at which z had at least half of its present plays. *)
Definition estimated_lately past x (ψ : MDP) (z : Pair) : Prop :=
  ever (fun before y => N_pair past x z <= 2 * N_pair before y z ∧ estimated_at before y ψ z) past x.

(** * Section 5: restricted models and their feasible rates *)

(* φ(C) is ergodic. *)
Definition ergodic_within (φ : MDP) (C : Pair → Prop) : Prop := ∀ f, (∀ x, C (play f x)) → ∀ x y, reaches φ f x y.

(* (g, h) solves the optimality equation of φ(C). If φ(C) is ergodic, g is its g*, and h its h* up to a constant:
   see solutions_give_gaps in Statements.v. *)
Definition solves_within (φ : MDP) (C : Pair → Prop) (g : R) (h : State → R) : Prop :=
  (∀ z, C z → 0 <= gap φ g h z) ∧ ∀ x, ∃ a, C (at_state x a) ∧ gap φ g h (at_state x a) = 0.

(* The paper's (φ; C, ζ), with the gain and the bias of φ(C). *)
Record Setting := { phi_of : MDP; C_of : Pair → Prop; zeta_of : R; g_of : R; h_of : State → R }.

(* δ*(z; φ, C), δ*(z; φ, C, ζ), the pairs of O(·; φ(C)), and H_{φ(C)}. *)
Definition gap_of (s : Setting) (z : Pair) : R := gap (phi_of s) (g_of s) (h_of s) z.
Definition delta_of (s : Setting) (z : Pair) : R := if Rle_dec (gap_of s z) (zeta_of s) then 0 else gap_of s z.
Definition O_of (s : Setting) (z : Pair) : Prop := C_of s z ∧ gap_of s z = 0.
Definition H_of (s : Setting) : R := sup xy : State * State, h_of s (fst xy) - h_of s (snd xy).

(* A set F(φ; C, ζ), given the pairs that count as optimal. In the paper these are always those of O_of. *)
Definition Feasible : Type := Setting → (Pair → Prop) → Rates → Prop.

(* Δ_Φ(φ; C, ζ) and F_Φ(φ; C, ζ). The last line is the paper's δ*(z; ψ, C, ζ) = 0, but with the g and h of φ(C) for
   those of ψ(C) (ruling 13). The two agree if φ(C) is ergodic: see restricted_key_lemma in Statements.v. *)
Definition Delta_Phi_within (Φ : Structure) (s : Setting) (best : Pair → Prop) (ψ : MDP) : Prop :=
  (Φ ψ ∨ ψ = phi_of s) ∧ phi_of s ≪ ψ ∧
  (∀ z, best z → KL (phi_of s) ψ z = 0) ∧
  ∃ z, ¬ best z ∧ gap ψ (g_of s) (h_of s) z <= zeta_of s.
Definition F_Phi_within (Φ : Structure) : Feasible := fun s best η =>
  nonnegative η ∧ ∀ ψ, Delta_Phi_within Φ s best ψ → 1 ≤ weighted η (KL (phi_of s) ψ).

(* F_un(φ; C, ζ). The paper defines it in its supplement, which we have not seen (ruling 6). *)
Definition F_un_within : Feasible := fun s best η =>
  nonnegative η ∧ ∀ z, ¬ best z → 2 ≤ Rbar_mult (η z) ((delta_of s z / (H_of s + 1)) ^ 2).

(* F_lip(φ; C, ζ), which is in the supplement too: equation (3) with the same δ, H and O. *)
Definition F_lip_within (G : Geometry) : Feasible := fun s best η =>
  nonnegative η ∧ ∀ z' w, ¬ best z' →
    (∀ z, If best z Then w z = 0 Else w z = positive_part (delta_of s z' / (H_of s + 1) - 2 * c G z z') ^ 2) →
    2 ≤ weighted η w.

(* η solves P(δ, F). *)
Definition solves_program (δ : Pair → R) (F : Rates → Prop) (η : Rates) : Prop :=
  F η ∧ ∀ other, F other → weighted η δ ≤ weighted other δ.

(* η lies in F, and is at most 1 + β times a solution. At β = 0 it is a solution. *)
Definition solves_program_up_to (β : R) (δ : Pair → R) (F : Rates → Prop) (η : Rates) : Prop :=
  F η ∧ ∃ exact, solves_program δ F exact ∧ ∀ z, η z ≤ Rbar_mult (1 + β) (exact z).

(** * Section 5: Algorithm 1 *)

(* The paper's box fixes ζ_t and γ_t, and takes F as its input. The last three parameters are ours, and "printed" below
   turns them off. *)
Record Algorithm := {
  F_t : Feasible;
  zeta_t : nat → R;
  gamma_t : nat → R;
  is_repaired : bool; (* When F is empty, the pairs with δ_t > 0 keep their usual rates. *)
  rounding : R; (* Explore's rates may be too large by this share. *)
  is_lazy : bool (* The estimates of the pairs of C_t may be old, so that φ_t(C_t) is seldom solved. *) }.

Definition printed_zeta (t : nat) : R := 1 / (1 + log (log (INR t))).
Definition printed_gamma (γ : R) (t : nat) : R := (1 + γ) * (1 + log (INR t)).

(* DEL(γ) as printed, and with the repair. *)
Definition printed (F : Feasible) (γ : R) : Algorithm :=
  {| F_t := F; zeta_t := printed_zeta; gamma_t := printed_gamma γ;
     is_repaired := false; rounding := 0; is_lazy := false |}.
Definition repaired (F : Feasible) (γ : R) (ζ : nat → R) (β : R) (lazily : bool) : Algorithm :=
  {| F_t := F; zeta_t := ζ; gamma_t := printed_gamma γ;
     is_repaired := true; rounding := β; is_lazy := lazily |}.

Section Step.
Variables (algorithm : Algorithm) (past : History) (x : State).
Let N (a : Action x) : R := N_pair past x (at_state x a).
Let N_x : R := N_state past x x.
Let γ_t : R := gamma_t algorithm (time_of past).

(* a is an arg min of N_t(X_t, ·) over some actions. Ties may be broken in any way. *)
Definition least_played (among : Action x → Prop) (a : Action x) : Prop := among a ∧ ∀ b, among b → N a <= N b.

(* The tests of the first three phases, where s is (φ_t; C_t, ζ_t). *)
Definition monotonizes (s : Setting) : Prop := ∀ a, O_of s (at_state x a) → N a < log N_x ^ 2 + 1.
Definition estimates : Prop := ∃ a, N a < log N_x / (1 + log (log N_x)).
Definition exploits (s : Setting) : Prop := F_t algorithm s (O_of s) (fun z => N_pair past x z / γ_t).

(* η is a value of η_t. "F best" is the box's F_t, with "best" in place of O. The repair is the line that is marked:
   it counts every pair with δ_t = 0 as optimal, and that F is never empty. *)
Definition explores_at (s : Setting) (η : Rates) : Prop :=
  let δ := delta_of s in
  let F best η := F_t algorithm s best η ∧ ∀ z, δ z = 0 → η z = p_infty in
  If ¬ (∃ η, F (O_of s) η) Then
    if is_repaired algorithm
    then solves_program_up_to (rounding algorithm) δ (F (fun z => δ z = 0)) η (* The repair. *)
    else ∀ z, η z = if Req_EM_T (δ z) 0 then p_infty else 0
  Else solves_program_up_to (rounding algorithm) δ (F (O_of s)) η.

(* The four phases: Monotonize, Estimate, Exploit and Explore. *)
Definition selects (s : Setting) (a : Action x) : Prop :=
  If monotonizes s Then least_played (fun b => O_of s (at_state x b)) a
  Else If estimates Then least_played (fun _ => True) a
  Else If exploits s Then least_played (fun b => O_of s (at_state x b)) a
  Else ∃ η, explores_at s η ∧ least_played (fun b => N b ≤ Rbar_mult (η (at_state x b)) γ_t) a.

(* ψ is φ_t. *)
Definition is_estimate (ψ : MDP) : Prop :=
  ∀ z, estimated_at past x ψ z ∨ is_lazy algorithm = true ∧ C_t past x z ∧ estimated_lately past x ψ z.

(* A_t may be a. Any solution of the optimality equation of φ_t(C_t) may serve as its gain and bias. There is none if
   the gain differs between states. The paper is silent on that case, so we allow every action (ruling 8 picks one).
   So this reads: if there is a solution, then the phases select a under one of the solutions. *)
Definition allows (a : Action x) : Prop :=
  ∃ ψ, is_estimate ψ ∧
    ((∃ g h, solves_within ψ (C_t past x) g h) →
     ∃ g h, solves_within ψ (C_t past x) g h ∧
       selects {| phi_of := ψ; C_of := C_t past x; zeta_of := zeta_t algorithm (time_of past);
                  g_of := g; h_of := h |} a).
End Step.

(* After every history, the learner draws only actions that the algorithm allows. *)
Definition follows (algorithm : Algorithm) (π : Learner) : Prop :=
  ∀ past x a, 0 < π past x a → allows algorithm past x a.

(** * Section 5: the hypotheses of Theorem 4 *)

(* ‖φ − ψ‖ ≤ ζ. *)
Definition within_distance (ζ : R) (φ ψ : MDP) : Prop := ∀ z y, Rabs (r φ z - r ψ z) + Rabs (p φ z y - p ψ z y) <= ζ.

(* (i): φ is in the interior of Φ. *)
Definition in_interior (Φ : Structure) (φ : MDP) : Prop := ∃ ζ, 0 < ζ ∧ ∀ ψ, within_distance ζ φ ψ → ψ ≪ φ → Φ ψ.

(* (ii): η solves P(φ, F_Φ(φ)), and no other solution differs from it at a suboptimal pair. *)
Definition only_solution (Φ : Structure) (φ : MDP) (η : Pair → R) : Prop :=
  let solution := solves_program (delta_star φ) (F_Phi Φ φ) in
  solution η ∧ ∀ other z, solution other → suboptimal φ z → other z = η z.

(* (iii): if s is (ψ; A, ζ) for a small ζ and ‖ψ − φ‖ ≤ ζ, then its program has solutions, and all are within ε of η. *)
Definition continuous_solution (Φ : Structure) (φ : MDP) (η : Pair → R) : Prop :=
  ∀ ε, 0 < ε → ∃ ζ_ε, 0 < ζ_ε ∧ ∀ s, 0 < zeta_of s < ζ_ε → within_distance (zeta_of s) φ (phi_of s) →
    (∀ z, C_of s z) → solves_within (phi_of s) (C_of s) (g_of s) (h_of s) →
    let solution := solves_program (delta_of s) (F_Phi_within Φ s (O_of s)) in
    (∃ other, solution other) ∧ ∀ other z, solution other → suboptimal φ z → η z - ε ≤ other z ∧ other z ≤ η z + ε.

Definition meets_hypotheses (Φ : Structure) (φ : MDP) : Prop :=
  ergodic φ ∧ Φ φ ∧ in_interior Φ φ ∧ ∃ η, only_solution Φ φ η ∧ continuous_solution Φ φ η.

(* φ has one state, the rewards 0 and 1, and arms with these means. *)
Definition bernoulli_bandit (φ : MDP) (means : list R) : Prop :=
  state_count = 1%nat ∧ map reward_value (seq 0 reward_count) = 0 :: 1 :: nil ∧ map (r φ) (elements Pair) = means.

(** * Beyond the paper: sharper weights *)

(* A Lipschitz model that challenges at z′ has a value above this at z, where c(z, z′) = apart. *)
Definition lifted_threshold (φ : MDP) (z' : Pair) (apart : R) : R :=
  g_star φ (state z') + h_star φ (state z') - (1 + span φ / 2) * apart.

(* The least KL at z of a model whose value there reaches u. It is no larger than Kinf at u = g* + h*(x). *)
Definition kinf (φ : MDP) (z : Pair) (u : R) : Rbar :=
  inf ψ ∈ (fun ψ => φ ≪ ψ ∧ B ψ (h_star φ) z >= u), KL φ ψ z.

(* The weight of z in the constraint of z′. *)
Definition sharp_weight (φ : MDP) (z' z : Pair) (apart : R) : R :=
  2 * positive_part (lifted_threshold φ z' apart - B φ (h_star φ) z) ^ 2 / (1 + span φ ^ 2).
Definition F_sharp (G : Geometry) (φ : MDP) (η : Rates) : Prop :=
  nonnegative η ∧
  ∀ z', suboptimal φ z' → 1 ≤ weighted η (on_suboptimal φ (fun z => sharp_weight φ z' z (c G z z'))).

(** * Beyond the paper: communicating models *)

(* If φ is not ergodic, Φ may have no ergodic model at all. "Uniformly good" then speaks of its communicating models. *)
Definition uniformly_good_communicating (Φ : Structure) (π : Learner) : Prop :=
  ∀ φ, Φ φ → communicating φ → good_on φ π.

(* Z*: the pairs that are recurrent under some optimal policy. *)
Definition Z_star (φ : MDP) (z : Pair) : Prop :=
  ∃ f x, Pi_star φ f ∧ z = play f x ∧ ∀ y, reaches φ f x y → reaches φ f y x.

Definition Delta_flow (Φ : Structure) (φ ψ : MDP) : Prop :=
  Φ ψ ∧ φ ≪ ψ ∧ (∀ z, Z_star φ z → KL φ ψ z = 0) ∧ ∀ x, g_star φ x < g_star ψ x.

(* Finite rates that leave each state as often as they enter it. *)
Definition flow (φ : MDP) (η : Pair → R) : Prop :=
  (∀ z, 0 <= η z) ∧ ∀ y, ∑ z, η z * (if state z == y then 1 else 0) = ∑ z, η z * p φ z y.

Definition F_flow (Φ : Structure) (φ : MDP) (η : Pair → R) : Prop :=
  flow φ η ∧ ∀ ψ, Delta_flow Φ φ ψ → 1 <= ∑ z, η z * KL φ ψ z.
Definition K_flow Φ φ : Rbar := inf η ∈ F_flow Φ φ, ∑ z, η z * (g_star φ (state z) - r φ z).

End Paper.

Infix "≪" := absolutely_continuous (at level 70).
