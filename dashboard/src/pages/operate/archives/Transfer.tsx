import { Download, Upload } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import type { Imported } from "../../../api/generated/kernel";
import { path } from "../../../api/http";
import { useAction } from "../../../api/queries";
import { FormModal } from "../../../ui/FormModal";
import { Button, Field } from "../../../ui/widgets";
import { saveArchive, sendArchive } from "./files";

export function ExportButton({ id }: { id: string }) {
  const [asking, setAsking] = useState(false);
  const save = useAction((_: FormData) => saveArchive(path`/colonies/${id}/export`, `${id}.anthill`));
  return (
    <>
      <Button icon={Download} onClick={() => setAsking(true)}>
        Save colony
      </Button>
      {asking && (
        <FormModal
          title="Save this colony"
          lead="One file with its log, prompts, code and spend, as they are now. Any Anthill can import it."
          verb="Download"
          action={save}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

export function ImportButton() {
  const [, go] = useLocation();
  const [asking, setAsking] = useState(false);
  const bring = useAction(async (form: FormData) => {
    const id = String(form.get("id")).trim();
    const route = id ? path`/colonies/import?new_id=${id}` : "/colonies/import";
    const { colony_id } = await sendArchive<Imported>("export", route, form);
    go(path`/colonies/${colony_id}`);
  });
  return (
    <>
      <Button icon={Upload} onClick={() => setAsking(true)}>
        Import colony
      </Button>
      {asking && (
        <FormModal
          title="Import a colony"
          lead="It becomes yours, and does nothing until you start, extend or reuse it. Its results are not checked again."
          verb="Import"
          action={bring}
          onClose={() => setAsking(false)}
        >
          <Field label="Exported file" hint="From “Save colony”, or from anthill export.">
            <input type="file" name="file" required />
          </Field>
          <Field label="New id" hint="Leave it empty to keep the one that it had.">
            <input name="id" maxLength={64} autoComplete="off" />
          </Field>
        </FormModal>
      )}
    </>
  );
}
