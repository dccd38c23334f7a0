/** The dialogs of the colony controls that need input or confirmation. */

import { useState } from "react";
import { useLocation } from "wouter";
import type {
  ColonySummary,
  ConflictRequest,
  ExtendRequest,
  InterveneRequest,
  ReuseRequest,
} from "../../api/generated/kernel";
import { type Fields, path, send } from "../../api/http";
import { useAction } from "../../api/queries";
import { termsOf } from "../../scene/terms";
import type { Scene } from "../../scene/types";
import { FormModal } from "../../ui/FormModal";
import { Field } from "../../ui/widgets";

const MOST_TASKS_OFFERED = 200;

interface Props {
  scene: Scene;
  onClose: () => void;
}

function useRequest({ colony }: Scene, verb: string, body: (form: FormData) => unknown) {
  return useAction((form: FormData) => send("POST", path`/colonies/${colony.id}/${verb}`, body(form)));
}

function TaskChoice({ scene, any }: { scene: Scene; any: string }) {
  // Frozen when the form opens, so that a task closing meanwhile cannot change the selected option.
  const [open] = useState(() =>
    [...scene.tasks.values()].filter((task) => task.state === "open").slice(0, MOST_TASKS_OFFERED),
  );
  return (
    <Field label="Task">
      <select name="task">
        <option value="">{any}</option>
        {open.map((task) => (
          <option key={task.id} value={task.id}>
            {task.id}: {task.title}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function Guidance({ scene, onClose }: Props) {
  const action = useRequest(scene, "intervene", (form): Fields<InterveneRequest> => ({
    hint: form.get("hint"),
    task_id: form.get("task") || null,
  }));
  return (
    <FormModal
      title="Send guidance"
      lead="Later prompts show your five newest hints, as far as they have room."
      verb="Send"
      action={action}
      onClose={onClose}
    >
      <Field label="Guidance" hint="Up to 500 characters.">
        <textarea name="hint" rows={3} required placeholder="Dates are in UTC." />
      </Field>
      <TaskChoice scene={scene} any="Every task" />
    </FormModal>
  );
}

export function Conflict({ scene, onClose }: Props) {
  const action = useRequest(scene, "conflict", (form): Fields<ConflictRequest> => ({
    text: form.get("text"),
    task_id: form.get("task") || null,
  }));
  return (
    <FormModal
      title="Inject a conflict"
      lead="A council of five sits on it at the end of this round, and its verdict is carried out."
      verb="Call a council"
      action={action}
      onClose={onClose}
    >
      <Field label="What is in dispute">
        <textarea name="text" rows={3} required placeholder="The fault is in the tokenizer, not the parser." />
      </Field>
      <TaskChoice scene={scene} any="Let the colony choose" />
    </FormModal>
  );
}

export function Extend({ scene, onClose }: Props) {
  const { max_rounds, max_usd_cents, max_tokens, ended } = scene.colony;
  const action = useRequest(scene, "extend", (form): ExtendRequest => {
    const amount = (name: string, times = 1) => Math.round(Number(form.get(name)) * times) || undefined;
    return { tokens: amount("tokens"), rounds: amount("rounds"), usd_cents: amount("usd", 100) };
  });
  const lead = ended ? "It goes on from its best commit, with this much more." : "This is added to its limits.";
  return (
    <FormModal title="Extend the colony" lead={lead} verb="Extend" action={action} onClose={onClose}>
      <Field label="More tokens">
        <input name="tokens" type="number" min={0} defaultValue={Math.ceil(max_tokens / 2)} />
      </Field>
      {max_rounds !== null && (
        <Field label="More rounds">
          <input
            name="rounds"
            type="number"
            min={0}
            max={100 - max_rounds}
            defaultValue={Math.min(10, 100 - max_rounds)}
          />
        </Field>
      )}
      {max_usd_cents !== null && (
        <Field label="More dollars">
          <input name="usd" type="number" min={0} step={0.01} defaultValue={0} />
        </Field>
      )}
    </FormModal>
  );
}

export function Stop({ scene, onClose }: Props) {
  const action = useRequest(scene, "stop", () => undefined);
  return (
    <FormModal
      title="Stop the colony?"
      lead="Its model calls are cancelled. The best work so far is kept."
      verb="Stop it"
      action={action}
      onClose={onClose}
    />
  );
}

export function Reuse({ scene: { colony }, onClose }: Props) {
  const [, go] = useLocation();
  const action = useAction(async (form: FormData) => {
    const made = await send<ColonySummary>("POST", path`/colonies/${colony.id}/reuse`, {
      task: form.get("goal"),
      check: String(form.get("check")).trim() || null,
      setup: String(form.get("setup")).trim() || null,
      preserve_history: form.has("history"),
      clear_workspace: !form.has("files"),
    } satisfies Fields<ReuseRequest>);
    go(path`/colonies/${made.colony_id}`);
  });
  return (
    <FormModal
      title="Reuse the colony"
      lead="A new colony starts with this one's team and limits. This one stays as it is."
      verb="Start"
      action={action}
      onClose={onClose}
    >
      <Field label="New goal">
        <textarea name="goal" rows={2} required maxLength={20_000} placeholder="Accept fractions too" />
      </Field>
      <Field label="Check" hint="If it passes already, the ants write tests for the goal.">
        <textarea name="check" rows={1} className="mono" defaultValue={colony.check ?? ""} spellCheck={false} />
      </Field>
      <Field label="Set-up" hint="Leave it empty to keep this colony's.">
        <input name="setup" className="mono" autoComplete="off" spellCheck={false} />
      </Field>
      <label className="choice">
        <input type="checkbox" name="files" defaultChecked /> Begin from its best commit
      </label>
      <label className="choice">
        <input type="checkbox" name="history" defaultChecked /> Hand on its documents, hints and earlier goals
      </label>
    </FormModal>
  );
}

export function Destroy({ scene: { colony }, onClose }: Props) {
  const [, go] = useLocation();
  const action = useAction(async (_: FormData) => {
    await send("DELETE", path`/colonies/${colony.id}`);
    go("/");
  });
  const more = termsOf(colony).hasProjects ? ", with all of its projects and their apps" : "";
  return (
    <FormModal
      title="Destroy the colony?"
      lead={`It is stopped, and its log, code and documents are removed${more}. This cannot be undone.`}
      verb="Destroy it"
      action={action}
      onClose={onClose}
    />
  );
}
