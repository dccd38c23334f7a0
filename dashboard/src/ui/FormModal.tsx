import type { UseMutationResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Modal } from "./Modal";
import { Button, Problem } from "./widgets";

interface Props {
  title: string;
  lead: string;
  verb: string;
  action: UseMutationResult<unknown, Error, FormData>;
  onClose: () => void;
  children?: ReactNode;
}

/** A form in a dialog. It closes when its action succeeds; otherwise it shows the error and keeps the input. */
export function FormModal({ title, lead, verb, action, onClose, children }: Props) {
  function close() {
    action.reset();
    onClose();
  }
  // Closing would not cancel the request, and would hide its result.
  const cancel = () => action.isPending || close();
  return (
    <Modal title={title} lead={lead} onClose={cancel}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!action.isPending) action.mutate(new FormData(event.currentTarget), { onSuccess: close });
        }}
      >
        {children}
        <Problem error={action.error} />
        <div className="row end">
          <Button kind="quiet" disabled={action.isPending} onClick={cancel}>
            Cancel
          </Button>
          <Button kind="primary" type="submit" busy={action.isPending}>
            {verb}
          </Button>
        </div>
      </form>
    </Modal>
  );
}
