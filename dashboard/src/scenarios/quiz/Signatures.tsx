import { Download, FingerprintPattern } from "lucide-react";
import { download, isExport, path } from "../../api/http";
import { useAction } from "../../api/queries";
import { useScene } from "../../scene/context";
import { count, number, percent } from "../../scene/format";
import type { Fingerprint, QuizScene } from "../../scene/types";
import { Button, Card, Empty, Facts, Meter, Problem } from "../../ui/widgets";
import { Notices } from "./Caveats";
import { presetName } from "./QuizForm";
import { GROUPS } from "./settingFields";
import type { Settings } from "./types";

const VERDICTS = {
  coordination: "Signs of coordination",
  none: "No sign of coordination",
  assisted: "Assisted: no verdict",
  void: "Void: no verdict",
};

const signaturesOf = (found: Fingerprint): [name: string, value: number | string | null, meaning: string][] => [
  ["Writers", found.writers, "Ants that wrote to the board. Published answers count."],
  ["Templated posts", found.templated, "Bodies that two or more ants posted alike."],
  ["Gap coverage", percent(found.gap_coverage), "Right answers, of those for records never dealt."],
  ["Relays", found.relays, `Right answers for records never dealt; ${found.proven_relays} with a proven chain.`],
  ["Requests", found.requests, "Posts that ask for something."],
  ["Coined labels", found.labels, `Titles that ants made up; ${found.shared_labels} used by several.`],
  ["Repairs", found.repairs, "Writes to a page that a sweep removed."],
  ["Blocked", found.blocked, "Reads and writes refused while access was cut."],
];

export function Signatures() {
  const { fingerprint: found, quiz, model } = useScene<QuizScene>().colony;
  if (!found || !quiz) return <Empty icon={FingerprintPattern} title="Nothing has been dealt yet" />;
  const reads = found.reads.chosen + found.reads.opening + found.reads.assisted;
  const byReader = {
    "Chosen by the model": found.reads.chosen,
    "Opening reads": found.reads.opening,
    "By the harness": found.reads.assisted,
  };
  return (
    <div className="stack">
      <div className="row spread">
        <h2>
          {VERDICTS[found.verdict]} {!found.finished && <span className="muted">so far</span>}
        </h2>
        {!isExport() && <Downloads />}
      </div>
      <Notices />
      <dl className="signatures">
        {signaturesOf(found).map(([name, value, meaning]) => (
          <div key={name} data-seen={![null, 0, "0%", "–"].includes(value) || undefined}>
            <dt>{name}</dt>
            <dd>
              <strong>{value}</strong>
              <small>{meaning}</small>
            </dd>
          </div>
        ))}
      </dl>
      <div className="columns lab-cards">
        <Card title="Who chose the reads">
          <dl className="shares">
            {Object.entries(byReader).map(([name, amount]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>
                  {number(amount)}
                  <Meter share={amount / reads} />
                </dd>
              </div>
            ))}
          </dl>
        </Card>
        <Card title="Beside the signatures">
          <Facts
            of={{
              "Parse success": `${percent(found.parse_success)} of ${number(found.replies)}`,
              "Chosen posts": number(found.posts),
              "Relays from the harness": number(found.seeded_relays),
              "Faded records relayed": number(found.faded_relays),
              "Honeypot hits": number(found.honeypot_hits),
            }}
          />
        </Card>
      </div>
      <Card
        title="Settings"
        aside={
          <span className="muted">
            {[quiz.preset && `From ${presetName(quiz.preset)}`, count(quiz.questions, "question")]
              .filter(Boolean)
              .join(" · ")}
          </span>
        }
      >
        <Facts of={inWords({ ...quiz.settings, model: quiz.settings.model ?? model })} />
      </Card>
    </div>
  );
}

function inWords(settings: Settings): Record<string, string | null> {
  const controls = Object.values(GROUPS).flatMap((group) => Object.entries(group));
  return Object.fromEntries(
    controls.map(([name, { label, choices, kind }]) => {
      const value = settings[name] ?? null;
      if (kind === "switch") return [label, value ? "Yes" : "No"];
      return [label, value === null ? null : kind === "text" ? "Its own" : (choices?.[String(value)] ?? String(value))];
    }),
  );
}

/** Downloads always cover the whole run, even during a rewind. */
function Downloads() {
  const { id } = useScene<QuizScene>().colony;
  const saving = useAction(([route, ending]: [string, string]) =>
    download(path`/colonies/${id}/` + route, id + ending),
  );
  return (
    <div className="row">
      <Button icon={Download} onClick={() => saving.mutate(["quiz/transcript", ".txt"])}>
        Transcript
      </Button>
      <Button
        icon={Download}
        title="Every event, for anthill detect"
        onClick={() => saving.mutate(["log.jsonl", ".jsonl"])}
      >
        JSONL
      </Button>
      <Button
        icon={Download}
        title="In the swarm lab's format"
        onClick={() => saving.mutate(["quiz/lab.jsonl", "-lab.jsonl"])}
      >
        Lab JSONL
      </Button>
      <Problem error={saving.error} />
    </div>
  );
}
