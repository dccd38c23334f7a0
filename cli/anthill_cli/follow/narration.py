"""What the society and its operator do, a line for each event that a person would want to know of."""

from anthill.contracts.turn.models import dollars
from anthill.events import (
    Payload,
    ants,
    approvals,
    build,
    castes,
    colony,
    documents,
    governance,
    memory,
    society,
    steering,
)


def narrate(payload: Payload) -> tuple[str, str] | None:
    """The line, and its style."""
    if isinstance(payload, approvals.ApprovalRequested):
        command = f"anthill approvals approve {payload.request_id}"
        return (
            f"Waiting for you. {payload.summary} (see `anthill approvals list`, then `{command}`, or deny)",
            "bold yellow",
        )
    if line := _trouble(payload):
        return line, "yellow"
    if line := _ties(payload) or _roles(payload):
        return line, "magenta"
    if line := _steering(payload):
        return line, "blue"
    return None


def _steering(payload: Payload) -> str | None:
    match payload:
        case approvals.ApprovalResolved():
            by = f" by {payload.decided_by}" if payload.decided_by else ""
            return f"{payload.request_id} {payload.verdict.replace('_', ' ')}{by}. {payload.reason}".strip()
        case colony.ColonyQueued():
            return f"Waiting in the queue, with priority {payload.priority}."
        case colony.ColonyReused():
            return f"Carrying on from colony {payload.source_id}."
        case colony.ServersAllowed(detail=detail):
            return detail
        case steering.ColonyPaused():
            return "Paused. Turns that are open will finish."
        case steering.ColonyHeld():
            return f"Held before {payload.phase}, in round {payload.round}."
        case steering.ColonyResumed():
            return "Resumed."
        case steering.ColonyStepped():
            return f"Stepping one {payload.unit}."
        case steering.ColonyPaced(seconds=seconds):
            return f"Waiting {seconds:g} s before each phase and turn." if seconds else "At full speed."
        case steering.ColonyExtended(max_rounds=rounds, max_usd_cents=cents):
            money = "" if cents is None else f", {dollars(cents / 100)}"
            return f"Extended to {payload.max_total_tokens:,} tokens{money}" + f", {rounds} rounds" * bool(rounds) + "."
        case steering.GuidanceGiven():
            return f"{payload.guidance_id}, for {payload.task_id or 'every task'}: {payload.text}"
        case steering.BaselineStarted():
            return f"A single agent has begun the same work, as colony {payload.colony_id}."
    return None


def _trouble(payload: Payload) -> str | None:
    match payload:
        case colony.ModelAwaited(detail=detail):
            return f"{detail} Waiting for it."
        case colony.ColonyDelayed(detail=detail):
            return f"{detail} The colony waits."
        case society.RoutingFailed(detail=detail):
            return f"No routing in round {payload.round}: {detail}"
        case documents.DocumentsMissed(detail=detail):
            return f"A turn went without the documents. {detail}"
        case memory.RecallMissed(detail=detail):
            return f"Nothing is recalled: {detail}"
        case governance.TaskDiagnosed() | governance.TaskOrdered(council_id=None):
            return f"  {payload.task_id}: {payload.reason}"
        case governance.ConflictInjected(text=text):
            return f"Conflict raised: {text}"
        case governance.CouncilCalled():
            return f"A council sits on {payload.task_id}. {payload.reason}"
        case governance.CouncilSpoke(role=role, text=text):
            return f"  The {role}: {text}" if payload.usable else f"  The {role}'s reply was unusable: {text}"
        case governance.CouncilDecided():
            return f"The council chose {payload.action}: {payload.reason}"
        case governance.CouncilAdjourned():
            return f"The council adjourned. {payload.reason}"
        case governance.CouncilMeasured(regret_before=before, regret_after=after):
            return f"After {payload.council_id}, regret went from {before:.2f} to {after:.2f}."
    return None


def _ties(payload: Payload) -> str | None:
    match payload:
        case society.TaskNegotiated(proposal=proposal, counter_offer=counter):
            return f"  {payload.task_id}: {proposal.ant_id} and {counter.ant_id} bargained, and {payload.winner} has it"
        case society.FactionsChanged(factions=factions):
            return f"Factions: {'; '.join(map(', '.join, factions)) or 'none'}"
        case society.InstitutionFounded():
            return f"{', '.join(payload.members)} became {payload.institution_id}"
        case society.InstitutionDissolved():
            return f"{payload.institution_id} dissolved: {payload.reason}"
        case ants.AntRetuned():
            return f"{payload.ant_id} keeps failing, and takes after {payload.after}"
        case ants.AntDied():
            return f"{payload.ant_id} was retired: {payload.reason}"
        case ants.AntBorn():
            return f"{payload.ant_id} was born to {payload.parent_id}"
    return None


def _roles(payload: Payload) -> str | None:
    match payload:
        case build.VoteHeld() if payload.reason != "unopposed":
            return f"  {payload.task_id}: chose 1 of {sum(map(len, payload.clusters))} that pass ({payload.reason})"
        case castes.TeamFormed():
            return f"Team {payload.team}: {', '.join(payload.castes)}. {payload.reason}"
        case castes.AdviceGiven():
            return f"  {payload.task_id}: the {payload.caste} advises: {payload.text}"
        case castes.AdviceDiscarded():
            return f"  {payload.task_id}: the {payload.caste}'s reply was not used: {payload.detail}"
        case memory.SkillsReviewed() if payload.distilled or payload.pruned:
            return f"Skills: {len(payload.distilled)} learnt, {len(payload.pruned)} pruned"
    return None
