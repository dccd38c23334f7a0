"""Converts a colony's state to the API's summary, view and result."""

import asyncio
from contextlib import suppress

from anthill.base.errors import AnthillError
from anthill.clients.guardians import WorkspaceClient
from anthill.clients.proxy import ProxyClient
from anthill.contracts.kernel import colonies as api
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.commits.squashing import result_commit

_LEDGER_SECONDS = 1


def summary(colony: AnyColony) -> api.ColonySummary:
    state = colony.state
    return api.ColonySummary(
        **dict(_facts(colony)),
        agent_count=len(state.ants),
        strategy=state.request.strategy,
        queued=state.status == "queued",
        webhook_url=state.request.webhook_url,
        docs_ingested=len(colony.folds.documents.held),
        created_at=state.created,
        updated_at=state.updated,
    )


def view(colony: AnyColony) -> api.ColonyView:
    state = colony.state
    busy = {turn.opened.ant_id: turn.opened.task_id for turn in state.turns.values()}
    castes = {turn.opened.ant_id: turn.opened.caste for turn in state.turns.values()}
    model = state.model.name if state.model else None
    return api.ColonyView(
        **dict(_facts(colony)),
        agents=[
            api.AgentView(agent_id=ant, task_id=busy.get(ant), caste=castes.get(ant), model_id=model)
            for ant in state.ants
        ],
        tasks=[api.TaskView(task_id=task.id, **task.model_dump()) for task in state.tasks.values()],
        max_usd_cents=state.request.budget_constraints.max_usd_cents,
        held=api.Hold(phase=held.phase, round=held.round) if (held := state.steering.held) else None,
        pace=state.steering.pace,
        baseline_id=state.steering.baseline_id,
        source_id=state.reused.source_id if state.reused else None,
        created_ts=state.created,
        updated_ts=state.updated,
    )


async def live_view(colony: AnyColony, proxy: ProxyClient) -> api.ColonyView:
    """The log has the spend as of the last turn's end, and an agent's turn may last for an hour."""
    spend = colony.state.spend
    if any(turn.opened.conversation for turn in colony.state.turns.values()):
        with suppress(AnthillError, TimeoutError):
            async with asyncio.timeout(_LEDGER_SECONDS):
                spend = await proxy.spend(colony.state.id)
    return view(colony).model_copy(update={"spend": max(colony.state.spend, spend, key=lambda one: one.tokens)})


async def result(colony: AnyColony, workspace: WorkspaceClient) -> api.ColonyResult:
    state, work = colony.state, colony.work.standing()
    if state.ending is None:
        raise AnthillError(f"Colony {state.id} has not ended yet.", "INVALID_TRANSITION", 409)
    ending, message, commit = state.ending, state.commit_message, await result_commit(colony, workspace)
    changes = await workspace.diff_stat(work.base, work.head) if work.base and work.head else []
    return api.ColonyResult(
        colony_id=state.id,
        status=ending.status,
        summary=ending.summary,
        evidence=ending.evidence,
        branch=api.branch_of(state.id) if work.base else None,
        base=work.base,
        commit=commit,
        commit_message=message if changes else None,
        origin=work.origin,
        left_out=work.left_out,
        uncommitted=state.request.selection.uncommitted,
        uncommitted_count=state.request.selection.uncommitted_count,
        overlay=state.request.selection.overlay,
        files=[path for change in changes for path in (change.renamed_from, change.path) if path],
        diff_stat=changes,
        check=state.request.check,
        check_source=state.check_source,
        passing=work.passing,
        failing=work.failing,
        flaky=work.flaky,
        tokens=state.spend.tokens,
        estimated_tokens=state.spend.estimated_tokens,
        model_calls=state.spend.model_calls,
        usd=state.spend.usd,
        unpriced_tokens=state.spend.unpriced_tokens,
        rounds=state.round,
        seconds=state.seconds,
        mode=state.mode,
        mode_reason=state.mode_reason,
        imported=state.imported is not None,
        completed_ts=state.updated,
        failure=api.Failure(code=ending.code, detail=ending.summary) if ending.code else None,
    )


def _facts(colony: AnyColony) -> api.ColonyFacts:
    state, score = colony.state, colony.work.standing()
    return api.ColonyFacts(
        colony_id=state.id,
        scenario=state.scenario,
        parent_id=state.parent.colony_id if state.parent else None,
        task=state.request.task,
        status=state.status,
        round=state.round,
        max_rounds=state.request.max_rounds,
        checks_passing=score.passing,
        checks_failing=len(score.failing),
        spend=state.spend,
        max_total_tokens=state.request.budget_constraints.max_total_tokens,
        priority=state.request.priority,
        client_id=state.owner,
        teams=_teams(state.teams),
        imported=state.imported is not None,
        address_change=state.address_change,
        mode=state.mode,
        mode_reason=state.mode_reason,
    )


def _teams(team_of: dict[str, str]) -> list[api.TeamView]:
    return [
        api.TeamView(team_id=team, members=[ant for ant in team_of if team_of[ant] == team])
        for team in dict.fromkeys(team_of.values())
    ]
