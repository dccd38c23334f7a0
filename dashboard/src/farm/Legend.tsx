/** A scenario's legend: its colours, and what its signs mean. */
export function ColourLegend({
  swatches,
  signs,
}: {
  swatches: { name: string; colour: string }[];
  signs: Record<string, string>;
}) {
  return (
    <div className="farm-legend farm-pane" role="group" aria-label="Legend" tabIndex={0}>
      <ul>
        {swatches.map(({ name, colour }) => (
          <li key={name}>
            <i style={{ background: colour }} />
            {name}
          </li>
        ))}
      </ul>
      <Signs signs={signs} />
    </div>
  );
}

export function Signs({ signs }: { signs: Record<string, string> }) {
  return (
    <dl>
      {Object.entries(signs).map(([name, meaning]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}
