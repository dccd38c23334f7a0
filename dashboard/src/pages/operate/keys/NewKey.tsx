import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";
import { type Role, ROLES } from "../../../api/caller";
import type { NewKey as CreatedKey } from "../../../api/generated/kernel";
import { send } from "../../../api/http";
import { useAction } from "../../../api/queries";
import { words } from "../../../scene/format";
import { FormModal } from "../../../ui/FormModal";
import { Modal } from "../../../ui/Modal";
import { Button, Field } from "../../../ui/widgets";

export const RIGHTS: Record<Role, string> = {
  view: "reads its owner's colonies",
  operate: "also starts and steers them",
  admin: "everything, for every owner",
};

export function NewKey({ onClose }: { onClose: () => void }) {
  const made = useRef<string | null>(null);
  const [shown, setShown] = useState<string | null>(null);
  const make = useAction(async (form: FormData) => {
    const fields = Object.fromEntries([...form].map(([name, value]) => [name, String(value).trim()]));
    made.current = (await send<CreatedKey>("POST", "/keys", fields)).key;
  });
  if (shown) return <ShownOnce text={shown} onClose={onClose} />;
  return (
    <FormModal
      title="New key"
      lead="For a person or a script. It works in the API, the command line and this page."
      verb="Make the key"
      action={make}
      onClose={() => (made.current ? setShown(made.current) : onClose())}
    >
      <Field label="Name" hint="What it is for.">
        <input name="name" maxLength={100} autoComplete="off" required />
      </Field>
      <Field label="Owner" hint="Letters, digits and _ . @ + -. Keys with the same owner share their colonies.">
        <input name="owner" maxLength={64} pattern="[A-Za-z0-9][\w.@+\-]*" autoComplete="off" required />
      </Field>
      <Field label="Role">
        <select name="role" defaultValue="operate">
          {ROLES.map((role) => (
            <option key={role} value={role}>
              {words(role)}: {RIGHTS[role]}
            </option>
          ))}
        </select>
      </Field>
    </FormModal>
  );
}

function ShownOnce({ text, onClose }: { text: string; onClose: () => void }) {
  const field = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);
  function copy() {
    field.current!.select();
    setCopied(document.execCommand("copy")); // navigator.clipboard is missing on plain HTTP, except on localhost
  }
  return (
    <Modal title="Copy the key now" lead="Anthill keeps only its hash, and cannot show it again." onClose={onClose}>
      <div className="stack">
        <Field label="The key" hint="Set it as LIFE_API_SECRET, send it as a bearer token, or paste it to log in.">
          <input ref={field} className="mono" value={text} readOnly />
        </Field>
        <div className="row end">
          <Button icon={copied ? Check : Copy} onClick={copy}>
            {copied ? "Copied" : "Copy"}
          </Button>
          <Button kind="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </div>
    </Modal>
  );
}
