"""Builds the routing graph: from the nodes' needs and offers to acyclic edges and a topological order."""

from collections import defaultdict

from anthill.contracts.attention.routing import Routing, RoutingRequest
from anthill_attention.embedder import Matrix
from anthill_attention.routing.cycles import break_cycles, in_order
from anthill_attention.routing.team import Team

_SEASONS = {None: 1.0, "sharp": 1.2, "diffuse": 0.8}


def route(request: RoutingRequest, needs_and_offers: tuple[Matrix, Matrix] | None) -> Routing:
    """The matrices have a row for each node. Without them there is no `meaning` head."""
    teams = defaultdict(list)
    for index, node in enumerate(request.nodes):
        teams[node.team].append(index)
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    for source_ant, target_ant, weight in request.weights:
        weights[target_ant][source_ant] = weight
    edges, dropped, links, broadcast = [], [], [], False
    for indexes in (indexes for indexes in teams.values() if len(indexes) > 1):
        vectors = needs_and_offers and (needs_and_offers[0][indexes], needs_and_offers[1][indexes])
        team = Team([request.nodes[index] for index in indexes], request.heads, weights, vectors)
        chosen = team.strongest(request.k_in, request.tau * _SEASONS[request.season])
        if falls_back := request.broadcast and not chosen:
            chosen, broadcast = team.broadcast(request.k_in), True
        described = team.describe(chosen, falls_back)
        for (source, target), edge, stays in zip(chosen, described, break_cycles(len(indexes), chosen), strict=True):
            if stays:
                edges.append(edge)
                links.append((indexes[source], indexes[target]))
            else:
                dropped.append(edge)
    order = [request.nodes[index].id for index in in_order(len(request.nodes), links)]
    return Routing.model_validate(
        {"edges": edges, "order": order, "dropped": dropped, "broadcast": broadcast, "embedded": bool(needs_and_offers)}
    )
