import { FileArchive, FileDiff, GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { download, path, request, save } from "../../api/http";
import { useAction } from "../../api/queries";
import { Button, Problem } from "../../ui/widgets";

/** Downloads of the best commit, even during a rewind. `carriesOn` means that it builds on earlier work or uploads. */
export function Downloads({ id, carriesOn }: { id: string; carriesOn: boolean }) {
  const colony = path`/colonies/${id}`;
  const take = useAction(([, act]: [string, () => Promise<ReactNode>]) => act());
  const button = (name: string, act: () => Promise<ReactNode>) => ({
    busy: take.isPending && take.variables[0] === name,
    onClick: () => take.mutate([name, act]),
    children: name,
  });

  async function branch() {
    await download(`${colony}/results/bundle`, `anthill-${id}.bundle`);
    return (
      <>
        In your repository:{" "}
        <code>
          git fetch anthill-{id}.bundle anthill/{id}:anthill/{id}
        </code>
        . If you uploaded a folder: <code>git clone anthill-{id}.bundle</code>
      </>
    );
  }

  async function patch(since: "origin" | "base", name: string) {
    const file = await (await request(`/api/v1${colony}/results/patch?since=${since}`)).blob();
    if (!file.size) return "No changes, so there is no patch.";
    save(file, name);
    // In a subfolder of a repository, a plain `git apply` skips every file and reports success.
    const isBinary = (await file.text()).includes("\nGIT binary patch\n");
    return (
      <>
        {carriesOn && since === "origin" && "It has the earlier work too; if you have that, take “Its own changes”. "}
        Put it in your folder, and there run:{" "}
        <code>{isBinary ? `git --git-dir=. apply ${name}` : `patch --binary -p1 -i ${name}`}</code>
      </>
    );
  }

  async function zip() {
    await download(`${colony}/workspace/archive`, `anthill-${id}.zip`);
    return null;
  }

  return (
    <>
      <div className="row spread">
        <h2 className="row">
          <GitBranch /> anthill/{id}
        </h2>
        <div className="row" role="group" aria-label="Download the best work so far">
          <Button icon={GitBranch} {...button("Branch", branch)} />
          <Button icon={FileDiff} {...button("Patch", () => patch("origin", `anthill-${id}.patch`))} />
          {carriesOn && (
            <Button icon={FileDiff} {...button("Its own changes", () => patch("base", `anthill-${id}-own.patch`))} />
          )}
          <Button icon={FileArchive} {...button("ZIP", zip)} />
        </div>
      </div>
      <Problem error={take.error} />
      {take.data && (
        <p className="notice good" role="status">
          <span>{take.data}</span>
        </p>
      )}
    </>
  );
}
