import { memo } from "react";
import { Area, AreaChart, CartesianGrid, Legend, Tooltip, XAxis, YAxis } from "recharts";

export interface Series {
  name: string;
  colour: string;
  dashed?: boolean;
  points: { x: number; y: number }[];
}

interface Props {
  label: string;
  series: Series[];
  x: (value: number) => string;
  y: (value: number) => string;
  top?: number;
  /** Its values are whole numbers. */
  whole?: boolean;
}

const AXIS = { stroke: "#786a56", tick: { fill: "#b3a591", fontSize: 11 }, tickLine: false };

/** Every figure here holds until an event changes it, so lines are steps. */
export const Plot = memo(
  function Plot({ label, series, x, y, top, whole }: Props) {
    return (
      <AreaChart responsive aria-label={label} style={{ width: "100%", height: 200 }} margin={{ top: 8, right: 14 }}>
        <CartesianGrid stroke="#2e281f" vertical={false} />
        <XAxis
          {...AXIS}
          dataKey="x"
          type="number"
          domain={[0, "dataMax"]}
          tickFormatter={x}
          allowDuplicatedCategory={false}
        />
        <YAxis
          {...AXIS}
          axisLine={false}
          width="auto"
          domain={[0, top ?? "auto"]}
          tickFormatter={y}
          allowDecimals={!whole}
        />
        <Tooltip
          isAnimationActive={false}
          contentStyle={{ background: "#29231b", border: "1px solid #383026", borderRadius: 8 }}
          labelFormatter={(value) => x(Number(value))}
          formatter={(value) => y(Number(value))}
        />
        {series.length > 1 && <Legend iconType="plainline" />}
        {series.map(({ name, colour, dashed, points }) => (
          <Area
            key={name}
            name={name}
            data={points}
            dataKey="y"
            type="stepAfter"
            stroke={colour}
            strokeWidth={2}
            strokeDasharray={dashed ? "6 4" : undefined}
            fill={colour}
            fillOpacity={0.1}
            isAnimationActive={false}
          />
        ))}
      </AreaChart>
    );
  },
  (before, after) => JSON.stringify(before) === JSON.stringify(after),
);
