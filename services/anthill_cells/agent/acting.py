"""Acts on an agent's reply: runs its calls in order, or else takes it as edits or as a submit."""

import asyncio
import hashlib
import json

from pydantic import ValidationError

from anthill.base.errors import AnthillError, Refusal, TransientError
from anthill.base.text import clipped
from anthill.clients.agent_tree import AgentTreeClient
from anthill.clients.tree import TreeClient
from anthill.contracts.turn.models import Message
from anthill.contracts.turn.turns import MAX_SUMMARY_CHARACTERS, AgentFormat, Fault, Step
from anthill_cells.agent.calls import CUT_OFF, Call, answer_of, find_calls, fit_to_send
from anthill_cells.agent.installing import Installer
from anthill_cells.agent.toolbox import BadCall, Toolbox, first_problem, plain_name
from anthill_cells.conversation import Conversation, Denied
from anthill_cells.model import Reply
from anthill_cells.replies.edits import edited_files
from anthill_cells.tools.submit import Submit
from anthill_cells.tools.tool import CallContext, Tool

MAX_CALLS = 32
"""In one reply."""
_MOST_RESULT_TOKENS, _FEWEST_CHARACTERS, _CHARACTERS_A_TOKEN = 8000, 400, 3
_GO_ON = "Go on by calling a tool. When the work is done, call submit. If it cannot be done, say why in a sentence."


class Actor:
    def __init__(
        self, conversation: Conversation, form: AgentFormat, toolbox: Toolbox, tree: TreeClient, files: AgentTreeClient
    ) -> None:
        self._conversation = conversation
        self._form = form
        self._toolbox = toolbox
        self._tree = tree
        self._files = files
        window = conversation.spec.window
        self._call_room = min(window // 8, _MOST_RESULT_TOKENS) * _CHARACTERS_A_TOKEN
        self._step_room = window // 4 * _CHARACTERS_A_TOKEN

    async def step(self, reply: Reply) -> Step:
        context = CallContext(self._files, self._tree, self._conversation.commit, self._form.judged, key="", room=0)
        if calls := await asyncio.to_thread(find_calls, reply, self._toolbox.knows):
            return await self._run_all(reply, calls, context)
        if reply.problem:
            return self._fault(reply, "bad_call", "made a malformed call", f"{reply.problem} Call it again.")
        if reply.cut_off:
            return self._fault(reply, "cut_off", "was cut off", CUT_OFF)
        return await self._take_text(reply, answer_of(reply), context)

    async def _run_all(self, reply: Reply, calls: list[Call], context: CallContext) -> Step:
        """A submit runs last, and only if nothing else went wrong."""
        before, room, results, lines = context.commit, self._step_room, list[Message](), list[str]()
        tools, installer = list[Tool](), Installer(self._conversation, context)
        for index, call in enumerate(sorted(calls, key=_is_submit)):
            context.key, context.remark = f"{len(self._conversation.replies) + 1}.{index}", ""
            context.room, subject = max(min(room, self._call_room), _FEWEST_CHARACTERS), ""
            try:
                tools.append(tool := self._toolbox.checked(call))
                subject = clipped(tool.subject, Step.LINE_CHARACTERS // 2)
                if index >= MAX_CALLS:
                    raise Refusal(f"A reply may make at most {MAX_CALLS} calls.")
                if isinstance(tool, Submit) and index < len(calls) - 1:
                    raise Refusal("Submit only once.")
                if isinstance(tool, Submit):
                    await installer.before_submit()
                began_at = context.commit
                result = await self._run(tool, context) + await installer.after_call(began_at)
            except (Refusal, Denied) as refusal:
                result, context.remark = context.fitted(f"Error: {refusal}"), str(refusal).partition("\n")[0]
                context.has_failed |= not _is_submit(call)
            room -= len(result)
            lines.append(
                clipped(f"{call.name} {subject}{f' → {context.remark}' * bool(context.remark)}", Step.LINE_CHARACTERS)
            )
            if context.submitted is None:
                results.append(Message(role="tool", content=result, tool_call_id=call.id))
        # The same edit again goes round in circles. A step with no edit is new once the files have changed.
        state = "" if any(tool.action == "write" for tool in tools) else before
        made = json.dumps([state, [(call.name, call.arguments) for call in calls]], sort_keys=True)
        is_unsent = reply.cut_off and not tools
        return Step(
            messages=[
                fit_to_send(reply, calls),
                *([Message(role="user", content=CUT_OFF)] if is_unsent else results),
            ],
            commit=context.commit,
            lines=lines,
            submitted=context.submitted,
            caveat=context.caveat,
            installations=installer.done,
            fault=None if tools else "cut_off" if reply.cut_off else "bad_call",
            unsent=is_unsent,
            fingerprint=hashlib.sha256(made.encode()).hexdigest()[:16] if tools else "",
        )

    async def _run(self, tool: Tool, context: CallContext) -> str:
        try:
            return await self._conversation.cleared(tool.run(context))
        except ValidationError as error:
            raise BadCall(first_problem(error)) from None
        except AnthillError as error:
            if isinstance(error, TransientError) or error.status >= 500 or error.code == "FENCED":
                raise
            raise Refusal(str(error)) from error

    async def _take_text(self, reply: Reply, answer: str, context: CallContext) -> Step:
        """Models that were trained in other harnesses end with a summary, or answer with code."""
        files, has_changed, lines = dict[str, str](), context.commit != context.judged, []
        installer = Installer(self._conversation, context)
        try:
            files = await edited_files(answer, False, self._form.targets, context.text)
            if has_changed:  # a summary may quote old code, which must not undo the work
                raise Refusal("it may only have been a quotation. To change a file, call edit")
            await context.save(files)
            await installer.after_call(context.judged)
            answer, lines = "", [clipped(f"edit {path}", Step.LINE_CHARACTERS) for path in files]
        except Refusal as refusal:
            if files or (not has_changed and ("```" in answer or "<<<<<" in answer)):
                told = f"The code in your reply was not applied: {refusal}. {_GO_ON}"
                return self._fault(reply, "talk", f"wrote code that was not applied: {refusal}", told)
        if context.commit == context.judged or not (answer or lines):
            return self._fault(reply, "talk", f"said: {answer}" if answer else "gave an empty reply", _GO_ON)
        lines.append(clipped(f"submit {answer}", Step.LINE_CHARACTERS))
        return Step(
            messages=[reply.message],
            commit=context.commit,
            lines=lines,
            submitted=answer[:MAX_SUMMARY_CHARACTERS],
            installations=installer.done,
        )

    def _fault(self, reply: Reply, fault: Fault, line: str, told: str) -> Step:
        return Step(
            messages=[reply.message, Message(role="user", content=told)],
            commit=self._conversation.commit,
            lines=[clipped(line, Step.LINE_CHARACTERS)],
            fault=fault,
            unsent=reply.cut_off or not answer_of(reply),
        )


def _is_submit(call: Call) -> bool:
    return plain_name(call) == "submit"
