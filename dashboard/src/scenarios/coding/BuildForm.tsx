import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type SubmitEvent, useRef, useState } from "react";
import type {
  BudgetConstraints,
  CloneRequest,
  ColonyRequest,
  Suggestion,
  SuggestionRequest,
  Team,
} from "../../api/generated/kernel";
import { type Fields, path, request, send } from "../../api/http";
import { useAction, useGet } from "../../api/queries";
import { StartRow, unfold } from "../../panels/StartForm";
import { words } from "../../scene/format";
import { Field, Problem } from "../../ui/widgets";
import { pack } from "./folder";
import { FolderField, useFolder } from "./FolderField";

const ORIGINS = { folder: "A folder", git: "A git URL", nothing: "Nothing yet" };
const EXTRAS = ["council", "advice", "memory", "skills", "institutions"];
const GATED = {
  merge: "Merges",
  delete: "Deletes",
  dependency_change: "Dependency changes",
  outside_http: "Outside HTTP",
  mcp_tool: "MCP tools",
  cloud_escalation: "Paid models",
};

const textOf = (form: FormData, name: string) => String(form.get(name) ?? "").trim() || undefined;

function requestOf(form: FormData): Fields<ColonyRequest> {
  const text = (name: string) => textOf(form, name);
  const amount = (name: string, times = 1) =>
    text(name) === undefined ? undefined : Math.round(Number(text(name)) * times);
  return {
    task: text("goal"),
    check: text("check"),
    setup: text("setup"),
    team: text("team"),
    mode: text("mode"),
    effort: text("effort"),
    agents: text("ants") && Array(amount("ants")).fill({}),
    max_agents: amount("most"),
    model: text("model"),
    seed: amount("seed"),
    max_rounds: amount("rounds"),
    budget_constraints: {
      max_total_tokens: amount("tokens"),
      max_usd_cents: amount("usd", 100),
    } satisfies BudgetConstraints,
    mechanisms: Object.fromEntries(form.getAll("with").map((name) => [name, true])),
    priority: amount("priority"),
    webhook_url: text("webhook"),
    approvals: form.getAll("approve"),
  };
}

/**
 * Creates and uploads in one request, so that a refusal or a closed tab leaves no colony. `key` makes it idempotent.
 */
async function create(
  colony: Fields<ColonyRequest>,
  source: Blob | Fields<CloneRequest> | undefined,
  key: string,
): Promise<string> {
  const body = new FormData();
  body.set("colony", JSON.stringify(colony));
  if (source instanceof Blob) body.set("source", source);
  else if (source) body.set("clone", JSON.stringify(source));
  const response = await request("/api/v1/colonies/upload", {
    method: "POST",
    headers: { "Idempotency-Key": key },
    body,
  });
  return (await response.json()).colony_id;
}

function useSuggestion(work: Partial<SuggestionRequest>) {
  return useQuery({
    queryKey: ["suggest-team", work],
    queryFn: () => send<Suggestion>("POST", "/suggest-team", work),
    enabled: work.task !== undefined,
    staleTime: "static",
    placeholderData: keepPreviousData,
  }).data;
}

export function BuildForm({ onStarted }: { onStarted: (colonyId: string) => void }) {
  const [origin, setOrigin] = useState("folder");
  const teams = useGet<Record<string, Team>>("/teams");
  const folder = useFolder();
  const made = useRef({ asked: "", key: "" });
  const [work, setWork] = useState({});
  const suggestion = useSuggestion(work);

  const start = useAction(async (form: FormData) => {
    const chosen = origin === "folder" ? await folder.read() : undefined;
    const archive = chosen && (await pack(chosen));
    const body = { ...requestOf(form), selection: chosen?.selection };
    const clone = origin === "git" ? { url: textOf(form, "url"), ref: textOf(form, "ref") } : undefined;
    const asked = JSON.stringify([body, origin, clone, folder.preview.submittedAt]);
    // If only its start failed, or the answer was lost, the next try uses the same colony.
    if (made.current.asked !== asked)
      made.current = { asked, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const id = await create(body, archive || clone, made.current.key);
    await send("POST", path`/colonies/${id}/start?paused=${String(form.has("paused"))}`);
    onStarted(id);
  });

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (!start.isPending) start.mutate(new FormData(event.currentTarget));
  }

  function suggest(form: HTMLFormElement) {
    const given = new FormData(form);
    setWork({ task: textOf(given, "goal"), check: textOf(given, "check") });
  }

  return (
    <form
      className="stack new-colony"
      onSubmit={submit}
      onInvalid={(event) => unfold(event.target as Element)}
      onBlur={(event) => suggest(event.currentTarget)}
    >
      <Field label="Goal">
        <textarea
          name="goal"
          rows={2}
          required
          maxLength={20_000}
          placeholder="Make the parser accept negative numbers"
        />
      </Field>
      <fieldset className="row">
        <legend>Start from</legend>
        {Object.entries(ORIGINS).map(([value, name]) => (
          <label key={value} className="choice">
            <input type="radio" name="origin" checked={origin === value} onChange={() => setOrigin(value)} /> {name}
          </label>
        ))}
      </fieldset>
      <div hidden={origin !== "folder"}>
        <FolderField folder={folder} />
        <Problem error={start.error?.message === folder.preview.error?.message ? null : folder.preview.error} />
      </div>
      {origin === "git" && (
        <div className="columns">
          <Field label="Repository URL">
            <input
              name="url"
              type="url"
              required
              autoComplete="off"
              placeholder="https://example.com/you/project.git"
            />
          </Field>
          <Field label="Branch or tag">
            <input name="ref" placeholder="Its default" />
          </Field>
        </div>
      )}
      <Field label="Check" hint="The command that must pass. Without one, the project's own is found.">
        <input
          name="check"
          className="mono"
          placeholder="python -m pytest -q"
          spellCheck={false}
          autoCapitalize="off"
        />
      </Field>
      <Field label="Mode" hint="Limits that you leave empty follow the mode.">
        <select name="mode">
          <option value="auto">Auto: suit the model</option>
          <option value="agent">Agent: work with tools, in one conversation</option>
          <option value="quick">Quick: sample short replies, for small models</option>
        </select>
      </Field>
      <div className="columns narrow">
        <Field label="Team">
          <select name="team">
            <option value="">Default</option>
            <option value="auto">Suit the goal{suggestion && `: ${words(suggestion.team)}`}</option>
            {Object.keys(teams.data ?? {}).map((name) => (
              <option key={name} value={name}>
                {words(name)}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Ants">
          <input name="ants" type="number" min={1} max={512} placeholder="Default" />
        </Field>
        <Field label="Token budget">
          <input name="tokens" type="number" min={1} max={1e10} placeholder="By mode" />
        </Field>
        <Field label="Dollar budget">
          <input name="usd" type="number" min={0} max={1e6} step={0.01} placeholder="No cap" />
        </Field>
      </div>
      <details>
        <summary className="muted">More options</summary>
        <div className="stack">
          <Field label="Set-up" hint="Installs dependencies. It is the only step that may use the network.">
            <input
              name="setup"
              className="mono"
              placeholder="pip install -e . pytest"
              spellCheck={false}
              autoCapitalize="off"
            />
          </Field>
          <div className="columns">
            <Field label="Rounds">
              <input name="rounds" type="number" min={1} max={100} placeholder="20, or 50 for agents" />
            </Field>
            <Field label="Effort">
              <select name="effort">
                <option value="low">Low: take the first fix that passes</option>
                <option value="medium">Medium: a short vote, or two agents</option>
                <option value="high">High: a long vote, or four agents</option>
              </select>
            </Field>
          </div>
          <Field label="Model" hint="For every turn: light, balanced, heavy, or a model's name.">
            <input
              name="model"
              className="mono"
              maxLength={200}
              placeholder="Each caste's own"
              spellCheck={false}
              autoCapitalize="off"
            />
          </Field>
          <div className="columns">
            <Field label="Seed" hint="The same seed asks for the same samples.">
              <input name="seed" type="number" min={0} max={2 ** 31 - 1} placeholder="Random" />
            </Field>
            <Field label="Population cap" hint="How many ants it may grow to.">
              <input name="most" type="number" min={1} max={512} placeholder="As it starts" />
            </Field>
          </div>
          <fieldset className="row">
            <legend>Also use</legend>
            {EXTRAS.map((name) => (
              <label key={name} className="choice">
                <input type="checkbox" name="with" value={name} /> {words(name)}
              </label>
            ))}
          </fieldset>
          <div className="columns">
            <Field label="Priority" hint="If it has to queue. 1 goes first.">
              <input name="priority" type="number" min={1} max={100} defaultValue={10} />
            </Field>
            <Field label="Webhook" hint="Hears of its ending, and of approvals that wait.">
              <input
                name="webhook"
                type="url"
                maxLength={2000}
                autoComplete="off"
                placeholder="https://example.com/hook"
              />
            </Field>
          </div>
          <fieldset className="row">
            <legend>Ask for approval before</legend>
            {Object.entries(GATED).map(([action, name]) => (
              <label key={action} className="choice">
                <input type="checkbox" name="approve" value={action} /> {name}
              </label>
            ))}
          </fieldset>
          {suggestion && (
            <small className="muted">
              Suggested team: {words(suggestion.team)}. {suggestion.reason}
            </small>
          )}
        </div>
      </details>
      <StartRow start={start} />
    </form>
  );
}
