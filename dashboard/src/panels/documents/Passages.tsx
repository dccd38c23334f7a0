import { Search as SearchIcon } from "lucide-react";
import { useState } from "react";
import type { FoundPassage, FoundPassages, Passage } from "../../api/generated/kernel";
import { type Paged, path } from "../../api/http";
import { useGet } from "../../api/queries";
import { useScene } from "../../scene/context";
import { number } from "../../scene/format";
import { Verbatim } from "../../ui/Code";
import { Badge, Button, Card, Field, Loaded } from "../../ui/widgets";

const PAGE = 10;
const FOUND = 5;

/** One document's passages, in order. */
export function Passages({ route }: { route: string }) {
  const [offset, setOffset] = useState(0);
  const page = useGet<Paged<Passage>>(`${route}?limit=${PAGE}&offset=${offset}`, { keep: true });
  return (
    <Loaded query={page}>
      {({ items, total }) => (
        <>
          <Quoted label="Passages" passages={items} />
          {(total > PAGE || offset > 0) && (
            <div className="row">
              <Button disabled={offset === 0} onClick={() => setOffset(offset - PAGE)}>
                Earlier passages
              </Button>
              <span className="muted">
                {number(offset + 1)} to {number(offset + items.length)} of {number(total)}
              </span>
              <Button disabled={offset + PAGE >= total} onClick={() => setOffset(offset + PAGE)}>
                Later passages
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

export function Search({ route }: { route: string }) {
  const tasks = [...useScene().tasks];
  const [words, setWords] = useState("");
  const [task, setTask] = useState("");
  const [asked, setAsked] = useState<string | null>(null);
  const found = useGet<FoundPassages>(asked);

  function search() {
    const about = task ? path`&task_id=${task}` : words.trim() && path`&query=${words.trim()}`;
    const wanted = `${route}?limit=${FOUND}${about}`;
    if (wanted === asked) void found.refetch();
    setAsked(wanted);
  }

  return (
    <Card title="Try a search">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          search();
        }}
      >
        <div className="columns">
          <Field label="Words to look for" hint="With none, the goal is used.">
            <input
              type="search"
              maxLength={2000}
              disabled={!!task}
              value={words}
              onChange={(event) => setWords(event.target.value)}
            />
          </Field>
          {tasks.length > 0 && (
            <Field label="Or what a task would get">
              <select value={task} onChange={(event) => setTask(event.target.value)}>
                <option value="">No task</option>
                {tasks.map(([id, { title }]) => (
                  <option key={id} value={id}>
                    {id}: {title}
                  </option>
                ))}
              </select>
            </Field>
          )}
        </div>
        <div className="row">
          <Button type="submit" icon={SearchIcon} busy={found.isFetching}>
            Search
          </Button>
        </div>
        {asked && (
          <Loaded query={found}>
            {({ items, query }) => (
              <>
                <p className="muted prose">Compared with: {query}</p>
                <Quoted label="Passages found" passages={items} />
              </>
            )}
          </Loaded>
        )}
      </form>
    </Card>
  );
}

function Quoted({ label, passages }: { label: string; passages: (Passage & Partial<FoundPassage>)[] }) {
  return (
    <ul className="stack" aria-label={label}>
      {passages.map(({ source, text, similarity, shown }, place) => (
        <li key={place} className="stack tight">
          <div className="row">
            <small className="prose">{source}</small>
            {similarity !== undefined && <Badge>Similarity {similarity.toFixed(2)}</Badge>}
            {shown && <Badge tone="good">A prompt would get it</Badge>}
          </div>
          <Verbatim label={source} text={text} />
        </li>
      ))}
    </ul>
  );
}
