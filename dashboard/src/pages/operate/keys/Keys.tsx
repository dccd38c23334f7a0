import { KeyRound, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useCaller } from "../../../api/caller";
import type { Key } from "../../../api/generated/kernel";
import { type Paged, path, send } from "../../../api/http";
import { useAction, useGet } from "../../../api/queries";
import { date, words } from "../../../scene/format";
import { FormModal } from "../../../ui/FormModal";
import { Pager } from "../../../ui/Pager";
import { Badge, Button, Card, Empty, Facts, Loaded, Loading } from "../../../ui/widgets";
import { NewKey, RIGHTS } from "./NewKey";

const PAGE = 50;

export function Keys() {
  const { role, name, owner, key_id } = useCaller();
  if (!role) return <Loading />;
  if (role === "admin") return <AllKeys own={key_id} />;
  return (
    <Card title="Your key">
      <Facts of={{ Name: name, Owner: owner, Role: `${words(role)}: ${RIGHTS[role]}` }} />
      <p className="muted">Only an admin can list, make and revoke keys.</p>
    </Card>
  );
}

function AllKeys({ own }: { own?: string | null }) {
  const [offset, setOffset] = useState(0);
  const [making, setMaking] = useState(false);
  const [revoking, setRevoking] = useState<Key | null>(null);
  const keys = useGet<Paged<Key>>(`/keys?limit=${PAGE}&offset=${offset}`, { keep: true });
  const revoke = useAction((_: FormData) => send("DELETE", path`/keys/${revoking!.key_id}`));
  return (
    <Card
      title="Keys"
      aside={
        <Button icon={Plus} onClick={() => setMaking(true)}>
          New key
        </Button>
      }
    >
      <Loaded query={keys}>
        {({ items, total }) => (
          <>
            {total ? (
              <Table keys={items} own={own} onRevoke={setRevoking} />
            ) : (
              <Empty icon={KeyRound} title="No keys yet">
                Give each person or script a key in place of the secret. It can be limited, and revoked.
              </Empty>
            )}
            <Pager offset={offset} size={PAGE} total={total} onMove={setOffset} />
          </>
        )}
      </Loaded>
      {making && <NewKey onClose={() => setMaking(false)} />}
      {revoking && (
        <FormModal
          title={`Revoke ${revoking.name}?`}
          lead={`It stops working at once, and ${revoking.key_id === own ? "you are" : "whoever uses it is"} logged out. The colonies of ${revoking.owner} go on.`}
          verb="Revoke"
          action={revoke}
          onClose={() => setRevoking(null)}
        />
      )}
    </Card>
  );
}

function Table({ keys, own, onRevoke }: { keys: Key[]; own?: string | null; onRevoke: (key: Key) => void }) {
  return (
    <div className="scrolls" role="region" aria-label="All keys" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>Name</th>
            <th>Owner</th>
            <th>Role</th>
            <th>Made</th>
            <th>Id</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {keys.map((key) => (
            <tr key={key.key_id}>
              <th scope="row">
                {key.name} {key.key_id === own && <Badge>Yours</Badge>}
              </th>
              <td>{key.owner}</td>
              <td>
                <Badge tone={key.role === "admin" ? "warn" : "plain"}>{words(key.role)}</Badge>
              </td>
              <td>
                {date(key.created_at)} <span className="muted">by {key.created_by}</span>
              </td>
              <td className="mono">{key.key_id}</td>
              <td>
                <Button kind="quiet" icon={Trash2} label={`Revoke ${key.name}`} onClick={() => onRevoke(key)} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
