from itertools import product
from random import Random

import pytest

from structured_rl.exact import graphs
from structured_rl.exact.graphs import components


def test_every_graph_on_three_nodes():
    rows = [[y for y in range(3) if mask >> y & 1] for mask in range(8)]
    for graph in map(dict, map(enumerate, product(rows, repeat=3))):
        after = {x: {x, *graph[x], *(z for y in graph[x] for z in graph[y])} for x in graph}
        classes = {frozenset(y for y in after[x] if x in after[y]) for x in graph}
        assert {x: graphs.reachable(graph, x) for x in graph} == after
        assert sorted(graphs.components(graph), key=min) == sorted(classes, key=min)
        assert graphs.closed_components(graph) == sorted(
            (each for each in classes if after[min(each)] == each), key=min
        )


@pytest.mark.parametrize("seed", range(30))
def test_components_are_the_classes_of_mutual_reachability(seed):
    rng = Random(seed)
    graph = {x: rng.sample(range(8), rng.randint(0, 2)) for x in range(8)}
    reach = {x: {x} for x in graph}
    for _ in graph:
        reach = {x: seen.union(*(graph[y] for y in seen)) for x, seen in reach.items()}
    assert sorted(map(sorted, components(graph))) == sorted(
        map(sorted, {frozenset(y for y in reach[x] if x in reach[y]) for x in graph})
    )
