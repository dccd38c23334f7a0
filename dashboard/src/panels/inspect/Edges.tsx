import { ArrowRight } from "lucide-react";
import { useScene } from "../../scene/context";
import { ShowMore } from "../../ui/ShowMore";
import { Ref } from "./Ref";

/** The attention edges into and out of one task, in the latest routing. */
export function Edges({ taskId }: { taskId: string | null }) {
  const edges = useScene().colony.edges.filter((edge) => edge.source === taskId || edge.target === taskId);
  if (!edges.length) return <p className="muted">None. Edges join tasks whose work bears on each other.</p>;
  return (
    <ShowMore of={edges} step={8}>
      {(shown) => (
        <ul className="stack tight">
          {shown.map((edge) => (
            <li key={edge.source + edge.target}>
              <span className="row">
                <Ref kind="task" id={edge.source} /> <ArrowRight aria-label="is heard by" />{" "}
                <Ref kind="task" id={edge.target} /> {edge.score.toFixed(2)}
              </span>
              <small className="muted">{edge.reason}</small>
            </li>
          ))}
        </ul>
      )}
    </ShowMore>
  );
}
