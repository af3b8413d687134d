(* Without structure, F_Φ(φ; C, ζ) and F_un(φ; C, ζ) ask one rate of each pair. *)

From StructuredRL Require Export EstimatedRates Phases.

Section Decoupling.
Context {spaces : Spaces}.

Definition rate_by (rule : Rule) (s : Setting) : Pair → R := rule (phi_of s) (zeta_of s) (g_of s) (h_of s).

Lemma F_un_decouples : decouples F_un_within (rate_by un_rule).
Proof.
  intros s threshold.
  assert (least : ∀ z rate, 0 < delta_of s z →
    rate_by un_rule s z <= rate ↔ 2 <= rate * (delta_of s z / (H_of s + 1)) ^ 2).
  { intros z rate.
    destruct (delta_of_cases s z) as [[_ ->]|[_ ->]]; [lra|apply un_rule_is_least]. }
  assert (positive : ∀ z, 0 < delta_of s z → 0 < (delta_of s z / (H_of s + 1)) ^ 2).
  { intros z ?.
    apply pow_lt, Rdiv_lt_0_compat, Rplus_le_lt_0_compat, Rlt_0_1; [easy|apply span_of_nonnegative]. }
  split.
  { intros z gapped.
    generalize (proj1 (least z _ gapped) (Rle_refl _)) (positive z gapped).
    generalize ((delta_of s z / (H_of s + 1)) ^ 2).
    intros.
    nra. }
  intros best η.
  split; intros [η_nonnegative covered]; (split; [easy|]); intros z worse; specialize (covered z worse).
  - destruct (delta_of_nonnegative s z threshold) as [gapped|none].
    + specialize (η_nonnegative z).
      destruct (η z); (split; [easy|]); [now apply least|easy..].
    + replace (_ ^ 2) with 0 in covered by (rewrite <- none; unfold Rdiv; ring).
      rewrite Rbar_mult_0_r in covered.
      simpl in covered.
      lra.
  - destruct covered as [gapped above], (η z); [now apply least|now rewrite infinity_times by auto|easy].
Qed.

Lemma weighted_changed (η : Rates) φ ψ z :
  weighted η (KL φ (changed φ (fun z' => z' == z) ψ)) = Rbar_mult (η z) (KL φ ψ z).
Proof.
  rewrite (weighted_single _ _ z).
  - unfold KL.
    cbn [p q changed].
    now rewrite eqb_same.
  - intros.
    now apply KL_same, changed_outside, eqb_different.
Qed.

Lemma F_Phi_asks_each_pair s best η z ψ : F_Phi_within unstructured s best η → ¬ best z →
  phi_of s ≪ ψ → gap ψ (g_of s) (h_of s) z <= zeta_of s → 1 ≤ Rbar_mult (η z) (KL (phi_of s) ψ z).
Proof.
  intros [_ covered] worse dominated challenge.
  rewrite <- weighted_changed.
  apply covered.
  split; [now left|].
  split; [|split].
  - intros z'.
    cbn [p q changed].
    destruct (z' == z); [apply dominated|now split].
  - intros z' ?.
    apply KL_same, changed_outside, eqb_different.
    now intros ->.
  - exists z.
    unfold gap, B, r.
    cbn [p q changed].
    now rewrite eqb_same.
Qed.

Lemma F_Phi_decouples : decouples (F_Phi_within unstructured) (rate_by kinf_rule).
Proof.
  intros s threshold.
  assert (above : ∀ z, 0 < delta_of s z → zeta_of s < gap_of s z) by (intros z; destruct (delta_of_cases s z); lra).
  pose proof (fun z rate gapped => kinf_rule_is_least _ _ _ _ z rate (above z gapped)) as least.
  split; [intros z gapped; apply (least z _ gapped), Rle_refl|].
  intros best η.
  split.
  - intros feasible.
    split; [apply feasible|].
    intros z worse.
    pose proof (fun ψ => F_Phi_asks_each_pair s best η z ψ feasible worse) as covered.
    assert (gapped : 0 < delta_of s z).
    { destruct (delta_of_cases s z) as [[small _]|]; [|lra].
      apply covered in small; [|now split].
      rewrite KL_same, Rbar_mult_0_r in small by now split.
      simpl in small.
      lra. }
    split; [easy|].
    pose proof (proj1 feasible z).
    destruct (η z); [now apply least|easy..].
  - intros [η_nonnegative covered].
    split; [easy|].
    intros ψ (_ & dominated & _ & z & [gapped enough]%covered & challenge).
    pose proof (KL_nonnegative _ _ dominated z) as information.
    apply (one_pair_suffices η η_nonnegative 1 z (KL (phi_of s) ψ z)); [lra|now apply KL_nonnegative|lra|].
    destruct (η z); [now apply (least z _ gapped)| |easy].
    rewrite infinity_times; [easy|].
    destruct (proj1 (least z _ gapped) (Rle_refl _)) as [_ covers].
    specialize (covers ψ dominated challenge).
    destruct information as [|none]; [easy|].
    rewrite <- none in covers.
    lra.
Qed.
End Decoupling.
