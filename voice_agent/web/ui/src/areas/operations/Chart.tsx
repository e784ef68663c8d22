import { useLayoutEffect, useRef, useState } from "react";
import { Table } from "../../kit";
import "./chart.css";

export interface Series {
  name: string;
  /** One for each label; null where nothing was measured. */
  values: (number | null)[];
}

interface ChartProps {
  name: string;
  shape: "stacked" | "grouped" | "lines";
  /** What the labels are, such as "Day". */
  across: string;
  labels: string[];
  series: Series[];
  format: (value: number) => string;
  /** For the axis, if it needs something shorter. */
  tick?: (value: number) => string;
}

const HEIGHT = 190;
const LEFT = 46;
const TOP = 8;
const BASE = HEIGHT - 24;
const LABEL_WIDTH = 54;

const colour = (place: number) => `var(--series-${place + 1})`;
const sum = (series: Series[], at: number) => series.reduce((total, one) => total + (one.values[at] ?? 0), 0);

/** Whole, round steps from zero that reach the highest value. */
function ticksTo(highest: number): number[] {
  const rough = Math.max(highest / 4, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(highest / step)) + 1 }, (_, place) => place * step);
}

/** It is drawn at its real width, so that its text keeps its size. */
function useWidth() {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(300);
  useLayoutEffect(() => {
    const measure = () => setWidth(frame.current?.clientWidth || 300);
    const observer = new ResizeObserver(measure);
    if (frame.current) observer.observe(frame.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return [frame, width] as const;
}

export function Chart({ name, shape, across, labels, series, format, tick = format }: ChartProps) {
  const [frame, width] = useWidth();
  const [pointed, setPointed] = useState<number | null>(null);
  const last = labels.length - 1;
  const active = pointed === null ? null : Math.min(pointed, last);
  const heights = shape === "stacked" ? labels.map((_, at) => sum(series, at)) : series.flatMap((one) => one.values);
  const ticks = ticksTo(Math.max(0, ...heights.map(Number)));
  const band = (width - LEFT) / labels.length;
  const x = (at: number) => LEFT + band * (at + 0.5);
  const y = (value: number) => BASE - ((BASE - TOP) * value) / (ticks.at(-1) ?? 1);
  const labelEvery = shape === "grouped" ? 1 : Math.ceil(LABEL_WIDTH / band);
  const read = (one: Series, at: number) => (one.values[at] == null ? "none" : format(one.values[at]));
  const spoken = (at: number) => `${labels[at]}: ${series.map((one) => `${one.name} ${read(one, at)}`).join(", ")}`;

  const bars = (one: Series, place: number) => {
    const beside = shape === "grouped" ? series.length : 1;
    const wide = Math.min(34, (band * 0.68) / beside);
    return one.values.map((value, at) => {
      const below = shape === "stacked" ? sum(series.slice(0, place), at) : 0;
      const left = x(at) - (wide * beside) / 2 + (place % beside) * wide;
      const top = y(below + (value ?? 0));
      return <rect key={at} x={left} y={top} width={wide - 1} height={y(below) - top} rx={1.5} />;
    });
  };
  const line = ({ values }: Series, place: number) => (
    <>
      <path
        stroke={colour(place)}
        strokeDasharray={place ? "5 4" : undefined}
        d={values
          .map((value, at) => (value === null ? "" : `${values[at - 1] == null ? "M" : "L"}${x(at)} ${y(value)}`))
          .join("")}
      />
      {values.map(
        (value, at) => value !== null && <circle key={at} cx={x(at)} cy={y(value)} r={at === active ? 4 : 2.5} />,
      )}
    </>
  );

  return (
    <figure className="ops-chart">
      <div ref={frame} className="ops-plot">
        <svg
          role="img"
          aria-label={`${name}. The table below has the values.`}
          height={HEIGHT}
          onPointerMove={({ clientX, currentTarget }) => {
            const at = Math.floor((clientX - currentTarget.getBoundingClientRect().left - LEFT) / band);
            setPointed(Math.max(0, at));
          }}
          onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(null)}
        >
          {active !== null && (
            <rect className="ops-band" x={LEFT + band * active} y={TOP} width={band} height={BASE - TOP} />
          )}
          {ticks.map((value) => (
            <g key={value}>
              <line x1={LEFT} x2={width} y1={y(value)} y2={y(value)} />
              <text x={LEFT - 7} y={y(value) + 4} textAnchor="end">
                {value ? tick(value) : 0}
              </text>
            </g>
          ))}
          {labels.map(
            (label, at) =>
              (last - at) % labelEvery === 0 && (
                <text key={label} x={Math.min(x(at), width - 20)} y={HEIGHT - 6} textAnchor="middle">
                  {label}
                </text>
              ),
          )}
          {series.map((one, place) => (
            <g key={one.name} fill={colour(place)}>
              {shape === "lines" ? line(one, place) : bars(one, place)}
            </g>
          ))}
        </svg>
        {/* One stop for the keyboard, whose arrows then move along the chart. */}
        <input
          type="range"
          className="unseen"
          aria-label={name}
          aria-valuetext={spoken(active ?? last)}
          max={last}
          value={active ?? last}
          onChange={(event) => setPointed(event.target.valueAsNumber)}
          onFocus={() => setPointed(last)}
          onBlur={() => setPointed(null)}
        />
        {active !== null && (
          <div
            className="ops-readout"
            aria-hidden
            style={x(active) > width / 2 ? { right: width - x(active) + 20 } : { left: x(active) + 20 }}
          >
            <strong>{labels[active]}</strong>
            {series.map((one, place) => (
              <span key={one.name} className="ops-key">
                <i style={{ background: colour(place) }} /> {one.name} <b>{read(one, active)}</b>
              </span>
            ))}
          </div>
        )}
      </div>
      <figcaption className="ops-legend">
        {series.map((one, place) => (
          <span key={one.name} className="ops-key">
            <i style={{ background: colour(place) }} /> {one.name}
          </span>
        ))}
      </figcaption>
      <details>
        <summary className="muted small">Show as a table</summary>
        <Table
          rows={labels.map((_, at) => at)}
          keyOf={String}
          columns={[
            { heading: across, cell: (at) => labels[at] },
            ...series.map((one) => ({ heading: one.name, cell: (at: number) => read(one, at) })),
          ]}
        />
      </details>
    </figure>
  );
}
