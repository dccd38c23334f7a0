import { FileDiff } from "lucide-react";
import { Prism } from "prism-react-renderer";
import { memo, useMemo, useState } from "react";
import { Decoration, Diff, type FileData, Hunk, parseDiff, tokenize } from "react-diff-view";
import type { WorkspaceDiff } from "../api/generated/kernel";
import { useGet } from "../api/queries";
import { routes } from "../scene/source";
import { languageOf } from "./Code";
import { Empty, Loaded } from "./widgets";

const OPEN_UP_TO = { files: 12, lines: 600 };

export const Changes = memo(function Changes({ id, base, commit }: { id: string; base: string; commit: string }) {
  const diff = useGet<WorkspaceDiff>(routes.diff(id, base, commit), {
    fixed: true,
    keep: true,
  });
  const patch = diff.data?.patch;
  const files = useMemo(() => (patch ? parseDiff(patch) : []), [patch]);
  return (
    <Loaded query={diff}>
      {({ truncated }) => (
        <div className="stack">
          {files.map((file, place) => (
            <File key={file.newPath + file.oldPath} file={file} early={place < OPEN_UP_TO.files} />
          ))}
          {truncated && <p className="notice warn">The rest is too large to show. Download the patch to read it.</p>}
          {!files.length && !truncated && (
            <Empty icon={FileDiff} title="Nothing has changed">
              Work shows here once it has passed the gate.
            </Empty>
          )}
        </div>
      )}
    </Loaded>
  );
});

function File({ file, early }: { file: FileData; early: boolean }) {
  const path = (file.type === "delete" ? file.oldPath : file.newPath).replace(/\t$/, ""); // git appends a tab to a name with a space
  const lines = file.hunks.flatMap((hunk) => hunk.changes);
  const [open, setOpen] = useState(early && lines.length <= OPEN_UP_TO.lines);
  return (
    <details className="changed-file" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{path}</code>
        <span className="good">+{lines.filter((line) => line.type === "insert").length}</span>
        <span className="bad">−{lines.filter((line) => line.type === "delete").length}</span>
      </summary>
      {open && <Lines file={file} path={path} />}
    </details>
  );
}

interface Node {
  type: string;
  value?: string;
  properties?: { className: string[] };
  children?: Node[];
}

/** Prism's tokens, as the tree that the diff's tokenizer takes. */
function nodes(stream: Prism.TokenStream): Node[] {
  if (typeof stream === "string") return [{ type: "text", value: stream }];
  if (Array.isArray(stream)) return stream.flatMap(nodes);
  return [{ type: "element", properties: { className: ["token", stream.type] }, children: nodes(stream.content) }];
}

const refractor = {
  highlight: (text: string, language: string) => nodes(Prism.tokenize(text, Prism.languages[language] ?? {})),
};

function Lines({ file, path }: { file: FileData; path: string }) {
  const tokens = useMemo(
    () => tokenize(file.hunks, { highlight: true, refractor, language: languageOf(path) }),
    [file, path],
  );
  if (!file.hunks.length) return <p className="muted">No text changed.</p>;
  return (
    <Diff viewType="unified" diffType={file.type} hunks={file.hunks} tokens={tokens}>
      {(hunks) =>
        hunks.flatMap((hunk, place) => [
          ...(place ? [<Decoration key={`${hunk.content} `}>{hunk.content}</Decoration>] : []),
          <Hunk key={hunk.content} hunk={hunk} />,
        ])
      }
    </Diff>
  );
}
