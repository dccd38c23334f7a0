import { Play, Scale } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { isExport, path, send } from "../../api/http";
import { useAction, useGet } from "../../api/queries";
import { usePlayer } from "../../scene/context";
import { clock, compact, number, price } from "../../scene/format";
import { routes } from "../../scene/source";
import type { Colony, Point, Scene, Snapshot } from "../../scene/types";
import { StateBadge } from "../../ui/badges";
import { Button, Card, Empty, Loaded, Problem } from "../../ui/widgets";
import { Plot } from "./Plot";

const ROWS: Record<string, (colony: Colony) => ReactNode> = {
  Status: ({ status }) => <StateBadge state={status} />,
  "Checks passing": ({ passing, failing }) => `${passing} of ${passing + failing}`,
  Tokens: ({ spend }) => number(spend.tokens),
  "Model calls": ({ spend }) => number(spend.model_calls),
  Money: ({ spend }) => price(spend),
  Time: ({ started, ended, ts, idle }) => clock((ended ?? ts) - (started ?? ts) - idle),
};

export function Baseline() {
  const player = usePlayer();
  const { id, baseline_id, parent_id, strategy, status } = player.present.scene.colony;
  const start = useAction(() => send("POST", path`/colonies/${id}/baseline`));
  const other = useGet<Snapshot>(baseline_id && routes.scene(baseline_id), { every: 2000 });
  if (baseline_id)
    return <Loaded query={other}>{(control) => <Comparison scene={player.present.scene} control={control} />}</Loaded>;
  if (parent_id)
    return (
      <Empty icon={Scale} title="A project has no baseline">
        It spends its life colony's budget.
      </Empty>
    );
  if (strategy !== "colony")
    return (
      <Empty icon={Scale} title="This is a single agent">
        It is the kind of run that a colony is compared with.
      </Empty>
    );
  return (
    <Empty icon={Scale} title="Would one agent have done as well?">
      <p>
        A baseline is one agent that repairs its own work, on the same goal, source and check. It gets a budget of the
        same size, and spends it on top of this colony's.
      </p>
      {!isExport() && (
        <Button
          kind="primary"
          icon={Play}
          disabled={status === "created"}
          busy={start.isPending}
          onClick={() => start.mutate()}
        >
          Run the baseline
        </Button>
      )}
      <Problem error={start.error} />
    </Empty>
  );
}

function Comparison({ scene, control }: { scene: Scene; control: Snapshot }) {
  const gains = (points: Point[]) => points.map(({ tokens, passing }) => ({ x: tokens, y: passing }));
  const series = [
    { name: "The colony", colour: "#f2b544", points: gains([...scene.points.values()]) },
    { name: "One agent", colour: "#6cc7ea", dashed: true, points: gains(control.points.map(([, point]) => point)) },
  ];
  return (
    <div className="columns charts">
      <Card
        title="Side by side"
        aside={!isExport() && <Link href={path`/colonies/${control.colony.id}`}>Watch the baseline</Link>}
      >
        <table>
          <thead>
            <tr>
              <td />
              <th>The colony</th>
              <th>One agent</th>
            </tr>
          </thead>
          <tbody>
            {Object.entries(ROWS).map(([name, of]) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>{of(scene.colony)}</td>
                <td>{of(control.colony)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Card>
      <Card title="Checks passing, by tokens spent">
        <Plot
          label="Checks passing by tokens spent"
          series={series}
          x={compact}
          y={number}
          top={scene.colony.passing + scene.colony.failing}
          whole
        />
        <small className="muted">
          One run of each is an anecdote, and the two share the model's slots. <code>anthill bench</code> measures it
          properly.
        </small>
      </Card>
    </div>
  );
}
