import type { QueueView } from "../../api/generated/kernel";
import { useGet } from "../../api/queries";
import { Badge } from "../../ui/widgets";

const SHORTAGES = { slots: "a free model slot", colonies: "another colony to end", vram: "free video memory" };

/** The colony's position in the queue. Renders nothing beyond the first 200. */
export function QueuePlace({ id, why }: { id: string; why?: boolean }) {
  const queue = useGet<QueueView>("/queue?limit=200", { every: 2000 }).data;
  const place = queue?.items.find((item) => item.colony_id === id);
  if (!queue || !place) return null;
  return (
    <Badge>
      Place {place.position}
      {why && queue.waiting_for && `, waiting for ${SHORTAGES[queue.waiting_for]}`}
    </Badge>
  );
}
