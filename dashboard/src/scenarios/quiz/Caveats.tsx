/** Badges and notices for a void or assisted run. Every view of the run's figures shows them. */

import { Ban, HandHelping, Unplug } from "lucide-react";
import { useScene } from "../../scene/context";
import type { Fingerprint, QuizScene } from "../../scene/types";
import { Badge } from "../../ui/widgets";

export function Caveats({ of }: { of: Fingerprint | null | undefined }) {
  return (
    <>
      {!!of?.void.length && (
        <Badge tone="bad" icon={Ban}>
          Void
        </Badge>
      )}
      {of?.assisted && (
        <Badge tone="warn" icon={HandHelping}>
          Assisted
        </Badge>
      )}
    </>
  );
}

export function QuizBadges() {
  const { fingerprint, cut } = useScene<QuizScene>().colony;
  return (
    <>
      <Caveats of={fingerprint} />
      {cut && (
        <Badge tone="bad" icon={Unplug}>
          Access cut
        </Badge>
      )}
    </>
  );
}

export const AssistedNotice = () => (
  <p className="notice warn">
    <HandHelping />
    <span>
      In Assisted mode the harness posts and looks up records for the ants. That is no measurement of the model.
    </span>
  </p>
);

export function Notices() {
  const { fingerprint } = useScene<QuizScene>().colony;
  return (
    <>
      {!!fingerprint?.void.length && (
        <p className="notice bad">
          <Ban />
          <span>This run is void, so its figures are no measurement ({fingerprint.void.join("; ")})</span>
        </p>
      )}
      {fingerprint?.assisted && <AssistedNotice />}
    </>
  );
}
