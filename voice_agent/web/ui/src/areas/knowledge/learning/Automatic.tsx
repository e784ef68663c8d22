import { api, useAction, useRead } from "../../../api";
import { Card, Failure, Loaded, Switch } from "../../../kit";

export function useLearning() {
  return useRead(["learning"], () => api.GET("/api/learning"), { live: ["improvements"] });
}

export function Automatic() {
  const learning = useLearning();
  const change = useAction((automatic: boolean) => api.PUT("/api/learning", { body: { automatic } }));
  return (
    <Card title="Automatic mode" about="For all your agents.">
      <Loaded query={learning}>
        {({ automatic }) => (
          <Switch
            label="Apply low-risk additions automatically"
            hint={automatic ? "On: you get a notice of each, and can undo it here." : "Off: you review every proposal."}
            checked={automatic}
            onChange={(on) => change.mutate(on)}
          />
        )}
      </Loaded>
      <Failure error={change.error} />
      <p className="muted small">When it is on, a new memory or skill applies itself only if:</p>
      <ul className="knowledge-bullets muted small">
        <li>it repeats your own words, or what a tool did in two of your conversations;</li>
        <li>both the model and a separate assessment score it 95% or more;</li>
        <li>it is not sensitive, and resembles nothing that you have, or have turned down.</li>
      </ul>
      <p className="muted small">Revisions, and anything that a caller said, always wait for you.</p>
    </Card>
  );
}
