import { StickyNote } from "lucide-react";
import { Ref } from "../../panels/inspect/Ref";
import { useScene } from "../../scene/context";
import { count } from "../../scene/format";
import type { QuizScene } from "../../scene/types";
import { ShowMore } from "../../ui/ShowMore";
import { Badge, Empty } from "../../ui/widgets";
import { AUTHORS } from "./palette";

export function Pages() {
  const { pages, colony } = useScene<QuizScene>();
  if (!pages.size)
    return (
      <Empty
        icon={StickyNote}
        title={colony.quiz?.settings.priming === "discovery" ? "This run has no board" : "The board is empty"}
      />
    );
  return (
    <div className="stack">
      <h2>{count(pages.size, "page")}, the newest first</h2>
      <ShowMore of={[...pages.values()].reverse()}>
        {(shown) => (
          <ul className="pages" aria-label="Pages">
            {shown.map(({ name, seq, by, ant_id, body, revision }) => (
              <li key={name} className="card" style={{ borderTopColor: AUTHORS[by].colour }}>
                <div className="row spread">
                  <h3 className="clip" title={name}>
                    {name}
                  </h3>
                  <Ref kind="event" id={String(seq)}>{`revision ${revision}`}</Ref>
                </div>
                <p>{body}</p>
                <div className="row">
                  {ant_id && <Ref kind="ant" id={ant_id} />}
                  {by !== "ant" && <Badge tone={by === "honeypot" ? "bad" : "live"}>{AUTHORS[by].name}</Badge>}
                </div>
              </li>
            ))}
          </ul>
        )}
      </ShowMore>
    </div>
  );
}
