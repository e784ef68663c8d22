import { ListOrdered, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, usePages } from "../../api";
import { Badge, Button, Card, Empty, Paged, Table, type Tone, When, words } from "../../kit";
import { StartCallList } from "./StartCallList";

const TONES: Partial<Record<Schemas["CallListListState"], Tone>> = { running: "good", paused: "warn" };

export function ListBadge({ of }: { of: Pick<Schemas["CallList"], "state" | "waits_until"> }) {
  return <Badge tone={TONES[of.state]}>{of.waits_until ? "Waiting" : words(of.state)}</Badge>;
}

export function CallLists() {
  const [starting, setStarting] = useState(false);
  const lists = usePages(["call-lists"], (cursor) => api.GET("/api/call-lists", { params: { query: { cursor } } }), {
    everyMs: 5000,
  });
  return (
    <Card
      title="Lists to ring"
      about="People who are rung in turn for one objective, with one table of results."
      actions={
        <Button icon={Plus} onClick={() => setStarting(true)}>
          Ring a list
        </Button>
      }
    >
      <Paged
        query={lists}
        empty={
          <Empty title="No lists yet" icon={ListOrdered}>
            Confirm tomorrow's appointments, or ask three suppliers for a price.
          </Empty>
        }
      >
        {(all) => (
          <Table
            rows={all}
            keyOf={(one) => one.id}
            columns={[
              {
                heading: "List",
                cell: (one) => (
                  <Link className="text" to={`/calls/lists/${one.id}`}>
                    {one.name || one.brief.objective}
                  </Link>
                ),
              },
              { heading: "State", cell: (one) => <ListBadge of={one} /> },
              { heading: "Finished", cell: (one) => `${one.finished} of ${one.people}` },
              { heading: "Started", cell: (one) => <When at={one.created_at} />, wideOnly: true },
            ]}
          />
        )}
      </Paged>
      {starting && <StartCallList onClose={() => setStarting(false)} />}
    </Card>
  );
}
