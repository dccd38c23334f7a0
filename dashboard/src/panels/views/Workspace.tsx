import { FileCode, FolderGit2 } from "lucide-react";
import { useState } from "react";
import { useCaller } from "../../api/caller";
import type { SourceView, WorkspaceFile, WorkspaceFiles } from "../../api/generated/kernel";
import { isExport, path, send } from "../../api/http";
import { useGet } from "../../api/queries";
import { useScene } from "../../scene/context";
import { count, number } from "../../scene/format";
import { Changes } from "../../ui/Changes";
import { Code } from "../../ui/Code";
import { ShowMore } from "../../ui/ShowMore";
import { Tabs } from "../../ui/Tabs";
import { Empty, Field, Loaded } from "../../ui/widgets";
import { Upload } from "../documents/Upload";
import { CheckOutput } from "../inspect/Bodies";
import { LeftOut } from "../LeftOut";
import { Downloads } from "./Downloads";
import { Evidence } from "./Evidence";

const MOST_FILES = 5000;

export function Workspace() {
  const { id, status, evidence } = useScene().colony;
  return (
    <div className="stack">
      {!isExport() && status === "created" && <AddFiles id={id} />}
      {evidence && <Evidence evidence={evidence} status={status} />}
      <Contents />
    </div>
  );
}

function AddFiles({ id }: { id: string }) {
  const [folder, setFolder] = useState("");
  const mayAdd = useCaller().may("operate");

  async function add(file: File) {
    const place = [...folder.trim().split("/").filter(Boolean), file.name].join("/");
    await send("POST", path`/colonies/${id}/workspace/upload?path=${place}`, file);
    return { text: `Added ${place}.` };
  }

  if (!mayAdd) return null;
  return (
    <div className="columns">
      <Field label="Into the folder" hint="With none, the root.">
        <input value={folder} onChange={(event) => setFolder(event.target.value)} />
      </Field>
      <Upload
        label="Add files"
        hint="Until the colony starts. Each may have 16 MiB, and replaces any at its path."
        send={add}
      />
    </div>
  );
}

function Contents() {
  const { id, base, head, result } = useScene().colony;
  const [tab, setTab] = useState<string>();
  if (!base || !head)
    return (
      <Empty icon={FolderGit2} title="No files yet">
        They show here once the colony has its source.
      </Empty>
    );
  return (
    <div className="stack">
      {!isExport() && <SourceAndDownloads id={id} base={base} />}
      <Tabs
        label="The workspace"
        chosen={tab}
        onChoose={setTab}
        tabs={[
          { name: "Changes", content: <Changes id={id} base={base} commit={head} /> },
          !isExport() && { name: "Files", content: <Files id={id} commit={head} /> },
          !!result && { name: "Latest check", content: <CheckOutput name={result} /> },
        ]}
      />
    </div>
  );
}

function SourceAndDownloads({ id, base }: { id: string; base: string }) {
  const source = useGet<SourceView>(path`/colonies/${id}/source`).data;
  return (
    <>
      <Downloads id={id} carriesOn={!!source?.origin && source.origin !== base} />
      <LeftOut files={source?.left_out ?? []} />
      {!!source?.uncommitted_count && (
        <details>
          <summary className="muted">It got uncommitted changes to {count(source.uncommitted_count, "file")}</summary>
          <p className="mono">{source.uncommitted.join(", ")}</p>
        </details>
      )}
    </>
  );
}

function Files({ id, commit }: { id: string; commit: string }) {
  const [open, setOpen] = useState<string | null>(null);
  const [searched, setSearched] = useState("");
  const listing = useGet<WorkspaceFiles>(path`/colonies/${id}/workspace/files?commit=${commit}&limit=${MOST_FILES}`, {
    fixed: true,
    keep: true,
  });
  return (
    <Loaded query={listing}>
      {({ items, total }) => (
        <div className="files">
          <div className="stack tight">
            <input
              type="search"
              aria-label="Find a file"
              placeholder="Find a file"
              value={searched}
              onChange={(event) => setSearched(event.target.value)}
            />
            <ShowMore
              of={items.filter((file) => file.path.toLowerCase().includes(searched.trim().toLowerCase()))}
              step={100}
            >
              {(shown) => (
                <ul>
                  {shown.map((file) => (
                    <li key={file.path}>
                      <button type="button" aria-current={file.path === open} onClick={() => setOpen(file.path)}>
                        <FileCode /> {file.path}
                      </button>
                    </li>
                  ))}
                </ul>
              )}
            </ShowMore>
            {total > items.length && (
              <small className="muted">
                The first {number(items.length)} of {number(total)}. The ZIP has them all.
              </small>
            )}
          </div>
          <div className="stack">
            {open ? (
              <File key={open} id={id} commit={commit} name={open} />
            ) : (
              <Empty icon={FileCode} title="Choose a file" />
            )}
          </div>
        </div>
      )}
    </Loaded>
  );
}

function File({ id, commit, name }: { id: string; commit: string; name: string }) {
  const file = useGet<WorkspaceFile>(path`/colonies/${id}/workspace/file?commit=${commit}&path=${name}`, {
    fixed: true,
    keep: true,
  });
  return (
    <Loaded query={file}>
      {({ text, size, reason }) =>
        text === null ? (
          <Empty icon={FileCode} title={reason === "binary" ? "This is not text" : "This is too large to show"}>
            It has {number(size)} bytes, and is in the ZIP.
          </Empty>
        ) : (
          <Code path={name} text={text} />
        )
      }
    </Loaded>
  );
}
