import { Download, Upload } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Restored } from "../../../api/generated/kernel";
import { path } from "../../../api/http";
import { useAction } from "../../../api/queries";
import { words } from "../../../scene/format";
import { FormModal } from "../../../ui/FormModal";
import { Badge, Button, Card, Facts, Field, Problem } from "../../../ui/widgets";
import { saveArchive, sendArchive } from "./files";

const TONES = { restored: "good", present: "plain", failed: "bad" } as const;
const MOST_ROWS = 200;

export function Backups() {
  const [asking, setAsking] = useState(false);
  const [report, setReport] = useState<Restored | null>(null);
  const save = useAction(() => saveArchive("/admin/backup", `anthill-${new Date().toISOString().slice(0, 10)}.backup`));
  const restore = useAction(async (form: FormData) =>
    setReport(await sendArchive<Restored>("backup", "/admin/restore", form)),
  );
  return (
    <div className="stack">
      <Card
        title="Backups"
        aside={
          <div className="row">
            <Button icon={Upload} onClick={() => setAsking(true)}>
              Restore a backup
            </Button>
            <Button kind="primary" icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
              Download a backup
            </Button>
          </div>
        }
      >
        <Facts
          of={{
            "In it": "Colonies with their owners, skills, edited prompts, the hashes of keys, back ends and tiers.",
            "Not in it": "The secret, providers' keys, webhook addresses, your configuration files, and ants' nests.",
            When: "At any time: colonies may be running. For a large stack or a schedule, use anthill backup.",
          }}
        />
        <Problem error={save.error} />
      </Card>
      {report && <Report {...report} />}
      {asking && (
        <FormModal
          title="Restore a backup"
          lead="It adds what this stack lacks, and overwrites nothing. Colonies that were at work come back stopped."
          verb="Restore"
          action={restore}
          onClose={() => setAsking(false)}
        >
          <Field label="Backup file">
            <input type="file" name="file" required />
          </Field>
        </FormModal>
      )}
    </div>
  );
}

function Report({ colonies, added, problems }: Restored) {
  const having = (outcome: keyof typeof TONES) => colonies.filter((colony) => colony.outcome === outcome);
  const rows = [...having("failed"), ...having("restored"), ...having("present")].slice(0, MOST_ROWS);
  const counts = Object.entries({ colonies: having("restored").length, ...added });
  return (
    <Card title="What was restored">
      <p role="status">Added {counts.map(([kind, count]) => `${kind}: ${count}`).join(", ")}.</p>
      {problems.map((problem) => (
        <Problem key={problem} error={new Error(problem)} />
      ))}
      {rows.length > 0 && (
        <div className="scrolls" role="region" aria-label="Colonies in the backup" tabIndex={0}>
          <table>
            <thead>
              <tr>
                <th>Colony</th>
                <th>Outcome</th>
                <th>Detail</th>
              </tr>
            </thead>
            <tbody>
              {rows.map(({ colony_id, outcome, detail }, place) => (
                <tr key={place}>
                  <th scope="row">
                    {outcome === "failed" ? colony_id : <Link href={path`/colonies/${colony_id}`}>{colony_id}</Link>}
                  </th>
                  <td>
                    <Badge tone={TONES[outcome]}>{words(outcome)}</Badge>
                  </td>
                  <td>{detail}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {colonies.length > rows.length && <p className="muted">And {colonies.length - rows.length} more.</p>}
    </Card>
  );
}
