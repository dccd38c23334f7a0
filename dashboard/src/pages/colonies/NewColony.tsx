import { useIsMutating } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { useCaller } from "../../api/caller";
import { path } from "../../api/http";
import { SCENARIOS } from "../../scenarios/table";
import { Modal } from "../../ui/Modal";
import { Tabs } from "../../ui/Tabs";

export function NewColony({ onClose }: { onClose: () => void }) {
  const [, go] = useLocation();
  const { may } = useCaller();
  const starts = Object.values(SCENARIOS).flatMap(({ name, start }) =>
    start && (!start.needs || may(start.needs)) ? [{ name, ...start }] : [],
  );
  const [chosen, choose] = useState(starts[0]!.name);
  const isSending = useIsMutating() > 0;
  function open(id: string) {
    go(path`/colonies/${id}`);
    onClose();
  }
  return (
    <Modal
      title="Start a colony"
      lead={starts.find(({ name }) => name === chosen)!.lead}
      onClose={() => isSending || onClose()}
    >
      <Tabs
        label="Scenario"
        chosen={chosen}
        onChoose={(name) => isSending || choose(name)}
        tabs={starts.map(({ name, Form }) => ({ name, content: <Form onStarted={open} /> }))}
      />
    </Modal>
  );
}
