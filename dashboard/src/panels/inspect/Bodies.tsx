/** Prompts and checks, which are stored apart from the events that name them. */

import { Check, X } from "lucide-react";
import type { CheckResult, TurnSpec } from "../../api/generated/kernel";
import { useGet } from "../../api/queries";
import { useScene } from "../../scene/context";
import { number } from "../../scene/format";
import { routes } from "../../scene/source";
import type { Turn } from "../../scene/types";
import { Verbatim } from "../../ui/Code";
import { ShowMore } from "../../ui/ShowMore";
import { Badge, Loaded } from "../../ui/widgets";
import { Messages } from "./Messages";

function useBody<T>(name: string) {
  return useGet<T>(routes.body(useScene().colony.id, name), { fixed: true });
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
