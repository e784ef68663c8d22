import { Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, useAction, usePages } from "../../api";
import { Badge, Button, Card, ConfirmButton, Failure, Note, Paged, Table, When, words } from "../../kit";
import { useConsole } from "../../shell/context";
import { EditMember, Invitation, Invite, type Member } from "./MemberForms";

export function Members() {
  const own = useConsole().me.member.member_id;
  const [inviting, setInviting] = useState(false);
  const [remarks, setRemarks] = useState<string[]>([]);
  const members = usePages(["members", "access"], (cursor) =>
    api.GET("/api/members/access", { params: { query: { cursor, limit: 100 } } }),
  );
  return (
    <Card
      title="Members"
      about={
        <>
          Owners can do everything. Staff work the inbox and the bookings of their lines.{" "}
          <Link to="/tools/audit?kind=change">The audit log</Link> shows who did what.
        </>
      }
      actions={
        <Button primary icon={Plus} onClick={() => setInviting(true)}>
          Invite
        </Button>
      }
    >
      {remarks.map((remark) => (
        <Note key={remark} tone="warn">
          {remark}
        </Note>
      ))}
      <Paged query={members} empty={null}>
        {(rows) => (
          <Table
            rows={rows}
            keyOf={(one) => one.id}
            columns={[
              {
                heading: "Member",
                cell: (one) => (
                  <>
                    <div className="row">
                      <span className="text">{one.name}</span>
                      {one.id === own ? <Badge tone="accent">You</Badge> : <Status member={one} />}
                    </div>
                    <div className="muted small">
                      {words(one.role)} ·{" "}
                      {one.role === "owner"
                        ? "Every line"
                        : one.lines.map((line) => line.number).join(", ") || "No line"}
                    </div>
                  </>
                ),
              },
              { heading: "Last seen", wideOnly: true, cell: (one) => one.used_at && <When at={one.used_at} /> },
              {
                heading: "",
                cell: (one) => (
                  <Actions
                    member={one}
                    own={one.id === own}
                    needed={!rows.some((other) => other.role === "owner" && other.id !== one.id)}
                    onRemarks={setRemarks}
                  />
                ),
              },
            ]}
          />
        )}
      </Paged>
      {inviting && <Invite onClose={() => setInviting(false)} />}
    </Card>
  );
}

function Status({ member }: { member: Member }) {
  if (member.browsers) return <Badge tone="good">Signed in</Badge>;
  if (member.invited_until) return <Badge tone="warn">Invited</Badge>;
  return <Badge>{member.tokens ? "Token only" : "Signed out"}</Badge>;
}

interface ActionsProps {
  member: Member;
  own: boolean;
  /** The last owner. */
  needed: boolean;
  onRemarks: (remarks: string[]) => void;
}

function Actions({ member, own, needed, onRemarks }: ActionsProps) {
  const [editing, setEditing] = useState(false);
  const params = { path: { member_id: member.id } };
  const link = useAction(() => api.POST("/api/members/{member_id}/invitation", { params, body: {} }));
  const remove = useAction(
    () => api.DELETE("/api/members/{member_id}", { params }),
    (removed) => onRemarks(removed.remarks),
  );
  return (
    <div className="row end">
      <Button aria-label={`Change ${member.name}`} onClick={() => setEditing(true)}>
        Change
      </Button>
      {!own && (
        <Button aria-label={`New link for ${member.name}`} busy={link.isPending} onClick={() => link.mutate()}>
          New link
        </Button>
      )}
      {!needed && (
        <ConfirmButton
          aria-label={`Remove ${member.name}`}
          question={own ? "Remove yourself?" : `Remove ${member.name}?`}
          consequence="Every browser, token and conversation of this member ends at once, as do the tokens and links that they made. What was assigned to them is free again. Their notes stay."
          confirm="Remove"
          action={remove}
        >
          Remove
        </ConfirmButton>
      )}
      <Failure error={link.error} />
      {link.data && <Invitation made={link.data} onClose={link.reset} />}
      {editing && <EditMember member={member} onSaved={onRemarks} onClose={() => setEditing(false)} />}
    </div>
  );
}
