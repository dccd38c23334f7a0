import * as Tabs from "@radix-ui/react-tabs";
import { Check, RotateCcw } from "lucide-react";
import { useState } from "react";
import type { Prompt, PromptList, PromptRequest } from "../../api/generated/kernel";
import { path, send } from "../../api/http";
import { queries, useAction, useGet } from "../../api/queries";
import { number, words } from "../../scene/format";
import { casteColour } from "../../ui/castes";
import { Badge, Button, Field, Loaded, Problem } from "../../ui/widgets";
import { Confirm } from "./Confirm";

const LONGEST = 4000;

export function Prompts() {
  const query = useGet<PromptList>("/prompts");
  // Kept here, so that a draft survives switching to another caste's tab.
  const [drafts, setDrafts] = useState<Record<string, string | undefined>>({});
  return (
    <Loaded query={query}>
      {({ prompts }) => (
        <Tabs.Root className="card settings-prompts" defaultValue="coder" orientation="vertical">
          <Tabs.List aria-label="Castes">
            {prompts.map(({ caste, edited }) => (
              <Tabs.Trigger key={caste} value={caste}>
                <span className="caste-dot" style={{ background: casteColour(caste) }} />
                {words(caste)}
                {drafts[caste] !== undefined ? (
                  <Badge tone="warn">Unsaved</Badge>
                ) : (
                  edited && <Badge tone="live">Edited</Badge>
                )}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          {prompts.map((prompt) => (
            <Tabs.Content key={prompt.caste} value={prompt.caste} tabIndex={-1}>
              <Editor
                prompt={prompt}
                draft={drafts[prompt.caste]}
                onDraft={(text) => setDrafts((others) => ({ ...others, [prompt.caste]: text }))}
              />
            </Tabs.Content>
          ))}
        </Tabs.Root>
      )}
    </Loaded>
  );
}

interface Props {
  prompt: Prompt;
  draft: string | undefined;
  onDraft: (text: string | undefined) => void;
}

function Editor({ prompt, draft, onDraft }: Props) {
  const [resetting, setResetting] = useState(false);
  const saved = prompt.content ?? "";
  const text = draft ?? saved;
  const length = [...text].length;

  async function write(method: "PUT" | "DELETE", body?: PromptRequest) {
    await send(method, path`/prompts/${prompt.caste}`, body);
    await queries.invalidateQueries({ queryKey: ["/prompts"] });
    onDraft(undefined);
  }
  const save = useAction(async () => {
    if (!text.trim()) throw new Error("A prompt cannot be empty. Write one, or reset it.");
    if (length > LONGEST) throw new Error(`That is ${number(length - LONGEST)} characters too long. Shorten it.`);
    await write("PUT", { content: text });
  });

  return (
    <div className="stack">
      <Field label={`${words(prompt.caste)}'s prompt`} hint={prompt.description}>
        <textarea
          className="mono"
          rows={9}
          value={text}
          onChange={({ target: { value } }) => onDraft(value === saved ? undefined : value)}
          placeholder={prompt.configured ?? "This caste's turns write their own. What you write here goes before that."}
          aria-invalid={length > LONGEST}
        />
      </Field>
      <Problem error={save.error} />
      <div className="row spread">
        <div className="row">
          <Button
            kind={draft === undefined ? undefined : "primary"}
            busy={save.isPending}
            onClick={() => save.mutate()}
          >
            Save prompt
          </Button>
          {draft !== undefined && (
            <Button kind="quiet" onClick={() => onDraft(undefined)}>
              Cancel
            </Button>
          )}
          {prompt.edited && (
            <Button kind="quiet" icon={RotateCcw} onClick={() => setResetting(true)}>
              Reset prompt
            </Button>
          )}
          <span className="row" role="status">
            {save.isSuccess && draft === undefined && (
              <Badge tone="good" icon={Check}>
                Saved
              </Badge>
            )}
          </span>
        </div>
        <small className="muted">
          {number(length)} of {number(LONGEST)} characters
        </small>
      </div>
      {resetting && (
        <Confirm
          title={`Reset the ${prompt.caste}'s prompt?`}
          lead={`Your text is discarded. ${prompt.configured ? `It goes back to: ${prompt.configured}` : ""}`}
          verb="Reset"
          act={() => write("DELETE")}
          onClose={() => setResetting(false)}
        />
      )}
    </div>
  );
}
