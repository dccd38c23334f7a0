"""The graph, from made-up vectors."""

import math
from collections import Counter
from graphlib import CycleError, TopologicalSorter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from anthill.contracts.attention.routing import MAX_KEYS, Node, RoutingRequest
from anthill_attention.routing.cycles import break_cycles
from anthill_attention.routing.graph import route


def node(name, need="", offer="", **rest):
    return Node(id=name, need=need, offer=offer, ant=name, **rest)


def routed(request):
    """A text is an angle in radians, or blank."""

    def vectors(texts):
        return np.array([(math.cos(float(t)), math.sin(float(t))) if t else (0, 0) for t in texts], np.float32)

    nodes = request.nodes
    return route(request, (vectors(one.need for one in nodes), vectors(one.offer for one in nodes)))


def pair(cosine, *, wants=None, has=None, **options):
    """The edges between a taker and a giver whose offer has this cosine with its need."""
    nodes = [node("taker", need="0", wants=wants or {}), node("giver", offer=str(math.acos(cosine)), has=has or {})]
    return routed(RoutingRequest(nodes=nodes, broadcast=False, **options)).edges


def links(edges):
    return [(edge.source, edge.target) for edge in edges]


def has_cycle(pairs):
    graph = TopologicalSorter()
    for source, target in pairs:
        graph.add(target, source)
    try:
        graph.prepare()
    except CycleError:
        return True
    return False


@st.composite
def requests(draw):
    texts, shares = st.sampled_from(["", "0", "0.5", "1", "2", "3"]), st.sampled_from([0, 0.2, 0.35, 0.5, 1])
    keys = st.dictionaries(st.sampled_from(["calls", "file"]), st.lists(st.sampled_from("fgh"), max_size=3))
    ants = st.sampled_from("xyz")
    one = st.fixed_dictionaries(
        {"need": texts, "offer": texts, "team": st.sampled_from("AAB"), "ant": ants, "wants": keys, "has": keys}
    )
    return RoutingRequest(
        nodes=[Node(id=str(place), **fields) for place, fields in enumerate(draw(st.lists(one, max_size=9)))],
        tau=draw(shares),
        k_in=draw(st.integers(1, 4)),
        season=draw(st.sampled_from([None, "sharp", "diffuse"])),
        weights=draw(st.lists(st.tuples(ants, ants, shares), max_size=3)),
        broadcast=draw(st.booleans()),
    )


@given(requests())
def test_any_graph_is_acyclic_ordered_bounded_within_teams_and_repeatable(request):
    routing, teams = routed(request), {one.id: one.team for one in request.nodes}
    assert sorted(routing.order) == sorted(teams) and routing == routed(request)
    assert all(routing.order.index(source) < routing.order.index(target) for source, target in links(routing.edges))
    chosen = routing.edges + routing.dropped
    assert max(Counter(edge.target for edge in chosen).values(), default=0) <= request.k_in
    assert all(teams[edge.source] == teams[edge.target] and edge.reason for edge in chosen)
    for edge in chosen:
        if not edge.reason.startswith("broadcast"):
            assert edge.score >= 0.8 * request.tau - 1e-4 and sum(edge.heads.values()) == pytest.approx(1, abs=0.01)
    for edge in routing.dropped:
        assert has_cycle(links([edge, *(kept for kept in routing.edges if kept.score >= edge.score)]))
    alone = routed(request.model_copy(update={"nodes": [one for one in request.nodes if one.team == "A"]}))
    assert links(alone.edges) == links(edge for edge in routing.edges if teams[edge.source] == "A")


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=8, max_size=24))
def test_a_link_goes_exactly_when_it_would_close_a_cycle(pairs):
    kept = []
    for link, stays in zip(pairs, break_cycles(8, pairs), strict=True):
        assert stays != has_cycle([*kept, link])
        kept += [link] * stays


def test_with_meaning_alone_tau_is_a_cosine():
    (edge,) = pair(0.35)
    assert (edge.source, edge.target, edge.score, edge.reason) == ("giver", "taker", 0.35, "meaning 0.35")
    assert not pair(0.34) and not pair(-1, tau=0) and not pair(1, heads={"calls": 1})


def test_the_season_and_learned_weights_decide_whether_there_is_an_edge():
    assert pair(0.4) and not pair(0.4, season="sharp") and not pair(0.4, weights=[("giver", "taker", 0.2)])
    assert not pair(0.3) and pair(0.3, season="diffuse") and not pair(0.3, weights=[("taker", "giver", 1)])
    assert pair(0.3, weights=[("giver", "taker", 1)])[0].reason == "meaning 0.30; learned x1.50"
    assert pair(0.6, weights=[("giver", "taker", 0.5), ("gone", "taker", 0)]) == pair(0.6)


def test_one_call_among_many_makes_an_edge_and_a_shared_file_only_tips_one():
    many = {"calls": [f"f{number}" for number in range(MAX_KEYS)]}
    assert pair(0, wants=many, has={"calls": ["f7"]}, season="sharp")[0].heads == {"calls": 1}
    (all_of_them,) = pair(0, wants=many, has=many)
    assert (all_of_them.score, all_of_them.reason) == (1, "calls f0, f1, f10 and 252 more")
    file = {"wants": {"file": ["a.py"]}, "has": {"file": ["a.py"]}}
    (edge,) = pair(0.25, **file)
    assert not pair(0, **file) and (edge.score, edge.heads) == (0.4375, {"meaning": 0.5, "file": 0.5})


def test_a_learned_weight_changes_which_sources_fill_k_in():
    nodes = [node("taker", need="0"), node("near", offer="0.3"), node("proven", offer="0.6")]
    assert links(routed(RoutingRequest(nodes=nodes, k_in=1)).edges) == [("near", "taker")]
    taught = RoutingRequest(nodes=nodes, k_in=1, weights=[("proven", "taker", 0.8)])
    assert links(routed(taught).edges) == [("proven", "taker")]


def test_a_callee_comes_first_though_meaning_points_both_ways():
    nodes = [node("caller", "0", "0.6", wants={"calls": ["f"]}), node("callee", "0", "1", has={"calls": ["f"]})]
    routing = routed(RoutingRequest(nodes=nodes))
    assert (routing.order, links(routing.dropped)) == (["callee", "caller"], [("caller", "callee")])


def test_only_a_call_crosses_an_institutions_boundary_and_nothing_crosses_a_teams():
    nodes = [
        node("caller", need="0", institution="I", wants={"calls": ["f", "g"]}),
        node("fellow", offer="0", institution="I"),
        node("alike", offer="0"),
        node("callee", has={"calls": ["f"]}),
        node("foreign", team="T", has={"calls": ["g"]}),
    ]
    edges = routed(RoutingRequest(nodes=nodes, k_in=4)).edges
    assert {(edge.source, edge.target) for edge in edges} == {("fellow", "caller"), ("callee", "caller")}


def test_a_team_with_no_edge_broadcasts_within_k_in():
    linked = [node("x", team="T", wants={"calls": ["f"]}), node("y", team="T", has={"calls": ["f"]})]
    request = RoutingRequest(nodes=[*map(node, "abcd"), *linked], k_in=2)
    routing = route(request, None)
    assert sorted(map("".join, links(routing.edges))) == ["ab", "ac", "ad", "bc", "bd", "yx"]
    assert (routing.broadcast, routing.embedded, "".join(routing.order)) == (True, False, "abcdyx")
    assert links(route(request.model_copy(update={"broadcast": False}), None).edges) == [("y", "x")]


def test_too_many_keys_are_refused():
    keys = {"calls": [str(number) for number in range(MAX_KEYS)]}
    with pytest.raises(ValidationError, match="more than 65536 keys"):
        RoutingRequest(nodes=[node(str(number), has=keys) for number in range(300)])
