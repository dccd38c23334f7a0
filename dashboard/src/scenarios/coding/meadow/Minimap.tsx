import { useEffect, useRef, useState } from "react";
import { GRID_SIZE, HALF, MOUND, sectorOf, SECTORS } from "../../../farm/layout";
import type { MinimapSource } from "../../../farm/spec";
import { count } from "../../../scene/format";
import type { Meadow3D } from "./meadow3d";

type MeadowSource = MinimapSource<Meadow3D>;

const [WIDTH, HEIGHT, DENSITY] = [172, 104, 2];
/** Pixels to a step along x or z: across, and down. */
const [ACROSS, DOWN] = [0.74, 0.42];
const DOTS: Record<string, string> = { open: "#ff5040", passed: "#ffb52e", building: "#ffb52e", closed: "#9c9b9c" };

const blank = () => SECTORS.map(() => ({ ants: 0, open: 0, solved: 0 }));

function survey({ scene3d }: MeadowSource) {
  const figures = blank();
  for (const walker of scene3d.crowd.walkers.values())
    if (walker.ant.state !== "dead") figures[sectorOf(walker)]!.ants++;
  for (const site of scene3d.sites.all) {
    if (["open", "passed", "building"].includes(site.shape)) figures[sectorOf(site)]!.open++;
    if (["solved", "built"].includes(site.shape)) figures[sectorOf(site)]!.solved++;
  }
  return figures;
}

function terrain({ scene3d: { land } }: MeadowSource): OffscreenCanvas {
  const [canvas, image] = [new OffscreenCanvas(GRID_SIZE, GRID_SIZE), new ImageData(GRID_SIZE, GRID_SIZE)];
  const pixels = new DataView(image.data.buffer);
  land.tiles.forEach(({ colour }, index) => pixels.setUint32(index * 4, colour * 256 + 170));
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

function draw(context: CanvasRenderingContext2D, ground: OffscreenCanvas, { scene3d, viewport }: MeadowSource): void {
  const dot = (x: number, z: number, size: number, colour: string) => {
    context.fillStyle = colour;
    context.fillRect(x - size / 2, z - size / 2, size, size);
  };
  context.reset();
  context.setTransform(DENSITY, 0, 0, DENSITY, (WIDTH * DENSITY) / 2, (HEIGHT * DENSITY) / 2);
  context.save();
  context.transform(ACROSS, DOWN, -ACROSS, DOWN, 0, 0);
  context.drawImage(ground, -HALF, -HALF);
  context.rect(-HALF, -HALF, GRID_SIZE, GRID_SIZE);
  dot(MOUND.x, MOUND.z, 16, "#9a5a34");
  const { sites, crowd } = scene3d;
  for (const { x, z, shape } of sites.all) dot(x, z, 8 * sites.size, DOTS[shape] ?? "#7dffb5");
  for (const { x, z } of crowd.walkers.values()) dot(x, z, 4.5 * crowd.size, "#1d1410");
  context.restore();
  const { x, y } = viewport.project(0, 0, 0);
  const across = (2 * ACROSS * HALF) / (viewport.project(HALF, 0, -HALF).x - x);
  const down = (2 * DOWN * HALF) / (viewport.project(HALF, 0, HALF).y - y);
  context.clip();
  context.strokeStyle = "#f3ebdd";
  context.strokeRect(-x * across, -y * down, viewport.width * across, viewport.height * down);
}

export function Minimap({ loop }: { loop: MeadowSource }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [figures, setFigures] = useState(blank);
  useEffect(() => {
    const [context, ground] = [canvas.current?.getContext("2d", { willReadFrequently: true }), terrain(loop)];
    let seen = 0;
    const refresh = () => {
      if (seen === loop.version) return;
      seen = loop.version;
      setFigures(survey(loop));
      if (context) draw(context, ground, loop);
    };
    refresh();
    const timer = setInterval(refresh, 400);
    return () => clearInterval(timer);
  }, [loop]);
  return (
    <div className="farm-map farm-pane" role="group" aria-label="Minimap" style={{ width: WIDTH, height: HEIGHT }}>
      <canvas ref={canvas} width={WIDTH * DENSITY} height={HEIGHT * DENSITY} aria-hidden />
      {SECTORS.map((sector, number) => {
        const { ants, open, solved } = figures[number]!;
        const visit = () => loop.viewport.visit(sector, Math.max(loop.viewport.camera.zoom, loop.viewport.width / 76));
        return (
          <button key={sector.name} type="button" title={`Go to the ${sector.name.toLowerCase()}`} onClick={visit}>
            <span className="unseen">{sector.name}: </span>
            <b>{count(ants, "ant")}</b>
            <span>
              <span className="farm-open">{open}</span> <span className="unseen">open, </span>
              <span className="farm-solved">{solved}</span> <span className="unseen">solved</span>
            </span>
          </button>
        );
      })}
    </div>
  );
}
