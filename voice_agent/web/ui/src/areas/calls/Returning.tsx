import { Trash2, UserCheck } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas, useAction, usePages, useRead } from "../../api";
import { Badge, Card, ConfirmButton, Empty, Failure, Loaded, Paged, phone, Switch, When } from "../../kit";
import { conversationLink } from "../../shared/links";
import { lineTitle, useLines } from "../../shared/telephone";

export function Returning() {
  const callers = usePages(["callers"], (cursor) => api.GET("/api/callers", { params: { query: { cursor } } }), {
    live: ["sessions"],
  });
  return (
    <>
      <p className="muted">
        A line can remember callers who agree to it. A number proves nothing, so their messages and bookings need a PIN.
      </p>
      <Paged
        query={useLines()}
        empty={
          <p>
            <Link to="/calls/lines">Add a line</Link> first.
          </p>
        }
      >
        {(all) => all.map((line) => <LineReturning key={line.id} line={line} />)}
      </Paged>
      <Card title="Remembered callers">
        <Paged
          query={callers}
          empty={
            <Empty title="Nobody is remembered" icon={UserCheck}>
              Callers are asked once, after a message or a booking.
            </Empty>
          }
        >
          {(all) => (
            <ul className="list">
              {all.map((caller) => (
                <Caller key={caller.id} caller={caller} />
              ))}
            </ul>
          )}
        </Paged>
      </Card>
    </>
  );
}

function LineReturning({ line }: { line: Schemas["LineShown"] }) {
  const params = { path: { line_id: line.id } };
  const rules = useRead(["returning", line.id], () => api.GET("/api/lines/{line_id}/returning", { params }));
  const change = useAction((body: Schemas["ReturningChange"]) =>
    api.PATCH("/api/lines/{line_id}/returning", { params, body }),
  );
  return (
    <Card title={lineTitle(line)}>
      <Loaded query={rules}>
        {(shown) => (
          <div className="stack">
            <Switch
              label="Remember callers who agree"
              hint="Switching this off forgets nobody, and recognises nobody."
              checked={shown.enabled}
              onChange={(enabled) => change.mutate({ enabled })}
            />
            <Switch
              label="Greet them by name before the PIN"
              hint="Anyone who rings from their number hears it. Switch this off where having rung you is private."
              checked={shown.greet_by_name}
              onChange={(greet_by_name) => change.mutate({ greet_by_name })}
            />
            <Failure error={change.error} />
          </div>
        )}
      </Loaded>
    </Card>
  );
}

function Caller({ caller }: { caller: Schemas["RememberedCaller"] }) {
  const forget = useAction(() =>
    api.DELETE("/api/callers/{caller_id}", { params: { path: { caller_id: caller.id } } }),
  );
  return (
    <li className="row">
      <div className="stack tight grow">
        <div className="row">
          <span className="title text">{caller.name}</span>
          {caller.has_pin && <Badge>PIN</Badge>}
        </div>
        <span className="muted small">
          {phone(caller.number)} · on {phone(caller.line_number)} ·{" "}
          <Link to={conversationLink(caller.session_id)}>
            agreed <When at={caller.agreed_at} />
          </Link>
        </span>
      </div>
      <ConfirmButton
        quiet
        icon={Trash2}
        label={`Forget ${caller.name}`}
        question="Forget this caller?"
        consequence="Their name and PIN are erased. Their messages and bookings stay."
        confirm="Forget"
        action={forget}
      />
    </li>
  );
}
