import type { LeftOut as LeftOutFile } from "../api/generated/kernel";
import { ShowMore } from "../ui/ShowMore";

/** The files that are not uploaded, and why. */
export function LeftOut({ files }: { files: LeftOutFile[] }) {
  if (!files.length) return null;
  return (
    <section className="notice warn" aria-label="Left out">
      <div className="stack tight">
        <strong>Left out</strong>
        <ShowMore of={files} step={10}>
          {(shown) =>
            shown.map(({ path, reason }) => (
              <span key={path}>
                <code>{path}</code> ({reason})
              </span>
            ))
          }
        </ShowMore>
      </div>
    </section>
  );
}
