import { Play } from "lucide-react";
import type { SubmitEvent } from "react";
import type { ColonySummary, InitRequest } from "../../api/generated/kernel";
import { type Fields, send } from "../../api/http";
import { useAction } from "../../api/queries";
import { amount } from "../../panels/StartForm";
import { Button, Field, Problem } from "../../ui/widgets";

export function LifeForm({ onStarted }: { onStarted: (colonyId: string) => void }) {
  const start = useAction(async (form: FormData) => {
    const body: Fields<InitRequest> = { ants: amount(form, "ants"), max_total_tokens: amount(form, "tokens") };
    onStarted((await send<ColonySummary>("POST", "/life", body)).colony_id);
  });

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (!start.isPending) start.mutate(new FormData(event.currentTarget));
  }

  return (
    <form className="stack new-colony" onSubmit={submit}>
      <div className="columns">
        <Field label="Ants" hint="Those whose projects work have children.">
          <input name="ants" type="number" min={1} max={512} defaultValue={2} required />
        </Field>
        <Field label="Token budget" hint="For the colony and all its projects.">
          <input name="tokens" type="number" min={1} max={1e10} defaultValue={50_000} required />
        </Field>
      </div>
      <Problem error={start.error} />
      <div className="row end">
        <Button kind="primary" type="submit" icon={Play} busy={start.isPending}>
          Start
        </Button>
      </div>
    </form>
  );
}
