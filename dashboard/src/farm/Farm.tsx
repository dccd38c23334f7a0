import { BookOpen, LocateFixed, Map as MapIcon, Minus, MonitorOff, Plus } from "lucide-react";
import { type KeyboardEvent, use, useEffect, useEffectEvent, useRef, useState } from "react";
import { PlayerContext, SelectedContext, useSelect } from "../scene/context";
import { Button, Empty } from "../ui/widgets";
import { type RenderLoop, startRenderLoop } from "./renderLoop";
import type { FarmSpec, Scene3D } from "./spec";

/** Narrower than this, the minimap starts folded away. */
const MINIMAP_MIN_WIDTH = 720;
const NO_WEBGL = "This browser has no WebGL 2. Turning on hardware acceleration in its settings may help.";
const LOST = "The browser took the graphics back, perhaps because the GPU is short of memory.";

export function Farm<Drawn extends Scene3D>({ spec }: { spec: FarmSpec<Drawn> }) {
  const [failure, setFailure] = useState<string | null>(null);
  if (failure === null) return <Canvas spec={spec} onFailure={setFailure} />;
  return (
    <section className="farm farm-trouble" aria-label="The farm">
      <Empty icon={MonitorOff} title="The farm cannot be drawn">
        <p role="status">{failure} The panels still show everything that the colony does.</p>
        <Button onClick={() => setFailure(null)}>Try again</Button>
      </Empty>
    </section>
  );
}

function Canvas<Drawn extends Scene3D>({
  spec,
  onFailure,
}: {
  spec: FarmSpec<Drawn>;
  onFailure: (why: string) => void;
}) {
  const { Legend, Badges, Minimap } = spec;
  const { store } = use(PlayerContext);
  const selected = use(SelectedContext);
  const view = useRef<HTMLDivElement>(null);
  const labels = useRef<HTMLDivElement>(null);
  const [loop, setLoop] = useState<RenderLoop<Drawn> | null>(null);
  const [map, setMap] = useState(false);
  const [legend, setLegend] = useState(false);
  const select = useEffectEvent(useSelect());

  useEffect(() => {
    // A new canvas each time, since one that lost its WebGL context cannot get another.
    const canvas = view.current!.appendChild(document.createElement("canvas"));
    const closing = new AbortController();
    const { signal } = closing;
    const giveUp = (why: string) => signal.aborted || onFailure(why);
    canvas.addEventListener("webglcontextlost", () => giveUp(LOST));
    setMap(view.current!.clientWidth >= MINIMAP_MIN_WIDTH);
    startRenderLoop(
      spec,
      store,
      { canvas, labels: labels.current!, onSelect: (selection) => select(selection) },
      signal,
    ).then(
      (opened) => (opened ? setLoop(opened) : giveUp(NO_WEBGL)),
      (error: Error) => giveUp(`Drawing failed (${error.message}).`),
    );
    return () => {
      closing.abort();
      canvas.remove();
      setLoop(null);
    };
  }, [spec, store, onFailure]);

  useEffect(() => loop?.select(selected), [loop, selected]);

  const press = (event: KeyboardEvent) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && loop?.viewport.press(event.key)) event.preventDefault();
  };

  return (
    <section className="farm" aria-label="The farm">
      <div
        ref={view}
        className="farm-view"
        role="application"
        aria-label={`${spec.name}. Arrow keys pan, plus and minus zoom, and 0 goes back to the start.`}
        tabIndex={0}
        onKeyDown={press}
      />
      <div ref={labels} className="farm-labels" aria-hidden />
      {loop && (
        <>
          <div className="farm-corner">
            <div className="row">
              <Button icon={BookOpen} label="Legend" aria-pressed={legend} onClick={() => setLegend(!legend)} />
              {Badges && <Badges />}
            </div>
            {legend && <Legend />}
          </div>
          {Minimap && (
            <div className="farm-corner farm-foot">
              {map && <Minimap loop={loop} />}
              <Button icon={MapIcon} label="Minimap" aria-pressed={map} onClick={() => setMap(!map)} />
            </div>
          )}
          <div className="farm-zoom">
            <Button icon={Plus} label="Zoom in" data-repeatable onClick={() => loop.viewport.press("+")} />
            <Button icon={Minus} label="Zoom out" data-repeatable onClick={() => loop.viewport.press("-")} />
            <Button icon={LocateFixed} label="Reset the view" onClick={() => loop.viewport.home()} />
          </div>
        </>
      )}
    </section>
  );
}
