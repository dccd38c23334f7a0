/** Episodes, facts and decisions, which the kernel computes from the whole log. A rewind does not affect them. */

import { type ReactNode, useState } from "react";
import type { Decision, Episode, Fact } from "../../api/generated/kernel";
import { type Paged, path } from "../../api/http";
import { useGet } from "../../api/queries";
import { usePlayer } from "../../scene/context";
import { words } from "../../scene/format";
import { Pager } from "../../ui/Pager";
import { Tabs } from "../../ui/Tabs";
import { Card, Loaded } from "../../ui/widgets";
import { Ref } from "../inspect/Ref";

const PAGE = 10;

const decision = ({ seq, task_id, order, reason }: Decision): Row => [
  seq,
  `${words(order)}, for ${task_id}. ${reason}`,
];
const episode = ({ seq, summary }: Episode): Row => [seq, summary];
const fact = ({ valid_from, valid_to, subject, predicate, object_ }: Fact): Row => [
  valid_from,
  <>
    {subject} <span className="muted">{predicate.replace("_", " ")}</span> {object_}
    {valid_to && <span className="muted"> (until event {valid_to})</span>}
  </>,
];

/** The source event, and the row's text. */
type Row = [number, ReactNode];

export function Records() {
  const [tab, setTab] = useState<string>();
  return (
    <Card title="Records">
      <Tabs
        label="Records"
        chosen={tab}
        onChoose={setTab}
        tabs={[
          {
            name: "Episodes",
            content: <Rows route="episodes" row={episode} none="Each task and judged attempt becomes one." />,
          },
          {
            name: "Knowledge graph",
            content: <Rows route="tkg" row={fact} none="Facts are taken from checks and merges." />,
          },
          {
            name: "Decisions",
            content: (
              <Rows
                route="decisions"
                row={decision}
                none="Governance and councils order a task that goes nowhere to change course."
              />
            ),
          },
        ]}
      />
    </Card>
  );
}

function Rows<T>({ route, row, none }: { route: string; row: (item: T) => Row; none: string }) {
  const { id, ended } = usePlayer().present.scene.colony;
  const [offset, setOffset] = useState(0);
  const page = useGet<Paged<T>>(path`/colonies/${id}/${route}?limit=${PAGE}&offset=${offset}`, {
    keep: true,
    every: ended ? undefined : 10_000,
  });
  return (
    <Loaded query={page}>
      {({ items, total }) => (
        <div className="stack tight">
          {!total && <p className="muted">None yet. {none}</p>}
          {items.map(row).map(([seq, text], place) => (
            <p key={place} className="prose">
              <Ref kind="event" id={String(seq)}>{`event ${seq}`}</Ref> {text}
            </p>
          ))}
          <Pager offset={offset} size={PAGE} total={total} onMove={setOffset} />
        </div>
      )}
    </Loaded>
  );
}
