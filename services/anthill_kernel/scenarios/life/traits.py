"""The effect of each trait, and how traits mutate when inherited. Every trait is a number from 0 to 1."""

from random import Random

from anthill.contracts.scenarios.life import DEFAULT_TRAITS, Traits
from anthill_kernel.scenarios.life.state import Ant


def temperature(ant: Ant) -> float:
    """`creativity` sets the temperature of the ant's proposals."""
    return round(1.2 * ant.trait("creativity"), 4)


def next_skill(ant: Ant, skills: list[str], rng: Random) -> str:
    """`exploration` is the chance of leaving the last skill. After a repeated proposal the ant always leaves it."""
    if ant.skill in skills and not ant.in_a_rut and rng.random() >= ant.trait("exploration"):
        return ant.skill
    return rng.choice([skill for skill in skills if skill != ant.skill] or skills)


def attempts(ant: Ant) -> int:
    """`patience` sets how many attempts the ant makes at a project before it gives up."""
    return 2 + round(18 * ant.trait("patience"))


def has_earned_a_child(ant: Ant) -> bool:
    """`replication_threshold` is the share of the ant's projects that must have passed their tests."""
    return ant.built > 0 and ant.built / (ant.built + ant.failed) >= ant.trait("replication_threshold")


def repairs(ant: Ant, most: int) -> int:
    """`repair_persistence` is the share of the `most` allowed repairs that the ant gets before it is retired."""
    return round(most * ant.trait("repair_persistence"))


def mutated(traits: Traits, magnitude: float, rng: Random) -> Traits:
    """Mutates the built-in traits. Any others are copied unchanged."""
    return traits | {
        name: round(min(1, max(0, float(traits[name]) + rng.uniform(-magnitude, magnitude))), 4)
        for name in DEFAULT_TRAITS
    }
