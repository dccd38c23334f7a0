interface Props {
  seconds: number;
  /** The speeds to offer, by seconds. Any other value, set through the API, is shown as seconds per `unit`. */
  names: Map<number, string>;
  unit: string;
  onChoose: (seconds: number) => void;
}

export const Speed = ({ seconds, names, unit, onChoose }: Props) => (
  <select aria-label="Speed" value={seconds} onChange={(event) => onChoose(Number(event.target.value))}>
    {[...new Set([...names.keys(), seconds])].map((choice) => (
      <option key={choice} value={choice}>
        {names.get(choice) ?? `${choice} s a ${unit}`}
      </option>
    ))}
  </select>
);
