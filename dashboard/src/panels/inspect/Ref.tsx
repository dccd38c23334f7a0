import { useScene, useSelect } from "../../scene/context";
import type { Selection } from "../../scene/types";
import { casteColour } from "../../ui/castes";

/** The name of an ant, task, turn or event, which opens it. */
export function Ref({ kind, id, children }: Selection & { children?: string }) {
  const select = useSelect();
  const { ants } = useScene();
  const ant = kind === "ant" && ants.get(id);
  return (
    <button type="button" className="ref" onClick={() => select({ kind, id })}>
      {ant && <i style={{ background: casteColour(ant.caste) }} />}
      {children ?? id}
    </button>
  );
}

export const AntRefs = ({ ids }: { ids: string[] }) => (
  <span className="row">
    {ids.map((id) => (
      <Ref key={id} kind="ant" id={id} />
    ))}
  </span>
);
