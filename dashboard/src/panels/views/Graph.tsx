import dagre from "@dagrejs/dagre";
import { Handle, MarkerType, type NodeProps, Position } from "@xyflow/react";
import { memo, useMemo } from "react";
import { useScene, useSelect } from "../../scene/context";
import type { Edge } from "../../scene/types";
import { STYLES } from "../../ui/badges";
import { Flow } from "./Flow";

const MOST_DRAWN = 60;
const SIZE = { width: 176, height: 52 };

export const Graph = memo(function Graph({ edges, order }: { edges: Edge[]; order: string[] }) {
  const select = useSelect();
  const drawing = useMemo(() => layOut(edges, order), [edges, order]);
  return (
    <figure>
      <Flow {...drawing} nodeTypes={NODES} onNodeClick={(_, { id }) => select({ kind: "task", id })} />
      {order.length > MOST_DRAWN && (
        <figcaption className="muted">
          The {MOST_DRAWN} tasks with the strongest edges, of {order.length}. The table has every edge.
        </figcaption>
      )}
    </figure>
  );
});

function layOut(edges: Edge[], order: string[]) {
  const strongest = edges
    .toSorted((one, other) => other.score - one.score)
    .flatMap((edge) => [edge.source, edge.target]);
  const ids = [...new Set([...strongest, ...order])].slice(0, MOST_DRAWN);
  const drawn = edges.filter((edge) => ids.includes(edge.source) && ids.includes(edge.target));
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 18, ranksep: 56 });
  for (const id of ids) graph.setNode(id, { ...SIZE });
  for (const edge of drawn) graph.setEdge(edge.source, edge.target, {});
  dagre.layout(graph);
  return {
    nodes: ids.map((id) => ({
      id,
      type: "task",
      position: { x: graph.node(id).x, y: graph.node(id).y },
      data: {},
      ...SIZE,
    })),
    edges: drawn.map(({ source, target, score, heads }) => ({
      id: `${source} ${target}`,
      source,
      target,
      style: {
        stroke: "#f2b544",
        strokeWidth: 1 + 2 * score,
        strokeOpacity: 0.45 + 0.5 * score,
        strokeDasharray: heads.calls ? undefined : "5 4",
      },
      markerEnd: {
        type: MarkerType.ArrowClosed,
        color: "#f2b544",
        width: 18,
        height: 18,
        markerUnits: "userSpaceOnUse",
      },
    })),
  };
}

function TaskNode({ id }: NodeProps) {
  const task = useScene().tasks.get(id);
  const [tone, Icon] = STYLES[task?.state ?? "dropped"];
  return (
    <div className={`node ${tone}`} title={task?.title}>
      <Handle type="target" position={Position.Left} />
      <code>
        <Icon /> {id} <span className="muted clip">{task?.holder}</span>
      </code>
      <div className="clip">{task?.title}</div>
      <Handle type="source" position={Position.Right} />
    </div>
  );
}

const NODES = { task: TaskNode };
