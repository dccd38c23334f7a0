import { AppWindow, ExternalLink } from "lucide-react";
import type { RunningApp } from "../../api/generated/kernel";
import type { Paged } from "../../api/http";
import { useGet } from "../../api/queries";
import { words } from "../../scene/format";
import { Badge, Card, Empty, Loaded, Page } from "../../ui/widgets";

export function Apps() {
  const apps = useGet<Paged<RunningApp>>("/apps?limit=200", { every: 3000 });
  return (
    <Page title="Apps" lead="What ants have built and are serving. Each opens on another origin than this page.">
      <Loaded query={apps}>
        {({ items }) =>
          items.length ? (
            <div className="columns">
              {items.map((app) => (
                <Card
                  key={app.name}
                  title={app.name}
                  aside={<Badge tone={app.status === "running" ? "good" : "warn"}>{words(app.status)}</Badge>}
                >
                  <p className="muted">Started by {app.ant_id ?? "an operator"}</p>
                  <a className="row" href={app.url} target="_blank" rel="noreferrer">
                    {app.url} <ExternalLink />
                  </a>
                </Card>
              ))}
            </div>
          ) : (
            <div className="card">
              <Empty icon={AppWindow} title="No app is running">
                The ants of a life colony think up small apps, test them and serve them. Start one under New colony, or
                with <code>anthill life</code>.
              </Empty>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
