"""What each trait does, and how traits are passed on. Every one is a number from 0 to 1."""

from random import Random

from anthill.contracts.scenarios.life import DEFAULT_TRAITS, Traits
from anthill_kernel.scenarios.life.state import Ant


def temperature(ant: Ant) -> float:
    """Creativity: of its proposals."""
    return round(1.2 * ant.trait("creativity"), 4)


def next_skill(ant: Ant, skills: list[str], chance: Random) -> str:
    """Exploration: how often it leaves the skill that it used last, while that still gives it new ideas."""
    if ant.skill in skills and not ant.in_a_rut and chance.random() >= ant.trait("exploration"):
        return ant.skill
    return chance.choice([skill for skill in skills if skill != ant.skill] or skills)


def attempts(ant: Ant) -> int:
    """Patience: how many it makes at a project before it gives up."""
    return 2 + round(18 * ant.trait("patience"))


def has_earned_a_child(ant: Ant) -> bool:
    """The replication threshold: the share of its projects that must have passed their tests."""
    return ant.built > 0 and ant.built / (ant.built + ant.failed) >= ant.trait("replication_threshold")


def repairs(ant: Ant, most: int) -> int:
    """Repair persistence: how many of the most that are allowed it goes through, before it is retired."""
    return round(most * ant.trait("repair_persistence"))


def mutated(traits: Traits, magnitude: float, chance: Random) -> Traits:
    """Keys that are not ours are copied."""
    return traits | {
        name: round(min(1, max(0, float(traits[name]) + chance.uniform(-magnitude, magnitude))), 4)
        for name in DEFAULT_TRAITS
    }
