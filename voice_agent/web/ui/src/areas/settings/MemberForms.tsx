import { api, type Schemas, useAction } from "../../api";
import { Copyable, Dialog, Done, Field, FormDialog, Note, Select, useForm, When } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { useConsole } from "../../shell/context";
import { LineChoice } from "./LineChoice";

export type Member = Schemas["MemberListed"];
type Role = Member["role"];
type Values = { name: string; role: Role; lines: string[] };

const ROLES: Record<Role, string> = {
  staff: "Works the inbox and the bookings of the lines below, and sees nothing else.",
  owner: "Sees and changes everything, including your memories, keys and members.",
};

const bodyOf = ({ name, role, lines }: Values) => ({ name, role, line_ids: role === "staff" ? lines : [] });

function Fields({ form: { values, set, bind } }: { form: ReturnType<typeof useForm<Values>> }) {
  return (
    <>
      <Field label="Name" hint="As colleagues and the audit log will see it.">
        <input required maxLength={80} {...bind("name")} />
      </Field>
      <Field label="Role" hint={ROLES[values.role]}>
        <Select<Role> value={values.role} options={["staff", "owner"]} onChange={(role) => set({ role })} />
      </Field>
      {values.role === "staff" && <LineChoice chosen={values.lines} onChange={(lines) => set({ lines })} />}
    </>
  );
}

export function Invite({ onClose }: { onClose: () => void }) {
  const every = useConsole().me.lines.map((line) => line.id);
  const form = useForm<Values>({ name: "", role: "staff", lines: every.length === 1 ? every : [] });
  const invite = useAction(() => api.POST("/api/members", { body: bodyOf(form.values) }));
  if (invite.data) return <Invitation made={invite.data} onClose={onClose} />;
  return (
    <FormDialog
      title="Invite a colleague"
      submit="Make the link"
      action={invite}
      onSubmit={() => invite.mutate()}
      onClose={onClose}
    >
      <Fields form={form} />
    </FormDialog>
  );
}

interface EditProps {
  member: Member;
  onSaved: (remarks: string[]) => void;
  onClose: () => void;
}

export function EditMember({ member, onSaved, onClose }: EditProps) {
  const form = useRecordForm(
    member,
    ({ name, role, lines }): Values => ({ name, role, lines: lines.map((line) => line.id) }),
  );
  const save = useSave(
    form,
    (seen) =>
      api.PATCH("/api/members/{member_id}", {
        params: { path: { member_id: member.id } },
        body: { ...bodyOf(form.values), seen },
      }),
    (changed) => {
      onSaved(changed.remarks);
      onClose();
    },
  );
  return (
    <FormDialog
      title={`Change ${member.name}`}
      submit="Save"
      action={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <Fields form={form} />
    </FormDialog>
  );
}

export function Invitation({ made, onClose }: { made: Schemas["MemberInvitation"]; onClose: () => void }) {
  return (
    <Dialog title={`A link for ${made.member.name}`} onClose={onClose}>
      <p className="text">
        Send it to them alone: whoever opens it is signed in as {made.member.name}. It works once, and is not shown
        again.
      </p>
      <Copyable label="Invitation link" text={made.url} />
      <p className="muted small">
        Expires: <When at={made.expires_at} />
      </p>
      {made.remarks.map((remark) => (
        <Note key={remark} tone="warn">
          {remark}
        </Note>
      ))}
      <Done onClose={onClose} />
    </Dialog>
  );
}
