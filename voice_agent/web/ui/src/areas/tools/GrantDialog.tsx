import { useEffect, useRef } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "../../api";
import { Dialog, FormDialog, Note } from "../../kit";
import { CHANNELS, type Channel, sentence } from "../../shared/names";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { useConsole } from "../../shell/context";
import { Outcome, Risk } from "./badges";
import { rowName } from "./Matrix";
import { CHANNEL_HINTS, type McpServer, SETTINGS, type Setting } from "./wording";

type Cell = Schemas["PolicyMatrixCell"];

interface GrantProps {
  row: Schemas["PolicyMatrixRow"];
  cell: Cell;
  server?: McpServer;
  onClose: () => void;
}

export function GrantDialog({ row: opened, cell: clicked, server, onClose }: GrantProps) {
  const { agent } = useConsole();
  const cellOf = (row: typeof opened) => row.cells.find((one) => one.channel === clicked.channel) ?? clicked;
  const form = useRecordForm(opened, (row) => ({
    setting: row.settings.includes(cellOf(row).setting) ? cellOf(row).setting : ("default" as const),
    ticks: {} as Partial<Record<Channel, boolean>>,
  }));
  const {
    seen: row,
    values: { setting, ticks },
    set,
  } = form;
  const cell = cellOf(row);
  const offered = row.cells.filter((one) => one !== cell && (one.outcome !== "never" || one.setting !== "default"));
  const hasIt = (one: Cell) => one.setting !== "default" && one.setting === setting;
  // Channels that were allowed together change together. A denial is never lifted unasked.
  const follows = (one: Cell) => one.setting.startsWith("allow") && one.setting === cell.setting;
  const isTicked = (one: Cell) => ticks[one.channel] ?? (hasIt(one) || follows(one));
  const after = (one: Cell) => (isTicked(one) ? setting : hasIt(one) ? "default" : one.setting);
  const others = offered.filter(isTicked).map((one) => one.channel);
  const reset = offered.filter((one) => hasIt(one) && !isTicked(one)).map((one) => one.channel);
  const chosen = useRef<HTMLInputElement>(null);
  useEffect(() => chosen.current?.focus(), []);
  const save = useSave(
    form,
    (seen) =>
      api.PATCH("/api/agents/{agent_id}/grants", {
        params: { path: { agent_id: agent.id } },
        body: { tool: row.tool, channels: [cell.channel, ...others], setting, reset, seen },
      }),
    onClose,
  );
  const never = cell.outcome === "never";
  const title = `${rowName(row)} · ${CHANNELS[cell.channel]}`;
  const allowing = setting.startsWith("allow");
  const why = (
    <>
      {row.description && <p className="muted text">{row.description}</p>}
      <div className="note stack tight">
        <span className="row">
          <Outcome row={row} cell={cell} />
          {row.risk && <Risk of={row.risk} />}
        </span>
        <p className="text">
          {sentence(cell.reason)} {never && "No grant lifts that. "}
          {server && cell.reason.includes("voice-agent mcp") && (
            <Link to={`/tools/servers/${server.id}`}>Open {server.name}</Link>
          )}
        </p>
        <p className="muted small">{CHANNEL_HINTS[cell.channel]}</p>
      </div>
    </>
  );
  if (never && cell.setting === "default")
    return (
      <Dialog title={title} onClose={onClose}>
        {why}
      </Dialog>
    );

  return (
    <FormDialog title={title} submit="Save" action={save} onSubmit={() => save.mutate()} onClose={onClose}>
      {why}
      <fieldset className="tools-choices">
        <legend>Grant</legend>
        {row.settings
          .filter((one) => !(never && one.startsWith("allow")))
          .map((one) => (
            <label key={one}>
              <input
                type="radio"
                name="setting"
                ref={one === setting ? chosen : undefined}
                checked={one === setting}
                onChange={() => set({ setting: one })}
              />
              <span>
                {SETTINGS[one]} <small className="muted">{hint(one, row)}</small>
              </span>
            </label>
          ))}
      </fieldset>
      <fieldset className="tools-choices tools-channels">
        <legend>Also on</legend>
        {offered.map((one) => (
          <label key={one.channel}>
            <input
              type="checkbox"
              checked={isTicked(one)}
              onChange={({ target }) => set({ ticks: { ...ticks, [one.channel]: target.checked } })}
            />
            <span>
              {CHANNELS[one.channel]}
              <small className="muted">
                {after(one) === one.setting ? (
                  <>
                    Stays: <Outcome row={row} cell={one} />
                  </>
                ) : (
                  `Becomes: ${SETTINGS[after(one)]}`
                )}
              </small>
            </span>
          </label>
        ))}
      </fieldset>
      {allowing && [cell.channel, ...others].includes("phone") && (
        <Note tone="warn">Anyone who calls can ask the agent to use {row.tools === null ? "this" : "these"}.</Note>
      )}
      {allowing && !!server?.unreviewed && (
        <Note tone="warn">
          Some tools of {server.name} are new or have changed, and a grant accepts those that it covers as they are now.{" "}
          <Link to={`/tools/servers/${server.id}`}>Review them first</Link>.
        </Note>
      )}
    </FormDialog>
  );
}

function hint(setting: Setting, row: Schemas["PolicyMatrixRow"]): string {
  const whole = row.tools !== null;
  const ownDefault = row.server ? "The grant for its whole server decides." : "As for a new agent.";
  const asks = row.risk === "high" || !row.settings.includes("allow_without_approval");
  const byRisk = asks ? "This tool then needs your approval." : "This tool then runs without asking.";
  return {
    default: whole ? "Each tool's own grant decides." : ownDefault,
    allow: whole ? "High-risk tools need your approval; the others do not." : byRisk,
    allow_with_approval: "Each call waits for your yes.",
    allow_without_approval: "It never asks, whatever the risk.",
    deny: whole ? "It beats every allowance, in live sessions too." : "In live sessions too.",
  }[setting];
}
