import { Play } from "lucide-react";
import type { ReactNode, SubmitEvent } from "react";
import type { BudgetConstraints, ColonySummary } from "../api/generated/kernel";
import { type Fields, send } from "../api/http";
import { useAction } from "../api/queries";
import { Button, Field, Problem } from "../ui/widgets";

interface Props {
  route: string;
  /** The request body, without the seed and the budget. */
  request: (form: FormData) => object;
  /** The default token budget. */
  tokens: number;
  onStarted: (colonyId: string) => void;
  children: ReactNode;
  /** Extra fields, shown after the seed and the budget. */
  more?: ReactNode;
}

/** Null for an input that was left empty. */
export const amount = (form: FormData, name: string, times = 1): number | null =>
  form.get(name) ? Math.round(Number(form.get(name)) * times) : null;

/** Opens the enclosing <details>, since a browser cannot show a validation error inside a closed one. */
export const unfold = (input: Element) => input.closest("details")?.setAttribute("open", "");

/** The start form of a scenario that is started with one request. */
export function StartForm({ route, request, tokens, onStarted, children, more }: Props) {
  const start = useAction(async (form: FormData) => {
    const { colony_id } = await send<ColonySummary>("POST", `${route}?paused=${form.has("paused")}`, {
      ...request(form),
      seed: amount(form, "seed"),
      budget_constraints: {
        max_total_tokens: amount(form, "tokens"),
        max_usd_cents: amount(form, "usd", 100),
      } satisfies Fields<BudgetConstraints>,
    });
    onStarted(colony_id);
  });

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (!start.isPending) start.mutate(new FormData(event.currentTarget));
  }

  return (
    <form className="stack new-colony" onSubmit={submit} onInvalid={(event) => unfold(event.target as Element)}>
      {children}
      <div className="inputs">
        <Field label="Seed">
          <input name="seed" type="number" min={0} max={2 ** 31 - 1} placeholder="Random" />
        </Field>
        <Field label="Token budget">
          <input name="tokens" type="number" min={1} max={1e10} defaultValue={tokens} required />
        </Field>
        <Field label="Dollar budget">
          <input name="usd" type="number" min={0} max={1e6} step={0.01} placeholder="No cap" />
        </Field>
      </div>
      {more}
      <StartRow start={start} />
    </form>
  );
}

export function StartRow({ start }: { start: { error: Error | null; isPending: boolean } }) {
  return (
    <>
      <Problem error={start.error} />
      <div className="row spread">
        <label className="choice">
          <input type="checkbox" name="paused" /> Start paused, to step through it
        </label>
        <Button kind="primary" type="submit" icon={Play} busy={start.isPending}>
          Start
        </Button>
      </div>
    </>
  );
}
