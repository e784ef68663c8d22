import { type KeyboardEvent, useState } from "react";
import type { Schemas } from "../../api";
import { words } from "../../kit";
import { Outcome } from "./badges";
import { CHANNEL_HINTS, CHANNELS, type Channel, SETTINGS, sentence } from "./wording";

type Row = Schemas["MatrixRow"];

interface MatrixProps {
  rows: Row[];
  /** Only this one, with its reasons written out. */
  channel?: Channel;
  onOpen: (row: Row, cell: Schemas["MatrixCell"]) => void;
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
  const place = (down: number, across: number) =>
    `${Math.max(0, Math.min(down, rows.length - 1))}-${Math.max(0, Math.min(across, channels.length - 1))}`;
  const stop = place(focused.down, focused.across);
  const move = (event: KeyboardEvent<HTMLElement>, down: number, across: number) => {
    const step = STEPS[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const to = place(down + step[0], across + step[1]);
    event.currentTarget.closest("table")?.querySelector<HTMLElement>(`[data-place="${to}"]`)?.focus();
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
      <tbody>
        {rows.map((row, down) => (
          <tr key={row.tool} data-whole={row.tools !== null}>
            <th scope="row">
              {row.tools === null ? <code>{row.tool}</code> : <strong>{rowName(row)}</strong>}
              <div className="muted small clip">{row.description}</div>
            </th>
            {row.cells
              .filter((cell) => channels.includes(cell.channel))
              .map((cell, across) => (
                <td key={cell.channel}>
                  <button
                    type="button"
                    data-place={place(down, across)}
                    tabIndex={place(down, across) === stop ? 0 : -1}
                    aria-label={`${rowName(row)}, ${CHANNELS[cell.channel]}: ${words(cell.outcome)}`}
                    title={sentence(cell.reason)}
                    onFocus={() => setFocused({ down, across })}
                    onKeyDown={(event) => move(event, down, across)}
                    onClick={() => onOpen(row, cell)}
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
        ))}
      </tbody>
    </table>
  );
}
