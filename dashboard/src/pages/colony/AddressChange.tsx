import { useCaller } from "../../api/caller";
import type { AllowRequest } from "../../api/generated/kernel";
import { isExport, path, send } from "../../api/http";
import { useAction } from "../../api/queries";
import { usePlayer } from "../../scene/context";
import { Button, Problem } from "../../ui/widgets";

/** Asks to allow a changed model address. It is shown while the colony waits, even during a rewind. */
export function AddressChange() {
  const { id, parent_id, address_change: change } = usePlayer().present.scene.colony;
  const allow = useAction((addresses: string[]) =>
    send("POST", path`/colonies/${parent_id ?? id}/allow`, { addresses } satisfies AllowRequest),
  );
  const { may } = useCaller();
  if (!change || isExport()) return null;
  return (
    <div className="address-change warn" role="alert">
      <p>{change.detail}</p>
      {may("operate") && (
        <Button busy={allow.isPending} onClick={() => allow.mutate(change.addresses)}>
          Allow the new {change.addresses.length > 1 ? "addresses" : "address"}
        </Button>
      )}
      <Problem error={allow.error} />
    </div>
  );
}
