import { type ReactNode, useId } from "react";

interface Props {
  title: string;
  lead: string;
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, lead, aside, children }: Props) {
  const id = useId();
  return (
    <section className="stack settings-section" aria-labelledby={id}>
      <header className="row spread">
        <div>
          <h2 id={id}>{title}</h2>
          <p className="muted">{lead}</p>
        </div>
        {aside}
      </header>
      {children}
    </section>
  );
}
