import { BookOpen, LocateFixed, Map as MapIcon, Minus, MonitorOff, Plus } from "lucide-react";
import { type KeyboardEvent, use, useEffect, useEffectEvent, useRef, useState } from "react";
import { PlayerContext, SelectedContext, useSelect } from "../scene/context";
import { Button, Empty } from "../ui/parts";
import type { Diorama, Setting } from "./setting";
import { openShow, type Show } from "./show";

/** Narrower than this, the minimap starts folded away. */
const ROOMY = 720;
const NO_WEBGL = "This browser has no WebGL 2. Turning on hardware acceleration in its settings may help.";
const LOST = "The browser took the graphics back, perhaps because the GPU is short of memory.";

export function Farm<Drawn extends Diorama>({ setting }: { setting: Setting<Drawn> }) {
  const [trouble, setTrouble] = useState<string | null>(null);
  if (trouble === null) return <Picture setting={setting} onTrouble={setTrouble} />;
  return (
    <section className="farm farm-trouble" aria-label="The farm">
      <Empty icon={MonitorOff} title="The farm cannot be drawn">
        <p role="status">{trouble} The panels still show everything that the colony does.</p>
        <Button onClick={() => setTrouble(null)}>Try again</Button>
      </Empty>
    </section>
  );
}

function Picture<Drawn extends Diorama>({
  setting,
  onTrouble,
}: {
  setting: Setting<Drawn>;
  onTrouble: (why: string) => void;
}) {
  const { Legend, Badges, Minimap } = setting;
  const { stage } = use(PlayerContext);
  const selected = use(SelectedContext);
  const view = useRef<HTMLDivElement>(null);
  const labels = useRef<HTMLDivElement>(null);
  const [show, setShow] = useState<Show<Drawn> | null>(null);
  const [map, setMap] = useState(false);
  const [legend, setLegend] = useState(false);
  const select = useEffectEvent(useSelect());

  useEffect(() => {
    // A canvas of its own each time, since one whose context was given up cannot have another.
    const canvas = view.current!.appendChild(document.createElement("canvas"));
    const closing = new AbortController();
    const { signal } = closing;
    const giveUp = (why: string) => signal.aborted || onTrouble(why);
    canvas.addEventListener("webglcontextlost", () => giveUp(LOST));
    setMap(view.current!.clientWidth >= ROOMY);
    openShow(
      setting,
      stage,
      { canvas, labels: labels.current!, onSelect: (selection) => select(selection) },
      signal,
    ).then(
      (opened) => (opened ? setShow(opened) : giveUp(NO_WEBGL)),
      (error: Error) => giveUp(`Drawing failed (${error.message}).`),
    );
    return () => {
      closing.abort();
      canvas.remove();
      setShow(null);
    };
  }, [setting, stage, onTrouble]);

  useEffect(() => show?.select(selected), [show, selected]);

  const press = (event: KeyboardEvent) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && show?.lens.press(event.key)) event.preventDefault();
  };

  return (
    <section className="farm" aria-label="The farm">
      <div
        ref={view}
        className="farm-view"
        role="application"
        aria-label={`${setting.name}. Arrow keys pan, plus and minus zoom, and 0 goes back to the start.`}
        tabIndex={0}
        onKeyDown={press}
      />
      <div ref={labels} className="farm-labels" aria-hidden />
      {show && (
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
              {map && <Minimap show={show} />}
              <Button icon={MapIcon} label="Minimap" aria-pressed={map} onClick={() => setMap(!map)} />
            </div>
          )}
          <div className="farm-zoom">
            <Button icon={Plus} label="Zoom in" data-repeatable onClick={() => show.lens.press("+")} />
            <Button icon={Minus} label="Zoom out" data-repeatable onClick={() => show.lens.press("-")} />
            <Button icon={LocateFixed} label="Reset the view" onClick={() => show.lens.home()} />
          </div>
        </>
      )}
    </section>
  );
}
