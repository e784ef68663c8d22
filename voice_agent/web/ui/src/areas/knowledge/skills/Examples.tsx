import { Link } from "react-router";
import { api, type Schemas, useAction, usePages } from "../../../api";
import { Badge, Button, Card, Empty, Failure, Paged, WithCode } from "../../../kit";
import { Back } from "../Back";

type Example = Schemas["SkillExample"];

export function Examples() {
  const examples = usePages(["skill-examples"], (cursor) =>
    api.GET("/api/skill-examples", { params: { query: { cursor, limit: 100 } } }),
  );
  return (
    <>
      <Back to="/knowledge/skills">All skills</Back>
      <Card
        title="Ready-made skills"
        about={
          <>
            Each group needs its server: add that under <Link to="/tools">Tools</Link> first. Adding skills connects,
            grants and overwrites nothing.
          </>
        }
      >
        <Paged
          query={examples}
          empty={<Empty title="No examples are installed">Write a skill of your own instead.</Empty>}
        >
          {(all) => (
            <ul className="list">
              {[...new Set(all.map((one) => one.group))].map((group) => (
                <Group key={group} group={group} examples={all.filter((one) => one.group === group)} />
              ))}
            </ul>
          )}
        </Paged>
      </Card>
    </>
  );
}

function Group({ group, examples }: { group: string; examples: Example[] }) {
  const load = useAction(() => api.POST("/api/skill-examples/load", { body: { groups: [group] } }));
  const missing = examples.find((one) => one.result !== "existing");
  return (
    <li className="row">
      <div className="stack tight grow">
        <h3>{group}</h3>
        {examples.map((one) => (
          <p key={one.slug}>
            {one.name} <span className="muted small brief">{one.description}</span>
          </p>
        ))}
        {missing?.result === "reconnect-warning" && (
          <p className="small">
            <WithCode text={missing.detail} />
          </p>
        )}
        <Failure error={load.error} />
      </div>
      {!missing ? (
        <Badge tone="good">Added</Badge>
      ) : missing.result === "blocked" ? (
        <Badge>Needs its server</Badge>
      ) : (
        <Button aria-label={`Add the ${group} skills`} busy={load.isPending} onClick={() => load.mutate()}>
          Add
        </Button>
      )}
    </li>
  );
}
