import { useState } from "react";
import { api, usePages } from "../../api";
import { Card, Field, phone, Select } from "../../kit";
import { useConsole } from "../../shell/context";
import type { Dialled } from "./saved";

/** The line to call, at first the chosen agent's, and the number to call from. */
export function useDialling(enabled: boolean) {
  const { agent, me } = useConsole();
  const lines = usePages(
    ["playground-lines", agent.id],
    () => api.GET("/api/playground/lines", { params: { query: { limit: 100 } } }),
    { enabled },
  );
  const [to, setTo] = useState("");
  const [caller, setCaller] = useState("+12025550143");
  const all = (lines.data ?? []).map((line) => ({
    ...line,
    agent: me.agents.find((one) => one.id === line.agent_id)?.name ?? "",
  }));
  const line = all.find((one) => one.number === to) ?? all.find((one) => one.agent_id === agent.id) ?? all[0];
  const dialled: Dialled | undefined = line && {
    to: line.number,
    caller: caller.trim() || "anonymous",
    agent: line.agent,
  };
  return { lines, all, line, caller, dialled, setTo, setCaller };
}

export function Dialling({ all, line, caller, setTo, setCaller }: ReturnType<typeof useDialling>) {
  if (!line) return null;
  return (
    <Card
      title="The call"
      about="No carrier is used. Otherwise it is a real call: it is listed, counts towards limits and can leave a message."
    >
      <Field label="Line" hint={line.consent_explained}>
        <Select
          value={line.number}
          options={Object.fromEntries(all.map((one) => [one.number, `${phone(one.number)} (${one.agent})`]))}
          onChange={setTo}
        />
      </Field>
      <Field
        label="Calling from"
        hint="Use a contact's number to try their PIN. Leave it empty to withhold the number."
      >
        <input type="tel" maxLength={40} value={caller} onChange={(event) => setCaller(event.target.value)} />
      </Field>
    </Card>
  );
}
