import { FileDown, Pause, Play, Radio, SkipForward } from "lucide-react";
import { isExport, save } from "../../api/http";
import { useAction } from "../../api/queries";
import { usePlayer } from "../../scene/context";
import { exportRun } from "../../scene/exported";
import { clock, number } from "../../scene/format";
import { Button, Problem } from "../../ui/widgets";

const SPEEDS = [1, 4, 16, 64];

export function Timeline() {
  const player = usePlayer();
  const { colony } = player.store.scene;
  const { ended } = player.present.scene.colony;
  const { last, cursor, playing } = player;
  const points = [...player.present.scene.points.values()];
  const gains = points.filter(
    (point, place) => point.passing > (points[place - 1]?.passing ?? Infinity) && points[place - 1]!.regret !== null,
  );
  const share = (seq: number) => `${((seq - 1) / Math.max(1, last - 1)) * 100}%`;
  const keep = useAction(async () => save(await exportRun(player), `anthill-${colony.id}.html`));
  return (
    <section className="timeline" aria-label="Timeline">
      <Button
        icon={playing ? Pause : Play}
        label={playing ? "Pause the replay" : "Replay"}
        onClick={() => (playing ? player.pause() : player.play())}
      />
      <select
        aria-label="Replay speed"
        value={player.speed}
        onChange={(event) => player.setSpeed(Number(event.target.value))}
      >
        {SPEEDS.map((speed) => (
          <option key={speed} value={speed}>
            {speed}×
          </option>
        ))}
      </select>
      <div className="track">
        <div aria-hidden>
          <span style={{ width: share(cursor ?? last) }} />
          {gains.map(({ seq }) => (
            <i key={seq} style={{ left: share(seq) }} />
          ))}
        </div>
        <input
          type="range"
          aria-label="Rewind"
          aria-valuetext={`Event ${cursor ?? last} of ${last}`}
          min={1}
          max={last}
          value={cursor ?? last}
          onChange={(event) => player.seek(event.target.valueAsNumber)}
        />
      </div>
      <span className="moment">
        {clock(colony.ts - (colony.started ?? colony.ts))}{" "}
        <span className="muted">
          · {number(colony.seq)}/{number(last)}
        </span>
      </span>
      <Button
        icon={ended ? SkipForward : Radio}
        aria-pressed={cursor === null}
        onClick={() => cursor !== null && player.toPresent()}
      >
        {ended || isExport() ? "End" : "Live"}
      </Button>
      {!isExport() && (
        <Button
          icon={FileDown}
          label="Export this run as one HTML file"
          busy={keep.isPending}
          onClick={() => keep.mutate()}
        />
      )}
      <Problem error={player.error ?? keep.error} />
    </section>
  );
}
