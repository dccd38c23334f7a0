import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { LeftOut } from "../../panels/LeftOut";
import { count } from "../../scene/format";
import { Field } from "../../ui/widgets";
import { readFolder } from "./folder";

export function useFolder() {
  const given = useRef({ files: [] as File[], include: "" });

  async function read() {
    const { files, include } = given.current;
    if (!files.length) throw new Error("Choose a folder first.");
    return readFolder(
      files,
      include.split("\n").flatMap((line) => line.trim() || []),
    );
  }

  const preview = useMutation({ mutationFn: read });

  function change(part: Partial<typeof given.current>) {
    given.current = { ...given.current, ...part };
    if (given.current.files.length || part.files) preview.mutate();
  }

  return { read, preview, change };
}

export function FolderField({ folder: { preview, change } }: { folder: ReturnType<typeof useFolder> }) {
  const sent = preview.data ? `${count(preview.data.files.size, "file")} will be sent. ` : "";
  return (
    <div className="stack">
      <Field
        label="Folder"
        hint={`${sent}Ignored files, dependencies and files named like secrets stay here. A file with a secret in it is dropped on arrival.`}
      >
        <input
          type="file"
          {...{ webkitdirectory: "" }}
          onChange={(event) => change({ files: [...event.target.files!] })}
        />
      </Field>
      <details>
        <summary className="muted">Send files that would be left out</summary>
        <Field label="Include" hint="A path, a folder or a glob on each line. Ignored files always stay here.">
          <textarea
            rows={2}
            className="mono"
            placeholder="tests/certs/"
            spellCheck={false}
            onChange={(event) => change({ include: event.target.value })}
          />
        </Field>
      </details>
      <LeftOut files={preview.data?.selection.left_out ?? []} />
    </div>
  );
}
