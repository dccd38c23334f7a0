import { Check, Hourglass, RefreshCw, TriangleAlert, Wrench } from "lucide-react";
import type { ToolServer } from "../../../api/generated/kernel";
import { type Paged, send } from "../../../api/http";
import { useAction, useGet } from "../../../api/queries";
import { words } from "../../../scene/format";
import { ShowMore } from "../../../ui/ShowMore";
import { Badge, Button, Card, Empty, Loaded, Problem } from "../../../ui/widgets";

const STYLES = {
  connected: { tone: "good", icon: Check },
  connecting: { tone: "warn", icon: Hourglass },
  down: { tone: "bad", icon: TriangleAlert },
} as const;

export function Tools() {
  const servers = useGet<Paged<ToolServer>>("/tools");
  const reconnect = useAction(() => send("POST", "/mcp/reconnect"));
  return (
    <Loaded query={servers}>
      {({ items }) => (
        <div className="stack">
          <div className="row spread">
            <p className="muted">The MCP servers whose tools ants may call. Reconnecting reads their file again.</p>
            <Button icon={RefreshCw} busy={reconnect.isPending} onClick={() => reconnect.mutate()}>
              Reconnect
            </Button>
          </div>
          <Problem error={reconnect.error} />
          {items.map((server) => (
            <ServerCard key={server.name} server={server} />
          ))}
          {!items.length && (
            <Empty icon={Wrench} title="No MCP servers">
              List them in a file, as you would for an editor, and name it in <code>ANTHILL_MCP_SERVERS</code>.
            </Empty>
          )}
        </div>
      )}
    </Loaded>
  );
}

function ServerCard({ server }: { server: ToolServer }) {
  const aside = (
    <span className="row">
      <Badge>{server.transport}</Badge>
      <Badge {...STYLES[server.state]}>{words(server.state)}</Badge>
    </span>
  );
  return (
    <Card title={server.name} aside={aside}>
      {server.detail && <p className="prose">{server.detail}</p>}
      {server.state === "connected" && !server.tools.length && <p className="muted">It has no tools.</p>}
      {server.tools.length > 0 && (
        <ShowMore of={server.tools} step={20}>
          {(shown) => (
            <div className="scrolls">
              <table aria-label={`Tools of ${server.name}`}>
                <thead>
                  <tr>
                    <th>Tool</th>
                    <th>What its server says</th>
                    <th>Castes</th>
                  </tr>
                </thead>
                <tbody>
                  {shown.map((tool) => (
                    <tr key={tool.name}>
                      <td className="mono">{tool.name}</td>
                      <td className="prose">
                        {tool.description}
                        <div className="mono muted">{tool.arguments}</div>
                      </td>
                      <td>{tool.castes.map(words).join(", ") || <span className="muted">Nobody</span>}</td>
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
          )}
        </ShowMore>
      )}
    </Card>
  );
}
