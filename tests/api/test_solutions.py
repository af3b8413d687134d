import re

import structured_rl as srl


def test_a_solution_is_shown_with_the_names_of_its_model():
    mdp = srl.MDP([[[1], [1]]], [["1/2", "1/4"]], srl.Names(["home"], [["1", "2"]]))
    cells = re.findall(r"<td[^>]*>(.*?)</td>", srl.solve(mdp)._repr_html_())
    assert cells == ["home", "0", "1", "2: 1/4"]
    assert repr(srl.solve(mdp)).endswith("policy (1)>")
