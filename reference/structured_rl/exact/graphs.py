"""Reachability in a directed graph, given as each node's successors."""

from collections.abc import Collection, Iterator, Mapping
from typing import TypeAlias

Graph: TypeAlias = Mapping[int, Collection[int]]


def reachable(graph: Graph, start: int) -> set[int]:
    seen, frontier = {start}, [start]
    while frontier and len(seen) < len(graph):
        new = set(graph[frontier.pop()]) - seen
        seen |= new
        frontier += new
    return seen


def components(graph: Graph) -> Iterator[frozenset[int]]:
    """The strongly connected components, each before those that lead to it (the path-based depth-first search).

    Written here because importing a graph library takes longer than solving most models.
    """
    path: list[int] = []
    depth: dict[int, int] = {}
    done: set[int] = set()
    boundaries: list[int] = []
    pending = [(-1, iter(graph))]
    while pending:
        node, successors = pending[-1]
        for successor in successors:
            if successor not in depth:
                depth[successor] = len(path)
                boundaries.append(len(path))
                path.append(successor)
                pending.append((successor, iter(graph[successor])))
                break
            while successor not in done and boundaries[-1] > depth[successor]:
                boundaries.pop()
        else:
            pending.pop()
            if pending and boundaries[-1] == depth[node]:
                component = frozenset(path[boundaries.pop() :])
                del path[depth[node] :]
                done |= component
                yield component


def closed_components(graph: Graph) -> list[frozenset[int]]:
    """The components that no edge leaves, by least node."""
    closed = (nodes for nodes in components(graph) if all(nodes.issuperset(graph[node]) for node in nodes))
    return sorted(closed, key=min)
