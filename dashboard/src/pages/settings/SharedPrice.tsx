import type { Routing } from "../../api/generated/kernel";
import { useGet } from "../../api/queries";

interface Props {
  /** The tier or caste that is being edited, as in "the heavy tier" or "the coder". */
  user: string;
  backend: string;
  model: string;
}

/** A model on a back end has one price, so this names the others whose price a save would change. */
export function SharedPrice({ user, backend, model }: Props) {
  const { tiers = [], castes = {} } = useGet<Routing>("/routing").data ?? {};
  const others = [
    ...tiers
      .filter(({ source }) => source === "changed")
      .map((tier) => ({ ...tier, user: `the ${tier.name} tier`, backend: tier.backends[0] })),
    ...Object.entries(castes).map(([caste, own]) => ({ ...own, user: `the ${caste}` })),
  ].filter((other) => other.user !== user && other.backend === backend && other.model === model);
  if (others.length === 0) return null;
  const price = others[0]!.usd_per_million;
  return (
    <small className="muted">
      It shares this model and its price with {new Intl.ListFormat("en").format(others.map((other) => other.user))}. A
      new price is for all of them{price && `, and an empty one keeps $${price[0]} in, $${price[1]} out`}.
    </small>
  );
}
