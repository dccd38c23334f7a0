import { Few } from "../ui/Few";

export interface LeftOutFile {
  path: string;
  reason: string;
}

/** What stays with the user, and why. */
export function LeftOut({ files }: { files: LeftOutFile[] }) {
  if (!files.length) return null;
  return (
    <section className="notice warn" aria-label="Left out">
      <div className="stack tight">
        <strong>Left out</strong>
        <Few of={files} step={10}>
          {(shown) =>
            shown.map(({ path, reason }) => (
              <span key={path}>
                <code>{path}</code> ({reason})
              </span>
            ))
          }
        </Few>
      </div>
    </section>
  );
}
