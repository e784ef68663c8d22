import { Download, Pause, Play, Trash2, X } from "lucide-react";
import { Link, useNavigate, useParams } from "react-router";
import { api, type Got, useAction, useRead } from "../../api";
import {
  Button,
  Card,
  ConfirmButton,
  Facts,
  Failure,
  Loaded,
  Note,
  phone,
  Table,
  When,
  WithCode,
  words,
} from "../../kit";
import { conversationLink } from "../../shared/links";
import { RenameButton } from "../../shared/RenameButton";
import { ListBadge } from "./CallLists";

type Row = Got<"CallListListRow">;

export function CallList() {
  const { listId = "" } = useParams();
  const list = useRead(
    ["call-list", listId],
    () => api.GET("/api/call-lists/{list_id}", { params: { path: { list_id: listId } } }),
    { everyMs: 3000 },
  );
  return <Loaded query={list}>{(found) => <Results list={found} />}</Loaded>;
}

function Results({ list }: { list: Got<"CallListListResults"> }) {
  const navigate = useNavigate();
  const it = { params: { path: { list_id: list.id } } };
  const pause = useAction(() => api.POST("/api/call-lists/{list_id}/pause", it));
  const resume = useAction(() => api.POST("/api/call-lists/{list_id}/resume", it));
  const cancel = useAction(() => api.POST("/api/call-lists/{list_id}/cancel", it));
  const remove = useAction(
    () => api.DELETE("/api/call-lists/{list_id}", it),
    () => void navigate("/calls/lists"),
  );
  const over = list.state === "done" || list.state === "cancelled";
  const given = [...new Set(list.rows.flatMap((row) => Object.keys(row.variables)))].filter((one) => one !== "name");
  return (
    <Card title={<span className="text">{list.name || "List to ring"}</span>}>
      <div className="row">
        <ListBadge of={list} />
        <span className="grow">
          {list.finished} of {list.people} finished
        </span>
        {list.state === "running" && (
          <Button icon={Pause} busy={pause.isPending} onClick={() => pause.mutate()}>
            Pause
          </Button>
        )}
        {list.state === "paused" && (
          <Button primary icon={Play} busy={resume.isPending} onClick={() => resume.mutate()}>
            {list.rows.some((row) => row.tries) ? "Resume" : "Start ringing"}
          </Button>
        )}
        {!over && (
          <ConfirmButton
            icon={X}
            question="Cancel this list?"
            consequence="Nobody else is rung. A call that has begun goes on, and the results so far are kept."
            confirm="Cancel the list"
            action={cancel}
          >
            Cancel
          </ConfirmButton>
        )}
        <a className="button" href={`/api/call-lists/${list.id}/export`} download aria-label="Export as CSV">
          <Download /> CSV
        </a>
        <RenameButton
          optional
          name={list.name}
          label="this list"
          hint="Without one, it is listed by its objective. No call is told it."
          rename={(body) => api.PATCH("/api/call-lists/{list_id}", { ...it, body })}
        />
        <ConfirmButton
          quiet
          icon={Trash2}
          label="Remove this list"
          question="Remove this list?"
          consequence="Its table is deleted, and nobody else is rung. Its calls are kept."
          confirm="Remove list"
          action={remove}
        />
      </div>
      <Failure error={pause.error ?? resume.error} />
      {list.reason && (
        <Note tone="warn">
          {list.waits_until && (
            <>
              It waits until <When at={list.waits_until} />.{" "}
            </>
          )}
          <WithCode text={list.reason} />
        </Note>
      )}
      <Facts
        of={{
          Objective: <span className="text">{list.brief.objective}</span>,
          "May be told": list.brief.facts.length > 0 && <span className="text">{list.brief.facts.join("\n")}</span>,
          From: phone(list.line),
          Tries: `Up to ${list.most_tries}, at least ${list.retry_minutes} min apart`,
        }}
      />
      <Table<Row>
        rows={list.rows}
        keyOf={(row) => row.number}
        columns={[
          { heading: "Who", cell: (row) => phone(row.name ?? row.number) },
          { heading: "Number", cell: (row) => phone(row.number), wideOnly: true },
          ...given.map((name) => ({ heading: `{{${name}}}`, cell: (row: Row) => row.variables[name], wideOnly: true })),
          { heading: "Status", cell: (row) => <Status row={row} /> },
          { heading: "Tries", cell: (row) => row.tries, wideOnly: true },
          ...list.brief.fields.map(({ name }) => ({ heading: name, cell: (row: Row) => shown(row.result[name]) })),
        ]}
      />
    </Card>
  );
}

function Status({ row }: { row: Row }) {
  return (
    <>
      {row.session_id ? <Link to={conversationLink(row.session_id)}>{words(row.status)}</Link> : words(row.status)}
      {row.not_before && (
        <div className="muted small">
          Next try <When at={row.not_before} />
        </div>
      )}
      {row.problem && (
        <div className="muted small">
          <WithCode text={row.problem} />
        </div>
      )}
    </>
  );
}

function shown(value: unknown): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return String(value ?? "");
}
