"""Wires up the `quiz` scenario: its state, its mechanisms and its views."""

from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.services import Services
from anthill_kernel.scenarios.quiz.chronicle import QuizReporter
from anthill_kernel.scenarios.quiz.scenario import Quiz
from anthill_kernel.scenarios.quiz.scene import QUIZ_SCENE
from anthill_kernel.scenarios.quiz.state import QuizState
from anthill_kernel.scenarios.wiring import Wiring
from anthill_kernel.views.scene.keeper import SceneKeeper


def _mechanisms(services: Services, colony: AnyColony, _: Quiz) -> list[Mechanism]:
    """No mechanism may pass a value from ant to ant or change a prompt, since that would spoil the measurement."""
    return [SceneKeeper(colony, services, QUIZ_SCENE)]


QUIZ = Wiring(QuizState, lambda _services, colony, _colonies: Quiz(colony), _mechanisms, QUIZ_SCENE, QuizReporter)
