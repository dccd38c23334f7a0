import { useRef, useState } from "react";
import type { BackendInfo, BackendRequest, Providers } from "../../api/generated/kernel";
import { type Fields, path, send } from "../../api/http";
import { useAction, useGet } from "../../api/queries";
import { Modal } from "../../ui/Modal";
import { Button, Field, Problem } from "../../ui/widgets";
import { providerTitle } from "./api";

interface Props {
  /** Undefined for a new one. */
  backend?: BackendInfo;
  taken: string[];
  onClose: () => void;
}

export function BackendForm({ backend, taken, onClose }: Props) {
  const known = useGet<Providers>("/providers", { fixed: true });
  const providers = known.data?.providers ?? [];
  const [form, setForm] = useState({
    name: backend?.name ?? "",
    provider: backend?.provider ?? "",
    url: backend?.url ?? "",
    allowPaid: Boolean(backend?.paid && backend.allow_paid),
    window: String(backend?.window ?? ""),
    slots: String(backend?.slots ?? ""),
    forgetKey: false,
  });
  const change = (part: Partial<typeof form>) => setForm({ ...form, ...part });
  // The key is never in React's state nor in the mutation: it goes from this input to the request.
  const keyInput = useRef<HTMLInputElement>(null);
  const moved = backend !== undefined && form.url.trim().replace(/\/+$/, "") !== backend.url;

  const save = useAction(async () => {
    if (!backend && taken.includes(form.name))
      throw new Error(`There is a back end ${form.name}. Choose another name.`);
    const key = keyInput.current!.value.trim();
    keyInput.current!.value = "";
    await send("PUT", path`/backends/${form.name}`, {
      provider: form.provider || null,
      url: form.url.trim(),
      allow_paid: form.allowPaid,
      window: Number(form.window) || null,
      slots: Number(form.slots) || null,
      key: key || (form.forgetKey && !moved ? "" : null),
    } satisfies Fields<BackendRequest>).catch((error: Error) => {
      throw key ? new Error(`${error.message} (The key was cleared: enter it again.)`) : error;
    });
    onClose();
  });

  function choose(provider: string) {
    const url = providers.find(({ name }) => name === provider)?.url;
    const isOwnAddress = form.url !== "" && !providers.some((one) => one.url === form.url);
    const isPaid = providers.some(({ name, paid }) => paid && name === provider);
    const isOwnName = backend !== undefined || form.name !== form.provider;
    change({
      provider,
      url: url && (isPaid || !isOwnAddress) ? url : form.url,
      name: isOwnName ? form.name : provider,
      allowPaid: false, // it was given to another service
    });
  }

  const options = (paid: boolean) =>
    providers
      .filter((provider) => provider.paid === paid)
      .map(({ name }) => (
        <option key={name} value={name}>
          {providerTitle(name)}
        </option>
      ));

  return (
    <Modal
      title={backend ? `Edit ${backend.name}` : "Add a back end"}
      lead="Any server with OpenAI's chat API. It is tested as soon as you save."
      onClose={onClose}
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!save.isPending) save.mutate();
        }}
      >
        <div className="columns settings-pair">
          <Field label="Provider">
            <select value={form.provider} onChange={(event) => choose(event.target.value)}>
              <option value="">Recognise it by its address</option>
              <optgroup label="Your own server">{options(false)}</optgroup>
              <optgroup label="Paid service">{options(true)}</optgroup>
            </select>
          </Field>
          {!backend && (
            <Field label="Name" hint="Letters, digits, dots, dashes and underscores.">
              <input
                value={form.name}
                onChange={(event) => change({ name: event.target.value })}
                required
                pattern="[A-Za-z0-9][A-Za-z0-9_.\-]{0,63}"
                placeholder="second-gpu"
                autoComplete="off"
                autoCapitalize="off"
              />
            </Field>
          )}
        </div>
        <Field label="Base URL" hint="As the proxy reaches it. In Compose, your machine is host.docker.internal.">
          <input
            className="mono"
            type="url"
            value={form.url}
            onChange={(event) => change({ url: event.target.value })}
            required
            maxLength={2048}
            placeholder="http://192.168.1.20:8080/v1"
            autoComplete="off"
          />
        </Field>
        <Field label="API key" hint={keyHint(backend, moved)}>
          <input ref={keyInput} type="password" maxLength={4096} autoComplete="off" data-1p-ignore data-lpignore />
        </Field>
        {backend?.key_source === "stored" && !moved && (
          <Check label="Forget the stored key" on={form.forgetKey} onChange={(forgetKey) => change({ forgetKey })} />
        )}
        <Check
          label="Enable it if it is a paid service. Its calls are billed to you."
          on={form.allowPaid}
          onChange={(allowPaid) => change({ allowPaid })}
        />
        <div className="columns settings-pair">
          <Field label="Window" hint="Tokens of prompt and reply in one call.">
            <input
              type="number"
              min={1024}
              max={10_000_000}
              value={form.window}
              onChange={(event) => change({ window: event.target.value })}
              placeholder="As the server reports"
            />
          </Field>
          <Field label="Slots" hint="Calls that it works on at once.">
            <input
              type="number"
              min={1}
              max={1024}
              value={form.slots}
              onChange={(event) => change({ slots: event.target.value })}
              placeholder="As the server reports"
            />
          </Field>
        </div>
        <Problem error={save.error ?? known.error} />
        <div className="row settings-actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" kind="primary" busy={save.isPending}>
            Save and test
          </Button>
        </div>
      </form>
    </Modal>
  );
}

function keyHint(backend: BackendInfo | undefined, moved: boolean): string {
  if (!backend?.key_source) return "Most local servers need none. It is never shown again, nor kept in this browser.";
  if (moved) return "Its key stays with the old address. Enter one for the new address, if that needs one.";
  return "It has a key, which is never shown. Leave this empty to keep it.";
}

function Check({ label, on, onChange }: { label: string; on: boolean; onChange: (on: boolean) => void }) {
  return (
    <label className="settings-check">
      <input type="checkbox" checked={on} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}
