import { type KeyboardEvent, memo, useState } from "react";
import type { Schemas } from "../../api";
import { words } from "../../kit";
import { CHANNELS, type Channel, sentence } from "../../shared/names";
import { Outcome } from "./badges";
import { CHANNEL_HINTS, SETTINGS } from "./wording";

type Row = Schemas["PolicyMatrixRow"];

interface MatrixProps {
  rows: Row[];
  /** Only this one, with its reasons written out. */
  channel?: Channel;
  onOpen: (chosen: { row: Row; cell: Schemas["PolicyMatrixCell"] }) => void;
}

const STEPS: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

export function rowName(row: Row): string {
  if (row.tools === null) return row.tool;
  return row.server ? `All of ${row.server}` : "Every tool";
}

/** It is one stop for the Tab key, however many cells it has. */
export function Matrix({ rows, channel, onOpen }: MatrixProps) {
  const channels = channel ? [channel] : (Object.keys(CHANNELS) as Channel[]);
  const [focused, setFocused] = useState({ down: 0, across: 0 });
  const stop = { down: within(focused.down, rows), across: within(focused.across, channels) };
  const move = (event: KeyboardEvent<HTMLTableSectionElement>) => {
    const step = STEPS[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const line = event.currentTarget.rows[within(stop.down + step[0], rows)];
    line?.querySelectorAll("button")[within(stop.across + step[1], channels)]?.focus();
  };

  return (
    <table className="tools-matrix" data-single={!!channel}>
      <thead>
        <tr>
          <th scope="col">Tool</th>
          {channels.map((one) => (
            <th key={one} scope="col" title={CHANNEL_HINTS[one]}>
              {CHANNELS[one]}
            </th>
          ))}
        </tr>
      </thead>
      <tbody onKeyDown={move}>
        {rows.map((row, down) => (
          <Line
            key={row.tool}
            row={row}
            down={down}
            channel={channel}
            stop={down === stop.down ? stop.across : undefined}
            onFocus={setFocused}
            onOpen={onOpen}
          />
        ))}
      </tbody>
    </table>
  );
}

function within(place: number, list: unknown[]): number {
  return Math.max(0, Math.min(place, list.length - 1));
}

interface LineProps extends Omit<MatrixProps, "rows"> {
  row: Row;
  down: number;
  /** Which of its cells the Tab key reaches. */
  stop?: number;
  onFocus: (place: { down: number; across: number }) => void;
}

// A key press draws two rows again, and not hundreds.
const Line = memo(({ row, down, channel, stop, onFocus, onOpen }: LineProps) => (
  <tr data-whole={row.tools !== null}>
    <th scope="row">
      {row.tools === null ? <code>{row.tool}</code> : <strong>{rowName(row)}</strong>}
      <div className="muted small clip">{row.description.slice(0, 120)}</div>
    </th>
    {row.cells
      .filter((cell) => !channel || cell.channel === channel)
      .map((cell, across) => (
        <td key={cell.channel}>
          <button
            type="button"
            tabIndex={across === stop ? 0 : -1}
            aria-label={`${rowName(row)}, ${CHANNELS[cell.channel]}: ${words(cell.outcome)}`}
            title={sentence(cell.reason)}
            onFocus={() => onFocus({ down, across })}
            onClick={() => onOpen({ row, cell })}
          >
            <span className="tools-outcome">
              <Outcome row={row} cell={cell} />
              {cell.setting !== "default" && <span className="tools-own" title={SETTINGS[cell.setting]} />}
            </span>
            {channel && <span className="muted small text">{sentence(cell.reason)}</span>}
          </button>
        </td>
      ))}
  </tr>
));
