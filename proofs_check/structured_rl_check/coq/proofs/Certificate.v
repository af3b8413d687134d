(* A test of the lower end of a certificate, and the proof that passing it bounds the regret. *)

From StructuredRL Require Export Enclosures Prices.

(* A confusing model, its price, and a potential which shows that its gain is larger. *)
Record alternative := Alternative { confusing : Table; price : Q; advantage : list Q }.

Section Certificate.
Context {spaces : Spaces}.

(* The table is a model. In it, every learner that is good on the alternatives has a regret of at least
   bound · log T, in the limit and from every state. Only communicating alternatives count, so this covers every
   learner that is uniformly good on the communicating models of a structure that holds the alternatives. *)
Definition regret_is_at_least (table : Table) (alternatives : list alternative) (bound : Q) : Prop :=
  (∃ φ, describes table φ) ∧
  ∀ φ π x, describes table φ →
    (∀ listed ψ, In listed alternatives → describes (confusing listed) ψ → communicating ψ → good_on ψ π) →
    Q2R bound ≤ liminf T, regret φ π x T / ln (INR T).

Variables (rewards : list Q) (table : Table) (alternatives : list alternative) (bound : Q).
Variables (g : Q) (h v : list Q) (distances : list (list nat)).
(* The gaps of v, rounded down, and the precision of the intervals that are compared with them. *)
Variables (budgets : list (list Q)) (bits : positive).

Let count := length alternatives.
Let listed i := nth i alternatives (Alternative table 0 nil).
Let budget x a := nth a (nth x budgets nil) 0%Q.
Let precision := Floats.PtoP bits.

Definition model_passes : bool := is_model table && is_connected table distances && is_solution rewards table g h.

Definition alternatives_pass : bool := all_below count (fun i => let other := confusing (listed i) in
  is_model other && dominates table other && gains_more rewards other g (advantage (listed i)) &&
  Qle_bool 0 (price (listed i))).

Definition prices_pass : bool := gaps_at_least rewards table g v budget && all_pairs (fun x a =>
  let charge i := Intervals.mul precision (around precision (price (listed i)))
                                          (KL_interval precision (table x a) (confusing (listed i) x a)) in
  surely_at_most precision (interval_sum precision count charge) (around precision (budget x a))).

Definition bound_passes : bool := Qle_bool bound (add_up count (map price alternatives)).

Lemma certificate_sound : reward_value = entry rewards →
  model_passes = true → alternatives_pass = true → prices_pass = true → bound_passes = true →
  regret_is_at_least table alternatives bound.
Proof.
  intros rewards_listed [[valid connected]%andb_prop solved]%andb_prop each [budgeted affordable]%andb_prop total.
  apply at_most_sound in total.
  split; [now apply is_model_sound|].
  intros φ π x described good.
  apply (is_connected_sound _ φ described) in connected.
  apply (is_solution_sound _ rewards_listed _ φ described) in solved.
  assert (models : ∀ i : below count, ∃ ψ,
    describes (confusing (listed i)) ψ ∧ φ ≪ ψ ∧ Q2R g < g_star ψ x ∧ 0 <= Q2R (price (listed i))).
  { intros i.
    generalize (all_below_sound each i).
    cbv zeta.
    rewrite !Bool.andb_true_iff.
    intros [[[[ψ ψ_described]%is_model_sound dominated] better] nonnegative%at_most_sound].
    exists ψ.
    split; [easy|].
    split; [|split]; [eapply dominates_sound|eapply gains_more_sound|lra]; eauto. }
  apply functional_choice in models as [ψ models].
  apply Rbar_le_trans with (∑ i : below count, Q2R (price (listed i))).
  { eapply Rle_trans; [exact total|].
    rewrite add_up_sound.
    apply sum_le.
    intros i.
    unfold entry, listed.
    rewrite <- (map_nth price).
    simpl price.
    lra. }
  apply (certificate_bounds_regret_holds _ φ π x (potential v) _ ψ); [easy| |apply models|];
    rewrite (g_star_solved φ _ _ x solved).
  - intros i.
    destruct (models i) as (? & ? & ? & _).
    do 2 (split; [easy|]).
    apply (good (listed i)); [apply nth_In, is_below|easy|now apply (communicating_dominated φ)].
  - intros z.
    eapply Rle_trans, (gaps_at_least_sound _ rewards_listed table φ described _ _ _ z budgeted).
    apply (surely_at_most_sound _ _ _ _ _ (all_pairs_sound affordable z)).
    + apply interval_sum_sound.
      intros i.
      apply Soundness.mul_correct; [apply around_sound|].
      apply (KL_interval_sound precision table); [easy|apply models].
    + apply around_sound.
Qed.
End Certificate.

(* Runs a test once, when the kernel checks the proof. *)
Ltac passes := vm_cast_no_check (@Logic.eq_refl bool true).
