import { Stethoscope } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, useAction, useRead } from "../../api";
import { Badge, Button, Card, Failure, Loaded, WithCode } from "../../kit";
import { useAgentPath } from "../../shell/context";
import { ChooseModel } from "./ChooseModel";
import { LocalModel } from "./LocalModel";
import { providerName, STAGES, type Stage } from "./stages";

export function Models() {
  const path = useAgentPath();
  const models = useRead(["models", path], () => api.GET("/api/agents/{agent_id}/models", { params: { path } }));
  const check = useAction(() => api.POST("/api/agents/{agent_id}/model-checks", { params: { path } }));
  return (
    <Card
      title="Models and voice"
      about={
        <>
          A fallback takes over when the first model fails. Providers' keys are kept in{" "}
          <Link to="/settings/keys">Settings</Link>.
        </>
      }
      actions={
        <Button icon={Stethoscope} busy={check.isPending} onClick={() => check.mutate()}>
          Check them
        </Button>
      }
    >
      <Failure error={check.error} />
      <Loaded query={models}>
        {({ stages, plugins }) => (
          <ul className="list">
            {stages.map((of) => {
              const { title, about, Icon } = STAGES[of.stage];
              const slot = { of, plugins, checks: check.data?.checks ?? [], onChanged: check.reset };
              return (
                <li key={of.stage} className="agent-stage">
                  <div className="stack tight">
                    <h3 className="row">
                      <Icon /> {title}
                    </h3>
                    <p className="muted small">{about}</p>
                  </div>
                  <Slot {...slot} fallback={false} />
                  {of.primary && of.stage !== "embeddings" && <Slot {...slot} fallback />}
                </li>
              );
            })}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}

interface SlotProps {
  of: Schemas["OverviewStageModels"];
  fallback: boolean;
  plugins: string[];
  checks: Schemas["OverviewModelCheck"][];
  onChanged: () => void;
}

function Slot({ of, fallback, plugins, checks, onChanged }: SlotProps) {
  const [choosing, setChoosing] = useState(false);
  const model = fallback ? of.fallback : of.primary;
  const { title, without } = STAGES[of.stage];
  const check = checks.find((one) => one.stage === of.stage && one.fallback === fallback);
  const verb = model ? "Change" : fallback ? "Add" : "Choose";
  return (
    <div className="agent-slot" data-empty={!model}>
      <div className="stack tight">
        {model ? (
          <Chosen stage={of.stage} model={model} mark={fallback ? "Fallback" : of.chosen ? "" : "Default"} />
        ) : (
          <span className="muted">{fallback ? "No fallback" : without}</span>
        )}
        {check && (
          <p className="small text" role="status">
            <Badge tone={({ ok: "good", todo: "warn", failed: "bad" } as const)[check.state]}>
              {check.state === "ok" ? "Passed" : "Not working"}
            </Badge>{" "}
            <WithCode text={check.problem} />
          </p>
        )}
      </div>
      <Button
        quiet
        aria-label={`${verb} the ${title} ${fallback ? "fallback" : "model"}`}
        onClick={() => setChoosing(true)}
      >
        {verb}
      </Button>
      {choosing && (
        <ChooseModel
          of={of}
          fallback={fallback}
          plugins={plugins}
          onChanged={onChanged}
          onClose={() => setChoosing(false)}
        />
      )}
    </div>
  );
}

function Chosen({ stage, model, mark }: { stage: Stage; model: Schemas["OverviewModel"]; mark: string }) {
  const details = [
    model.url ?? providerName(model.provider),
    model.voice && `voice ${model.voice}`,
    model.language && `language ${model.language}`,
    model.key && `key ${model.key}`,
    model.partly_hidden && "set up by the operator",
  ];
  return (
    <>
      <div className="row">
        <strong className="text">{model.model ?? "The provider's default"}</strong>
        {mark && <Badge>{mark}</Badge>}
      </div>
      <span className="muted small text">{details.filter(Boolean).join(" · ")}</span>
      {model.downloadable && model.model && <LocalModel stage={stage} model={model.model} />}
    </>
  );
}
