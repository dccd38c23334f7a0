/** A colony's chronicle, laid out as a newspaper. */

import { useEffect, useState } from "react";
import type { Chronicle as Edition } from "../../api/generated/kernel";
import { isExport } from "../../api/http";
import { useGet } from "../../api/queries";
import { usePlayer, useSelect } from "../../scene/context";
import { editions } from "../../scene/exported";
import { number } from "../../scene/format";
import { routes } from "../../scene/source";
import { Loaded } from "../../ui/widgets";

const REPRINT_MS = 2000;
const SOURCES_SHOWN = 4;

/** The edition for the displayed scene. While events flow, refetching is throttled so that it can be read. */
function useEdition() {
  const { store, last, cursor, playing } = usePlayer();
  const { id, seq } = store.scene.colony;
  const [at, setAt] = useState(seq);
  const query = useGet<Edition>(routes.chronicle(id, isExport() ? editions(last).findLast((one) => one <= seq)! : at), {
    fixed: true,
    keep: true,
  });
  const isDue = at !== seq && !query.isFetching;
  const wait = cursor === null || playing ? REPRINT_MS : 0;
  useEffect(() => {
    if (!isDue) return;
    const timer = setTimeout(() => setAt(store.scene.colony.seq), wait);
    return () => clearTimeout(timer);
  }, [isDue, at, wait, store]);
  return query;
}

export function Chronicle() {
  return <Loaded query={useEdition()}>{(edition) => <Paper {...edition} />}</Loaded>;
}

function Paper({ seq, masthead, dateline, headline, lead, sources, stories, quotes, figures }: Edition) {
  return (
    <article className="paper">
      <header>
        <h2>{masthead}</h2>
        <p>
          <span>{dateline}</span> <span>From the log, up to event {number(seq)}</span>
        </p>
      </header>
      <div className="front">
        <h3>{headline}</h3>
        <p>
          {lead} <Sources of={sources} />
        </p>
      </div>
      <dl>
        {figures.map(({ label, value }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <div className="stories">
        {stories.map((story, place) => (
          <section key={place}>
            {story.section !== stories[place - 1]?.section && <h3>{story.section}</h3>}
            <h4>{story.headline}</h4>
            <p>
              <b>{story.when}</b> {story.text} <Sources of={story.sources} />
            </p>
          </section>
        ))}
        {quotes.map((quote, place) => (
          <section key={quote.seq}>
            {!place && <h3>In their own words</h3>}
            <blockquote>{quote.text}</blockquote>
            <p>
              <b>{quote.speaker}</b> {quote.context} <Sources of={[quote.seq]} />
            </p>
          </section>
        ))}
      </div>
    </article>
  );
}

function Sources({ of }: { of: number[] }) {
  const select = useSelect();
  return of.slice(-SOURCES_SHOWN).map((seq) => (
    <button key={seq} type="button" aria-label={`Event ${seq}`} onClick={() => select({ kind: "event", id: `${seq}` })}>
      {seq}
    </button>
  ));
}
