import { BookOpen, Pencil, Pin, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Skill, SkillRequest } from "../../api/generated/kernel";
import { type Fields, type Paged, path, send } from "../../api/http";
import { useAction, useGet } from "../../api/queries";
import { count } from "../../scene/format";
import { Verbatim } from "../../ui/Code";
import { FormModal } from "../../ui/FormModal";
import { Pager } from "../../ui/Pager";
import { Badge, Button, Empty, Field, Loaded, Page } from "../../ui/widgets";

const PAGE = 50;

export function Skills() {
  const [offset, setOffset] = useState(0);
  const [editing, setEditing] = useState<Skill | "new" | null>(null);
  const [deleting, setDeleting] = useState<Skill | null>(null);
  const bank = useGet<Paged<Skill>>(`/skills?limit=${PAGE}&offset=${offset}`, { keep: true });
  const remove = useAction((_: FormData) => send("DELETE", path`/skills/${deleting!.skill_id}`));
  return (
    <Page
      title="Skill bank"
      lead="Verified work and your own advice, shown on like tasks in colonies that use skills."
      aside={
        <Button icon={Plus} onClick={() => setEditing("new")}>
          Add a skill
        </Button>
      }
    >
      <Loaded query={bank}>
        {({ items, total }) => (
          <>
            {!total && (
              <div className="card">
                <Empty icon={BookOpen} title="No skills yet">
                  Start a colony with Skills ticked under More options. What it verifies is kept here for the next one.
                </Empty>
              </div>
            )}
            <ul className="stack">
              {items.map((skill) => (
                <li key={skill.skill_id} className="card">
                  {skill.trigger && skill.trigger !== skill.content && (
                    <p className="clip">
                      <span className="muted">For </span>
                      {skill.trigger}
                    </p>
                  )}
                  <Verbatim label={`Skill ${skill.skill_id}`} text={skill.content} />
                  <div className="row spread">
                    <span className="row muted">
                      {skill.pinned && <Badge icon={Pin}>Pinned</Badge>}
                      Shown on {count(skill.retrieval_count, "task")}, of which {skill.success_count} merged.
                      {skill.source_colony && (
                        <Link href={path`/colonies/${skill.source_colony}`}>From colony {skill.source_colony}</Link>
                      )}
                    </span>
                    <span className="row">
                      <Button kind="quiet" icon={Pencil} onClick={() => setEditing(skill)}>
                        Edit
                      </Button>
                      <Button kind="quiet" icon={Trash2} onClick={() => setDeleting(skill)}>
                        Delete
                      </Button>
                    </span>
                  </div>
                </li>
              ))}
            </ul>
            <Pager offset={offset} size={PAGE} total={total} onMove={setOffset} />
          </>
        )}
      </Loaded>
      {editing && <Editor skill={editing === "new" ? null : editing} onClose={() => setEditing(null)} />}
      {deleting && (
        <FormModal
          title="Delete this skill?"
          lead="No colony will be shown it again."
          verb="Delete"
          action={remove}
          onClose={() => setDeleting(null)}
        />
      )}
    </Page>
  );
}

function Editor({ skill, onClose }: { skill: Skill | null; onClose: () => void }) {
  const save = useAction((form: FormData) => {
    const body: Fields<SkillRequest> = {
      content: form.get("content"),
      trigger: String(form.get("trigger")).trim() || null,
    };
    return skill ? send("PUT", path`/skills/${skill.skill_id}`, body) : send("POST", "/skills", body);
  });
  return (
    <FormModal
      title={skill ? "Edit a skill" : "Add a skill"}
      lead="A skill that you write or edit is never pruned."
      verb="Save"
      action={save}
      onClose={onClose}
    >
      <Field label="What an ant is shown">
        <textarea name="content" className="mono" rows={7} required defaultValue={skill?.content} />
      </Field>
      <Field label="For tasks like" hint="Tasks are compared with this. By default, with the skill itself.">
        <textarea name="trigger" rows={2} defaultValue={skill?.trigger ?? ""} />
      </Field>
    </FormModal>
  );
}
