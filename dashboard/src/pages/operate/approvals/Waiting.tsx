import { Hand } from "lucide-react";
import { Link } from "wouter";
import { Badge } from "../../../ui/parts";
import { usePending } from "./pending";

/** In the masthead: how many actions wait for a person. */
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
