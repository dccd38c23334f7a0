import { Hand } from "lucide-react";
import { Link } from "wouter";
import { Badge } from "../../../ui/widgets";
import { usePending } from "./pending";

/** The header's count of actions that wait for approval. */
export function Waiting() {
  const total = usePending(1).data?.total;
  if (!total) return null;
  return (
    <Link href="/operate/approvals" aria-label={`${total} waiting for approval`}>
      <Badge tone="warn" icon={Hand}>
        {total} waiting
      </Badge>
    </Link>
  );
}
