import { useAction } from "../../api/queries";
import { Modal } from "../../ui/Modal";
import { Button, Problem } from "../../ui/widgets";

interface Props {
  title: string;
  lead: string;
  verb: string;
  act: () => Promise<unknown>;
  onClose: () => void;
}

/** Asks before something that cannot be undone. */
export function Confirm({ title, lead, verb, act, onClose }: Props) {
  const action = useAction(() => act().then(onClose));
  return (
    <Modal title={title} lead={lead} onClose={onClose}>
      <Problem error={action.error} />
      <div className="row settings-actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button kind="danger" busy={action.isPending} onClick={() => action.mutate()}>
          {verb}
        </Button>
      </div>
    </Modal>
  );
}
