import { BookText, ListTree, Trash2 } from "lucide-react";
import { useState } from "react";
import { useCaller } from "../../api/caller";
import type { Document, DocumentUploaded } from "../../api/generated/kernel";
import { type Paged, path, send } from "../../api/http";
import { useAction, useGet } from "../../api/queries";
import { useScene } from "../../scene/context";
import { count, number } from "../../scene/format";
import { Badge, Button, Card, Empty, Loaded, Problem } from "../../ui/widgets";
import { Passages, Search } from "./Passages";
import { Upload } from "./Upload";

const MOST_DOCUMENTS = 100;
const KINDS = { markdown: "Markdown", code: "Code", text: "Text", pdf: "PDF" };

/** The colony's current documents, even during a rewind. */
export function Documents() {
  const { id, status } = useScene().colony;
  const mayChange = useCaller().may("operate") && ["created", "queued", "running", "paused"].includes(status);
  const route = path`/colonies/${id}/documents`;
  const held = useGet<Paged<Document>>(`${route}?limit=${MOST_DOCUMENTS}`);
  const [open, setOpen] = useState<string | null>(null);
  const remove = useAction((documentId: string) => send("DELETE", route + path`/${documentId}`));

  async function add(file: File) {
    const added = await send<DocumentUploaded>("POST", route + path`?filename=${file.name}`, file);
    const done = `${added.replaced ? "Replaced" : "Added"} ${added.filename}: ${count(added.passages, "passage")}.`;
    return added.detail ? { text: `${done} It is not indexed yet. ${added.detail}`, warns: true } : { text: done };
  }

  return (
    <div className="stack">
      {mayChange && (
        <Upload
          label="Add documents"
          hint="Markdown, text, code or PDF, of 16 MiB at most. The passages nearest to a task go into its prompts."
          send={add}
        />
      )}
      <Problem error={remove.error} />
      <Loaded query={held}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={BookText} title="No documents">
              A colony that has not ended can be given a specification, a manual or code to work from.
            </Empty>
          ) : (
            <>
              <Card title="Its documents">
                <ul className="stack" aria-label="Documents">
                  {items.map(({ document_id, filename, kind, passages, pages_without_text }) => (
                    <li key={document_id} className="stack tight">
                      <div className="row spread">
                        <div className="row">
                          <strong className="prose">{filename}</strong>
                          <Badge>{KINDS[kind]}</Badge>
                          <span className="muted">{count(passages, "passage")}</span>
                        </div>
                        <div className="row">
                          <Button
                            icon={ListTree}
                            kind="quiet"
                            label={`Passages of ${filename}`}
                            aria-expanded={open === document_id}
                            onClick={() => setOpen(open === document_id ? null : document_id)}
                          />
                          {mayChange && (
                            <Button
                              icon={Trash2}
                              kind="quiet"
                              label={`Remove ${filename}`}
                              busy={remove.isPending && remove.variables === document_id}
                              onClick={() => remove.mutate(document_id)}
                            />
                          )}
                        </div>
                      </div>
                      {pages_without_text.length > 0 && (
                        <small className="muted">Pages with no text: {pages_without_text.map(number).join(", ")}</small>
                      )}
                      {open === document_id && <Passages route={route + path`/${document_id}/passages`} />}
                    </li>
                  ))}
                </ul>
              </Card>
              <Search route={`${route}/search`} />
            </>
          )
        }
      </Loaded>
    </div>
  );
}
