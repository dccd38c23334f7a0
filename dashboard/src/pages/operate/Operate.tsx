import { Activity, Archive, Hand, KeyRound, Webhook, Wrench } from "lucide-react";
import { useLocation } from "wouter";
import { useCaller } from "../../api/caller";
import { words } from "../../scene/format";
import { Tabs } from "../../ui/Tabs";
import { Page } from "../../ui/widgets";
import { Approvals } from "./approvals/Approvals";
import { Backups } from "./archives/Backups";
import { Keys } from "./keys/Keys";
import { System } from "./system/System";
import { Tools } from "./tools/Tools";
import { Webhooks } from "./webhooks/Webhooks";

export function Operate({ tab = "" }: { tab?: string }) {
  const [, go] = useLocation();
  const isAdmin = useCaller().may("admin");
  return (
    <Page title="Operate" lead="What a team needs to leave this stack running.">
      <Tabs
        label="Operations"
        chosen={words(tab)}
        onChoose={(name) => go(`/operate/${name.toLowerCase()}`, { replace: true })}
        tabs={[
          { name: "System", icon: Activity, content: <System /> },
          { name: "Approvals", icon: Hand, content: <Approvals /> },
          { name: "Webhooks", icon: Webhook, content: <Webhooks /> },
          isAdmin && { name: "Tools", icon: Wrench, content: <Tools /> },
          { name: "Keys", icon: KeyRound, content: <Keys /> },
          isAdmin && { name: "Backups", icon: Archive, content: <Backups /> },
        ]}
      />
    </Page>
  );
}
