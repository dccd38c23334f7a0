import { number } from "../scene/format";
import { Button } from "./widgets";

interface Props {
  offset: number;
  size: number;
  total: number;
  onMove: (offset: number) => void;
}

/** For a list that the server pages. Nothing, if one page holds it all. */
export function Pager({ offset, size, total, onMove }: Props) {
  if (!offset && total <= size) return null;
  return (
    <div className="row end" data-repeatable>
      <span className="muted">{number(total)} in all</span>
      <Button disabled={!offset} onClick={() => onMove(offset - size)}>
        Previous page
      </Button>
      <Button disabled={offset + size >= total} onClick={() => onMove(offset + size)}>
        Next page
      </Button>
    </div>
  );
}
