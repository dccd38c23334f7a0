import { useEffect, useRef, useState } from "react";
import { CELLS, HALF, MOUND, sectorOf, SECTORS } from "../../../farm/layout";
import type { MinimapSource } from "../../../farm/setting";
import { count } from "../../../scene/format";
import type { MeadowDiorama } from "./meadowDiorama";

type MeadowShow = MinimapSource<MeadowDiorama>;

const [WIDTH, HEIGHT, DENSITY] = [172, 104, 2];
/** Pixels to a step along x or z: across, and down. */
const [ACROSS, DOWN] = [0.74, 0.42];
const DOTS: Record<string, string> = { open: "#ff5040", passed: "#ffb52e", building: "#ffb52e", closed: "#9c9b9c" };

const blank = () => SECTORS.map(() => ({ ants: 0, open: 0, solved: 0 }));

function survey({ diorama }: MeadowShow) {
  const figures = blank();
  for (const walker of diorama.herd.walkers.values())
    if (walker.ant.state !== "dead") figures[sectorOf(walker)]!.ants++;
  for (const site of diorama.sites.all) {
    if (["open", "passed", "building"].includes(site.shape)) figures[sectorOf(site)]!.open++;
    if (["solved", "built"].includes(site.shape)) figures[sectorOf(site)]!.solved++;
  }
  return figures;
}

function terrain({ diorama: { land } }: MeadowShow): OffscreenCanvas {
  const [canvas, image] = [new OffscreenCanvas(CELLS, CELLS), new ImageData(CELLS, CELLS)];
  const pixels = new DataView(image.data.buffer);
  land.cells.forEach(({ colour }, index) => pixels.setUint32(index * 4, colour * 256 + 170));
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

function draw(pen: CanvasRenderingContext2D, ground: OffscreenCanvas, { diorama, lens }: MeadowShow): void {
  const dot = (x: number, z: number, size: number, colour: string) => {
    pen.fillStyle = colour;
    pen.fillRect(x - size / 2, z - size / 2, size, size);
  };
  pen.reset();
  pen.setTransform(DENSITY, 0, 0, DENSITY, (WIDTH * DENSITY) / 2, (HEIGHT * DENSITY) / 2);
  pen.save();
  pen.transform(ACROSS, DOWN, -ACROSS, DOWN, 0, 0);
  pen.drawImage(ground, -HALF, -HALF);
  pen.rect(-HALF, -HALF, CELLS, CELLS);
  dot(MOUND.x, MOUND.z, 16, "#9a5a34");
  const { sites, herd } = diorama;
  for (const { x, z, shape } of sites.all) dot(x, z, 8 * sites.size, DOTS[shape] ?? "#7dffb5");
  for (const { x, z } of herd.walkers.values()) dot(x, z, 4.5 * herd.size, "#1d1410");
  pen.restore();
  const { x, y } = lens.project(0, 0, 0);
  const across = (2 * ACROSS * HALF) / (lens.project(HALF, 0, -HALF).x - x);
  const down = (2 * DOWN * HALF) / (lens.project(HALF, 0, HALF).y - y);
  pen.clip();
  pen.strokeStyle = "#f3ebdd";
  pen.strokeRect(-x * across, -y * down, lens.width * across, lens.height * down);
}

export function Minimap({ show }: { show: MeadowShow }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [figures, setFigures] = useState(blank);
  useEffect(() => {
    const [pen, ground] = [canvas.current?.getContext("2d", { willReadFrequently: true }), terrain(show)];
    let seen = 0;
    const refresh = () => {
      if (seen === show.version) return;
      seen = show.version;
      setFigures(survey(show));
      if (pen) draw(pen, ground, show);
    };
    refresh();
    const timer = setInterval(refresh, 400);
    return () => clearInterval(timer);
  }, [show]);
  return (
    <div className="farm-map farm-pane" role="group" aria-label="Minimap" style={{ width: WIDTH, height: HEIGHT }}>
      <canvas ref={canvas} width={WIDTH * DENSITY} height={HEIGHT * DENSITY} aria-hidden />
      {SECTORS.map((sector, number) => {
        const { ants, open, solved } = figures[number]!;
        const visit = () => show.lens.visit(sector, Math.max(show.lens.camera.zoom, show.lens.width / 76));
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
