import { Background, Controls, ReactFlow, type ReactFlowProps } from "@xyflow/react";

/** A graph that can be panned and zoomed, and not edited. */
export const Flow = (drawing: ReactFlowProps) => (
  <div className="graph">
    <ReactFlow
      fitView
      fitViewOptions={{ maxZoom: 1.1, padding: "28px" }}
      minZoom={0.2}
      nodesConnectable={false}
      nodesDraggable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      zoomOnScroll={false}
      preventScrolling={false}
      {...drawing}
    >
      <Background color="#4a4033" />
      <Controls showInteractive={false} />
    </ReactFlow>
  </div>
);
