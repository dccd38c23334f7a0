import { Newspaper } from "lucide-react";
import { use, useEffect, useState } from "react";
import { Link } from "wouter";
import { isExport } from "../../api/http";
import { Activity } from "../../panels/Activity";
import { Inspector } from "../../panels/inspect/Inspector";
import type { View } from "../../panels/scenario";
import { Chronicle } from "../../panels/views/Chronicle";
import { scenarioOf } from "../../scenarios/table";
import { PlayerContext, SelectContext, SelectedContext } from "../../scene/context";
import { Player } from "../../scene/player";
import type { Source } from "../../scene/source";
import type { Selection } from "../../scene/types";
import { Tabs } from "../../ui/Tabs";
import { Button, Loading, Problem } from "../../ui/widgets";
import { Header } from "./Header";
import { Timeline } from "./Timeline";

const CHRONICLE: View = { name: "Chronicle", icon: Newspaper, View: Chronicle };

export function ColonyPage({ source }: { source: Source }) {
  const [loaded, setLoaded] = useState<Player | Error | null>(null);
  const [tries, setTries] = useState(0);

  useEffect(() => {
    const leaving = new AbortController();
    source
      .scene()
      .then((snapshot) => leaving.signal.aborted || setLoaded(new Player(source, snapshot, leaving.signal)), setLoaded);
    return () => leaving.abort();
  }, [source, tries]);

  if (loaded instanceof Player)
    return (
      <PlayerContext value={loaded}>
        <Colony />
      </PlayerContext>
    );
  if (!loaded)
    return (
      <main>
        <Loading />
      </main>
    );
  return (
    <main className="page">
      <h1>This colony cannot be shown</h1>
      <Problem error={loaded} />
      <div className="row">
        <Button onClick={() => setTries(tries + 1)}>Try again</Button>
        <Link href="/">See all colonies</Link>
      </div>
    </main>
  );
}

function Colony() {
  const { store } = use(PlayerContext);
  const [selected, select] = useState<Selection | null>(null);
  const [view, setView] = useState<string>();
  const scenario = scenarioOf(store.scene.colony);
  return (
    <SelectContext value={select}>
      <SelectedContext value={selected}>
        <main className="colony">
          <Header scenario={scenario} onEvidence={() => setView(scenario.evidenceView)} />
          <Tabs
            className="views"
            label="Views"
            chosen={view}
            onChoose={setView}
            tabs={[...scenario.views, CHRONICLE].map(
              ({ View, needsServer, ...tab }) => !(needsServer && isExport()) && { ...tab, content: <View /> },
            )}
          />
          <Timeline />
          <div className="side">
            <div hidden={!!selected}>
              <Activity routine={scenario.routine} />
            </div>
            {selected && <Inspector selected={selected} scenario={scenario} />}
          </div>
        </main>
      </SelectedContext>
    </SelectContext>
  );
}
