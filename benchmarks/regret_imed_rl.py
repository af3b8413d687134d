"""What IMED-RL owes to the term log(1 + H) in its index, beside del-repaired.

python -m benchmarks.regret_imed_rl [--model MODEL]

It needs statisticalrl-learners.
"""

import numpy as np
from statisticalrl_learners.MDPs_discrete.IMED_RL import IMEDRL

import structured_rl
from benchmarks.regret import parser
from structured_rl.simulation.executors import open_executor


class WithoutTheExtraTerm(IMEDRL):
    """The index of a suboptimal action is N (Kinf + log(1 + H)) + log N. This takes N log(1 + H) away."""

    def multinomial_imed(self, state):
        super().multinomial_imed(state)
        values = self.rewards[state] + self.transitions[state] @ self.phi
        extra = self.state_action_pulls[state] * np.log(self.max_reward + self.phi.max())
        self.index -= extra * (values < values.max())


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--model", default="river-swim-ergodic")
    arguments.set_defaults(steps=15_000, seeds=5)
    options = arguments.parse_args()
    mdp, structure = structured_rl.load(options.model)
    learners = {"without log(1 + H)": WithoutTheExtraTerm, "IMED-RL": IMEDRL, "del-repaired": "del-repaired"}
    with open_executor(options.workers) as executor:
        for label, learner in learners.items():
            simulation = structured_rl.simulate(
                mdp, structure, learners={label: learner}, steps=options.steps, seeds=options.seeds, executor=executor
            )
            regret = simulation.regret(label)
            print(f"{label}: {float(regret.mean):,.1f} (worst {float(regret.worst):,.0f})", flush=True)


if __name__ == "__main__":
    main()
