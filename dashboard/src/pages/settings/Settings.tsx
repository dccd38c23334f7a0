import { Plus, RotateCcw } from "lucide-react";
import { useState } from "react";
import type { BackendInfo, Routing } from "../../api/generated/kernel";
import { useGet } from "../../api/queries";
import { Button, Loaded, Page } from "../../ui/widgets";
import { removeBackends } from "./api";
import { BackendCard } from "./BackendCard";
import { BackendForm } from "./BackendForm";
import { CasteModels } from "./CasteModels";
import { Confirm } from "./Confirm";
import { Prompts } from "./Prompts";
import { Section } from "./Section";
import { TierCard } from "./TierCard";

export function Settings() {
  const routing = useGet<Routing>("/routing");
  const [resetting, setResetting] = useState(false);
  const isChanged =
    Object.keys(routing.data?.castes ?? {}).length > 0 ||
    [...(routing.data?.backends ?? []), ...(routing.data?.tiers ?? [])].some(
      ({ source }) => source === "changed" || source === "added",
    );
  return (
    <Page
      title="Settings"
      lead="Which models the ants use, and what they are told. A change reaches the next call, in running colonies too."
      aside={
        isChanged && (
          <Button icon={RotateCcw} onClick={() => setResetting(true)}>
            Reset models
          </Button>
        )
      }
    >
      <Loaded query={routing}>{(data) => <Models {...data} />}</Loaded>
      <Section title="Prompts" lead="Each caste's system message. It is plain text, and is sent as you write it.">
        <Prompts />
      </Section>
      {resetting && (
        <Confirm
          title="Reset models?"
          lead="Tiers and back ends go back to the environment and the models file, and castes to their tiers. Added back ends are removed, with their keys. Prompts stay as they are."
          verb="Reset"
          act={() => removeBackends("/routing")}
          onClose={() => setResetting(false)}
        />
      )}
    </Page>
  );
}

function Models(routing: Routing) {
  const { backends, tiers } = routing;
  const [editing, setEditing] = useState<BackendInfo | "new" | null>(null);
  return (
    <>
      <Section
        title="Back ends"
        lead="The servers that run your models. Only the proxy holds their keys."
        aside={
          <Button icon={Plus} onClick={() => setEditing("new")}>
            Add a back end
          </Button>
        }
      >
        {backends.map((backend) => (
          <BackendCard key={backend.name} backend={backend} tiers={tiers} onEdit={() => setEditing(backend)} />
        ))}
      </Section>
      <Section title="Tiers" lead="Each caste asks for a tier, and each tier is a model on a back end.">
        <div className="columns settings-tiers">
          {tiers.map((tier) => (
            <TierCard key={tier.name} tier={tier} backends={backends} />
          ))}
        </div>
      </Section>
      <CasteModels {...routing} />
      {editing && (
        <BackendForm
          backend={editing === "new" ? undefined : editing}
          taken={backends.map(({ name }) => name)}
          onClose={() => setEditing(null)}
        />
      )}
    </>
  );
}
