import { History } from "lucide-react";
import type { ReactNode } from "react";
import { useCauses, usePlayer } from "../../scene/context";
import { Verbatim } from "../../ui/Code";
import { Button, Loaded } from "../../ui/widgets";
import { LineRow } from "../Activity";
import { Ref } from "./Ref";

export function EventView({ seq, children }: { seq: number; children: ReactNode }) {
  const player = usePlayer();
  const { colony, lines } = player.store.scene;
  return (
    <Loaded query={useCauses(seq)}>
      {([first, ...causes]) => {
        const { event, line } = first!;
        const about = lines.get(String(seq)) ?? line; // only the scene's line says whose candidate it was
        const root = (causes.at(-1) ?? first!).event;
        return (
          <>
            <p className={`notice prose ${line.tone}`}>{line.text}</p>
            <div className="row">
              <Button icon={History} onClick={() => player.seek(seq)}>
                Rewind to here
              </Button>
              {about.turn_id && <Ref kind="turn" id={about.turn_id} />}
              {about.ant_id && <Ref kind="ant" id={about.ant_id} />}
              {about.task_id && <Ref kind="task" id={about.task_id} />}
            </div>
            {children}
            <h3>It happened because</h3>
            <ol className="lines chain" aria-label="Causes">
              {causes.map((cause) => (
                <LineRow key={cause.event.seq} line={cause.line} start={colony.started} />
              ))}
            </ol>
            <p className="muted">
              {root.cause === null ? (
                `${causes.length ? "And that" : "It"} was asked for, by you or a program.`
              ) : (
                <>
                  The chain goes on at <Ref kind="event" id={String(root.cause)}>{`event ${root.cause}`}</Ref>
                </>
              )}
            </p>
            <details>
              <summary className="muted">As the log has it</summary>
              <Verbatim label="The event" text={JSON.stringify(event, null, 2)} />
            </details>
          </>
        );
      }}
    </Loaded>
  );
}
