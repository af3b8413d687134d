"""The paper, in its own order. A function that bears one of its symbols, such as F_Phi, is that definition.

Section 3    kernel, model, structure      φ(x, a), the MDP φ and its norm, a structure Φ
             regret, connectivity          V*_T and R_T; Π_D, communicating and ergodic
             policies, chains              g^f, h^f, Bᵃ and B*; the linear systems behind them
             optimality, optimal_policies  g*, Π*, h*, H, O(x), δ* and δ_min; counting Π*
Section 4    divergence, setting           φ ≪ ψ and KL; the record (φ, g*, h*, O, δ*)
             confusing, covering           Δ_Φ(φ); uniformly good, F_Φ, P(φ, F) and Theorem 1, with (1) and (2)
Section 4.1  decoupling, kinf              Theorem 2 and Lemma 1; the infimum of KL over every MDP
Section 4.2  lipschitz, relaxations        (L1) and (L2); F_un, F_lip and Theorem 3, with equation (3)
Section 5    estimates, restriction        N_t and φ_t; φ(C) and the sets of (φ; C, ζ)
             algorithm, conformity         Algorithm 1 and Theorem 4, with equation (4); the other actions it allows

The folder `beyond` is not in the paper. "Ruling N" marks a choice of ours where the paper is silent: see the manual.
"""
