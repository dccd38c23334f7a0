/** Prompts, replies and checks, which are stored apart from the events that name them. */

import { Check, LoaderCircle, X } from "lucide-react";
import type { CheckResult, LiveReply, Message, Outcome, TurnSpec } from "../../api/generated/kernel";
import { isExport, path } from "../../api/http";
import { useGet } from "../../api/queries";
import { usePlayer, useScene } from "../../scene/context";
import { number, words } from "../../scene/format";
import { routes } from "../../scene/source";
import type { Turn } from "../../scene/types";
import { Verbatim } from "../../ui/Code";
import { ShowMore } from "../../ui/ShowMore";
import { Badge, Loaded } from "../../ui/widgets";

const CALLS = {
  queued: "Waiting for a model slot, or for room in a limit",
  reading: "The model is reading the prompt",
  writing: "The model is writing",
  idle: "Between model calls",
};

function useBody<T>(name: string) {
  return useGet<T>(routes.body(useScene().colony.id, name), { fixed: true });
}

function Messages({ of }: { of: { role: string; content: Message["content"] }[] }) {
  return of.map(({ role, content }, place) => (
    <div key={place} className="message">
      <small className="muted">{words(role)}</small>
      <Verbatim label={`Message ${place + 1}, ${role}`} text={content} />
    </div>
  ));
}

export function Prompt({ turn }: { turn: Turn }) {
  return (
    <Loaded query={useBody<TurnSpec>(turn.spec)}>
      {({ messages, reply, temperature, max_reply_tokens, seed }) => (
        <div className="stack tight">
          <Messages
            of={[
              ...messages,
              ...(reply.kind === "edits" && reply.prefill
                ? [{ role: "the start of the reply", content: reply.prefill }]
                : []),
            ]}
          />
          <small className="muted">
            Temperature {temperature.toFixed(2)}, seed {seed}, up to {number(max_reply_tokens)} tokens of reply.
            {turn.sources.length > 0 && ` It has notes from ${turn.sources.join(", ")}.`}
          </small>
        </div>
      )}
    </Loaded>
  );
}

export function Reply({ turn }: { turn: Turn }) {
  const { cursor } = usePlayer();
  if (turn.outcome) return <Transcript name={turn.outcome} />;
  if (cursor !== null || isExport()) return <p className="muted">At this moment, the reply was still to come.</p>;
  return <Draft turn={turn} />;
}

function Transcript({ name }: { name: string }) {
  return (
    <Loaded query={useBody<Outcome>(name)}>
      {({ transcript, route }) => (
        <div className="stack tight">
          {transcript.length ? (
            <Messages of={transcript} />
          ) : (
            <p className="muted">It ended before the model had replied.</p>
          )}
          {route.map((step) => (
            <small key={step} className="muted">
              {step}
            </small>
          ))}
        </div>
      )}
    </Loaded>
  );
}

function Draft({ turn }: { turn: Turn }) {
  const route = path`/colonies/${useScene().colony.id}/turns/${turn.id}/reply`;
  return (
    <Loaded query={useGet<LiveReply>(route, { every: 300 })}>
      {({ state, text }) => (
        <div className="stack tight draft">
          <p className="row muted">
            <LoaderCircle className="spin" /> {CALLS[state]}
          </p>
          {text && <Verbatim label="The reply so far" text={text} />}
        </div>
      )}
    </Loaded>
  );
}

export function CheckOutput({ name }: { name: string }) {
  return (
    <Loaded query={useBody<CheckResult>(name)}>
      {({ cases, exit_code, limit, output, seconds }) => {
        const failed = cases.filter(({ status }) => status === "failed");
        return (
          <div className="stack tight">
            <p className="row muted">
              <Badge tone="good" icon={Check}>
                {cases.filter(({ status }) => status === "passed").length} passed
              </Badge>
              <Badge tone={failed.length ? "bad" : "plain"} icon={X}>
                {failed.length} failed
              </Badge>
              Exit code {exit_code}, {seconds.toFixed(1)} s{limit && `, stopped by the ${limit} limit`}
            </p>
            <ShowMore of={failed} step={5}>
              {(shown) =>
                shown.map(({ id, message }) => (
                  <details key={id}>
                    <summary className="prose">
                      <code>{id}</code>
                    </summary>
                    <Verbatim label={id} text={message} />
                  </details>
                ))
              }
            </ShowMore>
            <Verbatim label="What the check printed" text={output || "It printed nothing."} />
          </div>
        );
      }}
    </Loaded>
  );
}
