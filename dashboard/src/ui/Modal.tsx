import * as Dialog from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./widgets";

interface Props {
  title: string;
  lead: string;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Modal({ title, lead, onClose, children }: Props) {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="veil">
          <Dialog.Content
            className="modal"
            onCloseAutoFocus={() => opener?.focus()}
            onInteractOutside={(event) => event.preventDefault()}
          >
            <Dialog.Title>{title}</Dialog.Title>
            <Dialog.Description className="muted">{lead}</Dialog.Description>
            {children}
            <Button kind="quiet" icon={X} label="Close" onClick={onClose} />
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
