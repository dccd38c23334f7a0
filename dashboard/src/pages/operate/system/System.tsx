import { Check, Download, Moon, TriangleAlert, X } from "lucide-react";
import { useCaller } from "../../../api/caller";
import type { SystemHealth, SystemMetrics, SystemView } from "../../../api/generated/kernel";
import { download } from "../../../api/http";
import { useAction, useGet } from "../../../api/queries";
import { count, date, number, words } from "../../../scene/format";
import { Badge, Button, Card, Facts, Loaded, Meter, Problem } from "../../../ui/widgets";

const EVERY = { every: 10_000 };
const RANKS = ["p50", "p95", "p99"] as const;
const MEASURED = [
  ["api_requests", "API requests"],
  ["turns", "Turns"],
  ["checks", "Checks"],
] as const;
const STYLES = {
  ok: ["good", Check, "Up"],
  idle: ["plain", Moon, "Idle"],
  degraded: ["warn", TriangleAlert, "Degraded"],
  down: ["bad", X, "Down"],
} as const;

function duration(ms: number | null): string {
  if (ms === null) return "–";
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function System() {
  return (
    <div className="stack">
      <Figures />
      <div className="columns">
        <Services />
        <Percentiles />
      </div>
    </div>
  );
}

function Figures() {
  const view = useGet<SystemView>("/system", EVERY);
  const save = useAction(() => download("/admin/diagnostics", "anthill-diagnostics.json"));
  const button = useCaller().may("admin") && (
    <Button icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
      Download diagnostics
    </Button>
  );
  return (
    <Card title="This stack" aside={button}>
      <Problem error={save.error} />
      <Loaded query={view}>
        {({ version, stack, started_at, model, slots, colonies, gpus }) => (
          <>
            <Facts
              of={{
                Version: version,
                Stack: words(stack),
                "Up since": date(started_at),
                Model: model ?? "Not known yet",
                Slots: slots.total ? `${slots.busy} of ${slots.total} busy` : "Not known yet",
                GPU: gpus.length === 0 && "None visible",
                Colonies: number(Object.values(colonies).reduce((sum, amount) => sum + amount, 0)),
                ...Object.fromEntries(Object.entries(colonies).map(([status, amount]) => [words(status), amount])),
              }}
            />
            {gpus.map(({ name, vram_free_mb: free, vram_total_mb: total }, index) => (
              <div key={index}>
                <p>
                  {name}: {number(total - free)} of {number(total)} MiB in use
                </p>
                <Meter share={1 - free / total} />
              </div>
            ))}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Services() {
  const health = useGet<SystemHealth>("/system/health", EVERY);
  return (
    <Card title="Health" aside={health.data && !health.error && <State of={health.data.status} />}>
      <Loaded query={health}>
        {({ services }) => (
          <table aria-label="Services">
            <tbody>
              {services.map(({ name, status, latency_ms, detail }) => (
                <tr key={name}>
                  <th scope="row">{words(name)}</th>
                  <td>
                    <State of={status} />
                  </td>
                  <td className="muted">{detail || duration(latency_ms)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Loaded>
    </Card>
  );
}

function State({ of }: { of: keyof typeof STYLES }) {
  const [tone, icon, word] = STYLES[of];
  return (
    <Badge tone={tone} icon={icon}>
      {word}
    </Badge>
  );
}

function Percentiles() {
  const metrics = useGet<SystemMetrics>("/system/metrics", EVERY);
  return (
    <Card title="Latency">
      <Loaded query={metrics}>
        {(found) => (
          <>
            <div className="scrolls">
              <table aria-label="Percentiles">
                <thead>
                  <tr>
                    {["Of", "Count", ...RANKS].map((title) => (
                      <th key={title}>{title}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {MEASURED.map(([name, title]) => (
                    <tr key={name}>
                      <th scope="row">{title}</th>
                      <td>{number(found[name].count)}</td>
                      {RANKS.map((rank) => (
                        <td key={rank}>{duration(found[name][`${rank}_ms`])}</td>
                      ))}
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
            <p className="muted">Over the last {count(Math.ceil(found.window_seconds / 60) || 1, "minute")}.</p>
          </>
        )}
      </Loaded>
    </Card>
  );
}
