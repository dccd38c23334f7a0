import { useAction } from "../../api/queries";
import { Field, Loading, Problem } from "../../ui/widgets";

const MOST_BYTES = 16 * 2 ** 20;

interface Done {
  text: string;
  warns?: boolean;
}

interface Props {
  label: string;
  hint: string;
  send: (file: File) => Promise<Done>;
}

/** Uploads the chosen files one by one, and shows each result. A refusal does not stop the rest. */
export function Upload({ label, hint, send }: Props) {
  const upload = useAction(async (files: File[]) => {
    const outcomes: (Done | Error)[] = [];
    for (const file of files)
      outcomes.push(
        file.size > MOST_BYTES
          ? new Error(`${file.name} is over the limit of 16 MiB.`)
          : await send(file).catch((error: Error) => error),
      );
    return outcomes;
  });
  return (
    <div className="stack tight">
      <Field label={label} hint={hint}>
        <input
          type="file"
          multiple
          onClick={(event) => upload.isPending && event.preventDefault()}
          onChange={({ target }) => {
            upload.mutate([...target.files!]);
            target.value = ""; // or the same file could not be chosen again
          }}
        />
      </Field>
      {upload.isPending && <Loading />}
      {upload.data?.map((outcome, place) =>
        outcome instanceof Error ? (
          <Problem key={place} error={outcome} />
        ) : (
          <p key={place} className={`notice ${outcome.warns ? "warn" : "good"}`} role="status">
            <span>{outcome.text}</span>
          </p>
        ),
      )}
    </div>
  );
}
