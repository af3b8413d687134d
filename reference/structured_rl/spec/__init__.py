"""The paper, in its own order.

Section 3: model, connectivity, chains, policies, optimality, optimal_policies, regret.
Section 4: structure, divergence, setting, confusing, kinf, covering, lipschitz, relaxations.
Section 5: estimates, restriction, algorithm, conformity.
"""
