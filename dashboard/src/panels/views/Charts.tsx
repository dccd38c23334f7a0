import { ChartLine } from "lucide-react";
import type { ColonyCost, CostReport } from "../../api/generated/kernel";
import { isExport, path } from "../../api/http";
import { useGet } from "../../api/queries";
import { usePlayer, useScene } from "../../scene/context";
import { clock, compact, dollars, number, price } from "../../scene/format";
import { termsOf } from "../../scene/terms";
import type { Point, Spend } from "../../scene/types";
import { ShowMore } from "../../ui/ShowMore";
import { Card, Empty, Loaded } from "../../ui/widgets";
import { Plot } from "./Plot";

export function Charts() {
  const { colony, points } = useScene();
  if (points.size < 2)
    return (
      <Empty icon={ChartLine} title="Nothing to chart yet">
        The first points come with the first check.
      </Empty>
    );
  const over = (name: string, colour: string, y: (point: Point) => number | null) => [
    {
      name,
      colour,
      points: [...points.values()]
        .filter((point) => y(point) !== null)
        .map((point) => ({ x: point.ts - colony.started!, y: y(point)! })),
    },
  ];
  const checks = colony.passing + colony.failing;
  return (
    <div className="columns charts">
      <Card title="Regret" aside={<span className="muted">{colony.regret?.toFixed(2)}</span>}>
        <Plot
          label="Regret over time"
          series={over("Regret", "#ff8f78", (point) => point.regret)}
          x={clock}
          y={(value) => value.toFixed(2)}
          top={1}
        />
        <small className="muted">The share of {termsOf(colony).regretted}, at each audit.</small>
      </Card>
      {checks > 0 && (
        <Card
          title="Checks passing"
          aside={
            <span className="muted">
              {colony.passing} of {checks}
            </span>
          }
        >
          <Plot
            label="Checks passing over time"
            series={over("Passing", "#86d47c", (point) => point.passing)}
            x={clock}
            y={number}
            top={checks}
            whole
          />
          <small className="muted">On the colony's best commit.</small>
        </Card>
      )}
      <Card
        title="Tokens"
        aside={
          <span className="muted">
            {number(colony.spend.tokens)} of {number(colony.max_tokens)}
          </span>
        }
      >
        <Plot
          label="Tokens spent over time"
          series={over("Tokens", "#f2b544", (point) => point.tokens)}
          x={clock}
          y={compact}
          whole
        />
      </Card>
      <Card title="Money" aside={<span className="muted">{price(colony.spend)}</span>}>
        {colony.spend.usd ? (
          <Plot
            label="Money spent over time"
            series={over("Money", "#6cc7ea", (point) => point.usd)}
            x={clock}
            y={dollars}
          />
        ) : (
          <p className="muted">
            {colony.spend.unpriced_tokens
              ? "This model's price is not known. Give one in Settings to chart it."
              : "Nothing has been charged."}
          </p>
        )}
      </Card>
      {!isExport() && !termsOf(colony).hasProjects && <ChangeCosts />}
    </div>
  );
}

function ChangeCosts() {
  const { id } = usePlayer().present.scene.colony;
  const costs = useGet<CostReport>(path`/costs?colony_id=${id}&limit=1`, { every: 5000 });
  return (
    <Card title="Cost per change">
      <Loaded query={costs}>{({ colonies }) => <CostTable {...colonies.items[0]!} />}</Loaded>
    </Card>
  );
}

function CostTable({ spend, changes, unmerged }: ColonyCost) {
  if (!changes.length) return <p className="muted">Nothing has been merged.</p>;
  const columns = (spend: Spend) => (
    <>
      <td>{number(Math.round(spend.tokens))}</td>
      <td>{price(spend)}</td>
    </>
  );
  return (
    <>
      <ShowMore of={changes} step={10}>
        {(shown) => (
          <table className="change-costs" aria-label="Cost per change">
            <thead>
              <tr>
                <th>Change</th>
                <th>Turns</th>
                <th>Tokens</th>
                <th>Money</th>
              </tr>
            </thead>
            <tbody>
              {shown.map((change) => (
                <tr key={change.commit}>
                  <td>
                    <code>{change.commit.slice(0, 7)}</code> {change.tasks.join("; ")}
                  </td>
                  <td>{number(change.turns)}</td>
                  {columns(change.spend)}
                </tr>
              ))}
              <tr>
                <th scope="row" colSpan={2}>
                  Led to no merge
                </th>
                {columns(unmerged)}
              </tr>
              <tr>
                <th scope="row" colSpan={2}>
                  All spending, per change
                </th>
                {columns({ ...spend, tokens: spend.tokens / changes.length, usd: spend.usd / changes.length })}
              </tr>
            </tbody>
          </table>
        )}
      </ShowMore>
      <small className="muted">A change counts every attempt at its tasks, failed and cancelled ones included.</small>
    </>
  );
}
