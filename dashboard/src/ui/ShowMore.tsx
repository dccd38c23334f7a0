import { type ReactNode, useState } from "react";
import { number } from "../scene/format";
import { Button } from "./widgets";

interface Props<T> {
  of: T[];
  step?: number;
  children: (shown: T[]) => ReactNode;
}

/** The start of a list that may be long, and a button for more. */
export function ShowMore<T>({ of, step = 40, children }: Props<T>) {
  const [shown, setShown] = useState(step);
  return (
    <>
      {children(of.slice(0, shown))}
      {of.length > shown && (
        <Button kind="quiet" onClick={() => setShown(shown + step)}>
          Show more ({number(of.length - shown)} left)
        </Button>
      )}
    </>
  );
}
