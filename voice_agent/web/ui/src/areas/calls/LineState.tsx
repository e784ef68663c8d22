import type { Schemas } from "../../api";
import { Badge, Note, type Tone, When, WithCode } from "../../kit";

type Line = Schemas["LineShown"];

const PROBLEMS: Record<string, string> = {
  no_gateway: "No gateway",
  one_way_audio: "One-way audio",
  no_audio: "No audio",
  trial_model: "Calls are refused",
};

export function LineStateBadge({ line }: { line: Line }) {
  if (!line.state) return null;
  const [name, tone] = summary(line.state, !!line.options.registration);
  return <Badge tone={tone}>{name}</Badge>;
}

/** `warnings` are from saving it, and stand until the gateway has tried the line itself. */
export function LineProblem({ line: { state }, warnings }: { line: Line; warnings: string[] }) {
  const untried = state?.status === "connecting" || state?.status === "no_gateway";
  return (
    <>
      {untried &&
        warnings.map((warning) => (
          <Note key={warning} tone="bad">
            <WithCode text={warning} />
          </Note>
        ))}
      {state?.problem && (
        <Note tone={state.status === "failed" ? "bad" : "warn"}>
          <WithCode text={`${state.problem.cause} ${state.problem.remedy}`} />
          {state.since && (
            <p className="small">
              Began: <When at={state.since} />
            </p>
          )}
        </Note>
      )}
    </>
  );
}

function summary({ status, problem }: NonNullable<Line["state"]>, registers: boolean): [string, Tone?] {
  if (status === "connecting") return ["Connecting…"];
  if (!problem) return [registers ? "Registered" : "Ready", "good"];
  if (problem.kind === "password") return [registers ? "Wrong password" : "Wrong key", "bad"];
  if (status === "failed") return [registers ? "Not registered" : "Not reachable", "bad"];
  return [PROBLEMS[problem.kind] ?? "Audio trouble", "warn"];
}
