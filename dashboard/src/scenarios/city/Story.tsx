/** Each crisis and its outcomes. It always covers the whole run, so it can also seek forward after a rewind. */

import { Check, Download, Gavel, Landmark, type LucideIcon, Scale, Siren, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { download, isExport, path } from "../../api/http";
import { useAction } from "../../api/queries";
import { usePlayer } from "../../scene/context";
import { words } from "../../scene/format";
import type { CityScene, Crisis, Debate, Tone } from "../../scene/types";
import { ShowMore } from "../../ui/ShowMore";
import { Button, Empty, Problem } from "../../ui/widgets";
import { when } from "./time";
import { useCity } from "./useCity";
import { Score, toneOf } from "./widgets";

const ORIGINS = { injected: "Injected", emergent: "Born of lasting fear", compound: "Bred by another crisis" };

export function Story() {
  const { colony, crises, debates } = usePlayer<CityScene>().present.scene;
  const keep = useAction(() => download(path`/colonies/${colony.id}/city/export`, `${colony.id}-city.json`));
  return (
    <div className="stack">
      <div className="row spread">
        <p className="muted">Choose a moment to rewind every view to it.</p>
        {!isExport() && (
          <Button icon={Download} busy={keep.isPending} onClick={() => keep.mutate()}>
            Export as JSON
          </Button>
        )}
      </div>
      <Problem error={keep.error} />
      {!crises.size && <Empty icon={Siren} title="No crisis so far" />}
      <ShowMore of={[...crises.values()]} step={20}>
        {(shown) => (
          <ol className="spine" aria-label="The story">
            {shown.map((crisis) => (
              <Chapter
                key={crisis.seq}
                crisis={crisis}
                debates={[...debates.values()].filter(({ crisis_id }) => crisis_id === crisis.began.crisis_id)}
              />
            ))}
          </ol>
        )}
      </ShowMore>
    </div>
  );
}

function Chapter({ crisis, debates }: { crisis: Crisis; debates: Debate[] }) {
  const { seq, tick, began, resolved_seq, resolved_tick, resolved_by } = crisis;
  return (
    <li>
      <StoryEvent seq={seq} tick={tick} icon={Siren} tone="bad">
        <strong>{began.name}</strong> <span className="muted">{ORIGINS[began.origin]}</span>
      </StoryEvent>
      <ol>
        {debates.map((debate) => (
          <Thread key={debate.id} debate={debate} />
        ))}
        {resolved_seq && (
          <li>
            <StoryEvent seq={resolved_seq} tick={resolved_tick} icon={Check} tone="good">
              {resolved_by === "user" ? "Resolved by hand" : "It ran its course"}
            </StoryEvent>
          </li>
        )}
      </ol>
    </li>
  );
}

function Thread({ debate }: { debate: Debate }) {
  const { seq, tick, institution, policy, ended_seq, enacted_tick, scored, scored_seq } = debate;
  return (
    <li>
      <StoryEvent seq={seq + 1} tick={tick} icon={Landmark} tone="live">
        {useCity().world.institutions[institution]!.name} sat
      </StoryEvent>
      <ol>
        {ended_seq && (
          <li>
            <StoryEvent
              seq={ended_seq}
              tick={enacted_tick}
              icon={policy ? Gavel : TriangleAlert}
              tone={policy ? "warn" : "plain"}
            >
              {policy ? `Verdict: ${words(policy)}` : "No verdict"}
            </StoryEvent>
          </li>
        )}
        {scored && (
          <li>
            <StoryEvent
              seq={scored_seq!}
              tick={enacted_tick! + scored.fear.length}
              icon={Scale}
              tone={toneOf(scored.score)}
            >
              Outcome <Score of={scored.score} />
            </StoryEvent>
          </li>
        )}
      </ol>
    </li>
  );
}

interface StoryEventProps {
  seq: number;
  tick: number | null;
  icon: LucideIcon;
  tone: Tone | "live";
  children: ReactNode;
}

function StoryEvent({ seq, tick, icon: Icon, tone, children }: StoryEventProps) {
  const player = usePlayer<CityScene>();
  const now = player.store.scene.colony.seq;
  return (
    <button
      type="button"
      className={`beat ${seq > now ? "plain ahead" : tone}`}
      aria-current={seq === now}
      onClick={() => player.seek(seq)}
    >
      <i>
        <Icon />
      </i>
      <span>{children}</span>
      <small className="muted">
        {[seq > now && "Still to come", tick !== null && when(tick)].filter(Boolean).join(" · ")}
      </small>
    </button>
  );
}
